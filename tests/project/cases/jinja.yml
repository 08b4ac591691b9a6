# Each case is a model of the project in test_renderer.py. osmo must render `sql` as dbt compiles it, unless
# `only_dbt` is set. `branches` lists all the SQL that other runs of dbt could give.

plain: {sql: "select * from {{ ref('people') }} join {{ source('raw', 'shops') }} using (id) -- {{ this }}"}
relation_parts: {sql: "select '{{ ref('people').schema }}.{{ this.name }}', '{{ target.name }} {{ target.type }}'"}
own_config: {sql: "{{ config(materialized='table') }} select '{{ config.get('materialized') }}', '{{ model.name }}'"}
project_vars: {sql: "select {{ var('size') }}, '{{ var('computed') }}', {{ var('missing', 3) }}"}
loops: {sql: "select {% for n in range(3) %}{{ n }}{{ ', ' if not loop.last }}{% endfor %}", branches: ["select 0, 1, 2"]}
built_in_macros: {sql: "select {{ dbt.dateadd('day', 1, 'd') }}, cast(1 as {{ dbt.type_string() }}), {{ dbt.hash('1') }}"}
returning_macro: {sql: "select {{ doubled([1, 2]) | join(', ') }}"}
recursive_macro: {sql: "select {{ factorial(4) }}"}
dispatched: {sql: "select {{ kit.greeting() }}, {{ kit.farewell() }}"}
package_macro_with_a_var: {sql: "select {{ kit.size() }}"}
filters_and_modules: {sql: "select '{{ tojson({'a': [1]}) }}', '{{ modules.re.sub('a', 'b', 'aa') | as_text }}'"}
graph_walker: {sql: "select {% if execute %}{{ graph.nodes | length }}{% endif %}", only_dbt: true}
unknown_function: {sql: "select '{{ local_md5('a') }}'", only_dbt: true}

by_target:
  sql: "select {% if target.name == 'prod' %}1{% elif target.name != 'dev' %}2{% else %}3{% endif %}"
  branches: [select 1, select 2, select 3]
one_condition_twice:
  sql: "select {{ 1 if var('on', false) else 2 }}, {{ 3 if not var('on', false) else 4 }}"
  branches: ["select 1, 4", "select 2, 3"]
incremental:
  sql: "{{ config(materialized='incremental') }} select 1 {% if is_incremental() %}where true{% endif %}"
  branches: [select 1, select 1 where true]
through_an_argument:
  sql: "select {{ either(env_var('UNSET_HERE', '')) }}, {{ either(true) }}"
  branches: ["select 1, 1", "select 2, 1"]
refused_branch:
  sql: "select 1 {% if var('size') > 9 %}{{ exceptions.raise_compiler_error('Too big.') }}{% endif %}"
  branches: [select 1]
