qualified:
  sql: select b.*, t.x from a t, b
  columns: {z: b.z, id: b.id, x: a.x}
exclude, replace and rename:
  sql: select * exclude (id) replace (x + 1 as x) rename (y as w) from a
  columns: {x: derived a.x, w: a.y}
exclude one table's column:
  sql: select * exclude (a.id) from a, b
  columns: {x: a.x, y: a.y, z: b.z, id: b.id}
renames that swap:
  adapter: snowflake
  sql: select t.* exclude id rename (x as y, y as x) from up t
  columns: {Y: up.X, X: up.Y}
except:
  adapter: [bigquery, databricks, clickhouse]
  sql: select * except (X, y) from a
  columns: {id: a.id}
exclude after the list:
  adapter: redshift
  sql: select *, x as w exclude (x, y) from a
  columns: {id: a.id, w: a.x}
ilike:
  adapter: snowflake
  sql: select * ilike '%d' from up
  columns: {ID: up.ID}
like:
  sql: select * like 'i_' from a
  columns: {id: a.id}
columns by pattern:
  adapter: [duckdb, clickhouse]
  sql: select columns('x|y') from a
  columns: {x: a.x, y: a.y}
columns in an expression:
  sql: select max(columns(* exclude (id))), columns(['id']) from a
  columns: {x: picked a.x, y: picked a.y, id: a.id}
  expressions: {x: MAX(x), y: MAX(y)}
columns unpacked:
  sql: select concat(*columns('x|y')) p from a
  columns: {p: derived a.x a.y}
columns by lambda:
  sql: select id, columns(c -> c like 'x%') from a
  columns: {id: a.id}
  complete: false
apply:
  adapter: clickhouse
  sql: select * apply(sum) from a
  complete: false
from first:
  sql: from b
  columns: {z: b.z, id: b.id}
