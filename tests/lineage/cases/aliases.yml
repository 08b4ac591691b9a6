a column before an alias:
  adapter: snowflake
  sql: select x * 100 as x, x as w from up
  columns: {X: derived up.X, W: up.X}
a chain of aliases:
  adapter: databricks
  sql: select x + 1 as p, p * y as q, q as r from a
  columns: {p: derived a.x, q: derived a.x a.y, r: derived a.x a.y}
swapped names:
  sql: select x as y, y as x from a
  columns: {y: a.x, x: a.y}
swapped names over an unlisted table:
  sql: select x as y, y as x from blank
  columns: {y: blank.x, x: "derived blank.x; ?"}
an alias over a source with no known columns:
  adapter: snowflake
  sql: select md5(email) as contact, amount / 100 as total, total as again from blank
  columns: {CONTACT: derived blank.EMAIL, TOTAL: derived blank.AMOUNT, AGAIN: "derived blank.AMOUNT; ?"}
an alias before a column:
  adapter: clickhouse
  sql: select x * 100 as x, x as w from a
  columns: {x: derived a.x, w: derived a.x}
a prefix alias:
  sql: >
    select p: x, q: y + 1 from a
  columns: {p: a.x, q: derived a.y}
an alias that is a string:
  sql: select x as 'p' from a
  columns: {p: a.x}
an alias in a window:
  adapter: redshift
  sql: select x + 1 as p, sum(p) over (partition by y) q from a
  columns: {p: derived a.x, q: derived a.x; indirect a.y}
