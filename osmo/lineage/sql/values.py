"""Represent the lineage of a value and of a row of values while tracing, and combine them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial

from msgspec import Struct
from msgspec.structs import replace
from sqlglot import exp

from osmo.lineage.trace import ITSELF, NO_SUCH_COLUMN, SEVERAL_TABLES, Edge, Kind, Route
from osmo.project.spelling import name_key

# The expression that computes a value or, for a passthrough, the name of the parent's column.
Definition = exp.Expr | str


class Value(Struct, frozen=True, eq=False):
    edges: frozenset[Edge] = frozenset()
    problem: str = ""
    definitions: tuple[Definition, ...] = ()
    # The fields of a struct and the elements of an array, if their inputs differ from those of the whole value.
    row: Row | None = None
    element: Value | None = None
    # `Route` flags, stored as a plain integer because that is much faster to combine.
    route: int = 0

    @property
    def constant(self) -> bool:
        return not self.edges and not self.problem


CONSTANT = Value()
_COUNT = int(Route.COUNT)
Part = tuple[Value, Kind]


class Field(Struct, frozen=True, eq=False):
    # The name is empty for a projection without one, which still takes up its position.
    name: str
    value: Value


class Gap(Struct, frozen=True, eq=False):
    """A placeholder for any number of columns whose names are not known."""

    lookup: Callable[[str], Value]
    # The problem to report when one of these columns is read by position.
    problem: str
    # Whether the gap is a whole table of which no column is known.
    opaque: bool = False
    # Whether the rest of the SQL shows that it has a column, or that it does not. None means that it shows neither.
    has: Callable[[str], bool | None] = lambda name: None


Item = Field | Gap


class Row:
    """The columns of a table or query, or the fields of a struct. Between two gaps, their order is not known."""

    __slots__ = ("_by_folded_name", "_by_name", "fallback", "gaps", "items", "row_dependencies")

    def __init__(
        self, items: Sequence[Item], row_dependencies: frozenset[Edge] = frozenset(), fallback: Gap | None = None
    ) -> None:
        self.items = items
        self.row_dependencies = row_dependencies
        # This resolves an unlisted name that fits nowhere else, because a parent's column list may be out of date.
        self.fallback = fallback
        self.gaps = list(dict.fromkeys([item for item in items if isinstance(item, Gap)]))
        self._by_name: dict[str, Field] | None = None
        self._by_folded_name: dict[str, Field] | None = None

    @property
    def fields(self) -> list[Field]:
        return [item for item in self.items if isinstance(item, Field)]

    @property
    def values(self) -> list[Value]:
        return [field.value for field in self.fields]

    @property
    def leading_fields(self) -> list[Field]:
        """Return the fields before the first gap, whose positions are known."""
        return self.fields[: self.items.index(self.gaps[0])] if self.gaps else self.fields

    @property
    def nodes(self) -> set[str]:
        """Return the nodes that supply the row's values."""
        return {edge.node for value in self.values for edge in value.edges if edge.kind <= Kind.DERIVED} - {ITSELF}

    def find_exact(self, name: str) -> Field | None:
        if self._by_name is None:
            self._by_name = {field.name: field for field in reversed(self.fields) if field.name}
        return self._by_name.get(name)

    def find(self, name: str) -> Field | None:
        if found := self.find_exact(name):
            return found
        if self._by_folded_name is None:
            self._by_folded_name = {name_key(field.name): field for field in reversed(self.fields) if field.name}
        return self._by_folded_name.get(name_key(name))

    def get(self, name: str) -> Value:
        found = self.find(name)
        return found.value if found else unlisted(name, self.gaps or ([self.fallback] if self.fallback else []))

    def at(self, position: int) -> Value:
        """Positions start at 1, as in SQL."""
        fields = self.leading_fields
        if 0 < position <= len(fields):
            return fields[position - 1].value
        return Value(problem=f"the column at position {position} is not known")

    def renamed(self, names: Sequence[str]) -> Row:
        """Rename the first columns according to a list of column aliases."""
        if not names:
            return self
        named = [Field(name, self.at(position)) for position, name in enumerate(names, 1)]
        if self.gaps and len(names) > len(self.leading_fields):
            return Row([*named, unknown_columns(self.gaps[0].problem)], self.row_dependencies)
        return Row([*named, *self.items[len(names) :]], self.row_dependencies)


def routed(value: Value, route: int) -> Value:
    return replace(value, route=value.route | int(route)) if route else value


def routed_row(row: Row, route: Route) -> Row:
    """Add `route` to each field. Gaps are left alone, because an unlisted column has no description to lose."""
    items = [Field(item.name, routed(item.value, route)) if isinstance(item, Field) else item for item in row.items]
    return Row(items, row.row_dependencies, row.fallback)


def shared_nodes(rows: Iterable[Row]) -> set[str]:
    counts = Counter(node for row in rows for node in row.nodes)
    return {node for node, count in counts.items() if count > 1}


def unknown_columns(problem: str, *, opaque: bool = False) -> Gap:
    return Gap(lambda _: Value(problem=problem), problem, opaque)


def unlisted(name: str, gaps: Sequence[Gap]) -> Value:
    if len(gaps) > 1:
        # The warehouse refuses a name that two tables have, so one table that has it rules out the others.
        gaps = [gap for gap in gaps if gap.has(name)] or [gap for gap in gaps if gap.has(name) is None]
    if len(gaps) == 1:
        return gaps[0].lookup(name)
    return Value(problem=name + SEVERAL_TABLES if gaps else NO_SUCH_COLUMN + name)


def combine(parts: Sequence[Part], definitions: tuple[Definition, ...] = ()) -> Value:
    """Combine values into one, each through its own kind of edge."""
    edges: set[Edge] = set()
    problem, route = "", 0
    has_row = has_element = False
    for value, kind in parts:
        if kind is Kind.SAME:
            edges |= value.edges
        else:
            edges.update([edge if edge.kind >= kind else Edge(edge.node, edge.column, kind) for edge in value.edges])
        problem = problem or value.problem
        if kind <= Kind.PICKED:
            has_row = has_row or value.row is not None
            has_element = has_element or value.element is not None
            # The route of a literal says nothing about the real inputs that it is combined with.
            route |= value.route if value.edges else value.route & _COUNT
        elif kind is Kind.DERIVED:
            route |= value.route & _COUNT
    row = _combined_row(parts) if has_row else None
    element = _combined_inside(parts, element_of) if has_element else None
    return Value(frozenset(edges), problem, definitions, row, element, route)


def combine_as(kind: Kind, values: Iterable[Value]) -> Value:
    return combine([(value, kind) for value in values])


def row_dependencies_of(values: Iterable[Value]) -> frozenset[Edge]:
    return combine_as(Kind.INDIRECT, values).edges


def merge(values: Sequence[Value], kind: Kind = Kind.SAME) -> Value:
    """Merge several values into one column, as a union does."""
    definitions = {id(definition): definition for value in values for definition in value.definitions}
    return combine([(value, kind) for value in values], tuple(definitions.values()))


def one_of(values: Sequence[Value]) -> Value:
    """Merge alternatives. A single input stays `SAME` if the others are only literals or reads of `{{ this }}`."""
    inputs = {
        (value.edges, value.problem)
        for value in values
        if value.problem or any(edge.node != ITSELF for edge in value.edges)
    }
    return merge(values, Kind.PICKED if len(inputs) > 1 else Kind.SAME)


def defined_by(value: Value, definition: Definition) -> Value:
    return replace(value, definitions=(definition,))


def defined_as_field(value: Value, struct: exp.Expr, name: str) -> Value:
    return defined_by(value, _field_definition(struct, name))


def _field_definition(struct: Definition, name: str) -> Definition:
    if isinstance(struct, str):
        return f"{struct}.{name}"
    return exp.Dot(this=struct.copy(), expression=exp.to_identifier(name))


def _combined_inside(parts: Sequence[Part], inner: Callable[[Value], Value]) -> Value:
    inside = [(inner(value) if kind <= Kind.PICKED else value, kind) for value, kind in parts]
    passed = [value for value, kind in inside if kind <= Kind.PICKED]
    return combine(inside, merge(passed).definitions)


def _combined_row(parts: Sequence[Part]) -> Row:
    layout = next(value.row for value, kind in parts if value.row and kind <= Kind.PICKED)
    parts = [(_named_like(layout, value), kind) for value, kind in parts]

    @cache
    def lookup(name: str) -> Value:
        return _combined_inside(parts, partial(field_of, name=name))

    gap = Gap(lookup, layout.gaps[0].problem if layout.gaps else "")
    return Row([Field(item.name, lookup(item.name)) if isinstance(item, Field) else gap for item in layout.items])


def _named_like(layout: Row, struct: Value) -> Value:
    """In `[struct(1 as a), struct(2)]`, the second struct takes its field names from the first."""
    if not struct.row or all(field.name for field in struct.row.fields):
        return struct
    return replace(struct, row=struct.row.renamed([field.name for field in layout.leading_fields]))


def struct_of(row: Row) -> Value:
    whole = combine_as(Kind.DERIVED, row.values)
    return Value(whole.edges, whole.problem or (row.gaps[0].problem if row.gaps else ""), row=row)


def array_of(element: Value) -> Value:
    return replace(combine_as(Kind.DERIVED, [element]), element=element)


def field_of(struct: Value, name: str) -> Value:
    if struct.row:
        return routed(struct.row.get(name), struct.route)
    edges = [
        Edge(edge.node, f"{edge.column}.{name}", edge.kind) if edge.kind <= Kind.PICKED else edge
        for edge in struct.edges
    ]
    definitions = tuple(_field_definition(definition, name) for definition in struct.definitions)
    return Value(frozenset(edges), struct.problem, definitions, route=struct.route)


def fields_of(struct: Value) -> Row:
    return struct.row or Row([Gap(partial(field_of, struct), "the fields of a struct are not known")])


def element_of(array: Value) -> Value:
    """An element of a parent's array is a derived value, but its fields trace to the parent's, such as `items.sku`."""
    if array.element:
        return array.element
    is_parents = any(edge.kind <= Kind.PICKED for edge in array.edges)
    return replace(combine_as(Kind.DERIVED, [array]), row=fields_of(array) if is_parents else None)
