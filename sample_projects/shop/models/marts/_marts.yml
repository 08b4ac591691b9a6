models:
  - name: customers
    description: One row for each customer, with what they have spent.
    columns:
      - name: customer_id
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
      - name: newsletter_status # Was `status` until the spring relaunch.
        data_type: VARCHAR
      - name: country_code
        description: The delivery country, as an ISO 3166 code.
        data_type: VARCHAR
      - name: lifetime_value
        description: All that the customer has paid in euros, less refunds.
        data_type: DECIMAL

  - name: orders
    description: One row for each order, with what was paid for it.
    columns:
      - name: order_id
        description: Identifies an order.
        data_type: INTEGER
        data_tests: [unique, not_null]
      - name: customer_id
        description: The customer who placed the order.
        data_type: INTEGER
        data_tests:
          - relationships:
              arguments:
                to: ref('customers')
                field: customer_id
      - name: status
        description: '{{ doc("order_status") }}'
        data_type: VARCHAR
      - name: ordered_on
        description: The day of the checkout, in UTC.
        data_type: DATE
      - name: amount_paid
        description: What was paid for the order in euros, less refunds.
        data_type: DECIMAL

  - name: daily_revenue
    description: Money received on each day.
    columns:
      - name: paid_on
        description: The day on which the money moved.
        data_type: DATE
        config:
          meta:
            steward: finance
        data_tests: [unique]
      - name: revenue
        description: The day's payments in euros, less its refunds.
        data_type: DECIMAL

  # This one leaves the company: ask the privacy team before adding a column.
  - name: ad_audience
    description: Subscribers, hashed for the ad platform to match.
    columns:
      - name: email_hash
        data_type: VARCHAR
        data_tests: [unique]

  - name: order_lines
    description: One row for each product in an order.
    columns:
      - name: id # The dashboard drills down on this.
        data_type: INTEGER
        data_tests: [unique, not_null]
