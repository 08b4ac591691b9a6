semantic_models:
  - name: invoices
    model: ref('invoices')
    defaults:
      agg_time_dimension: invoiced_on
    entities:
      - name: invoice
        type: primary
        expr: order_id
    dimensions:
      - name: invoiced_on
        type: time
        type_params:
          time_granularity: day
    measures:
      - name: invoice_total
        agg: sum

metrics:
  - name: revenue
    label: Revenue
    description: All that was invoiced, with VAT.
    type: simple
    type_params:
      measure: invoice_total
