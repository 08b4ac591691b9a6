exposures:
  - name: sales_dashboard
    label: Sales dashboard
    type: dashboard
    description: Revenue by day, best sellers and best customers.
    url: https://bi.example.com/dashboards/sales
    owner:
      name: Analytics team
      email: analytics@example.com
    depends_on:
      - ref('daily_revenue')
      - ref('order_lines')
      - ref('customers')
