union by position:
  sql: select x, y from a union all select z + 1, null from b union select 'none', max(k) from c
  columns: {x: a.x; derived b.z, y: a.y; picked c.k}
union in parentheses:
  sql: (select x from a order by y limit 1) union all ((select z from b) union (select k from c)) order by x
  columns: {x: a.x b.z c.k}
  row_dependencies: a.x a.y b.z c.k
an unnamed column holds its position:
  sql: select x, y from a union all select count(*), z from b
  columns: {x: a.x, y: a.y b.z}
union by name:
  sql: select * from a union all by name select * from b
  columns: {id: a.id b.id, x: a.x, y: a.y, z: b.z}
inner union by name:
  adapter: bigquery
  sql: select * from a inner union all by name select * from b
  columns: {id: a.id b.id}
left union by name:
  adapter: bigquery
  sql: select * from b left union all by name select * from a
  columns: {z: b.z, id: a.id b.id}
except:
  sql: select x from a except select z from b where id > 0
  columns: {x: a.x}
  row_dependencies: b.id b.z
intersect:
  sql: select x from a intersect select z from b
  columns: {x: a.x b.z}
values:
  sql: select * from (values (1, 'a'), (2, 'b')) t (n)
  columns: {n: , col1: }
values on Snowflake:
  adapter: snowflake
  sql: select column1, $2 as p from values (1, 'a')
  columns: {COLUMN1: , P: }
scalar subquery:
  sql: select (select max(z) from b where b.id = a.id and z > y) p, (select x) q from a
  columns: {p: picked b.z; indirect a.id a.y b.id b.z, q: a.x}
  row_dependencies: ""
exists:
  sql: select exists (select * from b where z = x) p, x in (select z from b) q from a
  columns: {p: indirect a.x b.z, q: derived a.x b.z}
recursive:
  adapter: [duckdb, postgres, bigquery]
  sql: >
    with recursive r as (select id p, x q, y s, 0 depth from a union all select q, s, z, depth + 1 from r, b)
    select * from r
  columns: {p: a.id a.x a.y b.z, q: a.x a.y b.z, s: a.y b.z, depth: }
recursive without saying so:
  adapter: sqlserver
  sql: with r (p) as (select x from a union all select p + z from r join b on p = id) select p from r
  columns: {p: a.x; derived a.x b.z}
not recursive without saying so:
  adapter: postgres
  sql: with a as (select z from b union all select y from a) select * from a
  columns: {z: a.y b.z}
filters steer:
  sql: select 1 as p from a where x > 0 and exists (select id from b where z = 1) qualify rank() over (order by y) = 1
  columns: {p: }
  row_dependencies: a.x a.y b.z
ordinals steer:
  sql: select id, x, y from a group by 2 order by 3
  columns: {id: a.id, x: a.x, y: a.y}
  row_dependencies: a.x a.y
aliases steer:
  adapter: [duckdb, bigquery]
  sql: select x as p, sum(y) as q from a group by p having q > 0
  columns: {p: a.x, q: derived a.y}
  row_dependencies: a.x a.y
order by prefers the output:
  sql: select x as y from a order by y
  columns: {y: a.x}
  row_dependencies: a.x
group by all:
  sql: select x, sum(y) p from a group by all
  columns: {x: a.x, p: derived a.y}
  row_dependencies: a.x
rollup:
  adapter: trino
  sql: select count(*) p from a group by rollup (x), grouping sets ((y), ())
  columns: {p: }
  row_dependencies: a.x a.y
distinct on:
  adapter: postgres
  sql: select distinct on (y) x from a
  columns: {x: a.x}
  row_dependencies: a.y
a CTE that is not read does not steer:
  sql: with unread as (select * from b where z > 0), used as (select * from a where y > 0) select x from used
  columns: {x: a.x}
  row_dependencies: a.y
the last query:
  adapter: bigquery
  sql: |
    create temp function f(s string) returns string language js as "return s;";
    this is no SQL;
    select z from b;
    select f(x) p from a; -- done
  columns: {p: derived a.x}
bad syntax:
  sql: "select x\nfrom a\nwhere (y > ) 1"
  problem: SQL does not parse at line 3, near ')'
an open quote:
  sql: "select x,\n'y from a"
  problem: SQL does not parse from line 1 on; is a quote or comment left open?
no query:
  sql: vacuum analyze a
  adapter: postgres
  problem: SQL contains no query
nothing:
  sql: "-- disabled"
  problem: SQL contains no query
