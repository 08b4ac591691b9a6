# Columns are described here, where they enter the project. osmo carries the words downstream.
seeds:
  - name: raw_customers
    description: Accounts, as exported from the web shop.
    columns:
      - name: id
        description: Identifies a customer.
        data_type: INTEGER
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
      - name: country
        description: The delivery country, as an ISO 3166 code.
        data_type: VARCHAR

  - name: raw_products
    description: The catalogue.
    columns:
      - name: id
        description: Identifies a product.
        data_type: INTEGER
      - name: name
        description: The product's title in the catalogue.
        data_type: VARCHAR
      - name: status
        description: Whether the product is on sale or discontinued.
        data_type: VARCHAR
      - name: price_cents
        description: The list price in euro cents, with VAT.
        data_type: INTEGER

  - name: raw_orders
    description: One row for each completed checkout.
    columns:
      - name: id
        description: Identifies an order.
        data_type: INTEGER
      - name: buyer
        description: The customer who placed the order.
        data_type: INTEGER
      - name: status
        description: '{{ doc("order_status") }}'
        data_type: VARCHAR
      - name: created
        description: The day of the checkout, in UTC.
        data_type: DATE

  - name: raw_order_items
    description: One row for each product in an order.
    columns:
      - name: id
        description: Identifies a line of an order.
        data_type: INTEGER
      - name: order_id
        description: The order that the line belongs to.
        data_type: INTEGER
      - name: product_id
        description: The product that was ordered.
        data_type: INTEGER
      - name: qty
        description: How many units were ordered.
        data_type: INTEGER

  - name: raw_payments
    description: Settlements from the payment provider.
    columns:
      - name: id
        description: Identifies a payment.
        data_type: INTEGER
      - name: order_id
        description: The order that was paid for.
        data_type: INTEGER
      - name: amount_cents
        description: The amount in euro cents. A refund is negative.
        data_type: INTEGER
      - name: settled
        description: The day on which the money moved.
        data_type: DATE
        config:
          meta:
            steward: finance
