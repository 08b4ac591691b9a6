a correlated maximum:
  adapter: postgres
  sql: select (select max(z) from b where b.id = a.id) p from a
  columns: {p: picked b.z; indirect a.id b.id}
the latest row in a subquery:
  adapter: postgres
  sql: select (select z from b where b.id = a.id order by z desc limit 1) p from a
  columns: {p: b.z; indirect a.id b.id b.z}
membership in a subquery:
  adapter: postgres
  sql: select x in (select z from b) p, x > all (select z from b) q from a
  columns: {p: derived a.x b.z, q: derived a.x b.z}
an inner name before an outer one:
  sql: select (select max(id) from b where z = x) p from a
  columns: {p: picked b.id; indirect a.x b.z}
an array of a subquery:
  adapter: postgres
  sql: select array(select z from b) p from a
  columns: {p: derived b.z}
a recursive path:
  adapter: postgres
  sql: >
    with recursive t as (select id, x, cast(x as text) path, 1 depth from a union all select a.id, a.x, t.path || a.x,
    depth + 1 from a join t on a.y = t.id) select * from t
  columns: {id: a.id, x: a.x, path: a.x; derived a.x, depth: }
a recursive root:
  adapter: sqlserver
  sql: >
    with t (id, root) as (select id, id from a union all select b.id, t.root from b join t on b.z = t.id) select root
    from t
  columns: {root: a.id}
connect by:
  adapter: snowflake
  sql: >
    select id, sys_connect_by_path(x, '/') p, connect_by_root x as r, level l from up start with y is null connect by
    y = prior id
  columns: {ID: up.ID, P: derived up.X, R: derived up.X, L: }
qualify:
  adapter: snowflake
  sql: select * from up qualify row_number() over (partition by id order by y desc) = 1
  columns: {ID: up.ID, X: up.X, Y: up.Y}
a forward fill:
  adapter: snowflake
  sql: >
    select coalesce(x, lag(x) ignore nulls over (partition by id order by y)) p, conditional_true_event(x > 0) over
    (order by y) q from up
  columns: {P: picked up.X; indirect up.ID up.Y, Q: derived up.X; indirect up.Y}
first with a flag:
  adapter: databricks
  sql: >
    select first(x, true) over (order by y) p, nth_value(x, 2) over (order by y) q, ntile(4) over (order by y) r from
    a
  columns: {p: picked a.x; indirect a.y, q: picked a.x; indirect a.y, r: indirect a.y}
grouping sets:
  adapter: postgres
  sql: select x, grouping(x) g, sum(y) s from a group by grouping sets ((x), ())
  columns: {x: a.x, g: derived a.x, s: derived a.y}
pipe syntax:
  adapter: bigquery
  sql: from a |> where y > 0 |> extend x + 1 as p |> select id, p
  columns: {id: a.id, p: derived a.x}
a generator:
  adapter: snowflake
  sql: select dateadd(day, seq4(), '2020-01-01') d from table(generator(rowcount => 10))
  columns: {D: }
time travel and samples:
  adapter: snowflake
  sql: select x from up at (offset => -60) sample (10)
  columns: {X: up.X}
a pseudo-column:
  adapter: bigquery
  sql: select x, _table_suffix s from a
  columns: {x: a.x, s: a._table_suffix}
