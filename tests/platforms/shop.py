"""One project for every platform, with the features on which platforms differ."""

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
TAGGED = {"stg_payments.email", "starred.email", "ledger.greeting", "history.email"}


def files(*, reads_config=True):
    labels = "config: {tags: [pii]}" if reads_config else "tags: [pii]"
    return FILES | {"models/sources.yml": SOURCES.replace("LABELS", labels)}
