select
    id,
    order_id,
    {{ cents_to_euros('amount_cents') }} as amount,
    settled as paid_on
from {{ ref('raw_payments') }}
