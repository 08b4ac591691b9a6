a star over an incomplete table:
  sql: select * from part
  columns: {id: part.id, p: part.p}
  complete: false
an unlisted column through stars:
  sql: with s as (select * from part), t as (select s.*, x from s, a) select other, x from t
  columns: {other: part.other, x: a.x}
the one table that could hold it:
  sql: select other from a, part
  columns: {other: part.other}
two tables that could hold it:
  sql: select other, p, blank.named from part, blank
  columns: {other: "?", p: part.p, named: blank.named}
one table twice:
  sql: select other from part l, part r
  columns: {other: "?"}
a list of columns that is out of date:
  sql: with s as (select * from a) select newer, s.newest from s
  columns: {newer: a.newer, newest: a.newest}
no table that could hold it:
  sql: with s as (select x from a) select y, other from s
  columns: {y: "?", other: "?"}
an alias or an unlisted column:
  sql: select p as q, q as r from part
  columns: {q: part.p, r: "derived part.p; ?"}
an alias that is made from its namesake hides nothing:
  sql: select cents / 100 as cents, cents as raw from blank
  columns: {cents: derived blank.cents, raw: blank.cents}
a column named like its table:
  sql: select blank from raw.blank
  columns: {blank: blank.blank}
a hard-coded table:
  sql: select x, h.w, coalesce(x, h.w) both_ from a join hard.coded h on h.id = a.id
  columns: {x: a.x, w: "?", both_: "picked a.x; ?"}
  row_dependencies: a.id
a hard-coded table as a filter:
  sql: select * from b where z in (select w from hard.coded)
  columns: {z: b.z, id: b.id}
  row_dependencies: b.z
a subquery over a hard-coded table:
  sql: select (select max(x) from hard.coded) p from a
  columns: {p: "?"}
the model itself:
  sql: select x, (select max(y) from db.main.me) p from a where y > (select max(y) from db.main.me)
  columns: {x: a.x, p: }
  row_dependencies: a.y
a union with the model itself:
  sql: select * from b union all select * from db.main.me
  columns: {z: b.z, id: b.id}
a union over an incomplete star:
  sql: select z, id from b union all select * from part
  columns: {z: "b.z; ?", id: "b.id; ?"}
a union lines up from both ends:
  sql: select p as head, *, id as tail from part union all select x, *, y from a
  columns: {head: a.x part.p, id: "part.id; ?", p: "part.p; ?", tail: a.y part.id}
  complete: false
a union of one incomplete table with itself:
  sql: select p, other from (select * from part where id > 0 union all select * from part)
  columns: {p: part.p, other: part.other}
a union of one incomplete table less different columns:
  sql: select p from (select * exclude (u) from part union all select * exclude (v) from part)
  columns: {p: "part.p; ?"}
an unlisted column through a union:
  sql: select other from (select * from part union all select * from blank)
  columns: {other: "part.other; ?"}
a union by name over an incomplete star:
  sql: select * from b union all by name select * from part
  columns: {z: "b.z; ?", id: b.id part.id, p: part.p}
  complete: false
branches of different widths:
  sql: select * from b union all select * from a
  columns: {z: "b.z; ?", id: "b.id; ?"}
an alias list over an incomplete table:
  sql: select one from part t (one)
  columns: {one: "?"}
modifiers on unlisted columns:
  sql: select * exclude (p) replace (lower(u) as u) rename (v as w) from part
  columns: {id: part.id, u: part.u, w: part.v}
  complete: false
using over incomplete tables:
  adapter: [duckdb, postgres]
  sql: select k from part left join blank using (k)
  columns: {k: part.k}
  row_dependencies: blank.k part.k
match_recognize:
  adapter: snowflake
  sql: select m from a match_recognize (partition by id order by x measures max(y) as m pattern (p) define p as y > 0)
  columns: {M: "?"}
a parent that is deferred to another schema:
  sql: select x from prod.analytics.a
  columns: {x: a.x}
a parent that the project's own macro renames:
  sql: select x from lake__main__a
  columns: {x: a.x}
a hard-coded namesake of a parent that is read too:
  sql: select l.x, r.y from db.main.a l, old.a r
  columns: {x: a.x, y: "?"}
what an ephemeral parent's ephemeral parent reads is not this model's:
  sql: |
    with __dbt__cte__deep as (select w from elsewhere.t), __dbt__cte__eph as (select w as e from __dbt__cte__deep)
    select e from __dbt__cte__eph
  columns: {e: eph.e}
  unresolved_tables: []
a qualified name elsewhere shows which table has it:
  sql: select u, v, w from part join blank on blank.u = part.v
  columns: {u: blank.u, v: part.v, w: "?"}
a later query shows which table has it:
  sql: with j as (select u from part, blank) select u, (select max(b.u) from blank as b) as most from j
  columns: {u: blank.u, most: picked blank.u}
a name in a correlated subquery shows nothing:
  sql: with j as (select u from part, blank) select u from j, (select (select u from blank) from part) as s
  columns: {u: "?"}
a table that excludes a name does not have it:
  sql: with s as (select * exclude (u) from part) select u from s, blank
  columns: {u: blank.u}
a table that renames a column no longer has it:
  sql: with s as (select * rename (u as old_u) from part) select u, old_u from s, blank
  columns: {u: blank.u, old_u: part.u}
an alias loses to a column that is read elsewhere:
  sql: select p as q, q as r from part where part.q > 0
  columns: {q: part.p, r: part.q}
an alias wins over a column that is excluded:
  sql: with s as (select * exclude (q) from part) select p as q, q as r from s
  columns: {q: part.p, r: part.p}
an unnested array shows which table has it:
  adapter: bigquery
  sql: select tags, other from blank, unnest(tags) as tag
  columns: {tags: blank.tags, other: "?"}
an element that is used as a scalar has no fields:
  adapter: bigquery
  sql: select other, tag from blank, unnest(tags) as tag, unnest(ids) as n where tag = 'a' and cast(n as int64) > 0
  columns: {other: blank.other, tag: derived blank.tags}
a pseudo-column is no field of an element:
  adapter: bigquery
  sql: select _partitiontime as landed from c, unnest(tags) as tag
  columns: {landed: c._partitiontime}
