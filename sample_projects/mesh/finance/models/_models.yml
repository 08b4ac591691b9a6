models:
  - name: billing_accounts
    description: One row for each customer, with what they were billed.
    columns:
      - name: customer_id
        data_tests: [unique, not_null]
      - name: total_billed
        description: The sum of the customer's invoices in euros.

  - name: invoices
    description: One invoice for each order.
    columns:
      - name: order_id
        data_tests: [unique, not_null]
      - name: customer_id
        data_tests:
          - relationships:
              arguments:
                to: source('core', 'customers')
                field: customer_id
      - name: vat
        description: The part of the invoice that is VAT, in euros.

  - name: calendar
    description: One row for each day, which metrics need.
    time_spine:
      standard_granularity_column: date_day
    columns:
      - name: date_day
        description: A calendar day.
        granularity: day
