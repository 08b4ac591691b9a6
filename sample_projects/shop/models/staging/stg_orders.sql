select
    id,
    buyer as customer_id,
    status,
    created as ordered_on
from {{ ref('raw_orders') }}
