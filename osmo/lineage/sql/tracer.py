import dataclasses
from collections.abc import Iterable, Iterator, Sequence
from operator import attrgetter

from msgspec.structs import replace
from sqlglot import exp

from osmo.lineage.sql.dialects import Dialect, dialect_of
from osmo.lineage.sql.queries import row_of
from osmo.lineage.sql.scope import Scope
from osmo.lineage.sql.syntax import Printer, UntraceableError, last_query, silenced
from osmo.lineage.sql.tables import Tables
from osmo.lineage.sql.values import Row, Value
from osmo.lineage.trace import (
    ALIAS_OR_COLUMN,
    ITSELF,
    PARTLY_KNOWN,
    SEVERAL_TABLES,
    Column,
    Edge,
    Kind,
    Relation,
    Route,
    Trace,
)
from osmo.project.spelling import name_key

_EDGE_ORDER = attrgetter("node", "column", "kind")


def trace_sql(sql: str, adapter: str, relations: Sequence[Relation]) -> Trace:
    """Trace each column of one model's SQL to its parents' columns. `adapter` is dbt's adapter type.

    This never raises or logs. A failure is reported as a `problem` in the result.
    """
    dialect, tables = dialect_of(adapter), Tables(relations)
    # Looking for them in the syntax tree is slow.
    if dialect.column_selectors and "columns" not in sql.lower():
        dialect = dataclasses.replace(dialect, column_selectors=False)
    try:
        with silenced():
            row = settled_row(last_query(sql, dialect), dialect, tables)
            if redirected := tables.unresolved_tables and tables.redirected():
                return trace_sql(sql, adapter, redirected)
            return replace(
                _trace_of(row, dialect, tables),
                unresolved_tables=tuple(tables.unresolved_tables),
                unlisted=tuple(sorted(tables.unlisted)),
                unresolved=tuple(sorted(tables.problems)),
                invalid=tuple(sorted(tables.invalid)),
            )
    except UntraceableError as error:
        return Trace(problem=str(error))
    except RecursionError:
        return Trace(problem="SQL is nested too deeply")
    # sqlglot raises many kinds of exception on unusual SQL, and one model must not end the run.
    except Exception as error:
        return Trace(problem=f"SQL could not be traced ({type(error).__name__})")


def settled_row(query: exp.Expr, dialect: Dialect, tables: Tables) -> Row:
    """Trace a query, and again if a name was unclear, since a later part of the SQL may show which table has it."""
    row = Scope(dialect, tables, row_of).query(query)
    problems = (*tables.problems, *(value.problem for value in row.values))
    if tables.proven and any(problem.endswith((SEVERAL_TABLES, ALIAS_OR_COLUMN)) for problem in problems):
        tables.problems.clear()
        return Scope(dialect, tables, row_of).query(query)
    return row


def _trace_of(row: Row, dialect: Dialect, tables: Tables) -> Trace:
    printer = Printer(dialect)

    def column(name: str, value: Value, expression: str = "", fields: tuple[Column, ...] = ()) -> Column:
        edges, route = set(_outside_edges(value.edges, name, row)), Route(value.route)
        if Route.JOIN in route and any(edge.node in tables.self_joined for edge in edges if edge.kind <= Kind.PICKED):
            route |= Route.SELF_JOIN
        tested = {edge for edge in edges if edge.kind is Kind.CONDITION}
        conditions = {replace(edge, kind=Kind.INDIRECT) for edge in tested}
        edges = (edges - tested) | conditions
        return Column(name, _ordered(edges), expression, value.problem, fields, route, _ordered(conditions))

    columns: dict[str, Column] = {}
    for field in row.fields:
        name, value = field.name, field.value
        key = dialect.key(name)
        if name and key not in columns:
            is_nested = dialect.named_fields and (value.row or value.element)
            fields = tuple(column(*each) for each in _built_fields(name, value)) if is_nested else ()
            columns[key] = column(name, value, printer.expression(name, value.definitions), fields)
    row_dependencies = _ordered(edge for edge in row.row_dependencies if edge.node != ITSELF)
    return Trace(tuple(columns.values()), len(columns) == len(row.items), row_dependencies, unnamed=_unnamed(row))


def _unnamed(row: Row) -> str:
    if any(not field.name and not field.value.constant for field in row.fields):
        return "an expression has no alias"
    return next((gap.problem for gap in row.gaps if not gap.problem.startswith(PARTLY_KNOWN)), "")


def _built_fields(name: str, value: Value) -> Iterator[tuple[str, Value]]:
    """Yield a struct's fields at any depth, outermost first. The fields of an array's elements count as the array's."""
    row = (value.element or value).row
    for field in row.fields if row else ():
        if field.name:
            yield f"{name}.{field.name}", field.value
            yield from _built_fields(f"{name}.{field.name}", field.value)


def _ordered(edges: Iterable[Edge]) -> tuple[Edge, ...]:
    return tuple(sorted(edges, key=_EDGE_ORDER))


def _outside_edges(edges: frozenset[Edge], name: str, row: Row) -> Iterable[Edge]:
    """Return a column's edges, replacing each read of `{{ this }}` with the inputs of the column that is read."""
    pending = [edge for edge in edges if edge.node == ITSELF]
    if not pending:
        return edges
    found, seen = set(edges).difference(pending), set[Edge]()
    while pending:
        edge = pending.pop()
        if edge.node != ITSELF:
            found.add(edge)
        elif edge not in seen and name_key(edge.column) != name_key(name):
            seen.add(edge)
            if field := row.find(edge.column.partition(".")[0]):
                least = max(edge.kind, Kind.DERIVED if "." in edge.column else Kind.PICKED)
                pending += [Edge(one.node, one.column, max(one.kind, least)) for one in field.value.edges]
    return found
