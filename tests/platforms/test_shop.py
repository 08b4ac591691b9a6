"""The same project goes through `dbt build`, an online refactor and `dbt build` again on each platform."""

import json

import pytest
import shop
from harness import Project

DUCKDB = ["dbt-1.8", "dbt-1.9", "dbt-1.10", "dbt-1.11", "dbt-1.12", "dbt-2"]
# Spark builds a snapshot only with Delta, Trino's memory connector cannot update one, and fakesnow lacks the
# temporary tables that a second run of a snapshot or an incremental model needs.
NOT_BUILT = {"spark": ("--exclude", "history")}
NOT_BUILT_AGAIN = NOT_BUILT | {
    "trino": ("--exclude", "history"),
    "snowflake": ("--exclude", "history", "--full-refresh"),
}


@pytest.mark.parametrize("platform", [*DUCKDB, "postgres", "snowflake", "trino", "spark"], indirect=True)
def test_build_refactor_build(platform, tmp_path):
    name, env = platform.name, platform.env
    project = Project.create(tmp_path, shop.files(reads_config=name not in DUCKDB[:2]), output=platform.output)
    project.dbt("run-operation", "load_sources", env=env)
    project.dbt("build", *NOT_BUILT.get(name, ()), env=env)

    done = project.refactor_online("--verbose", env=env)
    assert "was not read" not in done.err and "shows no table" not in done.err and "trace" not in done.out.lower()
    assert [table for table in shop.TABLES if list(project.columns(table)) != ["event_id"]] == []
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
    descriptions = {model: {} for model in shop.DESCRIPTIONS}
    for model, column, data in (one for one in columns if one[2].get("description")):
        descriptions[model][column] = data["description"]
    assert descriptions == shop.DESCRIPTIONS
    assert {f"{model}.{column}" for model, column, data in columns if "pii" in data["tags"]} == shop.TAGGED
