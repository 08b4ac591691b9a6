snapshots:
  - name: customer_history
    description: Each plan and address that a customer has had.
    relation: ref('dim_customers')
    config:
      unique_key: customer_id
      strategy: check
      check_cols: [email, plan]
