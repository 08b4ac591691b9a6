pivot on Snowflake:
  adapter: snowflake
  sql: select * from up pivot (max(y) for x in ('m', 'n' as named))
  columns: {ID: up.ID, "'m'": picked up.Y; indirect up.X, NAMED: picked up.Y; indirect up.X}
  row_dependencies: up.ID
pivot with an alias list:
  adapter: snowflake
  sql: select p.m from up pivot (sum(y) for x in ('m', 'n')) p (id, m, n)
  columns: {M: derived up.Y; indirect up.X}
pivot with two aggregates:
  adapter: bigquery
  sql: select * from a pivot (sum(y) total, min(id) low for x in ('m', 'n'))
  columns:
    total_m: derived a.y; indirect a.x
    low_m: picked a.id; indirect a.x
    total_n: derived a.y; indirect a.x
    low_n: picked a.id; indirect a.x
pivot in T-SQL:
  adapter: sqlserver
  sql: select id, [m] from (select * from a) s pivot (max(y) for x in ([m], [n])) p
  columns: {id: a.id, m: picked a.y; indirect a.x}
pivot on whatever the data holds:
  adapter: snowflake
  sql: select * from up pivot (max(y) for x in (any order by x))
  columns: {ID: up.ID}
  complete: false
pivot statement:
  sql: pivot a on x in ('m', 'n') using max(y) as top group by id
  columns: {id: a.id, m_top: picked a.y; indirect a.x, n_top: picked a.y; indirect a.x}
pivot statement without a list:
  sql: with p as (pivot a on x using sum(y)) select id, m from p
  columns: {id: a.id, m: derived a.y; indirect a.x}
unpivot:
  adapter: [duckdb, databricks, redshift]
  sql: select * from a unpivot (v for n in (x, y))
  columns: {id: a.id, n: , v: picked a.x a.y}
unpivot with values first:
  adapter: [bigquery, sqlserver]
  sql: select * from a unpivot (v for n in (x, y)) u
  columns: {id: a.id, v: picked a.x a.y, n: }
unpivot into two columns:
  adapter: bigquery
  sql: select * from c unpivot ((v, w) for n in ((k, addr) as 'one', (tags, doc) as 'two'))
  columns: {v: picked c.k c.tags, w: picked c.addr c.doc, n: }
unpivot statement:
  sql: unpivot a on columns(* exclude (id)) into name n value v
  columns: {id: a.id, n: , v: picked a.x a.y}
a pivot with an alias list:
  adapter: snowflake
  sql: select * from up pivot (sum(x) for y in ('u', 'v')) as p (id, u, v)
  columns: {ID: up.ID, U: derived up.X; indirect up.Y, V: derived up.X; indirect up.Y}
a pivot with quoted names:
  adapter: snowflake
  sql: select "'u'" as u from up pivot (max(x) for y in ('u', 'v'))
  columns: {U: picked up.X; indirect up.Y}
a pivot with a default:
  adapter: snowflake
  sql: select * from up pivot (sum(x) for y in ('u' as u) default on null (0))
  columns: {ID: up.ID, U: derived up.X; indirect up.Y}
a pivot of numbers:
  adapter: bigquery
  sql: select * from a pivot (sum(x) for y in (1, 2))
  columns: {id: a.id, _1: derived a.x; indirect a.y, _2: derived a.x; indirect a.y}
a pivot with a prefix:
  adapter: bigquery
  sql: select * from a pivot (sum(x) as total for y in ('u'))
  columns: {id: a.id, total_u: derived a.x; indirect a.y}
a pivot with one named aggregate:
  adapter: databricks
  sql: select * from a pivot (sum(x) as total for y in ('u', 'v' as w))
  columns: {id: a.id, u: derived a.x; indirect a.y, w: derived a.x; indirect a.y}
a pivot with one named aggregate on DuckDB:
  sql: select * from a pivot (sum(x) as total for y in ('u'))
  columns: {id: a.id, u_total: derived a.x; indirect a.y}
a pivot on T-SQL:
  adapter: sqlserver
  sql: select id, [u] from (select id, x, y from a) s pivot (max(x) for y in ([u], [v])) p
  columns: {id: a.id, u: picked a.x; indirect a.y}
a pivot with a suffix:
  adapter: redshift
  sql: select * from a pivot (sum(x) as total for y in ('u'))
  columns: {id: a.id, u_total: derived a.x; indirect a.y}
unpivot with nulls:
  adapter: snowflake
  sql: select * from up unpivot include nulls (v for n in (x, y))
  columns: {ID: up.ID, N: , V: picked up.X up.Y}
unpivot with labels:
  adapter: databricks
  sql: select * from a unpivot (v for n in (x as first, y as second))
  columns: {id: a.id, n: , v: picked a.x a.y}
