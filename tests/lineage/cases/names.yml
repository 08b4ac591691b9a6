folded to lower case:
  adapter: postgres
  sql: select ID, x as Plain, y as "Quoted" from A
  columns: {id: a.id, plain: a.x, Quoted: a.y}
folded even when quoted:
  adapter: [redshift, trino, athena]
  sql: select y as "Quoted" from a
  columns: {quoted: a.y}
folded to upper case:
  adapter: snowflake
  sql: select id, x as plain, y as "Quoted" from up
  columns: {ID: up.ID, PLAIN: up.X, Quoted: up.Y}
as written:
  adapter: [duckdb, bigquery, databricks, sqlserver]
  sql: select ZIP_code from mixed
  columns: {ZIP_code: mixed.Zip_Code}
exact spelling first:
  adapter: postgres
  sql: select "V", v, "two words", zip_code from "Mixed"
  columns: {V: mixed.V, v: mixed.v, two words: mixed.two words, zip_code: mixed.Zip_Code}
a star keeps the parent's spelling:
  adapter: snowflake
  sql: select * from b
  columns: {z: b.z, id: b.id}
no name:
  sql: select id, count(*), cast(x as int) from a
  columns: {id: a.id}
  complete: false
a cast keeps the name on Postgres:
  adapter: [postgres, redshift]
  sql: select cast(x as int), a.y::text from a
  columns: {x: a.x, y: a.y}
duplicates are numbered:
  sql: select * from (select * from a, b) cross join (select x as ID from a)
  columns: {id: a.id, x: a.x, y: a.y, z: b.z, id_1: b.id, ID_2: a.x}
duplicates elsewhere:
  adapter: postgres
  sql: select a.id, b.id from a, b
  columns: {id: a.id}
  complete: false
table paths:
  sql: select db.main.a.x, main.b.z, twin.t from "DB"."main"."a", main.b, two.twin
  columns: {x: a.x, z: b.z, t: twin2.t}
a path in one pair of backticks:
  adapter: bigquery
  sql: select n.k, x from `my-project.main.nest` n, `db`.`main.a`
  columns: {k: nest.k, x: a.x}
a path without its schema:
  adapter: sqlserver
  sql: select [x] from [db]..[a] with (nolock)
  columns: {x: a.x}
names in strings:
  adapter: snowflake
  sql: select identifier('x') as p, $3 as q, t.$1 as r from identifier('db.main.up') t
  columns: {P: up.X, Q: up.Y, R: up.ID}
a short name that fits two tables:
  sql: select t from twin
  columns: {t: "?"}
a CTE shadows a table:
  sql: with a as (select y as x from a) select a.x, t.x as original from a, main.a t
  columns: {x: a.y, original: a.x}
an inner CTE shadows an outer one:
  sql: with s as (select x from a) select p.x, s.x as o from (with s as (select z as x from b) from s) p, s
  columns: {x: b.z, o: a.x}
an inlined ephemeral model:
  sql: with __dbt__cte__eph as (select x as e from a where y > 0) select * from __dbt__cte__eph
  columns: {e: eph.e}
  row_dependencies: ""
an ephemeral model that is not inlined:
  sql: select e from __dbt__cte__eph
  columns: {e: eph.e}
alias lists:
  adapter: [duckdb, postgres]
  sql: with s (p, q) as (select * from a) select * from s, b as t (r)
  columns: {p: a.id, q: a.x, y: a.y, r: b.z, id: b.id}
lateral aliases:
  adapter: [duckdb, redshift, databricks]
  sql: select x + 1 as p, p as q, id as y, y as r from a
  columns: {p: derived a.x, q: derived a.x, y: a.id, r: a.y}
no lateral aliases:
  adapter: [postgres, bigquery, trino, sqlserver]
  sql: select id as p, p as q from blank
  columns: {p: blank.id, q: blank.p}
aliases come first on ClickHouse:
  adapter: clickhouse
  sql: select p as q, x + 1 as x, x as p, (y as r) + id as s, r as t from a
  columns: {q: derived a.x, x: derived a.x, p: derived a.x, s: derived a.id a.y, t: a.y}
scalar CTEs:
  adapter: clickhouse
  sql: with x + 1 as next, (select max(z) from b) as top select next, top from a final
  columns: {next: derived a.x, top: picked b.z}
an ambiguous name:
  sql: select id from a, b
  columns: {id: "?"}
