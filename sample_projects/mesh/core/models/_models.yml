models:
  - name: dim_customers
    description: One row for each customer. Other teams may build on it.
    config:
      access: public
    columns:
      - name: customer_id
        data_tests: [unique, not_null]

  - name: fct_orders
    description: One row for each order.
    columns:
      - name: order_id
        data_tests: [unique, not_null]
      - name: customer_id
        data_tests:
          - relationships:
              arguments:
                to: ref('dim_customers')
                field: customer_id
