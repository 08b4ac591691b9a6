cast to boolean:
  sql: select cast(x as boolean) p, y::bool q from a
  columns: {p: a.x, q: a.y}
cast to date:
  sql: select cast(x as date) p, date(x) q from a
  columns: {p: a.x, q: derived a.x}
conversion functions:
  adapter: snowflake
  sql: >
    select to_varchar(x) p, to_date(x) q, try_to_number(x) r, to_char(x, 'YYYY-MM') s, to_timestamp_ntz(x) t,
    to_boolean(x) u from up
  columns: {P: derived up.X, Q: derived up.X, R: derived up.X, S: derived up.X, T: derived up.X, U: derived up.X}
cast with a format:
  adapter: bigquery
  sql: select cast(x as string format 'YYYY') p, safe_cast(x as int64) q from a
  columns: {p: derived a.x, q: a.x}
convert with a style:
  adapter: sqlserver
  sql: select convert(varchar(7), x, 120) p, convert(date, x) q from a
  columns: {p: derived a.x, q: a.x}
trim with characters:
  sql: select trim(x, '0') p, ltrim(x, y) q, trim(both ' ' from x) r, rtrim(x, '0123456789') s from a
  columns: {p: derived a.x, q: derived a.x a.y, r: a.x, s: derived a.x}
btrim with characters:
  adapter: postgres
  sql: select btrim(x) p, btrim(x, '"') q, trim(leading '0' from x) r from a
  columns: {p: a.x, q: derived a.x, r: derived a.x}
trim with characters as a method:
  sql: select x.trim('0') p from a
  columns: {p: derived a.x}
coalesce with a count:
  sql: select coalesce(x, count(y) over ()) p from a
  columns: {p: picked a.x; indirect a.y}
coalesce with the clock:
  sql: select coalesce(x, current_date) p, coalesce(x, date '9999-12-31') q, coalesce(x, -1) r from a
  columns: {p: a.x, q: a.x, r: a.x}
coalesce with a row count:
  sql: select coalesce(x, count(*) over ()) p, coalesce(x, row_number() over ()) q from a
  columns: {p: picked a.x, q: picked a.x}
coalesce with a new value:
  sql: select coalesce(x, y + 1) p, coalesce(x, trim(x)) q from a
  columns: {p: picked a.x; derived a.y, q: a.x}
coalesce of a nullif:
  sql: select coalesce(nullif(trim(x), ''), 'unknown') p, coalesce(nullif(x, ''), y) q from a
  columns: {p: a.x, q: picked a.x a.y}
coalesce behind a literal:
  sql: select coalesce('n/a', x) p from a
  columns: {p: a.x}
a flag from a case:
  sql: select case when x is null then 0 else 1 end p, x is null q from a
  columns: {p: indirect a.x, q: derived a.x}
a case that recodes:
  sql: select case x when 'M' then 'male' else x end p from a
  columns: {p: picked a.x; indirect a.x}
sum of a case:
  sql: >
    select sum(case when y = 1 then x else 0 end) p, sum(case when y = 1 then 1 end) q, max(case when y = 1 then x
    end) r from a
  columns: {p: derived a.x; indirect a.y, q: indirect a.y, r: picked a.x; indirect a.y}
count distinct of several:
  sql: select count(distinct (x, y)) p, count(distinct case when y then x end) q, sum(distinct x) r from a
  columns: {p: indirect a.x a.y, q: indirect a.x a.y, r: derived a.x}
the largest few:
  sql: select max(x, 3) p, arg_max(x, y, 3) q, min_by(x, y, 2) r from a
  columns: {p: derived a.x, q: derived a.x; indirect a.y, r: derived a.x; indirect a.y}
the largest few on Snowflake:
  adapter: snowflake
  sql: select max_by(x, y, 3) p, min_by(x, y) q from up
  columns: {P: derived up.X; indirect up.Y, Q: picked up.X; indirect up.Y}
nulls on Snowflake:
  adapter: snowflake
  sql: select zeroifnull(x) p, nullifzero(x) q, ifnull(x, y) r, greatest_ignore_nulls(x, y) s, div0(x, y) t from up
  columns:
    P: picked up.X; indirect up.X
    Q: picked up.X; indirect up.X
    R: picked up.X up.Y
    S: picked up.X up.Y
    T: derived up.X up.Y; indirect up.X up.Y
select distinct:
  sql: select distinct x, y as w from a
  columns: {x: a.x, w: a.y}
distinct on:
  adapter: postgres
  sql: select distinct on (id) id, x from a order by id, y desc
  columns: {id: a.id, x: a.x}
distinct written as a call:
  sql: select distinct(x), y from a
  columns: {x: a.x, y: a.y}
median and mode:
  sql: select median(x) p, mode(x) q, quantile_cont(x, 0.5) r, bool_or(x) s from a
  columns: {p: derived a.x, q: derived a.x, r: derived a.x, s: derived a.x}
listagg distinct:
  adapter: redshift
  sql: select listagg(distinct x, ', ') within group (order by y) p from a
  columns: {p: derived a.x; indirect a.y}
an approximate percentile within group:
  adapter: snowflake
  sql: select percentile_disc(0.5) within group (order by x) over (partition by y) p from up
  columns: {P: derived up.X; indirect up.Y}
mode within group:
  adapter: postgres
  sql: select mode() within group (order by x) p from a
  columns: {p: derived a.x}
approximate aggregates:
  adapter: redshift
  sql: select approximate count(distinct x) p, approximate percentile_disc(0.5) within group (order by y) q from a
  columns: {p: indirect a.x, q: derived a.y}
the first of an ordered array:
  adapter: bigquery
  sql: select array_agg(x ignore nulls order by y desc limit 1)[safe_offset(0)] p from a
  columns: {p: picked a.x; indirect a.y}
aggregates on BigQuery:
  adapter: bigquery
  sql: >
    select countif(x > 0) p, string_agg(distinct x, ',' order by y) q, logical_or(x) r, approx_top_count(x, 2) s from
    a
  columns: {p: indirect a.x, q: derived a.x; indirect a.y, r: derived a.x, s: derived a.x}
time zones:
  sql: select x at time zone y p, timezone('UTC', x) q from a
  columns: {p: derived a.x a.y, q: derived a.x}
a surrogate key:
  sql: >
    select md5(cast(coalesce(cast(x as text), '_null_') || '-' || coalesce(cast(y as text), '_null_') as text)) p from
    a
  columns: {p: derived a.x a.y}
negation:
  sql: select -x p, not x q, +x r from a
  columns: {p: derived a.x, q: derived a.x, r: a.x}
a UDF with named arguments:
  adapter: snowflake
  sql: select util.mask(val => x, role => y) p from up
  columns: {P: derived up.X up.Y}
namespaced functions:
  adapter: bigquery
  sql: select net.host(x) p, safe.parse_date('%F', x) q, `my-project.util.f`(x) r, hll_count.merge(y) s from a
  columns: {p: derived a.x, q: derived a.x, r: derived a.x, s: derived a.y}
a UDF named like a builtin:
  adapter: bigquery
  sql: select util.max(x) p, util.coalesce(x, 0) q, util.count(x) r from a
  columns: {p: derived a.x, q: derived a.x, r: derived a.x}
parametric aggregates:
  adapter: clickhouse
  sql: select quantile(0.5)(x) p, groupArray(3)(x) q, topK(2)(y) r, any(x) s, sumIf(x, y) t from a
  columns: {p: derived a.x, q: derived a.x, r: derived a.y, s: picked a.x, t: derived a.x; indirect a.y}
final and limit by:
  adapter: clickhouse
  sql: select x from a final order by y limit 1 by id settings max_threads = 1
  columns: {x: a.x}
arbitrary and rows:
  adapter: trino
  sql: select arbitrary(x) p, cast(row(x, y) as row(u int, v int)).v q, try(x / y) r from a
  columns: {p: picked a.x, q: a.y, r: derived a.x a.y}
