its files, its entry and every ref:
  rename: stg sales
  files:
    models/<<stg|sales>>.sql: "select 1 as id"
    models/_<<stg|sales>>.yml: "models:\n  - name: <<stg|sales>>  # Ours.\n    description: See ref('stg').\n"
    one: |
      -- depends_on: {{ ref("<<stg|sales>>") }}, and not ref('stg') {# {{ ref('stg') }} #}
      with stg as (select * from {{ ref('shop', '<<stg|sales>>') }}) select stg.id from stg
    models/two.py: "def model(dbt, session):\n    return dbt.ref('<<stg|sales>>')\n"
    macros/m.sql: "{% macro all_of() %}select * from {{ ref('<<stg|sales>>') }}{% endmacro %}"
    tests/t.sql: "{{ all_of() }}"
    snapshots/s.yml: "snapshots: [{name: history, relation: ref('<<stg|sales>>')}]"
    models/_schema.yml: |
      models:
        - name: one
          meta: {joins: [{join: <<stg|sales>>, sql_on: "${<<stg|sales>>.id} = ${one.id}"}], owner: stg}
          columns:
            - name: id
              meta: {osmo: {origin: <<stg|sales>>.id}}
              tests: [{relationships: {to: ref('<<stg|sales>>'), field: id}}]
      exposures: [{name: stg, depends_on: [ref('<<stg|sales>>')]}]
      unit_tests: [{name: stg, model: <<stg|sales>>}]
keys and selectors:
  rename: stg sales
  files:
    models/staging/<<stg|sales>>.sql: "select 1 as id"
    dbt_project.yml: |
      name: shop
      vars: {first: "{{ ref('<<stg|sales>>') }}", stg: stg}
      models:
        shop:
          stg: {+tags: [a]}
          staging:
            <<stg|sales>>: {+tags: [stg]}
    selectors.yml: |
      selectors:
        - name: stg
          definition: 1+<<stg|sales>>+ tag:stg stg_other path:models/staging/<<stg|sales>>.sql
        - name: long
          definition:
            union:
              - {method: fqn, value: shop.staging.<<stg|sales>>}
              - {method: tag, value: stg}
              - fqn: <<stg|sales>>
a shared schema file stays:
  rename: stg sales
  files:
    models/<<stg|sales>>.sql: "select 1 as id"
    one: "select 1 as id"
    models/stg.yml: "models: [{name: <<stg|sales>>}, {name: one}]"
the table's name as a qualifier, and hard-coded:
  rename: stg sales
  files:
    models/<<stg|sales>>.sql: "select 1 as id"
    one: "select <<stg|sales>>.id from @<<stg|sales>>"
    two: "select id from db.main.<<stg|sales>>"
    three: "select stg.id from @<<stg|sales>> as stg"
a name in a list:
  rename: stg sales
  files:
    models/<<stg|sales>>.sql: "select 1 as id"
    one: "-- depends_on: @<<stg|sales>>\n{% for m in ['<<stg|sales>>'] %}select id from {{ ref(m) }}{% endfor %}"
a name that Jinja builds:
  rename: stg sales
  files:
    stg: "select 1 as id"
    one: "-- depends_on: @stg\nselect id from {{ ref('s' ~ 'tg') }}"
  refused: "models/one.sql:1: one builds the name stg in Jinja"
all versions:
  rename: stg sales
  files:
    models/<<stg|sales>>_v1.sql: "select 1 as id"
    models/stg_next.sql: "select 2 as id"
    one: "select id from {{ ref('<<stg|sales>>', v=1) }}"
    models/_schema.yml: "models: [{name: <<stg|sales>>, versions: [{v: 1}, {v: 2, defined_in: stg_next}]}]"
a source that reads its table:
  rename: stg sales
  files:
    models/<<stg|sales>>.sql: "select 1 as id"
    models/_sources.yml: |
      sources:
        - name: main
          tables:
            - name: stg<<|
              identifier: sales>>
a name that is taken:
  rename: stg One
  files: {stg: "select 1 as id", one: "select 1 as id"}
  error: the model one already has the name
a seed:
  rename: codes kinds
  files: {seeds/codes.csv: "id\n1\n"}
  error: codes is a seed
the time spine that dbt finds by its name:
  rename: metricflow_time_spine days
  files: {metricflow_time_spine: "select current_date as date_day"}
  error: Give it a `time_spine` key first
