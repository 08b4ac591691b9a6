with billed as (
    select customer_id, sum(invoice_total) as total_billed
    from {{ ref('invoices') }}
    group by customer_id
)

select
    customers.customer_id,
    customers.email as billing_email,
    customers.plan,
    coalesce(billed.total_billed, 0) as total_billed
from {{ source('core', 'customers') }} as customers
left join billed on billed.customer_id = customers.customer_id
