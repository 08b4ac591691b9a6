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
    assert "kept.email (persist_docs would clear any policy tags, and the warehouse has not said" in bigquery.summary
    project = bigquery.copy()
    project.refactor(add_inheritance_for_specified_keys=("policy_tags",))
    assert project.column("kept.email")["policy_tags"] == ["taxonomies/1"]


def one_source(adapter, types, *, columns="[]", configs=None, config=""):
    files = {
        "models/sources.yml": f"sources: [{{name: raw, tables: [{{name: people, columns: {columns}}}]}}]",
        "models/starred.sql": f"select * from {SOURCE}",
    }
    catalog = {"raw.people": types, "starred": types}
    project = Memory(files, adapter=adapter, catalog=catalog, configs={"starred": configs or {}}, config=config)
    project.summary = project.refactor()
    assert project.is_settled()
    return project


@pytest.mark.parametrize(
    ("adapter", "actual", "written"),
    [
        ("snowflake", "NUMBER(10,2)", "NUMBER(10,2)"),
        ("snowflake", "NUMBER(38,0)", "NUMBER"),
        ("snowflake", "NUMBER", None),
        ("snowflake", "TEXT(16777216)", "TEXT"),
        ("snowflake", "ARRAY", "ARRAY"),
        ("redshift", "numeric(10,2)", "numeric(10,2)"),
        ("redshift", "character varying(4000)", "character varying(4000)"),
        ("postgres", "numeric(10,2)", "numeric"),
        ("postgres", "character(2)", "character(2)"),
        ("sqlserver", "nvarchar", None),
        ("fabric", "varchar(max)", "varchar(max)"),
        ("bigquery", "NUMERIC", "NUMERIC"),
        ("bigquery", "RECORD", None),
        ("spark", "array", None),
        ("spark", "varchar(20)", "varchar(20)"),
        ("databricks", "map", None),
        ("databricks", "void", None),
        ("databricks", "struct<a:int,... 3 more fields>", None),
        ("athena", "struct<a:int>", "struct<a:int>"),
    ],
)
def test_a_type_is_written_whole_or_not_at_all(adapter, actual, written):
    assert (
        one_source(adapter, {"X": actual} if adapter == "snowflake" else {"x": actual})
        .column("starred.x")
        .get("data_type")
        == written
    )


def test_clickhouse_types_keep_their_letter_case():
    project = one_source("clickhouse", {"a": "UUID", "x": "Nullable(Int32)"}, columns="[{name: a, data_type: UUID}]")
    assert project.column("starred.x")["data_type"] == "Nullable(Int32)"


@pytest.mark.parametrize(
    ("materialized", "flags", "has_type"),
    [("table", "", True), ("streaming_table", "", False), ("table", "flags: {use_materialization_v2: true}", False)],
)
def test_no_type_is_written_where_databricks_would_build_with_it(materialized, flags, has_type):
    project = one_source("databricks", {"x": "int"}, configs={"materialized": materialized}, config=flags)
    assert ("data_type" in project.column("starred.x")) == has_type


@pytest.mark.parametrize(
    ("adapter", "name", "is_quoted"),
    [
        ("snowflake", "GROUP", True),
        ("snowflake", "USER", False),
        ("postgres", "user", True),
        ("bigquery", "hash", True),
        ("sqlserver", "Key", True),
        ("duckdb", "key", False),
    ],
)
def test_a_reserved_word_is_quoted(adapter, name, is_quoted):
    (column,) = one_source(adapter, {name: "int"}).columns("starred").values()
    assert column.get("quote", False) == is_quoted
    assert column["name"] == (name if is_quoted else name.lower())


@pytest.mark.parametrize(
    ("length", "persists", "is_written"), [(1024, True, True), (1025, True, False), (1025, False, True)]
)
def test_a_description_that_bigquery_would_refuse_is_not_written(length, persists, is_written):
    columns, configs = f"[{{name: x, description: {'a' * length}}}]", {"persist_docs": {"columns": persists}}
    project = one_source("bigquery", {"x": "INT64"}, columns=columns, configs=configs)
    assert bool(project.description("starred.x")) == is_written
    assert ("over 1,024 characters" in project.summary) != is_written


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
