a value kept from the last run:
  sql: select a.id, coalesce(old.x, a.x) x from a left join db.main.me old using (id)
  columns: {id: a.id, x: a.x}
an unqualified name beside the model itself:
  sql: select x, p, other from a, part, db.main.me
  columns: {x: a.x, p: part.p, other: "?"}
a high-water mark:
  sql: select * from a where y > (select coalesce(max(y), 0) from db.main.me)
  columns: {id: a.id, x: a.x, y: a.y}
the model itself first in a union:
  sql: select * from db.main.me union all select * from b
  complete: false
the last run's value under another name:
  sql: select a.id, a.x, old.x as previous, md5(old.x) h from a left join db.main.me old using (id)
  columns: {id: a.id, x: a.x, previous: picked a.x, h: derived a.x}
earlier values that shift along:
  sql: select a.x, old.x p, old.p q from a, db.main.me old
  columns: {x: a.x, p: picked a.x, q: picked a.x}
earlier values that feed each other:
  sql: select coalesce(old.q, a.x) p, old.p + a.y q from a, db.main.me old
  columns: {p: a.x; derived a.y, q: derived a.x a.y}
a running total:
  sql: select a.id, a.x + coalesce(old.total, 0) total from a left join db.main.me old using (id)
  columns: {id: a.id, total: derived a.x}
named columns of the model itself in a union:
  sql: select id, x from db.main.me union all select id, x from a
  columns: {id: a.id, x: a.x}
an anti join with the model itself:
  sql: select a.* from a left join db.main.me old on old.id = a.id where old.id is null
  columns: {id: a.id, x: a.x, y: a.y}
