"""The real adapters for Databricks and BigQuery, whose connections are answered by a stand-in."""

import json
from pathlib import Path

import pytest
from harness import Project

STAND_INS = {"PYTHONPATH": str(Path(__file__).with_name("stand_ins"))}


def refactored(platform, root, files, tables):
    project = Project.create(root, files | {"tables.json": json.dumps(tables)}, output=platform.output)
    project.done = project.refactor_online("--verbose", env=platform.env | STAND_INS)
    assert "was not read" not in project.done.err
    return project


@pytest.mark.parametrize("platform", ["databricks"], indirect=True)
def test_databricks_gives_every_table_and_gets_no_type_that_would_change_a_build(platform, tmp_path):
    columns = [["id", "long", []], ["amount", "decimal(10,2)", []], ["address", "struct", []]]
    names = [f"events_{number}" for number in range(110)]
    select = "select * from {{ source('raw', 'events_7') }}"
    files = {
        "osmo.yml": "sources: {landed: landed.yml}",
        "models/sources.yml": json.dumps({"sources": [{"name": "raw", "tables": [{"name": one} for one in names]}]}),
        "models/plain.sql": select,
        "models/refreshed.sql": "{{ config(materialized='materialized_view') }}" + select,
    }
    tables = [*(f"raw.{name}" for name in names), "landed.clicks", "landed.views", "shop.plain", "shop.refreshed"]
    project = refactored(platform, tmp_path, files, dict.fromkeys(tables, columns))
    for name in (*names, "clicks", "views", "plain"):
        assert [one.get("data_type") for one in project.columns(name).values()] == ["bigint", "decimal(10,2)", None]
    assert list(project.columns("refreshed").values()) == [{"name": name} for name, _, _ in columns]


@pytest.mark.parametrize("platform", ["bigquery"], indirect=True)
def test_bigquery_is_asked_which_columns_have_policy_tags(platform, tmp_path):
    sql = "{{ config(materialized='incremental', persist_docs={'columns': true}) }} select 1 as id, 'a' as email"
    tables = {"shop.people": [["id", "INT64", []], ["email", "STRING", ["taxonomies/1/policyTags/2"]]]}
    project = refactored(platform, tmp_path, {"models/people.sql": sql}, tables)
    assert list(project.columns("people")) == ["id"]
    assert "people.email (persist_docs would clear its policy tags)" in project.done.out
