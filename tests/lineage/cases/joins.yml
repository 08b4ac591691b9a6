using comes first:
  adapter: [postgres, bigquery, databricks, trino, redshift]
  sql: select * from b join a using (id)
  columns: {id: b.id, z: b.z, x: a.x, y: a.y}
  row_dependencies: a.id b.id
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
  row_dependencies: a.id b.id
semi:
  adapter: [duckdb, databricks]
  sql: select * from a semi join b on a.x = z
  columns: {id: a.id, x: a.x, y: a.y}
  row_dependencies: a.x b.z
anti:
  adapter: databricks
  sql: select id from a left anti join b on x = z
  columns: {id: a.id}
in parentheses:
  adapter: postgres
  sql: select k, a.x, z from c join (a join b on a.id = b.id) on k = y
  columns: {k: c.k, x: a.x, z: b.z}
  row_dependencies: a.id a.y b.id c.k
in parentheses with an alias:
  adapter: postgres
  sql: select j.* from ((select id from a) s join b using (id)) j
  columns: {id: a.id, z: b.z}
asof:
  adapter: snowflake
  sql: select z from a asof join b match_condition (x >= z)
  columns: {Z: b.z}
  row_dependencies: a.x b.z
lateral:
  adapter: postgres
  sql: select l.* from a left join lateral (select z, x from b where b.id = a.id) l on true
  columns: {z: b.z, x: a.x}
  row_dependencies: a.id b.id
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
  columns: {z: b.z, p: picked a.x a.y}
a self-join:
  sql: select e.id, m.x as manager_x from a e left join a m on m.id = e.y
  columns: {id: a.id, manager_x: a.x}
coalesce across a self-join:
  sql: select coalesce(e.x, m.x) p from a e left join a m on m.id = e.y
  columns: {p: a.x}
coalesce across a full join:
  sql: select coalesce(a.id, b.id) id from a full join b on a.id = b.id
  columns: {id: picked a.id b.id}
a qualified key after using:
  adapter: snowflake
  sql: select b.id p, id q from a left join b using (id)
  columns: {P: b.id, Q: a.id}
three tables with using:
  adapter: snowflake
  sql: select * from a join b using (id) join (select id, x as w from a) d using (id)
  columns: {id: a.id, x: a.x, y: a.y, z: b.z, W: a.x}
an asof join:
  sql: select a.x, b.z from a asof left join b on a.id = b.id and a.y >= b.z
  columns: {x: a.x, z: b.z}
an asof join on Snowflake:
  adapter: snowflake
  sql: select a.x, z from a asof join b match_condition (a.y >= b.z) on a.id = b.id
  columns: {X: a.x, Z: b.z}
a positional join:
  sql: select x, z from a positional join b
  columns: {x: a.x, z: b.z}
a left anti join:
  adapter: databricks
  sql: select * from a left anti join b on a.id = b.id
  columns: {id: a.id, x: a.x, y: a.y}
an any join:
  adapter: clickhouse
  sql: select x, z from a any left join b using id
  columns: {x: a.x, z: b.z}
the right side of a semi join:
  adapter: clickhouse
  sql: select x, b.z from a left semi join b on a.id = b.id
  columns: {x: a.x, z: b.z}
outer apply with top:
  adapter: sqlserver
  sql: select a.id, l.z from a outer apply (select top 1 z from b where b.id = a.id order by z desc) l
  columns: {id: a.id, z: b.z}
table hints and brackets:
  adapter: sqlserver
  sql: select [t].[x] as [Two Words], [Label] = y from [db].[main].[a] t with (nolock)
  columns: {Two Words: a.x, Label: a.y}
aliases that swap tables:
  sql: select a.z, b.x from a as b join b as a on a.id = b.id
  columns: {z: b.z, x: a.x}
a CTE named like its table:
  sql: with a as (select y as x from a) select x from a
  columns: {x: a.y}
a CTE named like its table in a union:
  adapter: snowflake
  sql: with a as (select x from db.main.a union all select y from db.main.a) select x from a
  columns: {X: a.x a.y}
a CTE that hides a later table:
  sql: with s as (select id from b), b as (select x as id from a) select s.id p, b.id q from s, b
  columns: {p: b.id, q: a.x}
an inner CTE of the same name:
  sql: >
    with s as (select x v from a), t as (with s as (select y v from a) select v from s) select s.v p, t.v q from s, t
  columns: {p: a.x, q: a.y}
CTEs that differ in case:
  adapter: snowflake
  sql: with "s" as (select x v from up), s as (select y v from up) select v from "s"
  columns: {V: "?"}
