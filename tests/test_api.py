"""The Python API, in this process and on real dbt."""

import os
import re
import sys
from pathlib import Path

import pytest
from artifacts import ref
from harness import ENVIRONMENT, Project

import osmo

SCHEMA = "models/schema.yml"
FILES = {
    "macros/cents.sql": "{% macro cents(column) %}{{ column }} * 100{% endmacro %}",
    "models/stg_orders.sql": "select 1 as order_id, 2 as customer_id, 3 as amount",
    "models/orders.sql": f"select order_id, customer_id, {{{{ cents('amount') }}}} as cents from {ref('stg_orders')}",
    SCHEMA: """
        models:
          - name: stg_orders
            columns:
              - {name: order_id, data_tests: [unique]}
              - {name: customer_id, description: Who ordered.}
    """,
}


@pytest.fixture(scope="module")
def parsed(tmp_path_factory):
    project = Project.create(tmp_path_factory.mktemp("parsed"), FILES)
    project.dbt("parse")
    return project


@pytest.fixture
def shop(parsed, tmp_path, monkeypatch):
    monkeypatch.setattr(os, "environ", dict(ENVIRONMENT))
    return parsed.copy(tmp_path / "shop")


@pytest.fixture
def workspace(shop):
    with osmo.open(shop.root) as opened:
        yield opened


def test_the_examples_in_the_docs_run(shop):
    page = (Path(__file__).parents[1] / "docs/api.md").read_text()
    examples = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    printed = [shop.run(sys.executable, "-c", code).out for code in examples]
    assert "Who ordered." in printed[0]
    assert shop.description("orders.customer_id") == "Who ordered."


def test_queries_write_no_file_of_the_project(shop, workspace):
    assert [one.name for one in workspace.lineage("orders.cents").upstream] == ["stg_orders.amount"]
    assert workspace.explain("orders.customer_id").description == "Who ordered."
    assert [test.name for test in workspace.impact("stg_orders.order_id").tests] == ["unique"]
    assert not workspace.check().fails()
    assert workspace.plan().diff() == shop.refactor("--dry-run").out
    assert not shop.run("git", "status", "--porcelain").out


def test_opening_reads_and_writes_nothing(shop):
    osmo.open(shop.root).close()
    assert not (shop.root / ".osmo_cache").exists()


def test_results_are_frozen(workspace):
    results = workspace.lineage("orders"), workspace.explain("orders.cents"), workspace.check(), workspace.plan()
    for result in (*results, workspace.impact("orders")):
        assert type(result) is getattr(osmo, type(result).__name__)
        with pytest.raises(AttributeError, match="immutable"):
            setattr(result, result.__struct_fields__[0], None)


def test_answers_stay_until_a_refresh(shop, workspace):
    assert workspace.explain("orders.customer_id").description == "Who ordered."
    assert not workspace.refresh()
    shop.replace(SCHEMA, "Who ordered.", "The buyer.")
    shop.replace("macros/cents.sql", "100", "1000")
    assert workspace.explain("orders.customer_id").description == "Who ordered."
    assert workspace.refresh()
    assert workspace.explain("orders.customer_id").description == "The buyer."
    assert workspace.explain("orders.cents").expression == "amount * 1000"


def test_a_plan_is_applied_once(shop, workspace):
    workspace.apply(plan := workspace.plan())
    assert shop.description("orders.customer_id") == "Who ordered."
    assert not workspace.plan().has_changes
    with pytest.raises(osmo.OsmoError, match="changed while osmo was running"):
        workspace.apply(plan)


def test_settings_are_spelt_as_in_the_settings_file(shop):
    with osmo.open(shop.root, settings={"skip-inherit-descriptions": True}) as workspace:
        assert "Who ordered." not in "".join(line for line in workspace.plan().diff().splitlines() if line[0] == "+")
    with pytest.raises(osmo.OsmoError, match="Did you mean 'glossary'"):
        osmo.open(shop.root, settings={"glosary": True})
