import os

import pytest
from harness import BIN, Project

PROFILES = """
    shop:
      target: dev
      outputs:
        dev: {type: duckdb, path: warehouse.duckdb}
        prod: {type: duckdb, path: warehouse.duckdb, schema: prod}
    """
FILES = {
    "profiles.yml": PROFILES,
    "macros/macros.sql": """
        {% macro star(relation) %}
          {% for column in adapter.get_columns_in_relation(relation) %}{{ column.name }}{{ "," if not loop.last }}
          {% else %}*{% endfor %}
        {% endmacro %}
        {% macro key() %}order_id as {{ env_var('KEY_NAME', 'order_id') }}{% endmacro %}
        """,
    "macros/spare.sql": "{% macro spare() %}{% endmacro %}",
    "models/docs.md": "{% docs total %}What was paid.{% enddocs %}",
    "models/sources.yml": """
        sources:
          - name: raw
            tables:
              - name: orders
                columns:
                  - name: order_id
                    description: The order's number.
                  - name: total
                    description: "{{ doc('total') }}"
        """,
    "models/staging/stg_orders.sql": "select order_id, total from {{ source('raw', 'orders') }}",
    "models/marts/starred.sql": """
        {{ config(tags=['daily']) }}
        select {{ star(ref('stg_orders')) }} from {{ ref('stg_orders') }}
        """,
    "models/marts/keyed.sql": "select {{ key() }} from {{ ref('stg_orders') }}",
    "models/marts/report.sql": "select order_id as {{ var('label', 'order_id') }} from {{ ref('keyed') }}",
}
TABLES = """
    create table raw.orders (order_id integer, total decimal(9, 2), placed_at date);
    create table stg_orders as select order_id, total from raw.orders;
    create table starred as select * from stg_orders;
    create table keyed as select order_id from stg_orders;
    create table report as select * from keyed;
    """


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """With its tables and dbt's artifacts, and never touched by osmo."""
    project = Project.create(tmp_path_factory.mktemp("built"), FILES, tables=TABLES)
    project.dbt("docs", "generate")
    return project


@pytest.fixture(scope="session")
def refactored(built, tmp_path_factory):
    project = built.copy(tmp_path_factory.mktemp("refactored"))
    project.refactor()
    project.commit()
    return project


@pytest.fixture
def untouched(built, tmp_path):
    return built.copy(tmp_path / "shop")


@pytest.fixture
def shop(refactored, tmp_path):
    return refactored.copy(tmp_path / "shop")


@pytest.fixture
def dbt_script(tmp_path):
    """Gives the environment in which `dbt` is a shell script, as it is under Docker and other wrappers."""
    if os.name == "nt":
        pytest.skip("this needs a POSIX shell")

    def install(body):
        (script := tmp_path / "bin" / "dbt").parent.mkdir(exist_ok=True)
        script.write_text(f"#!/bin/sh\nreal='{BIN / 'dbt'}'\n{body}\n")
        script.chmod(0o755)
        return {"PATH": f"{script.parent}{os.pathsep}{os.environ['PATH']}"}

    return install


@pytest.fixture
def broken_dbt(dbt_script):
    """A run that starts dbt says 'dbt was started'."""
    return dbt_script("echo 'Error: dbt was started'; exit 2")
