a column as the part of date_trunc:
  sql: >
    select date_trunc(grain, x) p, date_part(grain, x) q, date_diff(grain, x, id) r from (select id, x, y as grain
    from a) s
  columns: {p: derived a.x a.y, q: derived a.x a.y, r: derived a.id a.x a.y}
a column as the part on Postgres:
  adapter: postgres
  sql: >
    select date_trunc(grain, x) p, date_part(grain, x) q, date_trunc(s.grain, x) r from (select id, x, y as grain from
    a) s
  columns: {p: derived a.x a.y, q: derived a.x a.y, r: derived a.x a.y}
a column as the part on Trino:
  adapter: trino
  sql: >
    select date_trunc(grain, x) p, date_add(grain, id, x) q, date_diff(grain, x, id) r from (select id, x, y as grain
    from a) s
  columns: {p: derived a.x a.y, q: derived a.id a.x a.y, r: derived a.id a.x a.y}
a one-letter part that is also a column:
  adapter: snowflake
  sql: select dateadd(y, 1, x) p, datediff(d, x, id) q from up
  columns: {P: derived up.X, Q: derived up.ID up.X}
a quoted part that names a column:
  sql: select date_trunc('y', x) p, extract(y from x) q from a
  columns: {p: derived a.x, q: derived a.x}
datediff with two arguments:
  adapter: databricks
  sql: select datediff(x, y) p, date_add(x, id) q, months_between(x, y) r, trunc(x, 'MM') s from a
  columns: {p: derived a.x a.y, q: derived a.id a.x, r: derived a.x a.y, s: derived a.x}
date parts on T-SQL:
  adapter: sqlserver
  sql: >
    select datepart(weekday, x) p, datename(month, x) q, eomonth(x) r, datetrunc(month, x) s, datediff_big(ms, x, y) t
    from a
  columns: {p: derived a.x, q: derived a.x, r: derived a.x, s: derived a.x, t: derived a.x a.y}
date parts on Redshift:
  adapter: redshift
  sql: select date_part(dow, x) p, date_part(w, x) q, dateadd(m, id, x) r, convert_timezone('UTC', y, x) s from a
  columns: {p: derived a.x, q: derived a.x, r: derived a.id a.x, s: derived a.x a.y}
time zones and parts on BigQuery:
  adapter: bigquery
  sql: >
    select timestamp_trunc(x, day, y) p, extract(date from x at time zone y) q, last_day(x, month) r, datetime_diff(x,
    y, isoweek) s, date(x, y) t from a
  columns: {p: derived a.x a.y, q: derived a.x a.y, r: derived a.x, s: derived a.x a.y, t: derived a.x a.y}
more date parts on Snowflake:
  adapter: snowflake
  sql: >
    select date_part(epoch_second, x) p, timestampdiff(minute, x, y) q, time_slice(x, 15, 'minute') r, timeadd(hour,
    id, x) s from up
  columns: {P: derived up.X, Q: derived up.X up.Y, R: derived up.X, S: derived up.ID up.X}
intervals from columns:
  adapter: postgres
  sql: select x + y * interval '1 day' p, x + (y || ' days')::interval as q, make_interval(days => y) r from a
  columns: {p: derived a.x a.y, q: derived a.x a.y, r: derived a.y}
an interval of a column:
  sql: select x + interval (y) day p from a
  columns: {p: derived a.x a.y}
dates on ClickHouse:
  adapter: clickhouse
  sql: >
    select toStartOfMonth(x) p, dateDiff('day', x, y) q, toStartOfInterval(x, interval 1 hour) r, date_add(day, id, x)
    s from a
  columns: {p: derived a.x, q: derived a.x a.y, r: derived a.x, s: derived a.id a.x}
