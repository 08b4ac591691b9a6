same:
  adapter: [duckdb, postgres, bigquery, databricks, redshift, trino, sqlserver, clickhouse, unheard-of]
  sql: >
    select id, x as renamed, (x) as bracketed, cast(x as int) as converted, upper(trim(lower(x))) as tidied,
    coalesce(x, 0, null) as filled, nullif(x, y) as blanked from a
  columns: {id: a.id, renamed: a.x, bracketed: a.x, converted: a.x, tidied: a.x, filled: a.x, blanked: a.x; indirect a.y}
same in other spellings:
  sql: select try_cast(x as int) p, x::text q, ifnull(x, '') r, x collate nocase s, ltrim(x) t from a
  columns: {p: a.x, q: a.x, r: a.x, s: a.x, t: a.x}
same in T-SQL:
  adapter: [sqlserver, fabric, synapse]
  sql: select p = isnull(x, 0), convert(int, x) q, try_convert(int, x) r, x collate Latin1_General_CI_AS s from a
  columns: {p: a.x, q: a.x, r: a.x, s: a.x}
picked by an aggregate:
  sql: select min(x) p, max(distinct x) q, any_value(x) r, arg_min(x, y) s, max_by(x, y) t, first(x order by y) u from a
  columns:
    p: picked a.x
    q: picked a.x
    r: picked a.x
    s: picked a.x; indirect a.y
    t: picked a.x; indirect a.y
    u: picked a.x; indirect a.y
picked among several:
  sql: select coalesce(x, y) p, greatest(x, y) q, least(x, 0) r, if(id > 0, x, y) s, case id when y then x end t from a
  columns:
    p: picked a.x a.y
    q: picked a.x a.y
    r: picked a.x
    s: picked a.x a.y; indirect a.id
    t: picked a.x; indirect a.id a.y
picked on Snowflake:
  adapter: snowflake
  sql: select iff(id > 0, x, y) p, decode(id, 1, x, y) q, decode(id, y, x) r, nvl2(id, x, y) s, nvl(x, 0) t from a
  columns:
    P: picked a.x a.y; indirect a.id
    Q: picked a.x a.y; indirect a.id
    R: picked a.x; indirect a.id a.y
    S: picked a.x a.y; indirect a.id
    T: a.x
picked on ClickHouse:
  adapter: clickhouse
  sql: select argMax(x, y) p, anyLast(x) q, multiIf(id > 0, x, y) r, maxIf(x, y > 0) s, uniqExact(x) t from a
  columns:
    p: picked a.x; indirect a.y
    q: picked a.x
    r: picked a.x a.y; indirect a.id
    s: picked a.x; indirect a.y
    t: indirect a.x
any_value with having:
  adapter: bigquery
  sql: select any_value(x having max y) p from a
  columns: {p: picked a.x; indirect a.y}
derived:
  sql: select x + 1 p, sum(x) q, x || y r, md5(x) s, x > y t, x in (1, y) u from a
  columns: {p: derived a.x, q: derived a.x, r: derived a.x a.y, s: derived a.x, t: derived a.x a.y, u: derived a.x a.y}
user-defined functions:
  adapter: [bigquery, postgres, duckdb]
  sql: select mask(x) p, util.mask(x, y) q, db.util.trim(x) r from a
  columns: {p: derived a.x, q: derived a.x a.y, r: derived a.x}
method calls:
  sql: select x.lower() p, a.x.trim().upper() q, x.replace(y, '') r from a
  columns: {p: a.x, q: a.x, r: derived a.x a.y}
counts:
  sql: select count(x) p, count(distinct x) q, approx_count_distinct(x) r, count(*) s, count(a.*) t from a
  columns: {p: indirect a.x, q: indirect a.x, r: indirect a.x, s: , t: }
an aggregate's filter and order:
  adapter: postgres
  sql: >
    select sum(x) filter (where y > 0) p, string_agg(x, ',' order by y) q,
    percentile_cont(0.5) within group (order by x) r from a
  columns: {p: derived a.x; indirect a.y, q: derived a.x; indirect a.y, r: derived a.x}
within group:
  adapter: snowflake
  sql: select listagg(x, ',') within group (order by y) p, array_agg(x) within group (order by y) q from a
  columns: {P: derived a.x; indirect a.y, Q: derived a.x; indirect a.y}
windows:
  sql: >
    select row_number() over (partition by x order by y) p, lag(x, 1, y) over (order by id) q,
    last_value(x ignore nulls) over (order by id) r, sum(x) over (partition by y) s from a
  columns:
    p: indirect a.x a.y
    q: picked a.x a.y; indirect a.id
    r: picked a.x; indirect a.id
    s: derived a.x; indirect a.y
named windows:
  adapter: [duckdb, postgres, bigquery]
  sql: select first_value(x) over later p from a window base as (partition by y), later as (base order by id)
  columns: {p: picked a.x; indirect a.id a.y}
the greatest kind holds along a chain:
  sql: >
    with one as (select max(x) m, x + 1 d, count(x) n from a)
    select trim(m) p, min(d) q, sum(m) r, n + 1 s from one
  columns: {p: picked a.x, q: derived a.x, r: derived a.x, s: indirect a.x}
one input with two kinds:
  sql: select case when x > 0 then x end p from a
  columns: {p: picked a.x; indirect a.x}
constants:
  adapter: [postgres, redshift]
  sql: select 1 p, cast(null as date) q, current_date r, user as s from a
  columns: {p: , q: , r: , s: }
date parts:
  adapter: [redshift, databricks, sqlserver, postgres, unheard-of]
  sql: select dateadd(day, 1, x) p, datediff(month, x, y) q, extract(year from x) r from a
  columns: {p: derived a.x, q: derived a.x a.y, r: derived a.x}
date parts on Snowflake:
  adapter: snowflake
  sql: select dateadd(day, 1, x) p, date_trunc(week, x) q, trunc(x, month) r, last_day(x, year) s from blank
  columns: {P: derived blank.X, Q: derived blank.X, R: derived blank.X, S: derived blank.X}
date parts on BigQuery:
  adapter: bigquery
  sql: select date_trunc(x, month) p, date_diff(x, y, week(monday)) q, date_add(x, interval id day) r from a
  columns: {p: derived a.x, q: derived a.x a.y, r: derived a.id a.x}
columns named like date parts:
  sql: select my_date(year, month) p, day from blank
  columns: {p: derived blank.month blank.year, day: blank.day}
lambdas:
  sql: select list_transform(tags, k -> k + doc) p, list_filter(tags, k -> k.lower() = '') q, [k for k in tags] r from c
  columns: {p: derived c.doc c.tags, q: derived c.tags, r: derived c.tags}
lambdas over structs:
  adapter: [databricks, trino]
  sql: select transform(items, i -> i.price * rate) p from blank
  columns: {p: derived blank.items blank.rate}
