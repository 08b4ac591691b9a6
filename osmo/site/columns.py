"""Each column as its page shows it, with the edges that lead to it and away from it."""

from collections.abc import Mapping
from typing import get_args

from osmo.knowledge.resolver import Resolver
from osmo.knowledge.values import Knowledge, Known, Value
from osmo.lineage.trace import Edge, Kind
from osmo.project.project import Project
from osmo.site.author import Author
from osmo.site.shapes import Column, EdgeKind, Filter, Link, Origin, Page, Rival

_KINDS: dict[Kind, EdgeKind] = {Kind[name.upper()]: name for name in get_args(EdgeKind)}


class ColumnWriter:
    def __init__(self, resolver: Resolver, knowledge: Knowledge, authors: Mapping[Project, Author]) -> None:
        self._graph, self._lineage, self._wording = resolver.graph, resolver.lineage, resolver.wording
        self._knowledge, self._authors = knowledge, authors
        self._texts: dict[Value, str] = {}

    def columns(self, node: str, *, expressions: bool) -> list[Column]:
        """A column that is gone from the SQL is left out, even while its entry remains."""
        table, is_closed = self._lineage.table(self._graph, node), self._lineage.is_closed(self._graph, node)
        types = {name.lower(): data_type for name, data_type in table.types.items()} if table else {}
        return [
            self._column(known, types.get(known.name.lower(), ""), expressions)
            for known in self._knowledge[node].values()
            if known.traced or not is_closed
        ]

    def filters(self, node: str) -> list[Filter]:
        return [Filter(edge.node, self._spelt(edge)) for edge in self._lineage.traces[node].steering]

    def _column(self, known: Known, data_type: str, expressions: bool) -> Column:
        listed, traced = known.listed, known.traced
        column = Column(known.name, data_type or str((listed and listed.data.get("data_type")) or ""))
        if said := known.description:
            column.text, column.origin = self._text(said.origin), _origin(said)
            column.unwritten = not (listed and listed.description) or known.outdated
        else:
            column.rivals = [Rival(one.origin.node, one.origin.column, self._text(one.origin)) for one in known.rivals]
        if traced:
            column.inputs = self._inputs(traced.edges)
            column.expression, column.problem = traced.expression if expressions else "", traced.problem
        discretion = self._authors[self._graph.homes[known.node]].discretion
        if known.tags:
            column.tags = {discretion.text(tag): _origin(held) for tag, held in known.tags.items()}
        if known.meta or (listed and listed.meta):
            meta = (listed.meta if listed else {}) | {key: held.origin.value for key, held in known.meta.items()}
            column.meta = discretion.data(meta)
        return column

    def _inputs(self, edges: tuple[Edge, ...]) -> list[Link]:
        """Of several edges from one column, the closest kind counts."""
        closest: dict[tuple[str, str], Link] = {}
        for edge in sorted(edges, key=lambda edge: edge.kind):
            name = self._spelt(edge)
            closest.setdefault((edge.node, name), Link(edge.node, name, _KINDS[edge.kind]))
        return list(closest.values())

    def _spelt(self, edge: Edge) -> str:
        known = self._knowledge[edge.node].find(edge.column) if edge.node in self._knowledge else None
        return known.name if known else edge.column

    def _text(self, origin: Value) -> str:
        if origin not in self._texts:
            self._texts[origin] = self._rendered(origin)
        return self._texts[origin]

    def _rendered(self, origin: Value) -> str:
        node = self._graph.nodes.get(origin.node)
        if not node:
            return self._wording.rendered(origin.value, origin.node).strip()
        # Reading the manifest's columns is slow, and only Jinja needs dbt's rendering.
        columns = node.columns if "{" in origin.value else ()
        rendered = next(
            (column.get("description", "") for column in columns if column.get("name") == origin.column), ""
        )
        return self._authors[self._graph.homes[node.id]].prose(origin.value, node.package, rendered)


def _origin(value: Value) -> Origin | None:
    return None if value.way == "own" else Origin(value.origin.node, value.origin.column, value.way)


def add_readers(pages: Mapping[str, Page]) -> None:
    """Give each column its edges downstream. A table gains the columns that are known only from being read."""
    columns = {node: {column.name: column for column in page.columns} for node, page in pages.items()}

    def read(node: str, name: str) -> Column:
        known = columns.setdefault(node, {})
        if name not in known:
            known[name] = Column(name)
            # A struct's field is only listed where something else names it.
            if node in pages and name.partition(".")[0] == name:
                pages[node].columns.append(known[name])
            elif whole := known.get(name.partition(".")[0]):
                known[name] = whole
        return known[name]

    for page in pages.values():
        for column in page.columns:
            for link in column.inputs:
                read(link.node, link.column).readers.append(Link(page.id, column.name, link.kind))
        for steering in page.filters:
            read(steering.node, steering.column).steers.append(page.id)
