# What `dbt ls` gives on the market project, apart from tests. The site must give the same, and so must osmo's commands.
# `osmo` lists what the commands give as well: they match sources by name.
- {select: orders, nodes: [orders]}
- {select: orders.sql, nodes: [orders]}
- {select: "'orders' \"customers\"", nodes: [orders, customers]}
- {select: '"orders customers"', nodes: [orders, customers]}
- {select: "stg_*", nodes: [stg_orders, stg_people]}
- {select: "order?", nodes: [orders]}
- {select: "[co]*s", nodes: [cities, customers, offers, order_lines, orders]}
- {select: prices, nodes: [prices.v1, prices.v2]}
- {select: prices.v1, nodes: [prices.v1]}
- {select: prices_v2, nodes: [prices.v2]}
- {select: marts.core, nodes: &core [line_notes, order_lines, orders, prices.v1, prices.v2]}
- {select: market.marts.core, nodes: *core}
- {select: marts.core.*, nodes: *core}
- {select: models/marts/core, nodes: *core}
- {select: "path:models/*/core/", nodes: *core}
- {select: models/marts/core/_core.yml, nodes: *core}
- select: marts.* --exclude marts.core
  nodes: [calendar, cities, customers, offers, senior_count, seniors, pensions, ranking]
- select: market.marts --exclude market.marts.core senior*
  nodes: [cities, customers, offers, pensions, ranking]
- {select: "--select staging --exclude stg_orders", nodes: [stg_people], osmo: [raw.people, raw.sales]}
- {select: extras, nodes: [calendar]}
- {select: "package:extras", nodes: [calendar]}
- {select: "file:regions.csv", nodes: [regions]}
- {select: "tag:daily", nodes: [orders]}
- {select: "source:raw", nodes: [raw.people, raw.sales]}
- {select: "source:market.raw.p*", nodes: [raw.people]}
- {select: "source:raw.sales+1", nodes: [raw.sales, stg_orders]}
- {select: "2+offers", nodes: [offers, customers, stg_people]}
- {select: "+exposure:pensions", nodes: [pensions, senior_count, seniors, customers, stg_people, raw.people]}
- {select: "scores+", nodes: [scores, ranked, ranking]}
- {select: "orders+", nodes: [orders, order_lines, line_notes]}
- {select: "marts,+order_lines", nodes: [order_lines, orders]}
- {select: "access:public", nodes: [prices.v1, prices.v2]}
- {select: "config.materialized:incremental resource_type:seed", nodes: [senior_count, regions]}
# A relationships test below `orders` reads `stg_people`.
- {select: "@orders", nodes: [orders, order_lines, line_notes, stg_orders, stg_people, raw.people, raw.sales]}
# dbt gives nothing for these, and the site says why.
- {select: core, error: No node has the name}
- {select: Orders, error: No node has the name}
- {select: raw.people, error: write source:raw.people, osmo: [raw.people]}
- {select: "tag:weekly", error: No node has the tag}
