select
    md5(email) as email_hash,
    country_code as market
from {{ ref('customers') }}
where newsletter_status = 'subscribed'
