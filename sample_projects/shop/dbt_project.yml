name: shop
profile: shop

flags:
  send_anonymous_usage_stats: false

seeds:
  shop:
    +schema: raw

models:
  shop:
    staging:
      +materialized: view
    marts:
      +materialized: table
