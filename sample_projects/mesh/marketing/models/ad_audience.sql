select
    md5(contact_address) as address_hash,
    segment
from {{ ref('contacts') }}
