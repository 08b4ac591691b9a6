# Each case edits the project in test_edits.py: by file, a pair of old and new text, a whole text, or null to delete it.
# osmo must then give the nodes that `dbt parse` gives, unless `only_dbt` is set.

model with a macro: {models/report.sql: ["{{ wanted() }}", "{{ wanted() }}, 2 as two"]}
another parent: {models/report.sql: ["ref('people')", "ref('shops')"]}
a source after a ref: {models/report.sql: ["('people') }}", "('people') }}, {{ source('raw', 'towns') }}"]}
a ref that parsing does not reach: {models/report.sql: [select, "{% if execute %}{{ ref('shops') }}{% endif %} select"]}
a query: {models/report.sql: [select, "{% set rows = run_query('select 1') %} select"]}
a missing var: {models/report.sql: [select, "select {{ var('missing') }},"]}
model with a hook: {models/hooked.sql: [select 1, select 2]}
a macro's text: {macros/macros.sql: [the_id, "the_id {#- {% endmacro %} -#}, city"]}
a macro that reads a model: {macros/macros.sql: [the_id, "(select 1 from {{ ref('shops') }})"]}
a macro in a snapshot: {macros/macros.sql: [the_key, the_number]}
a macro that moves: {macros/spare.sql: null, macros/other.sql: "{% macro spare() %}{% endmacro %}"}
a macro that takes over: {macros/other.sql: "{% macro ref(name) %}{{ builtins.ref('shops') }}{% endmacro %}", only_dbt: true}

another config: {models/report.sql: [daily, hourly], only_dbt: true}
a config from a macro: {macros/macros.sql: ["'view'", "'table'"], only_dbt: true}
a missing model: {models/report.sql: [people, nobody], only_dbt: true}
a private model: {models/report.sql: [people, secret], only_dbt: true}
a variable with a computed name: {models/report.sql: [select, "select {{ env_var('A' ~ 'B', '1') }},"], only_dbt: true}
a parent that a hook reads too: {models/hooked.sql: ["{{ ref('shops') }}", shops], only_dbt: true}
a macro in a hook: {macros/macros.sql: ["audit() %}", "audit() %}{{ ref('people') }}"], only_dbt: true}
a disabled model: {models/off.sql: [select 1, select 2], only_dbt: true}
a macro that enables a model: {macros/macros.sql: ["return(false)", "return(true)"], only_dbt: true}
a macro that names tables: {macros/macros.sql: [_suffix, _other], only_dbt: true}
a macro that is deleted: {macros/macros.sql: ["macro wanted(", "macro unwanted("], only_dbt: true}
a macro in two files: {macros/other.sql: "{% macro spare() %}{% endmacro %}", only_dbt: true}
a macro twice in a file: {macros/spare.sql: "{% macro a() %}{% endmacro %}{% macro a() %}{% endmacro %}", only_dbt: true}
invalid Jinja: {macros/spare.sql: "{% macro spare() %}{% if %}{% endmacro %}", only_dbt: true}
a generic test: {macros/spare.sql: "{% test spare(model) %}select 1{% endtest %}", only_dbt: true}
