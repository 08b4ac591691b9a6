seeds:
  - name: raw_customers
    description: Accounts, as exported from the web shop.
    columns:
      - name: id
        description: Identifies a customer.
      - name: email
        description: '{{ doc("customer_email") }}'
        config:
          tags: [pii]
      - name: plan
        description: How often the customer's subscription renews.

  - name: raw_orders
    description: One row for each completed checkout.
    columns:
      - name: id
        description: Identifies an order.
      - name: customer_id
        description: The customer who placed the order.
      - name: total
        description: The order's price in euros, with VAT.
      - name: ordered_on
        description: The day of the checkout, in UTC.
