"""SQL that is long, deep or repetitive."""

import pytest

from osmo.lineage.sql.tracer import trace_sql
from osmo.lineage.trace import Edge, Kind, Relation

RELATIONS = [Relation("t", ("t",), ("a", "b"), complete=True), Relation("open", ("open",), (), complete=False)]


def chain(first: str, step: str, length: int) -> str:
    steps = "".join(f", s{number + 1} as ({step.format(previous=f's{number}')})" for number in range(length))
    return f"with s0 as ({first}){steps} select a from s{length}"


def union(last: int) -> str:
    return " union all ".join(f"select a + {number} as a from t" for number in [*range(2000), last])


@pytest.mark.parametrize(
    ("sql", "edge"),
    [
        pytest.param(union(0), Edge("t", "a", Kind.DERIVED), id="union"),
        pytest.param(f"select {' || '.join(['a'] * 5000)} as a from t", Edge("t", "a", Kind.DERIVED), id="operators"),
        pytest.param(f"select {'a + 1 - ' * 5000} 1 as a from t", Edge("t", "a", Kind.DERIVED), id="mixed operators"),
        pytest.param(chain("from t", "from {previous}", 2000), Edge("t", "a", Kind.SAME), id="CTEs"),
        pytest.param(
            chain("from t", "select l.a + r.a as a from {previous} l, {previous} r", 100),
            Edge("t", "a", Kind.DERIVED),
            id="diamonds of joins",
        ),
        pytest.param(
            chain("from open", "from {previous} union all from {previous}", 100),
            Edge("open", "a", Kind.SAME),
            id="diamonds of unions",
        ),
    ],
)
def test_long_sql_is_traced(sql, edge):
    (column,) = trace_sql(sql, "duckdb", RELATIONS).columns
    assert (column.edges, column.problem) == ((edge,), "")
    assert len(column.expression) < 600


def test_long_expressions_that_differ_only_at_the_end_stay_different():
    one, other = (trace_sql(union(last), "duckdb", RELATIONS).columns[0].expression for last in (-1, -2))
    assert one != other


@pytest.mark.parametrize(
    "sql",
    [
        pytest.param("select * from (" * 20_000 + "select 1" + ")" * 20_000, id="subqueries"),
        pytest.param("select " + "not " * 20_000 + "a", id="operators"),
    ],
)
def test_deep_sql_is_a_problem(sql):
    problem = trace_sql(sql, "duckdb", RELATIONS).problem
    assert problem == "SQL is nested too deeply" or problem.startswith("SQL does not parse")
