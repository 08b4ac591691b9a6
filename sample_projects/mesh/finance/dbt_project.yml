name: finance
profile: finance

flags:
  send_anonymous_usage_stats: false

models:
  finance:
    +materialized: table
