"""One project for every platform, with the features on which platforms differ."""

import json

# Spark builds a snapshot only with Delta, Trino's memory connector cannot update one, and fakesnow lacks the
# temporary tables that a second run of a snapshot or an incremental model needs.
NOT_BUILT = {"spark": ("--exclude", "history")}
NOT_BUILT_AGAIN = NOT_BUILT | {
    "trino": ("--exclude", "history"),
    "snowflake": ("--exclude", "history", "--full-refresh"),
}
TABLES = [f"events_{number:03}" for number in range(110)]
MACROS = """
    {% macro star(relation, except=[]) %}
      {%- for column in adapter.get_columns_in_relation(relation) if column.name | lower not in except -%}
        {{ adapter.quote(column.name) }}{{ ", " if not loop.last }}
      {%- else %}*{% endfor -%}
    {% endmacro %}

    {% macro reserved() %}{{ adapter.quote("ORDER" if target.type == "snowflake" else "order") }}{% endmacro %}

    {% macro load_sources() %}
      {% set raw = "raw" if target.type in ("spark", "postgres") else target.database ~ ".raw" %}
      {% set address = {
        "duckdb": "{'city': 'Oslo'}",
        "postgres": "jsonb_build_object('city', 'Oslo')",
        "snowflake": "object_construct('city', 'Oslo')",
        "trino": "cast(row('Oslo') as row(city varchar))",
        "spark": "named_struct('city', 'Oslo')",
      }[target.type] %}
      {% set email = "cast('a@example.com' as " ~ dbt.type_string() ~ ")" %}
      {% do run_query("create schema if not exists " ~ raw) %}
      {% do run_query(
        "create table " ~ raw ~ ".payments as select 1 as id, " ~ email ~ " as email, "
        ~ "cast(9.5 as decimal(10, 2)) as amount, 2 as " ~ reserved() ~ ", " ~ address ~ " as address"
      ) %}
      {% for number in range(110) %}
        {% do run_query("create table %s.events_%03d as select 1 as event_id" | format(raw, number)) %}
      {% endfor %}
      {% if target.type == "postgres" %}{% do run_query("commit") %}{% endif %}
    {% endmacro %}
    """
SOURCES = """
version: 2
sources:
  - name: raw
    tables:
      - name: payments
        columns:
          - {name: id, description: The payment's number.}
          - {name: email, description: Where the receipt went., LABELS}
          - {name: amount, description: What was paid.}
          - {name: order, description: The order that was paid for.}
          - {name: address, description: Where the bill went.}
""" + "".join(f"      - name: {table}\n" for table in TABLES)
FILES = {
    "macros/macros.sql": MACROS,
    "models/stg_payments.sql": """
        {{ config(materialized='table') }}
        select id as payment_id, email, amount, {{ reserved() }}, address from {{ source('raw', 'payments') }}
        """,
    "models/starred.sql": """
        {{ config(materialized='table') }}
        select {{ star(ref('stg_payments'), except=['address']) }} from {{ ref('stg_payments') }}
        """,
    "models/ledger.sql": """
        {{ config(materialized='incremental', incremental_strategy='append') }}
        select payment_id, amount, {{ dbt.concat(['email', "'!'"]) }} as greeting from {{ ref('starred') }}
        {% if is_incremental() %} where payment_id > (select max(payment_id) from {{ this }}) {% endif %}
        """,
    "snapshots/history.sql": """
        {% snapshot history %}
        {{ config(target_schema='shop', unique_key='payment_id', strategy='check', check_cols=['amount']) }}
        select {{ star(ref('starred'), except=['order']) }} from {{ ref('starred') }}
        {% endsnapshot %}
        """,
}
NUMBER, RECEIPT, PAID = "The payment's number.", "Where the receipt went.", "What was paid."
ORDER, BILL = "The order that was paid for.", "Where the bill went."
DESCRIPTIONS = {
    "stg_payments": {"payment_id": NUMBER, "email": RECEIPT, "amount": PAID, "order": ORDER, "address": BILL},
    "starred": {"payment_id": NUMBER, "email": RECEIPT, "amount": PAID, "order": ORDER},
    "ledger": {"payment_id": NUMBER, "amount": PAID},
    "history": {"payment_id": NUMBER, "email": RECEIPT, "amount": PAID},
}
SNAPSHOT_COLUMNS = ["dbt_scd_id", "dbt_updated_at", "dbt_valid_from", "dbt_valid_to"]
TAGGED = {"stg_payments.email", "starred.email", "ledger.greeting", "history.email"}


def files(*, reads_config=True):
    labels = "config: {tags: [pii]}" if reads_config else "tags: [pii]"
    return FILES | {"models/sources.yml": SOURCES.replace("LABELS", labels)}


def build_refactor_build(project, name, env):
    project.dbt("run-operation", "load_sources", env=env)
    project.dbt("build", *NOT_BUILT.get(name, ()), env=env)

    done = project.refactor_online("--verbose", env=env)
    assert "was not read" not in done.err and "shows no table" not in done.err and "trace" not in done.out.lower()
    assert [table for table in TABLES if list(project.columns(table)) != ["event_id"]] == []
    assert project.column("payments.amount")["data_type"].lower() in ("decimal(10,2)", "number(10,2)", "numeric")
    assert project.column("stg_payments.address").get("data_type", "").lower() != "struct"
    assert "Nothing to change" in project.refactor("--check", env=env).out

    # A test on the reserved word fails unless the column is quoted.
    reserved = next(column for column in project.columns("starred") if column.lower() == "order")
    path = project.find("starred")[0]
    project.write(
        {path: project.text(path).replace(f"name: {reserved}\n", f"name: {reserved}\n        data_tests: [not_null]\n")}
    )
    project.dbt("build", *NOT_BUILT_AGAIN.get(name, ()), env=env)
    nodes = json.loads(project.text("target/manifest.json"))["nodes"].values()
    assert sum(node["resource_type"] == "test" for node in nodes) == 2
    columns = [
        (node["name"], column["name"].lower(), column)
        for node in nodes
        for column in (node.get("columns") or {}).values()
    ]
    descriptions = {model: {} for model in DESCRIPTIONS}
    for model, column, data in (one for one in columns if one[2].get("description")):
        descriptions[model][column] = data["description"]
    stock = {column: descriptions["history"].pop(column, "") for column in SNAPSHOT_COLUMNS}
    assert name in NOT_BUILT or all(stock.values()), stock
    assert descriptions == DESCRIPTIONS, descriptions
    assert {f"{model}.{column}" for model, column, data in columns if "pii" in data["tags"]} == TAGGED
