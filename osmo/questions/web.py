"""Models and columns as the points of one graph, so that each question is written once for both."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from osmo.errors import OsmoError, suggestion
from osmo.graph.graph import Graph
from osmo.graph.selection import find_subject
from osmo.lineage.lineage import Lineage
from osmo.lineage.trace import Column, Kind
from osmo.project.listed import unquoted
from osmo.project.manifest import Consumer


class Point(NamedTuple):
    node: str
    # Empty for the node as a whole.
    column: str = ""


class Step(NamedTuple):
    to: Point
    # Between columns, the edge's kind. Between nodes: "declared", "stitched", "forced" or "hard-coded".
    kind: str


class Web:
    def __init__(self, graph: Graph, lineage: Lineage | None) -> None:
        """With no lineage, only whole nodes can be asked about."""
        self.graph, self.traces = graph, lineage
        self._columns: dict[str, dict[str, Column]] = {}
        self._readers: dict[str, dict[str, dict[Point, Kind]]] = {}

    @property
    def lineage(self) -> Lineage:
        if self.traces is None:
            raise OsmoError("Columns cannot be traced while dbt cannot parse the project. Ask about a model instead.")
        return self.traces

    @cached_property
    def consumers(self) -> dict[str, Consumer]:
        details = (project.manifest.details() for project in reversed(self.graph.projects))
        return {consumer.id: consumer for detail in details for consumer in detail.consumers.values()}

    @cached_property
    def consumers_by_parent(self) -> dict[str, list[Consumer]]:
        readers: dict[str, list[Consumer]] = {}
        for consumer in self.consumers.values():
            for parent in consumer.parents:
                readers.setdefault(parent, []).append(consumer)
        return readers

    def find(self, subject: str) -> Point:
        node, column = find_subject(self.graph, subject)
        if not column:
            return Point(node.id)
        columns, name = self.columns(node.id), unquoted(column).lower()
        if name in columns:
            return Point(node.id, columns[name].name)
        # Where a table's columns are not all known, its readers may still name this one.
        if name in self.readers(node.id) or any(listed.name.lower() == name for listed in self.lineage.listed[node.id]):
            return Point(node.id, column)
        raise OsmoError(
            f"{node.label} has no column '{column}'.{suggestion(column, (c.name for c in columns.values()))}"
        )

    def name(self, point: Point) -> str:
        return ".".join(filter(None, (self.graph.label(point.node), point.column)))

    def project(self, node: str) -> str:
        return self.graph.homes[node].name

    def column(self, point: Point) -> Column | None:
        return self.columns(point.node).get(point.column.lower()) if point.column else None

    def columns(self, node: str) -> dict[str, Column]:
        if node not in self._columns:
            self._columns[node] = {
                column.name.lower(): column for column in reversed(self.lineage.traces[node].columns)
            }
        return self._columns[node]

    def above(self, point: Point) -> list[Step]:
        if not point.column:
            return [self._step(parent, point.node, parent) for parent in sorted(self.graph.parents[point.node])]
        column = self.column(point)
        edges = sorted(column.edges if column else (), key=lambda edge: -edge.kind)
        kinds = {self._spelt(edge.node, edge.column): edge.kind for edge in edges}
        return [Step(source, str(kind)) for source, kind in sorted(kinds.items())]

    def below(self, point: Point) -> list[Step]:
        if not point.column:
            return [self._step(point.node, child, child) for child in sorted(self.graph.children[point.node])]
        readers, name = self.readers(point.node), point.column.lower()
        kinds = dict(readers.get(name, {}))
        for read in (
            read for read in readers if ("." in name or "." in read) and read != name and overlaps(read, name)
        ):
            # Whoever passes a whole struct on has its field as a column of its own.
            is_whole = len(read) < len(name)
            kinds |= {to: kind for to, kind in readers[read].items() if to not in kinds and (kind or not is_whole)}
        return [Step(to, str(kind)) for to, kind in sorted(kinds.items())]

    def readers(self, node: str) -> dict[str, dict[Point, Kind]]:
        """The columns that read each of a node's, by its name in lower case, with the closest kind of each."""
        if node not in self._readers:
            readers = self._readers[node] = {}
            for child in self.graph.children[node]:
                for column in self.lineage.traces[child].columns:
                    for edge in (edge for edge in column.edges if edge.node == node):
                        kinds, to = readers.setdefault(edge.column.lower(), {}), Point(child, column.name)
                        kinds[to] = min(edge.kind, kinds.get(to, edge.kind))
        return self._readers[node]

    def walk(self, start: Point, *, upward: bool, depth: int | None = None) -> Iterator[tuple[Point, Step, int]]:
        """Every step that can be reached, breadth first: where it starts, the step, and how far out it leads."""
        seen, level, distance = {start}, [start], 0
        while level and (depth is None or distance < depth):
            distance += 1
            following = []
            for point in level:
                for step in self.above(point) if upward else self.below(point):
                    yield point, step, distance
                    if step.to not in seen:
                        seen.add(step.to)
                        following.append(step.to)
            level = following

    def _step(self, parent: str, child: str, to: str) -> Step:
        return Step(Point(to), self.graph.undeclared.get((parent, child), "declared"))

    def _spelt(self, node: str, name: str) -> Point:
        column = self.columns(node).get(name.lower())
        return Point(node, column.name if column else name)


def overlaps(first: str, second: str) -> bool:
    """Whether two names in lower case are one column, or one is a field of the other."""
    return first == second or first.startswith(f"{second}.") or second.startswith(f"{first}.")
