entries, tests and their arguments:
  files:
    one: "select id, <<tax|vat>> from @stg"
    models/_schema.yml: |
      models:
        - name: rates
          columns:
            - name: tax
              data_tests:
                - relationships: {to: "ref('one')", field: <<tax|vat>>, config: {where: tax > 0}}
        - name: one
          description: Has tax.
          tests:
            - dbt_utils.unique_combination_of_columns:
                arguments:
                  combination_of_columns: [id, '<<tax|vat>>']
            - dbt_utils.expression_is_true:
                expression: >
                  <<tax|vat>> > 0 and 'tax' <> ''
                  and <<tax|vat>> < {{ var('most') }}
            - test_name: not_null
              column_name: "<<tax|vat>> + id"
          columns:
            - name: <<tax|vat>>  # Audited.
              data_tests:
                - accepted_values: {values: [tax], where: "<<tax|vat>> is not null"}
                - dbt_utils.expression_is_true: {expression: ">= <<tax|vat>> - 1"}
                - relationships: {to: "ref('rates')", field: tax}
a custom test is rendered to see what its arguments are:
  files:
    macros/t.sql: |
      {% test above(model, column_name, other, label) %}
      select '{{ label }}' as label from {{ model }} where {{ column_name }} <= {{ other }}{% endtest %}
    models/_schema.yml: |
      models:
        - name: stg
          columns:
            - name: id
              data_tests: [{above: {other: <<tax|vat>> + 1, label: tax}}]
a custom test that returns the text of its condition:
  files:
    macros/t.sql: |
      {% test holds(model, condition) %}
      select '{{ condition }}' as failed from {{ model }} where not ({{ condition }}){% endtest %}
    models/_schema.yml: "models:\n  - name: stg\n    data_tests: [{holds: {condition: <<tax|vat>> > 0}}]\n"
a custom test that names the column itself:
  files:
    macros/t.sql: "{% test taxed(model) %}select * from {{ model }} where tax < 0{% endtest %}"
    models/_schema.yml: "models:\n  - name: stg\n    data_tests: [taxed]\n"
  refused: "models/_schema.yml:3: the test taxed on stg uses the column inside the macro test_taxed"
the name stops at a contract, a public model, a version and a snapshot:
  files:
    api: "select id, <<tax|vat as tax>> from @stg"
    below: "select tax from @api"
    open: "with a as (select id, cast(<<tax|vat>> as int) as tax from @stg) select * from a order by tax"
    kept_v1: "select <<tax|vat as tax>> from @stg"
    snapshots/s.sql: |
      {% snapshot history %}{{ config(unique_key='id', strategy='check', check_cols=['tax']) }}
      select <<*|* rename (vat as tax)>> from @stg
      {% endsnapshot %}
    models/_schema.yml: |
      models:
        - name: api
          config: {contract: {enforced: true}}
          columns: [{name: id, data_type: int}, {name: tax, data_type: int}]
        - {name: open, access: public}
        - {name: kept, versions: [{v: 1}]}
  stops: [api, kept.v1, open, history]
a kept name has the letter case that DuckDB stored:
  files:
    middle: "select id, <<TAX|VAT>> from @stg"
    aliased: "select id, <<tax as TAX|vat as VAT>> from @stg"
    snapshots/s.sql: |
      {% snapshot starred %}select <<*|* rename (vat as tax)>> from @middle{% endsnapshot %}
      {% snapshot listed %}select <<Tax|vat as tax>> from @middle{% endsnapshot %}
      {% snapshot upper %}select <<tax|vat as TAX>> from @aliased{% endsnapshot %}
  stops: [listed, starred, upper]
the name stops before a snapshot that has no SQL:
  files:
    one: "select id, <<tax|vat as tax>> from @stg"
    snapshots/s.yml: "snapshots: [{name: history, relation: ref('one'), config: {check_cols: [tax]}}]"
  stops: [one]
such a snapshot of the model itself:
  files:
    snapshots/s.yml: "snapshots: [{name: history, relation: ref('stg')}]"
  refused: "snapshots/s.yml:1: the snapshot history stores the column under its name"
a contract's own column and constraints:
  files:
    models/_schema.yml: |
      models:
        - name: stg
          config: {contract: {enforced: true}}
          constraints:
            - {type: primary_key, columns: [id, <<tax|vat>>]}
            - {type: check, expression: <<tax|vat>> > 0}
          columns: [{name: id, data_type: int}, {name: <<tax|vat>>, data_type: int}]
        - name: rates
          constraints: [{type: foreign_key, columns: [tax], to: ref('stg'), to_columns: [<<tax|vat>>]}]
unit tests in every format:
  files:
    one: "select id, <<tax|vat>> from @stg"
    tests/fixtures/some.csv: "id, <<tax|vat>>\n1,tax\n"
    tests/fixtures/more.sql: "select 1 as id, 2 as <<tax|vat>> union all select 1, 3 as <<tax|vat>>"
    models/_unit.yml: |
      unit_tests:
        - name: first
          model: one
          given:
            - {input: ref('stg'), rows: [{id: 1, <<tax|vat>>: 2}, {"<<tax|vat>>": tax}]}
            - {input: ref('rates'), rows: [{tax: 2}]}
            - {input: this, format: csv, fixture: some}
          expect:
            format: csv
            rows: |
              id,<<tax|vat>>
              1,tax
        - name: second
          model: one
          given: [{input: ref('stg'), format: sql, fixture: more}]
          expect: {format: sql, rows: "select 1 as id, 2 as <<tax|vat>>"}
a fixture that another model shares:
  files:
    tests/fixtures/some.csv: "id,tax\n"
    models/_unit.yml: |
      unit_tests:
        - name: first
          model: rates
          given: [{input: ref('stg'), format: csv, fixture: some}]
          expect: {format: csv, fixture: some}
  refused: "tests/fixtures/some.csv:1: this applies to both stg and rates"
semantic objects keep their names:
  files:
    models/_semantic.yml: |
      semantic_models:
        - name: sales
          model: ref('stg')
          dimensions:
            - name: is_taxed
              expr: <<tax|vat>> > 0
          measures:
            - name: tax
              agg: sum<<|
              expr: vat>>
      models:
        - name: stg
          columns:
            - name: <<tax|vat>>
              dimension:
                type: categorical<<|
                name: tax>>
lightdash and osmo's own origin:
  files:
    one: "select id from @stg"
    models/_schema.yml: |
      models:
        - name: stg
          meta:
            metrics:
              total: {sql: "sum(${<<tax|vat>>}) + ${TABLE}.<<tax|vat>>", label: tax}
            joins: [{join: rates, sql_on: "${stg.<<tax|vat>>} = ${rates.tax}"}]
        - name: one
          columns: [{name: id, meta: {osmo: {origin: stg.<<tax|vat>>}}}]
configs in YAML and in dbt_project.yml:
  files:
    models/marts/one.sql: "select <<tax|vat>> from @stg"
    dbt_project.yml: "name: shop\nmodels:\n  shop:\n    marts:\n      +cluster_by: [<<tax|vat>>]\n"
    models/_schema.yml: |
      models:
        - name: one
          config:
            partition_by: {field: <<tax|vat>>, data_type: tax}
            incremental_predicates: ["DBT_INTERNAL_DEST.<<tax|vat>> > 0"]
a folder's config that another model shares:
  files:
    dbt_project.yml: "name: shop\nmodels:\n  shop:\n    +sort: tax\n"
  refused: "dbt_project.yml:4: this applies to both stg and rates"
an anchor that all its users follow:
  files:
    one: "select <<tax|vat>> from @stg"
    models/_schema.yml: |
      models:
        - name: stg
          columns: [&shared {name: <<tax|vat>>}]
        - name: one
          columns: [*shared]
an anchor does not leak:
  files:
    models/_schema.yml: |
      models:
        - name: rates
          columns:
            - &shared
              name: tax
        - name: stg
          columns:
            - <<*shared|<<: *shared
              name: vat>>
a name that YAML would not read as text:
  rename: stg.tax yes
  files:
    stg: "select 1 as <<tax|yes>>"
    models/_schema.yml: "models:\n  - name: stg\n    columns:\n      - name: <<tax|\"yes\">>\n"
an entry under the new name:
  files:
    models/_schema.yml: "models:\n  - name: stg\n    columns: [{name: vat}]\n"
  refused: "models/_schema.yml:3: stg already lists a column vat"
a package's model:
  files:
    dbt_packages/kit/dbt_project.yml: "name: kit"
    dbt_packages/kit/models/theirs.sql: "select tax from @stg"
  refused: "dbt_packages/kit/models/theirs.sql:1: this use is in a package"
