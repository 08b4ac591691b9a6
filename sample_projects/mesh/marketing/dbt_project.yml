name: marketing
profile: marketing

flags:
  send_anonymous_usage_stats: false

models:
  marketing:
    +materialized: table
