unnest on BigQuery:
  adapter: bigquery
  sql: select k, tag, n, i.sku from c, unnest(tags) tag with offset n, c.doc i
  columns: {k: c.k, tag: derived c.tags, n: indirect c.tags, sku: c.doc.sku}
unnest in a subquery:
  adapter: bigquery
  sql: select (select value.text from unnest(tags) where key = 'k') p from c
  columns: {p: c.tags.value.text; indirect c.tags.key}
unnest of literals:
  adapter: bigquery
  sql: select * from unnest(generate_array(1, 3)) n, unnest([struct(1 as p, 'a' as q)])
  columns: {n: , p: , q: }
unnest of an array whose type names the fields:
  adapter: bigquery
  sql: select p, q from a, unnest(array<struct<p int64, q string>>[(x, 'a'), (2, 'b')])
  columns: {p: derived a.x, q: derived a.x}
unnest of an array built in the query:
  adapter: bigquery
  sql: select e.v from a, unnest([struct('x' as n, x as v), struct('y', y)]) e
  columns: {v: picked a.x a.y}
unnest with ordinality:
  adapter: [postgres, trino]
  sql: select u.* from c cross join unnest(tags, doc) with ordinality as u (p, q, n)
  columns: {p: derived c.tags, q: derived c.doc, n: indirect c.doc c.tags}
functions on Postgres:
  adapter: postgres
  sql: select t, g.*, e.value, e as whole from c, unnest(tags) t, generate_series(1, 3) g, jsonb_array_elements(doc) e
  columns: {t: derived c.tags, g: , value: derived c.doc, whole: derived c.doc}
a column definition list:
  adapter: postgres
  sql: select r.* from c, lateral jsonb_to_record(doc) as r (p int, q text)
  columns: {p: derived c.doc, q: derived c.doc}
unnest in the select list:
  sql: select unnest(tags) p from c
  columns: {p: derived c.tags}
flatten:
  adapter: snowflake
  sql: select f.value:k::int p, f.index, g.value from c, lateral flatten(input => tags) f, table(flatten(doc)) g
  columns: {P: derived c.tags, INDEX: indirect c.tags, VALUE: derived c.doc}
flatten without an alias:
  adapter: snowflake
  sql: select value, other from part, lateral flatten(p)
  columns: {VALUE: derived part.p, OTHER: part.OTHER}
split_to_table:
  adapter: snowflake
  sql: select s.* from c, lateral split_to_table(doc, ',') s
  columns: {SEQ: indirect c.doc, INDEX: indirect c.doc, VALUE: derived c.doc}
generator:
  adapter: snowflake
  sql: select seq4() p from table(generator(rowcount => 9))
  columns: {P: }
lateral view:
  adapter: [databricks, spark]
  sql: select tag, n, part from c lateral view outer explode(tags) t as tag lateral view posexplode(doc) d as n, part
  columns: {tag: derived c.tags, n: indirect c.doc, part: derived c.doc}
a generator in the select list:
  adapter: databricks
  sql: select explode(doc) as (p, q) from c
  columns: {p: derived c.doc, q: derived c.doc}
cross apply:
  adapter: sqlserver
  sql: select s.value, j.* from c cross apply string_split(tags, ',') s cross apply openjson(doc) with (p int '$.p') j
  columns: {value: derived c.tags, p: derived c.doc}
array join:
  adapter: clickhouse
  sql: select k, tag, doc from c array join tags as tag, doc
  columns: {k: c.k, tag: derived c.tags, doc: derived c.doc}
a super array:
  adapter: redshift
  sql: select t, d.sku, n from c s, s.tags t, s.doc d at n
  columns: {t: derived c.tags, sku: c.doc.sku, n: indirect c.doc}
a file:
  sql: select p, i from read_csv('f.csv'), range(3) r (i)
  columns: {p: "?", i: }
