select
    id,
    trim(name) as name,
    lower(email) as email,
    status,
    country as country_code
from {{ ref('raw_customers') }}
