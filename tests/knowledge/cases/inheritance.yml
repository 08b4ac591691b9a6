# Each case is a model of one project, whose other files are in test_inheritance_rules.py. `<name>` is a ref or a
# source. `entry` is the model's YAML before the run. `expect` gives each column's description; `tags` and `meta` are
# checked where given.

# Its own text
own_text:
  sql: select city, email from <people>
  entry: {columns: [{name: city, description: My own words.}, {name: email, description: Not documented}]}
  expect: {city: My own words., email: Their address.}
  tags: {email: [PII, contact]}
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
namesake_before_rename:
  sql: select o.placed_at as signup_date from <orders> o cross join <people>
  expect: {signup_date: The day they joined.}
renamed:
  sql: select email as mail, coalesce(city, region) as place from <people>
  expect: {mail: Their address., place: null}
  tags: {mail: [PII, contact]}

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
    rendered: Set by the kit.
