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
deduplicate on BigQuery:
  adapter: bigquery
  sql: >
    select unique.* from (select array_agg(original order by y desc limit 1)[offset(0)] unique from a original group
    by id)
  columns: {id: picked a.id; indirect a.y, x: picked a.x; indirect a.y, y: picked a.y; indirect a.y}
deduplicate by default:
  adapter: trino
  sql: >
    with row_numbered as (select _inner.*, row_number() over (partition by id order by y) as rn from a as _inner)
    select distinct data.* from a as data natural join row_numbered where row_numbered.rn = 1
  columns: {id: a.id, x: a.x, y: a.y}
exclude and rename:
  adapter: snowflake
  sql: select * exclude y rename x as w from up
  columns: {ID: up.ID, W: up.X}
replace then rename:
  adapter: snowflake
  sql: select * replace (md5(x) as x) rename x as w from up
  columns: {ID: up.ID, W: derived up.X, Y: up.Y}
replacements that swap:
  adapter: bigquery
  sql: select * replace (y as x, x as y) from a
  columns: {id: a.id, x: a.y, y: a.x}
two stars with except:
  adapter: bigquery
  sql: select a.* except (id), b.* from a join b using (id)
  columns: {x: a.x, y: a.y, z: b.z, id: b.id}
except of a struct's field:
  adapter: databricks
  sql: select * except (addr.zip) from c
  columns: {k: c.k, addr: c.addr, tags: c.tags, doc: c.doc}
a qualified exclusion after using:
  sql: select * exclude (b.z) from a join b using (id)
  columns: {id: a.id, x: a.x, y: a.y}
exclude on Redshift:
  adapter: redshift
  sql: select * exclude (y) from a
  columns: {id: a.id, x: a.x}
except with a pattern:
  adapter: clickhouse
  sql: select * except ('^x') from a
  columns: {id: a.id, y: a.y}
replace on ClickHouse:
  adapter: clickhouse
  sql: select * replace (x + 1 as x) from a
  columns: {id: a.id, x: derived a.x, y: a.y}
a name that two joined tables have:
  adapter: clickhouse
  sql: select a.id, b.id from a join b on a.id = b.id
  columns: {id: a.id}
  complete: false
a star with like:
  sql: select * like 'x%' from a
  columns: {x: a.x}
a star with similar to:
  sql: select * similar to 'x.*' from a
  complete: false
columns with a renaming pattern:
  sql: select columns('(x)') as 'old_\1' from a
  complete: false
a star with an alias:
  sql: select columns(*) as v from b
  complete: false
an unpacked star:
  sql: select coalesce(*columns(['x', 'y'])) p from a
  columns: {p: derived a.x a.y}
from before select:
  sql: from a select x
  columns: {x: a.x}
an unnamed aggregate:
  adapter: postgres
  sql: select id, count(*) from a group by 1
  columns: {id: a.id}
  complete: false
a quoted name with a dot:
  adapter: databricks
  sql: select x as `a.b` from a
  columns: {a.b: a.x}
quoted lower case:
  adapter: snowflake
  sql: select x as "lower", "lower" as q from up
  columns: {lower: up.X, Q: up.X}
