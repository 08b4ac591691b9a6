with spending as (
    select customer_id, sum(amount_paid) as lifetime_value
    from {{ ref('orders') }}
    group by customer_id
)

select
    customers.id as customer_id,
    customers.name,
    customers.email,
    customers.status as newsletter_status,
    customers.country_code,
    coalesce(spending.lifetime_value, 0) as lifetime_value
from {{ ref('stg_customers') }} as customers
left join spending on spending.customer_id = customers.id
