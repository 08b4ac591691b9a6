select
    customer_id,
    billing_email as contact_address,
    plan,
    case when total_billed >= 50 then 'loyal' else 'occasional' end as segment
from {{ source('finance', 'billing_accounts') }}
