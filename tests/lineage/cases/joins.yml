using comes first:
  adapter: [postgres, bigquery, databricks, trino, redshift]
  sql: select * from b join a using (id)
  columns: {id: b.id, z: b.z, x: a.x, y: a.y}
  steering: a.id b.id
using stays in place:
  adapter: [duckdb, clickhouse]
  sql: select * from b left join a using (id)
  columns: {z: b.z, id: b.id, x: a.x, y: a.y}
right join:
  sql: select id, a.id as p from a right join b using (id)
  columns: {id: b.id, p: a.id}
full joins:
  sql: select id from a full join b using (id) full join part using (id)
  columns: {id: picked a.id b.id part.id}
natural:
  adapter: postgres
  sql: select * from b natural join a
  columns: {id: b.id, z: b.z, x: a.x, y: a.y}
  steering: a.id b.id
semi:
  adapter: [duckdb, databricks]
  sql: select * from a semi join b on a.x = z
  columns: {id: a.id, x: a.x, y: a.y}
  steering: a.x b.z
anti:
  adapter: databricks
  sql: select id from a left anti join b on x = z
  columns: {id: a.id}
in parentheses:
  adapter: postgres
  sql: select k, a.x, z from c join (a join b on a.id = b.id) on k = y
  columns: {k: c.k, x: a.x, z: b.z}
  steering: a.id a.y b.id c.k
in parentheses with an alias:
  adapter: postgres
  sql: select j.* from ((select id from a) s join b using (id)) j
  columns: {id: a.id, z: b.z}
asof:
  adapter: snowflake
  sql: select z from a asof join b match_condition (x >= z)
  columns: {Z: b.z}
  steering: a.x b.z
lateral:
  adapter: postgres
  sql: select l.* from a left join lateral (select z, x from b where b.id = a.id) l on true
  columns: {z: b.z, x: a.x}
  steering: a.id b.id
lateral without saying so:
  sql: select p from a, (select x + 1 as p)
  columns: {p: derived a.x}
a subquery reads its own table first:
  adapter: [duckdb, postgres]
  sql: select s.x from a, (select x from blank) s
  columns: {x: blank.x}
apply:
  adapter: sqlserver
  sql: select t.z, v.p from a outer apply (select top 1 z from b where b.id = a.id) t cross apply (values (x), (y)) v (p)
  columns: {z: b.z, p: a.x a.y}
