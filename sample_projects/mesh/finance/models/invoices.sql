select
    order_id,
    customer_id,
    ordered_on as invoiced_on,
    order_total as invoice_total,
    round(order_total * 21 / 121, 2) as vat
from {{ source('core', 'fct_orders') }}
