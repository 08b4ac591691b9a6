select
    id as order_id,
    customer_id,
    cast(total as decimal(12, 2)) as order_total,
    ordered_on
from {{ ref('raw_orders') }}
