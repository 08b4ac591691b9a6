-- All four tables have an `id`, three a `status` and two a `name`. Only the SQL says which is meant.
select
    items.id,
    products.name,
    orders.status,
    customers.name as customer_name,
    items.quantity * products.price as line_total
from {{ ref('stg_order_items') }} as items
inner join {{ ref('stg_orders') }} as orders on orders.id = items.order_id
inner join {{ ref('stg_products') }} as products on products.id = items.product_id
inner join {{ ref('stg_customers') }} as customers on customers.id = orders.customer_id
