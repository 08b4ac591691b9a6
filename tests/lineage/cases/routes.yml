casts:
  sql: select x::date as d, cast(x as time) as t, try_cast(y as boolean) as b, x::timestamp as s, y::text as u from db.main.a
  columns: {d: a.x, t: a.x, b: a.y, s: a.x, u: a.y}
  routes: {d: CAST_TO_DATE, t: CAST_TO_TIME, b: CAST_TO_BOOLEAN, s: DIRECT, u: DIRECT}

a cast in a CTE:
  sql: with days as (select cast(x as date) as day from db.main.a) select day as d from days
  adapter: [duckdb, bigquery]
  columns: {d: a.x}
  routes: {d: CAST_TO_DATE}

the driving table and a joined one:
  sql: select x, z from db.main.a left join db.main.b using (id)
  columns: {x: a.x, z: b.z}
  routes: {x: DIRECT, z: JOIN}

one table twice:
  sql: select me.x, boss.x as boss_x from db.main.a me join db.main.a boss on boss.id = me.y
  columns: {x: a.x, boss_x: a.x}
  routes: {x: DIRECT, boss_x: JOIN|SELF_JOIN}

a cross join:
  sql: select x, z from db.main.a cross join db.main.b
  columns: {x: a.x, z: b.z}
  routes: {x: FAN_OUT, z: JOIN|FAN_OUT}

an unnest:
  sql: select k from db.main.c, unnest(tags) as tag
  adapter: bigquery
  columns: {k: c.k}
  routes: {k: FAN_OUT}

counting rows:
  sql: select count(*) as n, 1 as one from db.main.a
  columns: {n: null, one: null}
  routes: {n: COUNT, one: DIRECT}

conditions are told from other row_dependencies:
  sql: select case when x > 1 then 'big' end as size, if(y = 1, id, 0) as key, max(id) over (order by x) as top from db.main.a
  columns: {size: indirect a.x, key: picked a.id; indirect a.y, top: picked a.id; indirect a.x}
  conditions: {size: a.x, key: a.y, top: ""}

chained calls:
  sql: select x.trim().upper() as loud, a.y.length() as size, (x).replace('a', y) as mixed from db.main.a
  columns: {loud: a.x, size: derived a.y, mixed: derived a.x a.y}
