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
more_functions: {sql: "select '{{ local_md5('a') }} {{ toyaml({'b': 1, 'a': 2}) }} {{ env.name }} {{ set_strict([1]) }}'"}
no_jinja: {sql: "select '{a}'\r\nfrom t"}
graph_walker:
  sql: |
    select {% for node in (graph.nodes.values() if execute else []) | sort(attribute='name') if node.name < 'm' %}
    '{{ node.resource_type }} {{ node.relation_name }} {{ node.depends_on.nodes }} {{ node.config.materialized }}',
    {% endfor %} {{ graph.nodes | length if execute }}, {{ graph.sources | list if execute }}
column_types:
  sql: |
    select {% for column in adapter.get_columns_in_relation(source('raw', 'shops')) %}
    cast({{ column.quoted }} as {{ column.data_type }}), {{ column.is_string() and column.string_size() }},{% endfor %} 1
new_relation: {sql: "select * from {{ api.Relation.create(database='a', schema='b', identifier='c') }}"}
graph_columns:
  sql: |
    select {% for name, c in (graph.nodes['model.shop.people'].columns.items() if execute else []) %}
    '{{ name }} {{ c.description }} {{ c.data_type }} {{ c.quote }} {{ (c.meta, c.config.meta) if loop.first }}',
    {% endfor %} 1
rendered_meta: {sql: "select '{{ graph.nodes['model.shop.people'].columns.Other.meta if execute }}'", only_dbt: true}
graph_descriptions: {sql: "select '{{ graph.nodes['model.shop.people'].description if execute }}'", only_dbt: true}
unknown_key: {sql: "select {{ 'contract' in model }}", only_dbt: true}
whole_node: {sql: "select '{{ model | length }}'", only_dbt: true}
unset_config: {sql: "select '{{ config.get('grants') }}'", only_dbt: true}
unknown_function: {sql: "select '{{ thread_id }}'", only_dbt: true}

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
