# What a change to a column of the market project reaches. `osmo impact` and the site must both give this.
stg_people.born:
  steered: [customers, offers]
  filters: [seniors]
  past_filters: [senior_count]
  untraced: [ranked, scores]
  tests: [accepted_values_customers_age_group__old__young, not_null_offers_segment]
  consumers: [pensions, ranking]
  incremental: [senior_count]
# A struct counts as a whole once a value is in it.
raw.people.city:
  models: [cities, customers, stg_people]
  filters: [cities]
  untraced: [ranked, scores]
  tests: [all_in_graz, not_null_cities_city]
  consumers: [ranking]
stg_people.address.zip:
  models: [customers]
  filters: [cities]
  untraced: [ranked, scores]
  consumers: [ranking]
stg_orders.cents:
  models: [by_hand, order_lines, orders]
  tests: [lines_add_up]
prices.v2.price: {}
