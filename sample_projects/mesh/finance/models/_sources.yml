sources:
  - name: core
    description: Tables that the core project builds.
    tables:
      - name: customers
        identifier: dim_customers
      - name: fct_orders
