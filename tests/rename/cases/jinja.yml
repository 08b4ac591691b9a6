every branch:
  files:
    one: |
      {{ config(materialized='incremental', unique_key=['id', '<<tax|vat>>'], tags=['tax']) }}
      select id, <<tax|vat>> from @stg
      {% if is_incremental() %}where <<tax|vat>> > (select max(<<tax|vat>>) from {{ this }})
      {% elif var('tax', false) %}where <<tax|vat>> > 0{% endif %}
    macros/dbt.sql: "{% macro is_incremental() %}{{ return(false) }}{% endmacro %}"
a branch that reads another table gives the new name too:
  files:
    one: "{% if var('a', true) %}select <<tax|vat>> from @stg{% else %}select <<tax|tax as vat>> from @rates{% endif %}"
branches that share their last select:
  files:
    one: |
      with a as (
      {% if var('a', true) %}select <<tax|vat>> from @stg{% else %}select <<tax|tax as vat>> from @rates{% endif %})
      select <<tax|vat>> from a
a branch for another warehouse:
  files:
    one: "select {% if target.type == 'fabric' %}top 1 [<<tax|vat>>]{% else %}<<tax|vat>>{% endif %} from @stg"
a macro's argument:
  files:
    macros/m.sql: "{% macro twice(x) %}2 * {{ x }}{% endmacro %}"
    one: |
      select {{ twice('s.<<tax|vat>>') }} as a, {{ twice("r.tax") }} as b, {{ twice("'tax'") }} as c
      from @stg as s, @rates as r
an alias goes after a macro's call:
  files:
    macros/m.sql: "{% macro named(x) %}{{ x }}{% endmacro %}"
    stg: "select {{ named('tax') }}<<| as vat>> from @rates"
a list and a set block:
  files:
    one: |
      {% set extra %}, <<tax|vat>> + 1 as more{% endset %}
      select {% for c in ['id', '<<tax|vat>>'] %}{{ c }}{{ ',' if not loop.last }}{% endfor %} {{ extra }} from @stg
a macro that lists columns follows, and so does its argument:
  files:
    macros/m.sql: &star |
      {% macro star(table, except=[]) %}
      {{ adapter.get_columns_in_relation(table) | map(attribute='name') | reject('in', except) | join(', ') }}
      {% endmacro %}
      {% macro stacked(tables) %}{% set names = [] %}
      {% for table in tables %}{% do names.extend(adapter.get_columns_in_relation(table) | map(attribute='name')) %}{% endfor %}
      {% for table in tables %}{% set own = adapter.get_columns_in_relation(table) | map(attribute='name') | list %}
      select {% for name in names | unique %}{{ name if name in own else 'null' }} as {{ name }},{% endfor %} 1 as n
      from {{ table }} {{ 'union all' if not loop.last }}{% endfor %}
      {% endmacro %}
    one: "select {{ star(ref('stg')) }} from @stg"
    two: "select <<tax|vat>> from @one"
    three: "select {{ star(ref('stg'), except=['<<tax|vat>>']) }} from @stg"
a macro's union by name with no other column of that name:
  files:
    macros/m.sql: *star
    ids: "select 1 as id"
    one: "with a as ({{ stacked([ref('ids'), ref('stg')]) }}) select <<tax|vat>> from a"
a macro's union by name with another column:
  files:
    macros/m.sql: *star
    one: "{{ stacked([ref('stg'), ref('rates')]) }}"
  refused: "one unions it by name with tax of rates. Pass --unions"
the same with --unions:
  unions: true
  files:
    macros/m.sql: *star
    rates: "select 1 as id, 3 as <<tax|vat>>"
    one: "{{ stacked([ref('stg'), ref('rates')]) }}"
    two: "select <<tax|vat>> from @one"
the name stops before such a union further down:
  files:
    macros/m.sql: *star
    middle: "select id, <<tax|vat as tax>> from @stg"
    one: "{{ stacked([ref('middle'), ref('rates')]) }}"
  stops: [middle]
a use inside a macro:
  files:
    macros/m.sql: "\n{% macro gross() %}tax + 1{% endmacro %}"
    one: "select\n{{ gross() }} as x from @stg"
  refused: "models/one.sql:2: one uses the column inside the macro gross, at "
a use inside a macro in an incremental run:
  files:
    macros/m.sql: |
      {% macro is_incremental() %}{{ return(false) }}{% endmacro %}
      {% macro newer() %}{% if is_incremental() %}where id > (select max(tax) from {{ this }}){% endif %}{% endmacro %}
    one: "select id, tax from @stg {{ newer() }}"
  refused: "inside the macro newer"
a name that Jinja builds:
  files:
    one: "select {{ 't' ~ 'ax' }} as x from @stg"
  refused: "models/one.sql:1: one gets the column's name from Jinja"
a string that is also data:
  files:
    one: "{% for c in ['tax'] %}select '{{ c }}' as kind, {{ c }} as amount from @stg{% endfor %}"
  refused: "puts the column's name into its data"
a string that also names another column:
  files:
    one: "{% for c in ['tax'] %}select sum({{ c }}) as {{ c }}_total from @stg{% endfor %}"
  refused: "models/one.sql:1: one"
a branch that is never taken:
  files:
    one: "select id {% if false %}, tax{% endif %} from @stg"
  refused: "names the column in SQL that osmo cannot trace"
a query that Jinja runs:
  files:
    macros/m.sql: |
      {% macro run_query(sql) %}{{ return(adapter.execute(sql)[1]) }}{% endmacro %}
      {% macro values_of(table, column) %}
      {{ return(run_query('select distinct ' ~ column ~ ' from ' ~ table).columns[0].values()) }}{% endmacro %}
    one: "select id from @stg where id in ({{ values_of(ref('stg'), '<<tax|vat>>') | join(', ') }})"
a string that only dbt can fill in:
  files:
    one: "select '{{ dbt_metadata_envs.version }}' as version, <<tax|vat>> from @stg"
a hook:
  files:
    one: |
      {{ config(post_hook="create index on {{ this }} (tax)") }}
      select tax from @stg
  refused: "models/one.sql:1: one names the column in a hook"
