a field:
  adapter: [duckdb, bigquery, databricks, trino]
  sql: select addr.city, c.addr.geo.lat, addr from c
  columns: {city: c.addr.city, lat: c.addr.geo.lat, addr: c.addr}
a field on Postgres:
  adapter: postgres
  sql: select (addr).city, (c.addr).zip, (c).k from c
  columns: {city: c.addr.city, zip: c.addr.zip, k: c.k}
a field through CTEs:
  sql: with s as (select addr as home, max(addr) as top from c) select home.city, top.zip from s
  columns: {city: c.addr.city, zip: picked c.addr.zip}
listed fields are not columns:
  adapter: bigquery
  sql: select * from nest
  columns: {k: nest.k, Addr: nest.Addr, items: nest.items}
listed fields:
  adapter: bigquery
  sql: select addr.city as p, addr.*, i.* from nest, unnest(items) i
  columns: {p: nest.Addr.City, City: nest.Addr.City, zip: nest.Addr.zip, sku: nest.items.sku}
fields that are not listed:
  adapter: bigquery
  sql: select k, addr.* from c
  columns: {k: c.k}
  complete: false
a struct built in the query:
  adapter: [bigquery, databricks]
  sql: with s as (select struct(x, y + 1 as next) as t from a) select t, t.x as p, t.* from s
  columns: {t: derived a.x a.y, p: a.x, x: a.x, next: derived a.y}
a struct built on DuckDB:
  sql: >
    with s as (select {'p': x, 'n': struct_pack(q := y)} as t from a)
    select t.p, t.n.q, t['p'] r, struct_extract(t, 'p') u from s
  columns: {p: a.x, q: a.y, r: a.x, u: a.x}
a row cast to named fields:
  adapter: trino
  sql: select cast(row(x, y) as row(p int, q int)).q from a
  columns: {q: a.y}
structs in a union:
  sql: select t.city from (select {'city':x, 'other':y} t from a union all select addr from c union all select null)
  columns: {city: a.x c.addr.city}
a whole row:
  adapter: [duckdb, postgres, bigquery]
  sql: select my_hash(t) p from b t
  columns: {p: derived b.id b.z}
a whole row that is not all known:
  adapter: snowflake
  sql: select object_construct(*) p from part
  columns: {P: "derived part.id part.p; ?"}
deduplicate:
  adapter: bigquery
  sql: >
    select unique.* from (
      select array_agg(original order by z desc limit 1)[offset(0)] unique from b original group by id
    )
  columns: {z: picked b.z; indirect b.z, id: picked b.id; indirect b.z}
  row_dependencies: b.id
deduplicate an incomplete table:
  adapter: bigquery
  sql: select other from (select array_agg(t order by p limit 1)[offset(0)].* from part t group by id)
  columns: {other: picked part.other; indirect part.p}
select as struct and as value:
  adapter: bigquery
  sql: select (select as struct x, y).y, v.* from a, (select as value t from b t) v
  columns: {y: a.y, z: b.z, id: b.id}
JSON paths:
  adapter: [postgres, duckdb]
  sql: select doc ->> 'k' p, (doc -> 'k' ->> 'j')::int q from c
  columns: {p: derived c.doc, q: derived c.doc}
JSON paths on Snowflake:
  adapter: snowflake
  sql: select doc:k.j::int p, doc['k'] q, c.doc:k[0] r, tags[0] s from c
  columns: {P: derived c.doc, Q: derived c.doc, R: derived c.doc, S: derived c.tags}
a JSON path that sqlglot cannot read:
  adapter: bigquery
  sql: select json_value(doc, '$.[') p from c
  columns: {p: derived c.doc}
an object with computed keys:
  adapter: snowflake
  sql: select object_construct(x, y) p from a
  columns: {P: derived a.x a.y}
