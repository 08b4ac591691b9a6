with paid as (
    select order_id, sum(amount) as amount_paid
    from {{ ref('stg_payments') }}
    group by order_id
)

select
    orders.id as order_id,
    orders.customer_id,
    orders.status,
    orders.ordered_on,
    coalesce(paid.amount_paid, 0) as amount_paid
from {{ ref('stg_orders') }} as orders
left join paid on paid.order_id = orders.id
