models:
  - name: stg_customers
    description: Customers, with tidy names and addresses.
    columns:
      - name: id
        description: Identifies a customer.
        data_type: INTEGER
        data_tests: [unique, not_null]
      - name: name
        description: The name that the customer gave at sign-up.
        data_type: VARCHAR
        config:
          tags: [pii]
      - name: email
        description: The address that receipts are sent to.
        data_type: VARCHAR
        config:
          tags: [pii]
      - name: status
        description: Whether the customer takes the newsletter.
        data_type: VARCHAR
      - name: country_code
        description: The delivery country, as an ISO 3166 code.
        data_type: VARCHAR

  - name: stg_products
    description: Products, priced in euros.
    columns:
      - name: id
        description: Identifies a product.
        data_type: INTEGER
        data_tests: [unique, not_null]
      - name: name
        description: The product's title in the catalogue.
        data_type: VARCHAR
      - name: status
        description: Whether the product is on sale or discontinued.
        data_type: VARCHAR
      - name: price
        description: The list price in euros, with VAT.
        data_type: DECIMAL

  - name: stg_orders
    description: Orders, under the names that the marts use.
    columns:
      - name: id
        description: Identifies an order.
        data_type: INTEGER
        data_tests: [unique, not_null]
      - name: customer_id
        description: The customer who placed the order.
        data_type: INTEGER
      - name: status
        description: '{{ doc("order_status") }}'
        data_type: VARCHAR
      - name: ordered_on
        description: The day of the checkout, in UTC.
        data_type: DATE

  - name: stg_order_items
    description: The lines of each order.
    columns:
      - name: id
        description: Identifies a line of an order.
        data_type: INTEGER
        data_tests: [unique, not_null]
      - name: order_id
        description: The order that the line belongs to.
        data_type: INTEGER
        data_tests:
          - relationships:
              arguments:
                to: ref('stg_orders')
                field: id
      - name: product_id
        description: The product that was ordered.
        data_type: INTEGER
        data_tests:
          - relationships:
              arguments:
                to: ref('stg_products')
                field: id
      - name: quantity
        description: How many units were ordered.
        data_type: INTEGER

  - name: stg_payments
    description: Payments and refunds, in euros.
    columns:
      - name: id
        description: Identifies a payment.
        data_type: INTEGER
        data_tests: [unique, not_null]
      - name: order_id
        description: The order that was paid for.
        data_type: INTEGER
      - name: amount
        description: The amount in euros. A refund is negative.
        data_type: DECIMAL
      - name: paid_on
        description: The day on which the money moved.
        data_type: DATE
        config:
          meta:
            steward: finance
