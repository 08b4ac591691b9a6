select
    id as customer_id,
    lower(email) as email,
    plan
from {{ ref('raw_customers') }}
