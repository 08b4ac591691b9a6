name: core
profile: core

flags:
  send_anonymous_usage_stats: false

models:
  core:
    +materialized: table
