"""A project that dbt parsed before a run, it parses after."""

import pytest
from harness import Project

DAYS = "select current_date as date_day, 1 as one"
FILES = {
    "dbt_packages/kit/dbt_project.yml": "name: kit",
    "dbt_packages/kit/models/replaced.sql": "select 1 as id",
    "dbt_packages/kit/models/kit.yml": "models: [{name: replaced, columns: [{name: id, description: The kit's.}]}]",
    "models/replaced.sql": "select 2 as id",
    "models/past_replaced.sql": "select id from {{ ref('replaced') }}",
    "models/switched_off.sql": "{{ config(enabled=false) }} select 1 as id",
    "models/ignored.sql": "select 1 as id",
    ".dbtignore": "models/ignored.sql",
    "models/days.sql": DAYS,
    "models/tested.sql": "select one + 1 as two from {{ ref('days') }}",
    "macros/chosen.sql": "{% macro chosen() %}one * 2{% endmacro %}",
    "models/with_macro.sql": "select {{ chosen() }} as twice from {{ ref('days') }}",
    "models/schema.yml": """
        models:
          - name: switched_off
          - name: ignored
          - name: days
            time_spine: {standard_granularity_column: date_day}
            columns:
              - {name: date_day, granularity: day}
          - name: tested
            data_tests:
              - not_null: {arguments: {column_name: double}}
            columns:
              - {name: two, data_tests: [not_null]}
          - name: with_macro
            columns:
              - {name: twice, description: My words.}
    """,
}


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    config = "models: {kit: {replaced: {+enabled: false}}}"
    project = Project.create(tmp_path_factory.mktemp("accepted"), FILES, config=config)
    project.replace("models/days.sql", "date_day", "the_day")
    project.replace("models/tested.sql", "as two", "as double")
    project.replace("models/with_macro.sql", "as twice", "as doubled")
    project.summary = project.refactor("--prune").out
    return project


def test_dbt_parses_the_result_and_it_is_final(shop):
    assert shop.manifest()["nodes"]["model.shop.past_replaced"]["columns"]["id"]["description"] == "The kit's."
    shop.refactor("--prune", "--check")


def test_a_model_that_replaces_a_packages_gets_no_second_entry(shop):
    assert shop.find("replaced") == (None, {})


def test_a_model_that_dbt_passes_over_is_not_gone(shop):
    assert shop.find("switched_off")[0] == shop.find("ignored")[0] == "models/schema.yml"


def test_a_column_that_dbt_would_miss_or_test_twice_stays(shop):
    assert "days.date_day (another key of its entry refers to it)" in shop.summary
    assert "tested.two (the model has a test on its new name)" in shop.summary


def test_a_rename_is_followed_in_a_model_that_calls_a_macro(shop):
    assert shop.columns("with_macro") == {"doubled": {"name": "doubled", "description": "My words."}}
