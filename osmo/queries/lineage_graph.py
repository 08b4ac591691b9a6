"""One graph over both models and columns, so that each query is written once for both."""

from collections.abc import Collection, Iterator
from functools import cache, cached_property
from itertools import chain, islice
from typing import TYPE_CHECKING, NamedTuple

from osmo.errors import OsmoError, suggestion
from osmo.graph.selection import find_subject, names_node
from osmo.graph.traversal import generations
from osmo.lineage.build import CurrentLineage
from osmo.lineage.fields import field_of
from osmo.lineage.trace import Column, Edge, Kind
from osmo.project.manifest import Consumer, Details
from osmo.project.spelling import name_key
from osmo.project.yaml_columns import unquoted

if TYPE_CHECKING:
    from osmo.references.breaks import Break
    from osmo.references.broken import Broken
    from osmo.references.index import References

_DEEPEST_FIELD = 15
_NO_COLUMNS = "Columns cannot be traced while dbt cannot parse the project. Ask about a model instead."


class NoSuchColumnError(OsmoError):
    pass


class ColumnRef(NamedTuple):
    node: str
    # Empty for the node as a whole.
    column: str = ""

    @property
    def id(self) -> str:
        return ".".join(filter(None, self))


class Neighbour(NamedTuple):
    to: ColumnRef
    # Between columns, this is the edge's kind. Between nodes, it is "declared" or how the edge was found.
    kind: str


class LineageGraph:
    def __init__(self, lineage: CurrentLineage) -> None:
        self.graph, self.lineage, self.columns = lineage.graph, lineage, lineage.columns
        self._readers: dict[str, dict[str, dict[ColumnRef, Kind]]] = {}
        self._read_fields = cache(lambda node: [name for name in self.readers(node) if "." in name])

    @cached_property
    def details(self) -> list[Details]:
        """Return each project's details. The first project comes last, so that it overrides the others."""
        return [project.details for project in reversed(self.graph.projects)]

    @cached_property
    def consumers(self) -> dict[str, Consumer]:
        return {consumer.id: consumer for detail in self.details for consumer in detail.consumers.values()}

    @cached_property
    def consumers_by_parent(self) -> dict[str, list[Consumer]]:
        readers: dict[str, list[Consumer]] = {}
        for consumer in self.consumers.values():
            for parent in consumer.parents:
                readers.setdefault(parent, []).append(consumer)
        return readers

    @cached_property
    def metrics_and_saved_queries(self) -> list[Consumer]:
        metrics = (one for one in self.consumers.values() if one.kind == "metric")
        return [*metrics, *(query for details in self.details for query in details.saved_queries)]

    @cached_property
    def references(self) -> "References":
        from osmo.references.index import References

        return References(self.lineage)

    @cached_property
    def broken(self) -> "Broken":
        from osmo.references.broken import Broken

        return Broken(self.references)

    @cached_property
    def breaks(self) -> "list[Break]":
        return self.broken.find()

    def find(self, subject: str) -> ColumnRef:
        node, column = find_subject(self.graph, subject)
        if not column:
            return ColumnRef(node.id)
        if self.is_static(node.id):
            raise OsmoError(_NO_COLUMNS)
        columns, name = self.columns(node.id), name_key(unquoted(column))
        if name in columns:
            return ColumnRef(node.id, columns[name].name)
        # If not all of a table's columns are known, downstream SQL or the YAML may still name this one.
        if name in self.readers(node.id) or any(
            name_key(listed.name) == name for listed in self.lineage.listed[node.id]
        ):
            return ColumnRef(node.id, unquoted(column))
        # A struct's fields are known only where something names them.
        if "." in name and any(overlaps(name, known) for known in columns):
            return ColumnRef(node.id, unquoted(column))
        raise NoSuchColumnError(
            f"{node.label} has no column '{column}'.{suggestion(column, (c.name for c in columns.values()))}"
        )

    def find_any(self, subject: str, kinds: Collection[str]) -> ColumnRef:
        """Find a node or column or, failing that, a consumer or macro of these kinds. `metric:NAME` names its kind."""
        kind, _, name = subject.rpartition(":")
        if kind not in kinds and names_node(self.graph, subject):
            return self.find(subject)
        others = [(one.id, one.name, one.package) for one in self.consumers.values()]
        others += [(one.id, one.name, one.package) for detail in self.details for one in detail.macros.values()]
        others = [one for one in others if one[0].partition(".")[0] in ([kind] if kind in kinds else kinds)]
        found = sorted({key for key, own, package in others if name in (key, own, f"{package}.{own}")})
        if len(found) > 1:
            raise OsmoError(f"'{subject}' could be {' or '.join(found[:5])}. Give the full id.")
        if not found and kind in kinds:
            raise OsmoError(f"No {kind} is called '{name}'.{suggestion(name, (own for _, own, _ in others))}")
        return ColumnRef(found[0]) if found else self.find(subject)

    def name(self, ref: ColumnRef) -> str:
        if ref.node not in self.graph.nodes and "." in ref.node:
            return self.consumers[ref.node].name if ref.node in self.consumers else ref.node.rpartition(".")[2]
        return ".".join(filter(None, (self.graph.label(ref.node), ref.column)))

    def is_static(self, node: str) -> bool:
        return self.graph.project_of[node].manifest.is_static

    def column(self, ref: ColumnRef) -> Column | None:
        return self.columns(ref.node).get(name_key(ref.column)) if ref.column else None

    def upstream(self, ref: ColumnRef) -> list[Neighbour]:
        if ref.node not in self.graph.nodes:
            known = (
                one for one in self.consumers[ref.node].parents if one in self.graph.nodes or one in self.consumers
            )
            return [Neighbour(ColumnRef(parent), "declared") for parent in sorted(known)]
        if not ref.column:
            return [
                Neighbour(ColumnRef(parent), self.graph.edge_kind(parent, ref.node))
                for parent in sorted(self.graph.parents[ref.node])
            ]
        edges = sorted(self._inputs(ref), key=lambda edge: -edge.kind)
        kinds = {self.spelt(edge.node, edge.column): edge.kind for edge in edges}
        return [Neighbour(source, str(kind)) for source, kind in sorted(kinds.items())]

    def downstream(self, ref: ColumnRef) -> list[Neighbour]:
        if ref.node not in self.graph.nodes:
            return [
                Neighbour(ColumnRef(reader.id), "declared") for reader in self.consumers_by_parent.get(ref.node, ())
            ]
        if not ref.column:
            return [
                Neighbour(ColumnRef(child), self.graph.edge_kind(ref.node, child))
                for child in sorted(self.graph.children[ref.node])
            ]
        readers, name = self.readers(ref.node), name_key(ref.column)
        kinds = dict(readers.get(name, {}))
        for read in readers if "." in name else self._read_fields(ref.node):
            if read == name or not overlaps(read, name):
                continue
            for to, kind in readers[read].items():
                # A passthrough of a whole struct has this field too, even if nothing lists it.
                passes_on = len(read) < len(name) and kind <= Kind.PICKED and "." not in to.column
                if passes_on:
                    kinds.setdefault(self.spelt(to.node, to.column + ref.column[len(read) :]), kind)
                else:
                    kinds.setdefault(to, kind)
        return [Neighbour(to, str(kind)) for to, kind in sorted(kinds.items())]

    def readers(self, node: str) -> dict[str, dict[ColumnRef, Kind]]:
        """Map each lower-case column name of a node to the columns that read it, with the most direct edge kind."""
        if node not in self._readers:
            readers = self._readers[node] = {}
            for child in self.graph.children[node]:
                if self.graph.nodes[child].source:
                    # A linked source is the table that its parent builds, so add the edges that tracing can miss:
                    # those on a cycle, and those of a column that only one side has so far.
                    for name in self._source_columns(child):
                        readers.setdefault(name, {})[self.spelt(child, name)] = Kind.SAME
                    continue
                for column in self.lineage.traces[child].columns:
                    for edge in (edge for edge in column.edges if edge.node == node):
                        kinds, to = readers.setdefault(name_key(edge.column), {}), ColumnRef(child, column.name)
                        kinds[to] = min(edge.kind, kinds.get(to, edge.kind))
        return self._readers[node]

    def walk(
        self, start: ColumnRef, *, upward: bool, depth: int | None = None
    ) -> Iterator[tuple[ColumnRef, Neighbour, int]]:
        """Yield each reachable edge breadth first, as its start, the neighbour it leads to, and the distance."""
        steps = cache(self.upstream if upward else self.downstream)
        levels = chain([[start]], generations([start], lambda ref: (step.to for step in steps(ref)), order=list))
        for distance, level in enumerate(islice(levels, depth), start=1):
            yield from ((ref, step, distance) for ref in level for step in steps(ref))

    def _inputs(self, ref: ColumnRef) -> list[Edge]:
        if self.graph.nodes[ref.node].source:
            producers = self.graph.parents[ref.node]
            return [Edge(node, ref.column, Kind.SAME) for node in producers if self._may_have(node, ref.column)]
        if column := self.column(ref):
            return list(column.edges)
        holder, _, path = ref.column.partition(".")
        struct = self.column(ColumnRef(ref.node, holder))
        # On a cycle, a field that is read from another field would get a longer path on every round.
        return list(field_of(struct, path).edges) if struct and path.count(".") < _DEEPEST_FIELD else []

    def _may_have(self, node: str, name: str) -> bool:
        columns = self.columns(node)
        is_known = name_key(name) in columns or name_key(name).partition(".")[0] in columns
        return is_known or not self.lineage.traces[node].complete

    def _source_columns(self, source: str) -> set[str]:
        """Return the names of the columns that the source has, that its YAML lists, or that its children read."""
        row_dependencies = (
            edge for child in self.graph.children[source] for edge in self.lineage.traces[child].row_dependencies
        )
        listed = (name_key(column.name) for column in self.lineage.listed[source])
        filtered_on = (name_key(edge.column) for edge in row_dependencies if edge.node == source)
        return {*self.columns(source), *self.readers(source), *listed, *filtered_on}

    def spelt(self, node: str, name: str) -> ColumnRef:
        column = self.columns(node).get(name_key(name))
        return ColumnRef(node, column.name if column else name)


def overlaps(first: str, second: str) -> bool:
    """Return whether two lower-case names are the same column, or one is a field of the other."""
    return first == second or first.startswith(f"{second}.") or second.startswith(f"{first}.")
