select
    id,
    name,
    status,
    {{ cents_to_euros('price_cents') }} as price
from {{ ref('raw_products') }}
