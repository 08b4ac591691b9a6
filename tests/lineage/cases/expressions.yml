passed on, renamed or computed:
  sql: |
    with s as (select id, x as p, /* why */ (x  +  y) as q, cast(y as int) as r from a)
    select ID, p, s.q as renamed, r, 'k' as fixed from s
  columns: {ID: a.id, p: a.x, renamed: derived a.x a.y, r: a.y, fixed: }
  expressions: {ID: "", p: x, renamed: x + y, r: CAST(y AS INT), fixed: "'k'"}
renamed and renamed back:
  sql: select p as x from (select x as p from a)
  columns: {x: a.x}
  expressions: {x: ""}
the outermost expression:
  sql: select max(p) as p from (select x + 1 as p from a)
  columns: {p: derived a.x}
  expressions: {p: MAX(p)}
branches of a union:
  sql: select id, x from a union all select id, z + 1 from b union all select id, z + 1 from b
  columns: {id: a.id b.id, x: a.x; derived b.z}
  expressions: {id: "", x: x | z + 1}
fields:
  adapter: bigquery
  sql: select addr.city, tags[offset(0)].v as p, tags[offset(1)].v as q from c
  columns: {city: c.addr.city, p: picked c.tags.v, q: picked c.tags.v}
  expressions: {city: addr.city, p: "tags[OFFSET(0)].v", q: "tags[OFFSET(1)].v"}
