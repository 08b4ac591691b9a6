"""Resolve the table, column and alias names that one SELECT can see."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import reduce

from msgspec import Struct
from sqlglot import exp

from osmo.lineage.sql.dialects import Dialect
from osmo.lineage.sql.tables import Tables
from osmo.lineage.sql.values import (
    Field,
    Gap,
    Item,
    Row,
    Value,
    combine_as,
    field_of,
    row_dependencies_of,
    shared_nodes,
    struct_of,
    unlisted,
)
from osmo.lineage.trace import ALIAS_OR_COLUMN, SEVERAL_TABLES, Edge, Kind
from osmo.project.spelling import is_pseudo_column, name_key


class Source(Struct, frozen=True, eq=False):
    """One item of a FROM clause (not a dbt source)."""

    # Its alias, or else the parts of its name, in lower case.
    path: tuple[str, ...]
    row: Row
    # The value of its bare name, if that refers to an array's element and not to the whole row.
    value: Value | None = None
    aliased: bool = True
    # Whether a function generates its rows from the tables before it, as `unnest` does.
    generated: bool = False


class Scope:
    def __init__(
        self, dialect: Dialect, tables: Tables, trace: Callable[[exp.Expr, Scope], Row], outer: Scope | None = None
    ) -> None:
        self.dialect = dialect
        self.tables = tables
        self._trace = trace
        self.outer = outer
        self.sources: list[Source] = []
        # The items that `*` expands to, each with the source that it comes from.
        self.star: list[tuple[Source, Item]] = []
        self.row_dependencies: set[Edge] = set()
        # Whether the query itself, whatever the data, may repeat a row of the first source.
        self.fans_out = False
        # The keys of these four are in lower case.
        self.ctes: dict[str, Row] = {}
        self.windows: dict[str, exp.Expr] = {}
        self.aliases: dict[str, Callable[[Scope], Value]] = {}
        # Names that hide the sources' columns: those of USING, and a lambda's parameters.
        self.bound: dict[str, Value] = {}
        # Whether a subquery looks in this scope only for names that cannot be in its own sources.
        self.last_resort = False
        # Unlisted names that were assumed to be a source's columns. Later projections must assume the same.
        self._assumed: set[str] = set()

    def inner(self) -> Scope:
        return Scope(self.dialect, self.tables, self._trace, self)

    def query(self, node: exp.Expr) -> Row:
        """Trace a query that can see this scope."""
        return self._trace(node, self)

    def table(self, path: tuple[str, ...]) -> Row:
        if len(path) == 1:
            for scope in self._chain():
                if row := scope.ctes.get(path[0].lower()):
                    return row
        return self.tables.row(path)

    def source(self, qualifier: Sequence[str]) -> Source | None:
        path = tuple(part.lower() for part in qualifier)
        for scope in self._chain():
            # An exact match with an alias or a full name wins over a match with the end of a longer name.
            matches = [source for source in scope.sources if source.path == path] or [
                source for source in scope.sources if source.path[-len(path) :] == path
            ]
            if matches:
                return matches[0]
        return None

    def set_only_source(self, source: Source) -> None:
        self.sources = [source]
        self.star = [(source, item) for item in source.row.items]
        self.row_dependencies |= source.row.row_dependencies

    def add_row_dependencies(self, values: Iterable[Value]) -> None:
        self.row_dependencies |= row_dependencies_of(values)

    def note_self_joins(self, rows: Iterable[Row]) -> None:
        self.tables.self_joined |= shared_nodes(rows)

    def row(self) -> Row:
        """Return the columns that `*` expands to."""
        fallback = self.sources[0].row.fallback if len(self.sources) == 1 else None
        return Row([item for _, item in self.star], frozenset(self.row_dependencies), fallback)

    def resolve(self, parts: Sequence[str]) -> Value:
        """Resolve a dotted name, which consists of an optional table, a column and any struct fields."""
        if len(parts) == 1:
            return self.column(parts[0])
        for length in range(min(len(parts) - 1, 3), 0, -1):
            if source := self.source(parts[:length]):
                row, name = source.row, parts[length]
                if row.find(name) or row.gaps or not self.listed(parts[0]):
                    return reduce(field_of, parts[length + 1 :], row.get(name))
        return reduce(field_of, parts[1:], self.column(parts[0]))

    def column(self, name: str) -> Value:
        if value := self.listed(name) or self._whole_row(name):
            return value
        self._assumed.add(name_key(name))
        is_pseudo = is_pseudo_column(name)
        levels = [[one for one in scope.sources if not (is_pseudo and one.generated)] for scope in self._chain()]
        if gaps := list(filter(None, ([gap for one in sources for gap in one.row.gaps] for sources in levels))):
            proven = set(self.tables.proven) if len(gaps) > 1 else self.tables.proven
            value = unlisted(name, gaps[0])
            # A name in a subquery might belong to the enclosing query, and so proves nothing.
            self.tables.proven = proven
            return value
        if len(nearest := next(filter(None, levels), [])) == 1:
            return nearest[0].row.get(name)
        return unlisted(name, [])

    def listed(self, name: str) -> Value | None:
        """Resolve a name that is a known column or alias, in this scope or an outer one."""
        gaps: list[Gap] = []
        for scope in self._chain():
            if any(gap.opaque or scope.last_resort for gap in gaps):
                break
            if value := scope._own(name, self):
                return value
            gaps += scope._gaps()
        return None

    def _own(self, name: str, reader: Scope) -> Value | None:
        key = name_key(name)
        if key in self.bound:
            return self.bound[key]
        alias = self.aliases.get(key)
        if alias and self.dialect.global_aliases:
            return alias(reader)
        found = self._fields(name, Row.find)
        if len(found) > 1 and self.dialect.case_sensitive:
            found = self._fields(name, Row.find_exact) or found
        if len(found) > 1:
            # Some warehouses prefer an alias, and ClickHouse takes the first table.
            if not alias and not self.dialect.global_aliases:
                self._note_ambiguous(name)
            return Value(problem=name + SEVERAL_TABLES)
        if found:
            return found[0].value
        if not alias or key in self._assumed or any(gap.has(name) for gap in self._gaps()):
            return None
        if any(gap.problem and gap.has(name) is None for gap in self._gaps()):
            # An unlisted column would win over the alias. Sensitive tags must still propagate, but no description may.
            return combine_as(Kind.DERIVED, [alias(reader), Value(problem=name + ALIAS_OR_COLUMN)])
        return alias(reader)

    def _note_ambiguous(self, name: str) -> None:
        """Count only tables whose columns are all known, since a partial list may be out of date."""
        tables = [one for one in self.sources if one.row.find(name) and not one.row.gaps and not one.generated]
        if len(tables) > 1:
            self.tables.invalid.add((name, f"reads {name} without saying which of {len(tables)} tables it is from"))

    def _fields(self, name: str, find: Callable[[Row, str], Field | None]) -> list[Field]:
        return [field for source in self.sources if (field := find(source.row, name))]

    def _whole_row(self, name: str) -> Value | None:
        source = self.source([name])
        if not source or source.value:
            return source.value if source else None
        # In `select status from status`, the name is more likely an unlisted column than the whole row.
        if self.dialect.row_values and (source.aliased or not source.row.gaps):
            self.tables.note_labels(source.row.items, is_row=True)
            return struct_of(source.row)
        return None

    def _gaps(self) -> list[Gap]:
        return [gap for source in self.sources for gap in source.row.gaps]

    def _chain(self) -> list[Scope]:
        chain = [self]
        while outer := chain[-1].outer:
            chain.append(outer)
        return chain


def name_of(node: exp.Expr, scope: Scope) -> str:
    """Return a projection's column name, or an empty string if the warehouse generates one."""
    while isinstance(node, exp.Paren) or (scope.dialect.names_casts and isinstance(node, exp.Cast | exp.Collate)):
        node = node.this
    if isinstance(node, exp.Alias):
        return scope.dialect.stored_name(node.args["alias"])
    last = node.expression if isinstance(node, exp.Dot) else node.this if isinstance(node, exp.Column) else None
    return scope.dialect.stored_name(last) if isinstance(last, exp.Identifier) else ""


def is_reference(node: exp.Expr) -> bool:
    while isinstance(node, exp.Paren) or (isinstance(node, exp.Dot) and isinstance(node.expression, exp.Identifier)):
        node = node.this
    return isinstance(node, exp.Column | exp.Parameter | exp.PositionalColumn)


def dotted_name(node: exp.Expr, scope: Scope) -> list[str]:
    parts = list(node.flatten(unnest=False)) if isinstance(node, exp.Dot) else [node]
    if all(isinstance(part, exp.Identifier) for part in parts):
        return [scope.dialect.stored_name(part) for part in parts]
    return []
