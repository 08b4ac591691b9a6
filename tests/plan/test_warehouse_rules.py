"""Names and types on warehouses that cannot run here, from their artifacts."""

import pytest
from artifacts import ref
from memory import Memory

from osmo.project.data_types import is_same_type, is_widening

SOURCE = ref("raw.people")


@pytest.fixture(scope="module")
def snowflake():
    types = {"ID": "NUMBER(38,0)", "FULL_NAME": "TEXT", "Mixed Case": "TEXT", "lower": "FLOAT", "SEEN": "TIMESTAMP_NTZ"}
    files = {
        "models/sources.yml": """
            sources:
              - name: raw
                tables:
                  - name: people
                    columns:
                      - {name: id, description: The key., data_type: int}
                      - {name: Full_Name, description: Their name., data_type: varchar(80)}
                      - {name: '"Mixed Case"', description: Quoted by hand.}
                      - {name: seen, data_type: date}
        """,
        "models/schema.yml": """
            models:
              - name: shouting
                columns:
                  - {name: ID, data_type: INTEGER}
              - name: half_listed
                columns:
                  - {name: id}
        """,
        "models/starred.sql": f"select * from {SOURCE}",
        "models/shouting.sql": f"select id, full_name from {SOURCE}",
        "models/half_listed.sql": f'select id, full_name as "id" from {SOURCE}',
        "models/twins.sql": f'select id, full_name as "id" from {SOURCE}',
    }
    catalog = {"raw.people": types, "starred": types, "shouting": {"ID": "NUMBER(38,0)", "FULL_NAME": "TEXT"}}
    project = Memory(files, adapter="snowflake", catalog=catalog)
    project.drift = project.schema_diff("raw.people")
    project.refactor()
    return project


def test_names_follow_the_habit_and_are_quoted_where_they_must_be(snowflake):
    quoted = {name: column.get("quote") for name, column in snowflake.columns("starred").items()}
    assert quoted == {"id": None, "full_name": None, "Mixed Case": True, "lower": True, "seen": None}
    assert list(snowflake.columns("shouting")) == ["ID", "FULL_NAME"]
    assert snowflake.description("starred.Mixed Case") == "Quoted by hand."


def test_names_that_differ_only_by_quoting_stay_apart(snowflake):
    assert [snowflake.description(f"twins.{name}") for name in ("ID", "id")] == ["The key.", "Their name."]
    assert snowflake.find("half_listed")[1]["columns"] == [{"name": "id", "description": "The key."}]


def test_a_type_changes_only_where_it_differs(snowflake):
    types = [column["data_type"] for column in snowflake.columns("people").values()]
    assert types == ["int", "varchar(80)", "text", "float", "timestamp_ntz"]
    assert snowflake.column("shouting.ID")["data_type"] == "INTEGER"


def test_diff_schema_sees_no_difference_in_spelling(snowflake):
    assert [(one.column, one.change) for one in snowflake.drift] == [("lower", "added"), ("SEEN", "retyped")]


@pytest.fixture(scope="module")
def bigquery():
    types = {"id": "INT64", "email": "STRING", "home": "STRUCT<city STRING>", "home.city": "STRING"}
    files = {
        "models/sources.yml": """
            sources:
              - name: raw
                tables:
                  - name: people
                    columns:
                      - {name: id, description: The key., data_type: integer}
                      - {name: email, policy_tags: [taxonomies/1]}
                      - {name: home, data_type: record}
                      - {name: home.city, description: Where they live.}
        """,
        "models/schema.yml": """
            models:
              - name: kept
                columns: [{name: id}]
              - name: homeless
                columns: [{name: id}, {name: home}, {name: home.city}]
              - name: rebuilt
                columns: [{name: home}, {name: home.unseen}]
        """,
        "models/kept.sql": f"select id, email from {SOURCE}",
        "models/rebuilt.sql": f"select home, home.city, email from {SOURCE}",
        "models/moved.sql": f"select home as address from {SOURCE}",
        "models/homeless.sql": f"select id from {SOURCE}",
    }
    persisted = {"persist_docs": {"columns": True}}
    configs = {"kept": {"materialized": "incremental", **persisted}, "rebuilt": {"materialized": "table", **persisted}}
    project = Memory(files, adapter="bigquery", configs=configs, catalog={"raw.people": types})
    project.summary = project.refactor()
    return project


def test_fields_travel_and_go_with_their_struct(bigquery):
    for column in ("rebuilt.home.city", "rebuilt.city", "moved.address.city"):
        assert bigquery.description(column) == "Where they live."
    assert "home.unseen" in bigquery.columns("rebuilt")
    assert list(bigquery.columns("homeless")) == ["id"]
    assert [bigquery.column(f"people.{name}")["data_type"] for name in ("id", "home")] == ["integer", "record"]


def test_a_column_is_not_listed_where_that_would_clear_its_policy_tags(bigquery):
    assert list(bigquery.columns("kept")) == ["id"]
    assert "email" in bigquery.columns("rebuilt")
    assert "kept.email (persist_docs would clear its policy tags)" in bigquery.summary
    project = bigquery.copy()
    project.refactor(add_inheritance_for_specified_keys=("policy_tags",))
    assert project.column("kept.email")["policy_tags"] == ["taxonomies/1"]


@pytest.mark.parametrize("warehouse", ["snowflake", "bigquery"])
def test_a_second_run_changes_nothing(warehouse, request):
    assert request.getfixturevalue(warehouse).is_settled()


@pytest.mark.parametrize(
    ("written", "actual", "adapter", "verdict"),
    [
        ("varchar", "character varying(256)", "postgres", "same"),
        ("decimal(10, 2)", "NUMERIC(10,2)", "postgres", "same"),
        ("int[]", "INTEGER[]", "duckdb", "same"),
        ("array<string>", "ARRAY<STRING>", "bigquery", "same"),
        ("bigint", "NUMBER(38,0)", "snowflake", "same"),
        ("int", "bigint", "postgres", "wider"),
        ("varchar(10)", "varchar(20)", "postgres", "wider"),
        ("numeric(12,2)", "numeric(10,2)", "postgres", "narrower"),
        ("numeric(10,2)", "numeric(10,4)", "postgres", "narrower"),
        ("timestamp", "date", "duckdb", "narrower"),
        ("int", "NUMBER(38,2)", "snowflake", "wider"),
        ("text", "int", "duckdb", "unrelated"),
    ],
)
def test_types(written, actual, adapter, verdict):
    change = {True: "wider", False: "narrower", None: "unrelated"}[is_widening(written, actual, adapter)]
    assert ("same" if is_same_type(written, actual, adapter) else change) == verdict
