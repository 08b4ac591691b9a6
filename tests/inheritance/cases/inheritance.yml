# Each case is a model of one project, whose other files are in test_inheritance_rules.py. `<name>` is a ref or a
# source. `entry` is the model's YAML before the run. `expect` gives each column's description; `tags`, `meta`,
# `keys` and the entry's column `names` are checked where given.

# Its own text
own_text:
  sql: select city, email from <people>
  entry: {columns: [{name: city, description: My own words.}, {name: email, description: Not documented}]}
  expect: {city: My own words., email: Their address.}
  tags: {email: [PII, contact]}
placeholders:
  sql: select city, email, age from <people>
  entry: {columns: [{name: city, description: TODO}, {name: email, description: tbd}, {name: age, description: TODO ask}]}
  expect: {city: Where they live., email: Their address., age: TODO ask}
past_own_text:
  sql: select city from <own_text>
  expect: {city: My own words.}

# Edges that keep the name
same_value:
  sql: select trim(city) as city, cast(age as bigint) as age, coalesce(email, '') as email from <people>
  expect: {city: Where they live., age: In years., email: Their address.}
  meta: {email: {owner: crm}}
picked_value:
  sql: select max(age) as age, max(email) as newest from <people>
  expect: {age: In years., newest: null}
  tags: {age: [number], newest: [PII]}
  meta: {newest: {}}
derived_value:
  sql: select sum(age) as age, md5(email) as email, count(email) as mails from <people> group by 2
  expect: {age: null, email: null, mails: null}
  tags: {age: [], email: [PII], mails: []}
  meta: {email: {}}
joined:
  sql: select p.city, o.status from <people> p join <orders> o on o.person_id = p.id where p.email is not null
  expect: {city: Where they live., status: How far the order has come.}
  tags: {city: [], status: []}
other_case:
  sql: select max(signup_date) as "signupDate" from <people>
  expect: {signupDate: The day they joined.}

# Unions
union_with_null:
  sql: select city from <people> union all select null union all select 'none'
  expect: {city: Where they live.}
union_that_agrees:
  sql: select region from <people> union all select region from <orders>
  expect: {region: Sales region.}
  meta: {region: {unit: code}}
union_that_disagrees:
  sql: select status from <people> union all select status from <orders>
  expect: {status: null}
nearest_meta:
  sql: select region from <own_meta> union all select region from <people_again>
  meta: {region: {owner: mine, unit: code}}
own_meta:
  sql: select region from <people>
  entry: {columns: [{name: region, meta: {owner: mine}}]}
  meta: {region: {owner: mine, unit: code}}
people_again:
  sql: select * from <people>
  expect: {id: null, city: Where they live.}

# Namesakes and renames
coined_name:
  sql: select current_date as signup_date, 'x' as city from <people_again>
  expect: {signup_date: The day they joined., city: null}
  tags: {signup_date: []}
computed_from_namesake:
  sql: select signup_date + 1 as signup_date from <people>
  expect: {signup_date: null}
namesakes_disagree:
  sql: select 1 as source_code from <people> cross join <orders>
  expect: {source_code: null}
namesake_of_a_stranger:
  sql: select current_date as signup_date from <orders>
  expect: {signup_date: null}
lineage_before_namesake:
  sql: select o.placed_at as signup_date from <orders> o cross join <people>
  expect: {signup_date: When it was placed.}
blank_input_before_namesake:
  sql: select o.person_id as signup_date from <orders> o cross join <people>
  expect: {signup_date: null}
computed_with_a_namesake:
  sql: select o.placed_at + 1 as signup_date, count(*) as address_line_1 from <orders> o cross join <people> group by 1
  expect: {signup_date: null, address_line_1: null}
picked_with_a_namesake:
  sql: select min(o.placed_at) as signup_date from <orders> o cross join <people>
  expect: {signup_date: The day they joined.}
renamed:
  sql: select email as mail, coalesce(city, region) as place from <people>
  expect: {mail: Their address., place: null}
  tags: {mail: [PII, contact]}

# Where a text would become false
one_of_two_described:
  sql: select city from <people> union all select cast(person_id as text) as city from <orders>
  expect: {city: null}
two_of_three_described:
  sql: select city from <people> union all select city from <people_again> union all select id from <people>
  expect: {city: Where they live.}
computed_branch:
  sql: select case when age > 1 then city else city || '?' end as city from <people>
  expect: {city: null}
casts:
  sql: >
    select cast(placed_at as date) as placed_on, placed_at::time as placed_time, cast(amount as boolean) as is_paid,
    cast(placed_at as date) as placed_at, cast(amount as text) as amount_text from <orders>
  expect: {placed_on: null, placed_time: null, is_paid: null, placed_at: When it was placed., amount_text: Gross.}
cast_of_a_date:
  sql: select cast(born_on as date) as birthday from <people>
  expect: {birthday: Their day of birth.}
read_twice:
  sql: select a.city as home_city, b.city as friend_city, b.age from <people> a join <people> b on b.id = a.id
  expect: {home_city: Where they live., friend_city: null, age: In years.}
read_twice_through_ctes:
  sql: >
    with me as (select * from <people>), friend as (select * from <people>)
    select me.city as home_city, friend.email as friend_email from me left join friend using (id)
  expect: {home_city: Where they live., friend_email: null}
  tags: {friend_email: [PII, contact]}
key_of_the_driving_table:
  sql: select o.order_key, p.person_key from <orders> o join <people> p on p.id = o.person_id
  expect: {order_key: The primary key of this table., person_key: null}
key_past_a_cross_join:
  sql: select order_key, amount from <orders> cross join <countries>
  expect: {order_key: null, amount: Gross.}
key_past_an_unnest:
  sql: select order_key, part from <orders>, unnest([1, 2]) as parts(part)
  expect: {order_key: null}

# Sensitive data
tested_by_a_condition:
  sql: select case when email like '%.gov' then 'state' end as sector, if(age > 9, 1, 0) as is_old from <people>
  tags: {sector: [PII], is_old: []}
chained_call:
  sql: select email.lower().split('@') as parts, (p.email).upper() as loud from <people> p
  tags: {parts: [PII], loud: [PII, contact]}
sensitive_meta:
  sql: select md5(phone) as hashed from <people>
  meta: {hashed: {contains_pii: true}}
only_in_production:
  sql: select {% if target.name == 'prod' %}email{% else %}'none'{% endif %} as contact from <people>
  expect: {contact: null}
  tags: {contact: [PII]}
past_production:
  sql: select md5(contact) as hashed from <only_in_production>
  tags: {hashed: [PII]}
only_when_incremental:
  sql: >
    {{ config(materialized='incremental') }}
    select {{ 'email' if is_incremental() else 'city' }} as contact from <people>
  expect: {contact: Where they live.}
  tags: {contact: [PII]}
branch_in_a_macro:
  sql: select {{ masked('email') }} as contact, {{ masked('city') }} as place from <people>
  tags: {contact: [PII], place: []}
branch_by_a_variable:
  sql: >
    {% set is_live = target.name in ('prod', 'ci') %}
    select {% if not is_live %}null{% elif var('loud', false) %}upper(email){% else %}city{% endif %} as contact
    from <people>
  tags: {contact: [PII]}
sensitive_column_of_a_branch:
  sql: select id {% if var('with_mail', false) %}, email, city{% endif %} from <people>
  names: [id, email]
  tags: {email: [PII]}

# Columns that only another Jinja branch gives
optional:
  sql: select id {% if var('with_city', false) %}, city, age{% endif %} from <people>
  entry: {columns: [{name: id}, {name: city}, {name: dropped}]}
  names: [id, city]
past_optional:
  sql: select * from <optional>
  entry: {columns: [{name: id}, {name: age}, {name: dropped}]}
  names: [id, age]
named_past_optional:
  sql: select id from <optional>
  entry: {columns: [{name: id}, {name: age}]}
  names: [id]
optional_in_a_macro:
  sql: select id {{ extra_columns() }} from <people>
  entry: {columns: [{name: id}, {name: age}, {name: dropped}]}
  names: [id, age]

# What never travels
never_copied:
  sql: select amount from <orders>
  keys: {amount: [name, description, config]}
  meta: {amount: {currency: eur}}

# Settings under meta.osmo
refusing:
  sql: select email, city from <people>
  entry: {columns: [{name: email, meta: {osmo: {inherit: false}}}]}
  expect: {email: null, city: Where they live.}
  tags: {email: []}
dropping:
  sql: select md5(email) as email from <people>
  entry: {columns: [{name: email, meta: {osmo: {drop-tags: pii}}}]}
  tags: {email: []}
past_dropping:
  sql: select email from <dropping>
  tags: {email: []}
  meta: {email: {}}
naming_its_origin:
  sql: select age * 1 as years from <people_again>
  entry: {columns: [{name: years, meta: {osmo: {origin: raw.people.age}}}]}
  expect: {years: In years.}
  tags: {years: [number]}
naming_its_progenitor:
  sql: select status from <people> union all select status from <orders>
  entry: {meta: {default_progenitor: source.shop.raw.orders}}
  expect: {status: How far the order has come.}
by_name:
  sql: select sum(age) as age, max(city) as town from <people_again>
  entry: {meta: {osmo: {inherit-by: name}}}
  expect: {age: In years., town: null}
  tags: {age: [number]}
affixed:
  sql: select max(age) as src_age, max(city) as city_raw, max(age) as top_age from <people>
  entry: {meta: {osmo: {prefix: src_, suffix: [_raw]}}}
  expect: {src_age: In years., city_raw: Where they live., top_age: null}
fuzzy:
  sql: select max(signup_date) as sign_up_date, max(address_line_1) as address_line_2 from <people>
  entry: {meta: {osmo: {fuzzy-match: 90}}}
  expect: {sign_up_date: The day they joined., address_line_2: null}

# Kinds of node
unparsable:
  sql: select age, city from <own_text> where ((
  entry: {columns: [{name: age}, {name: city}, {name: other}]}
  expect: {age: In years., city: My own words., other: null}
in_python:
  entry: {columns: [{name: email}]}
  expect: {email: Their address.}
  tags: {email: [PII, contact]}
past_ephemeral:
  sql: select town from <passing>
  expect: {town: Where they live.}
past_seed:
  sql: select code from <countries>
  expect: {code: Two letters.}
past_snapshots:
  sql: select a.city, b.status, b.dbt_valid_to from <sql_history> a cross join <yaml_history> b
  expect: {city: Where they live., status: How far the order has come., dbt_valid_to: When it ceased to hold.}

# Structs
field_read:
  sql: select p.home.street as street, p.home.zip as postcode, home from <people> p
  expect: {street: Street and number., postcode: null, home: Their home., home.street: Street and number.}
  tags: {street: [PII], postcode: []}
struct_flattened:
  sql: select cast(home as text) || '' as blob from <people>
  tags: {blob: [PII]}
struct_built:
  sql: "select {'email': email, 'place': {'city': city}} as contact from <people>"
  tags: {contact: [PII]}
struct_passed_on:
  sql: select contact from <struct_built>
  tags: {contact: [PII]}
built_field_read:
  sql: select p.contact.email as email, p.contact.place.city as city from <struct_passed_on> p
  expect: {email: Their address., city: Where they live.}
  # A sensitive tag on a struct applies to each of its fields.
  tags: {email: [PII, contact], city: [PII]}

# Doc blocks
doc_call:
  sql: select note from <people>
  expect: {note: "{{ doc('note') }}"}
from_package:
  sql: select * from <kit_model>
  expect:
    plain: "{{ doc('kit_only') }}"
    pinned: "{{ doc('kit', 'note') }}"
    # From any package, dbt looks in the root project first.
    shadowed: "{{ doc('note') }}"
    rendered: "{{ var('text', 'The default.') }}"
    from_environment: "In {{ env_var('KIT_REGION', 'nowhere') }}."
  # The root project would find no such var.
  meta: {kits_var: {note: Set by the kit.}}
