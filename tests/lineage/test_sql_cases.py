"""Runs the cases in `cases/*.yml` against the tables in `relations.yml`.

A case has `sql`, an optional `adapter` (one or several; DuckDB by default) and what is expected:

- `columns`: every output column in order, with its inputs by kind, as in `picked a.x b.y; indirect a.z`.
  `same` goes without saying, `?` stands for a problem, and nothing for a constant.
- `complete`: true unless given.
- `steering`, `strangers`, `expressions`, `routes`, `conditions`: compared only where given.
- `problem`: why the model as a whole is not traced.
"""

from pathlib import Path

import msgspec
import pytest
import yaml

from osmo.lineage.sql.tracer import trace_sql
from osmo.lineage.trace import Column, Edge, Kind, Relation, Route

FOLDER = Path(__file__).parent
RELATIONS = [Relation(**fields) for fields in yaml.safe_load((FOLDER / "relations.yml").read_text())]


class Case(msgspec.Struct, forbid_unknown_fields=True):
    sql: str
    adapter: str | list[str] = "duckdb"
    columns: dict[str, str | None] = {}
    complete: bool = True
    row_dependencies: str | None = None
    expressions: dict[str, str] = {}
    routes: dict[str, str] = {}
    conditions: dict[str, str] = {}
    problem: str = ""
    unresolved_tables: list[str] | None = None


def cases():
    for path in sorted(FOLDER.glob("cases/*.yml")):
        for name, case in msgspec.yaml.decode(path.read_bytes(), type=dict[str, Case]).items():
            for adapter in [case.adapter] if isinstance(case.adapter, str) else case.adapter:
                yield pytest.param(case, adapter, id=f"{path.stem}: {name} ({adapter})")


def inputs(edges: tuple[Edge, ...], kind: Kind) -> str:
    return " ".join(f"{edge.node}.{edge.column}" for edge in edges if edge.kind is kind)


def describe(column: Column) -> str | None:
    groups = [f"{kind} {names}".removeprefix("same ") for kind in Kind if (names := inputs(column.edges, kind))]
    return "; ".join(groups + ["?"] * bool(column.problem)) or None


@pytest.mark.parametrize(("case", "adapter"), list(cases()))
def test_case(case, adapter, caplog):
    trace = trace_sql(case.sql, adapter, RELATIONS)

    assert trace.problem == case.problem
    assert [(column.name, describe(column)) for column in trace.columns] == list(case.columns.items())
    assert trace.complete == (case.complete and not case.problem)
    if case.unresolved_tables is not None:
        assert [".".join(path) for path in trace.unresolved_tables] == case.unresolved_tables
    if case.row_dependencies is not None:
        assert inputs(trace.row_dependencies, Kind.INDIRECT) == case.row_dependencies
    columns = {column.name: column for column in trace.columns}
    assert {name: columns[name].expression for name in case.expressions} == case.expressions
    routes = {name: [one.name for one in Route if one & columns[name].route] for name in case.routes}
    assert {name: "|".join(names) or "DIRECT" for name, names in routes.items()} == case.routes
    assert {name: inputs(columns[name].conditions, Kind.INDIRECT) for name in case.conditions} == case.conditions
    assert not caplog.records
