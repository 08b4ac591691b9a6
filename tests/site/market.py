"""A project with failures, skipped and untraced models, and odd keys."""

from harness import Project

REMOTE = "https://token:s3cret@github.com/acme/market.git"


def ref(name):
    return f"{{{{ ref('{name}') }}}}"


FILES = {
    "models/staging/stg_people.sql": """
        select id as person_id, email, born, {'city': city, 'zip': zip} as address from {{ source('raw', 'people') }}
    """,
    "models/staging/stg_orders.sql": "select id as order_id, buyer, cents, state from {{ source('raw', 'sales') }}",
    "models/marts/customers.sql": f"""
        select person_id, email, address, case when born < date '1960-01-01' then 'old' else 'young' end as age_group
        from {ref("stg_people")}
    """,
    "models/marts/cities.sql": f"select address.city as city from {ref('customers')} where address.zip > 0",
    "models/marts/seniors.sql": f"select person_id from {ref('customers')} where age_group = 'old'",
    "models/marts/senior_count.sql": f"""
        {{{{ config(materialized='incremental', tags=['phi']) }}}} select count(*) as people from {ref("seniors")}
    """,
    "models/marts/offers.sql": f"select person_id, upper(age_group) as segment from {ref('customers')}",
    "models/marts/core/orders.sql": f"""
        {{{{ config(materialized='table', tags=['daily']) }}}}
        select order_id, buyer, cents, cast(state as enum('New', 'Paid')) as state from {ref("stg_orders")}
    """,
    "models/marts/core/order_lines.sql": f"select order_id, 1 as line, cents from {ref('orders')}",
    "models/marts/core/line_notes.sql": f"select order_id, line from {ref('order_lines')}",
    "models/marts/core/prices_v1.sql": "select 1 as price",
    "models/marts/core/prices_v2.sql": "select 2 as price",
    "models/science/scores.py": "def model(dbt, session):\n    return dbt.ref('customers')\n",
    "models/science/ranked.sql": f"select 1 as place from {ref('scores')}",
    "models/science/by_hand.sql": "{{ config(materialized='ephemeral') }} select cents from warehouse.main.orders",
    "models/science/broken.sql": f"select cast(email as integer) as id from {ref('stg_people')}",
    "models/science/misspelt.sql": f"select no_such_function(buyer) as id from {ref('stg_orders')}",
    "models/science/after_broken.sql": f"select id from {ref('broken')}",
    "models/docs.md": "\n{% docs paid %}\nWhat the **buyer** paid, in [cents](https://example.com).\n{% enddocs %}\n",
    "seeds/regions.csv": "code,name\n1,North\n",
    "tests/always_fails.sql": "select 1",
    "tests/lines_add_up.sql": f"select 1 from {ref('order_lines')} where cents < 0",
    "dbt_packages/extras/dbt_project.yml": "name: extras",
    "dbt_packages/extras/models/marts/calendar.sql": "select 1 as day",
    "dbt_packages/extras/macros/unique.sql": """
        {% test unique_combination_of_columns(model, combination_of_columns) %}
        select 1 from {{ model }} group by {{ combination_of_columns | join(', ') }} having count(*) > 1
        {% endtest %}
    """,
    "models/staging/_staging.yml": """
        sources:
          - name: raw
            tables:
              - name: people
                columns:
                  - {name: id, description: Tells one person from another.}
                  - {name: email, config: {tags: [pii]}}
                  - {name: born}
                  - {name: city}
                  - {name: zip, config: {tags: [postal]}}
              - name: sales
                columns:
                  - {name: id}
                  - name: buyer
                    data_tests: [{relationships: {arguments: {to: "ref('stg_people')", field: person_id}}}]
                  - name: cents
                    description: '{{ doc("paid") }}'
                  - {name: state}
    """,
    "models/marts/_marts.yml": """
        models:
          - name: customers
            description: One row for each **person** who has bought.
            columns:
              - {name: person_id, data_tests: [unique, not_null]}
              - {name: age_group, data_tests: [{accepted_values: {arguments: {values: [old, young]}}}]}
          - name: cities
            columns:
              - name: city
                data_tests: [not_null, {accepted_values: {name: all_in_graz, arguments: {values: [Graz]}}}]
          - name: offers
            columns:
              - name: person_id
                data_tests:
                  - unique: {config: {where: "segment = 'OLD'"}}
                  - not_null
                  - relationships: {arguments: {to: "ref('customers')", field: person_id}}
              - {name: segment, data_tests: [{not_null: {config: {tags: [slow]}}}]}
          - name: seniors
            columns: [{name: person_id, data_tests: [unique, {not_null: {config: {tags: [slow]}}}]}]
        exposures:
          - {name: ranking, type: dashboard, owner: {name: Sales}, depends_on: ["ref('ranked')"]}
          - {name: pensions, type: dashboard, owner: {name: Sales}, depends_on: ["ref('senior_count')"]}
    """,
    "models/marts/core/_core.yml": """
        models:
          - name: orders
            columns:
              - name: order_id
                data_tests:
                  - unique
                  - not_null
                  - relationships: {arguments: {to: "ref('order_lines')", field: order_id}}
              - name: buyer
                data_tests: [{relationships: {arguments: {to: "ref('stg_people')", field: person_id}}}]
          - name: order_lines
            data_tests:
              - extras.unique_combination_of_columns: {arguments: {combination_of_columns: [order_id, line]}}
            columns:
              - {name: order_id, data_tests: [{relationships: {arguments: {to: "ref('orders')", field: order_id}}}]}
          - name: line_notes
            constraints:
              - {type: foreign_key, columns: [order_id, line], to: "ref('order_lines')", to_columns: [order_id, line]}
          - {name: prices, latest_version: 2, access: public, versions: [{v: 1}, {v: 2}]}
    """,
    "models/science/_science.yml": "models: [{name: after_broken, columns: [{name: id, data_tests: [not_null]}]}]",
}
TABLES = """
    create table raw.people as select * from (values
        (1, 'a@example.com', date '1950-01-01', 'Graz', 8010), (2, 'b@example.com', date '1990-01-01', 'Linz', 4020)
    ) as people(id, email, born, city, zip);
    create table raw.sales as select * from (values (1, 1, 250, 'New'), (2, 2, 300, 'Paid'))
        as sales(id, buyer, cents, state);
"""


def market(root):
    """Built with the slow tests left out. Two models and two tests fail."""
    config = "models: {market: {science: {broken: {+materialized: table}}}}\n"
    project = Project.create(root, FILES, name="market", config=config, tables=TABLES)
    project.run("git", "remote", "add", "origin", REMOTE)
    project.dbt("build", "--exclude", "tag:slow", status=1)
    # In the same folder, this would overwrite the results.
    project.dbt("docs", "generate", "--no-compile", "--target-path", "target/docs")
    project.write({"target/catalog.json": project.text("target/docs/catalog.json")})
    return project
