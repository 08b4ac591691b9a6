a column with no alias gets one:
  files:
    stg: "select id, <<tax|tax as vat>> from @rates where tax > 0  -- tax is in cents"
the alias that makes the name up is renamed:
  files:
    stg: "with a as (select id, id * 2 as <<tax|vat>> from @rates), b as (select <<tax|vat>> from a) select * from b"
an order by follows the alias, and a filter does not:
  files:
    stg: "select tax + 1 as <<tax|vat>> from @rates where tax > 0 order by <<tax|vat>>"
an alias that becomes needless goes:
  files:
    stg: "with a as (select 1 as vat) select <<vat as tax|vat>> from a"
    one: "select <<tax as vat|vat>> from @stg"
a star in the model itself is given a rename:
  files:
    stg: "select <<*|* rename (tax as vat)>> from @rates"
a second rename joins the first:
  files:
    stg: "select * rename (<<|tax as vat, >>id as key) from @rates"
bigquery has no rename for a star:
  adapter: bigquery
  files:
    stg: "select <<r.*|r.* except (tax), r.tax as vat>> from @rates as r"
postgres has neither:
  adapter: postgres
  files:
    stg: "select * from @rates"
  refused: "models/stg.sql:1: stg passes the column on with a star"
the name is passed on by stars, casts and bare columns:
  files:
    one: "with s as (select * from @stg) select * from s where <<tax|vat>> > 0"
    two: "select cast(<<tax|vat>> as int) as <<tax|vat>> from @one"
    three: "select t.<<tax|vat>> from @two as t"
a choice between two tables' columns keeps its name:
  files:
    one: "select coalesce(s.<<tax|vat>>, r.tax) as tax from @stg as s, @rates as r"
a new value keeps its name:
  files:
    one: "select id, sum(<<tax|vat>>) as tax from @stg group by id having sum(<<tax|vat>>) > 0 order by tax"
    two: "select tax from @one"
another table's column, a string, a comment and a longer name stay:
  files:
    one: |
      -- tax
      select s.<<tax|vat>> as a, r.tax as b, 'tax' as c, 1 as tax_rate /* s.tax */ {# tax #}
      from @stg as s join @rates as r on s.<<tax|vat>> = r.tax
a subquery reads its own table first:
  files:
    one: "select id from @stg as s where <<tax|vat>> in (select tax from @rates where tax = s.<<tax|vat>>)"
upper case and quotes are kept:
  files:
    one: 'SELECT <<TAX|VAT>> AS A, "<<tax|vat>>" AS B FROM @stg'
snowflake quotes a name as it stores it:
  adapter: snowflake
  files:
    one: 'select "<<TAX|VAT>>" as a from @stg'
windows, qualify and group by:
  files:
    one: "select id from @stg qualify row_number() over w = 1 window w as (partition by <<tax|vat>> order by id)"
    two: "select count(*) as n from @stg group by <<tax|vat>>"
a CTE that nothing reads:
  files:
    one: "with unused as (select <<tax|vat>> from @stg) select id from @stg"
a star's options:
  files:
    one: "select * exclude (<<tax|vat>>) from @stg"
    two: "select * replace (<<tax|vat>> + 1 as <<tax|vat>>) from @stg"
    three: "select * rename (<<tax|vat>> as duty) from @stg"
a list of column aliases:
  files:
    one: "with a (id, <<tax|vat>>) as (select id, <<tax|vat>> from @stg) select <<tax|vat>> from a"
    two: "with a (tax) as (select id from @stg) select tax from a"
a recursive CTE:
  files:
    one: |
      with recursive r as (select id, <<tax|vat>> from @stg union all select id + 1, <<tax|vat>> from r where id < 3)
      select <<tax|vat>> from r
a struct's field keeps its name:
  adapter: bigquery
  files:
    one: "select struct(id, <<tax|vat as tax>>) as s, struct(<<tax|vat>> as tax) as t from @stg"
    two: "select s.tax, o.t.tax as other from @one as o"
a struct column is renamed before its field:
  files:
    stg: "select {'tax': 1} as <<tax|vat>>"
    one: "select <<tax|vat>>.tax as a, s.<<tax|vat>>.tax as b from @stg as s"
using stays if both sides are renamed:
  files:
    one: "select * from @stg"
    two: "select <<tax|vat>> from @stg join @one using (<<tax|vat>>)"
using becomes on:
  files:
    one: "select <<tax|vat>> from @stg as s join @rates as r <<using (tax)|on s.vat = r.tax>>"
    two: "select tax from @rates as r left join @stg as s <<using (tax)|on r.tax = s.vat>>"
the other keys of a using are qualified:
  files:
    one: "select <<|s.>>id from @stg as s join @rates as r <<using (id, tax)|on s.id = r.id and s.vat = r.tax>>"
a star over a using would gain a column:
  files:
    one: "select * from @stg as s join @rates as r using (id, tax)"
  refused: "models/one.sql:1: one"
a natural join:
  files:
    one: "select id from @stg natural join @rates"
  refused: "models/one.sql:1: one would not read the same columns"
a union takes the name from any branch:
  files:
    one: "select <<tax|vat>> from @stg union all select tax from @rates union all select null as <<tax|vat>>"
    two: "select <<tax|tax as vat>> from @rates union all select <<tax|vat>> from @stg"
    three: "select * from @rates union all select * from @stg"
    four: "select tax from @three"
a union by name:
  files:
    one: "select <<tax|vat>> from @stg union all by name select <<tax|tax as vat>> from @rates"
a reader has the name already:
  files:
    one: "select tax, 1 as vat from @stg"
  refused: "models/one.sql:1: one already has a column vat"
a joined table has the name:
  files:
    other: "select 1 as id, 2 as vat"
    one: "select vat from @stg join @other using (id)"
  refused: "models/one.sql:1: one already uses the name vat"
the new name would hide an alias:
  files:
    one: "select tax * 2 as vat from @stg where vat > 10"
  refused: "already uses the name vat"
unpivot would change the data:
  files:
    one: "select * from @stg unpivot (amount for kind in (tax))"
  refused: "models/one.sql:1: one puts the column's name into its data"
and so would a whole row as JSON:
  files:
    one: "select to_json(s) as body from @stg as s"
  refused: "models/one.sql:1: one puts the column's name into its data"
a whole row that is expanded again:
  adapter: bigquery
  files:
    one: "select best.* from (select array_agg(s limit 1)[offset(0)] as best from @stg as s group by id)"
    two: "select <<tax|vat>> from @one"
SQL that does not parse:
  files:
    one: "select tax, ( from @stg"
  refused: "models/one.sql:1: one"
a Python model:
  files:
    models/one.py: "def model(dbt, session):\n    return dbt.ref('stg')"
  refused: "models/one.py:1: one is a Python model"
a singular test and an analysis:
  files:
    tests/positive.sql: "select * from @stg where <<tax|vat>> < 0"
    tests/other.sql: "select * from @rates where tax < 0"
    analyses/sums.sql: "select sum(<<tax|vat>>) from @stg"
a name that is taken:
  rename: stg.tax id
  files: {stg: "select 1 as id, 2 as tax"}
  error: stg already has a column id
a reserved word:
  rename: stg.tax order
  files: {stg: "select 2 as tax"}
  error: would need quotes
a column that does not exist:
  rename: stg.taxx vat
  files: {stg: "select 2 as tax"}
  error: Did you mean 'tax'
