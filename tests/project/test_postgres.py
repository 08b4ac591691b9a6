"""A real PostgreSQL, which these tests start on loopback."""

import pytest
from harness import Project
from servers import free_port, postgres

from osmo.project.catalog import Catalog, Table
from osmo.workspace.state import State

PASSWORD = "Reader-pw-7431"
SETUP = f"""
    create role reader login password '{PASSWORD}';
    create schema raw;
    create schema closed;
    grant usage on schema raw to reader;
    create table raw."Orders" ("OrderId" bigint, "unit price" numeric(9, 2), note varchar(20), labels text[]);
    comment on table raw."Orders" is 'One row per order.';
    comment on column raw."Orders"."OrderId" is 'The {{{{ number }}}} of the order.';
    create table closed.payments (payment_id int);
    create view public.orders as select "OrderId", "unit price", note from raw."Orders";
    """
FILES = {
    "osmo.yml": "sources: {landed: {path: landed.yml, schema: raw}}",
    "models/sources.yml": """
        sources:
          - name: closed
            tables: [{name: payments}]
          - name: far
            database: template1
            tables: [{name: events}]
        """,
    "models/orders.sql": 'select "OrderId", "unit price", NOTE from raw."Orders"',
}


@pytest.fixture(scope="module")
def port():
    with postgres(SETUP) as port:
        yield port


@pytest.fixture(scope="module")
def project(port, tmp_path_factory):
    output = {"type": "postgres", "host": "127.0.0.1", "port": port, "user": "reader", "password": PASSWORD}
    output |= {"dbname": "postgres", "schema": "public", "retries": 0}
    project = Project.create(tmp_path_factory.mktemp("postgres"), FILES, output=output)
    project.first = project.refactor_online()
    return project


def test_names_types_and_comments_arrive_as_dbt_reads_them(project):
    manifest = project.manifest()
    source = manifest["sources"]["source.shop.landed.Orders"]
    assert (source["relation_name"], source["description"]) == ('"postgres"."raw"."Orders"', "One row per order.")
    assert source["columns"]["labels"]["data_type"] == "text[]"
    columns = manifest["nodes"]["model.shop.orders"]["columns"]
    assert [(name, bool(column["quote"])) for name, column in columns.items()] == [
        ("OrderId", True),
        ("unit price", True),
        ("note", False),
    ]
    assert columns["OrderId"]["data_type"] == "bigint"
    assert columns["OrderId"]["description"] == "The {{ number }} of the order."


def test_a_role_that_may_read_only_part_gets_that_part(project):
    assert "Part of the warehouse was not read" in project.first.err
    assert list(project.columns("payments")) == ["payment_id"]
    assert not project.columns("events")


def test_an_unreachable_server_undoes_nothing(project, port, tmp_path):
    copy = project.copy(tmp_path)
    copy.replace("profiles.yml", str(port), str(free_port()))
    done = copy.refactor_online("--check")
    assert "The warehouse was not read" in done.err
    assert PASSWORD not in done.said
    assert not [
        path
        for path in (copy.root / ".osmo_cache").rglob("*")
        if path.is_file() and PASSWORD.encode() in path.read_bytes()
    ]


def test_a_partial_answer_keeps_what_was_known_of_the_rest(project, tmp_path):
    copy = project.copy(tmp_path)
    state = State(copy.root)
    unread = {("template1", "far", "events"): Table("events", "", {"event_id": "integer"}, {})}
    state.keep(None, Catalog(state.catalog().tables | unread))
    assert "Part of the warehouse was not read" in copy.refactor_online().err
    copy.refactor()
    assert copy.column("events.event_id")["data_type"] == "integer"
