JSON paths on Snowflake:
  adapter: snowflake
  sql: >
    select doc:customer.email::string p, doc['k'][0] q, get_path(doc, k) r, parse_json(doc):a s, doc:items[k].sku t
    from c
  columns: {P: derived c.doc, Q: derived c.doc, R: derived c.doc c.k, S: derived c.doc, T: derived c.doc; indirect c.k}
JSON paths on Postgres:
  adapter: postgres
  sql: >
    select doc -> 'a' ->> 'b' p, doc #>> '{a,b}' q, doc ->> k r, jsonb_extract_path_text(doc, 'a', k) s from c
  columns: {p: derived c.doc, q: derived c.doc, r: derived c.doc c.k, s: derived c.doc c.k}
JSON paths on BigQuery:
  adapter: bigquery
  sql: select json_value(doc, '$.a') p, json_extract_scalar(doc, '$.b') q, string(doc['a']) r from c
  columns: {p: derived c.doc, q: derived c.doc, r: derived c.doc}
JSON paths on Databricks:
  adapter: databricks
  sql: select doc:a.b::string p, get_json_object(doc, '$.a') q, from_json(doc, 'a int').a r from c
  columns: {p: derived c.doc, q: derived c.doc, r: derived c.doc}
JSON paths on T-SQL:
  adapter: sqlserver
  sql: select json_value(doc, '$.a') p, json_query(doc, '$.b') q from c
  columns: {p: derived c.doc, q: derived c.doc}
JSON paths on Redshift:
  adapter: redshift
  sql: select json_extract_path_text(doc, 'a', k, true) p from c
  columns: {p: derived c.doc c.k}
JSON paths on ClickHouse:
  adapter: clickhouse
  sql: select JSONExtractString(doc, 'a') p, JSONExtractString(doc, k) q from c
  columns: {p: derived c.doc, q: derived c.doc c.k}
JSON and maps on Trino:
  adapter: trino
  sql: >
    select json_extract_scalar(doc, '$.a') p, element_at(doc, k) q, cast(json_parse(doc) as map(varchar,
    varchar))['a'] r from c
  columns: {p: derived c.doc, q: derived c.doc; indirect c.k, r: derived c.doc}
objects built from columns:
  adapter: snowflake
  sql: >
    select object_construct('a', x, 'b', y) p, object_construct(*) q, {'a': x} r, object_agg(x, y) s,
    object_construct(x, y) t from up
  columns:
    P: derived up.X up.Y
    Q: derived up.ID up.X up.Y
    R: derived up.X
    S: derived up.X up.Y
    T: derived up.X up.Y
a hash of the whole row:
  adapter: snowflake
  sql: select hash(*) p, hash(u.*) q, array_construct(*) r from up u
  columns: {P: derived up.ID up.X up.Y, Q: derived up.ID up.X up.Y, R: derived up.ID up.X up.Y}
a row as JSON:
  adapter: postgres
  sql: select to_jsonb(t) p, row_to_json(t.*) q, json_build_object('a', x) r, md5(t::text) s from a t
  columns: {p: derived a.id a.x a.y, q: derived a.id a.x a.y, r: derived a.x, s: derived a.id a.x a.y}
a fingerprint of the row:
  adapter: bigquery
  sql: select farm_fingerprint(to_json_string(t)) p from a t
  columns: {p: derived a.id a.x a.y}
named structs:
  adapter: databricks
  sql: with s as (select named_struct('u', x, 'v', y) n, map(x, y) m from a) select n.u, n.v w, m from s
  columns: {u: a.x, w: a.y, m: derived a.x a.y}
maps built from columns:
  sql: >
    select map {x: y} p, map([x], [y]) q from a
  columns: {p: derived a.x a.y, q: derived a.x a.y}
a struct's field by subscript:
  sql: select addr['city'] p, addr.city q, (addr).zip r from c
  columns: {p: derived c.addr, q: c.addr.city, r: c.addr.zip}
a field of a nested struct:
  adapter: bigquery
  sql: with s as (select struct(struct(x as deep) as mid, y as top) n from a) select n.mid.deep, n.top from s
  columns: {deep: a.x, top: a.y}
an event parameter:
  adapter: bigquery
  sql: select (select value.string_value from unnest(doc) where key = 'page') p from c
  columns: {p: c.doc.value.string_value; indirect c.doc.key}
an array subquery:
  adapter: bigquery
  sql: select array(select as struct i.sku from unnest(items) i where i.sku > '') p from nest
  columns: {p: derived nest.items.sku; indirect nest.items.sku}
membership in an array:
  adapter: bigquery
  sql: select k in unnest(tags) p, exists(select 1 from unnest(tags) t where t = k) q from c
  columns: {p: derived c.k c.tags, q: indirect c.k c.tags}
an array joined by its path:
  adapter: bigquery
  sql: select n.k, i.sku from nest n, n.items i
  columns: {k: nest.k, sku: nest.items.sku}
an element of an unnested array of text:
  adapter: bigquery
  sql: select t, pos from c left join unnest(split(doc, ',')) t with offset pos
  columns: {t: derived c.doc, pos: indirect c.doc}
two flattens:
  adapter: snowflake
  sql: >
    select f.value:id::int p, g.value::string q, g.index r from c, lateral flatten(input => doc:items) f, lateral
    flatten(f.value:tags, outer => true) g
  columns: {P: derived c.doc, Q: derived c.doc, R: indirect c.doc}
flatten in a table call:
  adapter: snowflake
  sql: select k, value v from c, table(flatten(tags))
  columns: {K: c.k, V: derived c.tags}
strtok_split_to_table:
  adapter: snowflake
  sql: select s.value v from c, lateral strtok_split_to_table(doc, ',') s
  columns: {V: derived c.doc}
lateral view outer:
  adapter: databricks
  sql: select k, t from c lateral view outer explode(tags) e as t
  columns: {k: c.k, t: derived c.tags}
explode with an alias:
  adapter: databricks
  sql: select k, explode(tags) t from c
  columns: {k: c.k, t: derived c.tags}
json_tuple:
  adapter: databricks
  sql: select p, q from c lateral view json_tuple(doc, 'a', 'b') j as p, q
  columns: {p: derived c.doc, q: derived c.doc}
stack:
  adapter: databricks
  sql: select stack(2, 'x', x, 'y', y) as (label, amount) from a
  columns: {label: , amount: picked a.x a.y}
unnest with ordinality:
  adapter: trino
  sql: select t, n from c cross join unnest(tags) with ordinality u (t, n)
  columns: {t: derived c.tags, n: indirect c.tags}
jsonb_array_elements:
  adapter: postgres
  sql: select e ->> 'a' p, e.value q from c cross join lateral jsonb_array_elements(doc) e
  columns: {p: derived c.doc, q: derived c.doc}
jsonb_to_recordset:
  adapter: postgres
  sql: select r.u from c, jsonb_to_recordset(doc) as r(u int, v text)
  columns: {u: derived c.doc}
a date spine:
  adapter: postgres
  sql: select d::date as day from a, generate_series(x, y, interval '1 day') d
  columns: {day: derived a.x a.y}
a SUPER array:
  adapter: redshift
  sql: select e.sku from c t, t.tags e
  columns: {sku: c.tags.sku}
string_split:
  adapter: sqlserver
  sql: select k, s.value from c cross apply string_split(doc, ',') s
  columns: {k: c.k, value: derived c.doc}
cross apply values:
  adapter: sqlserver
  sql: select v.label, v.amount from a cross apply (values ('x', x), ('y', y)) v (label, amount)
  columns: {label: , amount: picked a.x a.y}
lateral values:
  adapter: postgres
  sql: select v.amount from a cross join lateral (values (x), (y)) v (amount)
  columns: {amount: picked a.x a.y}
unpivot by an array of structs:
  adapter: bigquery
  sql: select u.label, u.amount from a, unnest([struct('x' as label, x as amount), struct('y', y)]) u
  columns: {label: , amount: picked a.x a.y}
unnest of listed columns:
  sql: select unnest([x, y]) p from a
  columns: {p: picked a.x a.y}
for xml path:
  adapter: sqlserver
  sql: select stuff((select ',' + z from b where b.id = a.id for xml path('')), 1, 1, '') p from a
  columns: {p: derived b.z; indirect a.id b.id}
arrayJoin and tuples:
  adapter: clickhouse
  sql: select arrayJoin(tags) p, tupleElement(addr, 1) q, arrayMap(t -> t + k, tags) r from c
  columns: {p: derived c.tags, q: derived c.addr, r: derived c.k c.tags}
a struct cast to text:
  sql: >
    with s as (select cast({'u': x} as text) t from a) select t from s
  columns: {t: derived a.x}
an unnest of every level:
  sql: select k, unnest(tags, recursive := true) from c
  columns: {k: c.k}
  complete: false
an aliased unnest of a struct:
  sql: >
    select unnest({'u': x, 'v': y}) as s from a
  columns: {u: a.x, v: a.y}
struct_insert:
  sql: with s as (select struct_insert(addr, extra := k) n from c) select n.extra from s
  columns: {extra: derived c.addr c.k}
an aliased unnest of every level:
  sql: select k, unnest(tags, recursive := true) as t from c
  columns: {k: c.k}
  complete: false
a row named by a cast:
  sql: select cast(row(x, y) as struct(u int, v int)).v p from a
  columns: {p: a.y}
