select
    id,
    order_id,
    product_id,
    qty as quantity
from {{ ref('raw_order_items') }}
