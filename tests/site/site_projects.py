"""Projects for the site's tests: one that dbt builds, and manifests that no dbt would write."""

import json

from harness import Project

REGION = "Region-Of-The-Build-9"
HOSTILE = (
    "<img src=x onerror=window.attacked=1></script><script>window.attacked=1</script> "
    "[click](javascript:window.attacked=1) ![badge](http://127.0.0.1:9/badge.png) array<string>"
)
FILES = {
    "README.md": f"# Bakery\n\n<b>Fresh</b> daily.\n\n{HOSTILE}\n",
    "macros/region.sql": "{% macro region() %}'{{ env_var('BAKERY_REGION') }}'{% endmacro %}",
    "models/customers.sql": "select id as customer_id, email from {{ source('raw', 'people') }}",
    "models/orders.sql": """
        select id as order_id, buyer as customer_id, cents / 100 as euros
        from {{ source('raw', 'sales') }} where cents > 0
    """,
    "models/refunds.sql": "select order_id from {{ ref('orders') }}",
    "models/tagged.sql": "{{ config(materialized='ephemeral') }} select {{ region() }} as region",
    "models/inlines.sql": "select region from {{ ref('tagged') }}",
    "models/by_var.sql": "select '{{ var('place') }}' as place",
    "models/stamped.sql": "select '{{ run_started_at }}' as built_at",
    "models/_bakery.yml": """
        sources:
          - name: raw
            tables:
              - name: people
                columns:
                  - {name: id, description: Identifies a **customer**.}
                  - {name: email, description: Where receipts go., config: {tags: [pii]}}
              - name: sales
                columns: [{name: id}, {name: buyer}, {name: cents}]
        models:
          - name: customers
            description: "Served in {{ env_var('BAKERY_REGION') }}."
            config: {meta: {region: "{{ env_var('BAKERY_REGION') }}", since: 2020-01-01}}
            columns:
              - {name: customer_id, data_tests: [unique, not_null]}
          - name: orders
            columns:
              - name: customer_id
                data_tests:
                  - unique
                  - relationships: {arguments: {to: "ref('customers')", field: customer_id}}
          - name: inlines
            data_tests: [{not_null: {arguments: {column_name: region}}}]
          - name: refunds
            columns:
              - name: order_id
                constraints: [{type: foreign_key, to: "ref('orders')", to_columns: [order_id]}]
        exposures:
          - name: till
            type: dashboard
            description: "For {{ env_var('BAKERY_REGION') }}."
            owner: {name: Sales}
            config: {tags: ["{{ env_var('BAKERY_REGION') }}"]}
            depends_on: ["ref('customers')"]
    """,
}
TABLES = """
    create table raw.people as select 1 as id, 'a@example.com' as email;
    create table raw.sales as select * from (values (1, 1, 250), (2, 1, 300)) as sales(id, buyer, cents);
"""
ENV = {"BAKERY_REGION": REGION}


def bakery(root):
    """Built, with one test that fails."""
    config = "vars:\n  place: \"{{ env_var('BAKERY_REGION') }}\"\n"
    project = Project.create(root, FILES, name="bakery", config=config, tables=TABLES)
    project.dbt("build", env=ENV, status=1)
    return project


def model(package, name, sql, parents=(), **fields):
    return {
        "unique_id": f"model.{package}.{name}",
        "resource_type": "model",
        "name": name,
        "package_name": package,
        "original_file_path": f"models/{name}.sql",
        "database": "db",
        "schema": package,
        "raw_code": sql,
        "compiled_code": sql,
        "depends_on": {"nodes": list(parents)},
        **fields,
    }


def manifest(name, *nodes):
    metadata = {"project_name": name, "adapter_type": "duckdb", "dbt_version": "1.10.0"}
    return json.dumps(
        {"metadata": metadata, "macros": {}, "nodes": {node["unique_id"]: node for node in nodes}}
    ).encode()


def oddities(root):
    """Two projects known by their manifests alone, the second with a ref to the first."""
    base = model("up", "base", "select 1 as id")
    column = {"name": HOSTILE, "description": HOSTILE, "tags": [HOSTILE], "meta": {HOSTILE: HOSTILE}}
    project = Project(root)
    project.write(
        {
            "up/manifest.json": manifest("up", base),
            "down/manifest.json": manifest(
                "down",
                base | {"raw_code": "", "compiled_code": ""},
                model("down", "reader", "select id from db.up.base", [base["unique_id"]]),
                model("down", "Reader", "select 1 as id"),
                model("down", "../../../../escape", "select 1 as id"),
                model("down", "long" * 100, "select 1 as id"),
                model("down", "broken", "select 'open"),
                model("down", HOSTILE, f"select ( {HOSTILE}", description=HOSTILE, columns={HOSTILE: column}),
            ),
        }
    )
    return project


def build_oddities(project, *arguments, **options):
    sources = ("--manifest", "down/manifest.json", "--project", "up/manifest.json")
    return project.osmo("docs", "build", *sources, "--out", "site", *arguments, **options)
