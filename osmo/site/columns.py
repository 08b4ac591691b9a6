"""Each column as its page shows it, with the edges that lead to it and away from it."""

from collections.abc import Mapping
from typing import get_args

from osmo.inheritance.resolver import Resolver
from osmo.inheritance.values import Knowledge, ResolvedColumn, Value
from osmo.lineage.trace import Edge, Kind
from osmo.project.project import Project
from osmo.site.project_renderer import ProjectRenderer
from osmo.site.shapes import Column, Conflict, EdgeKind, Filter, Link, Origin, Page

_KINDS: dict[Kind, EdgeKind] = {Kind[name.upper()]: name for name in get_args(EdgeKind)}


class ColumnWriter:
    def __init__(self, resolver: Resolver, knowledge: Knowledge, renderers: Mapping[Project, ProjectRenderer]) -> None:
        self._graph, self._lineage, self._wording = resolver.graph, resolver.lineage, resolver.wording
        self._knowledge, self._authors = knowledge, renderers
        self._texts: dict[Value, str] = {}

    def columns(self, node: str, *, expressions: bool) -> list[Column]:
        """A column that is gone from the SQL is left out, even while its entry remains."""
        table, is_closed = self._lineage.table(self._graph, node), self._lineage.is_closed(self._graph, node)
        types = {name.lower(): data_type for name, data_type in table.types.items()} if table else {}
        return [
            self._column(column, types.get(column.name.lower(), ""), expressions)
            for column in self._knowledge[node].values()
            if column.traced or not is_closed
        ]

    def filters(self, node: str) -> list[Filter]:
        return [Filter(edge.node, self._spelt(edge)) for edge in self._lineage.traces[node].row_dependencies]

    def _column(self, resolved: ResolvedColumn, data_type: str, expressions: bool) -> Column:
        listed, traced = resolved.listed, resolved.traced
        column = Column(resolved.name, data_type or str((listed and listed.data.get("data_type")) or ""))
        if said := resolved.description:
            column.text, column.origin = self._text(said.origin), _origin(said)
            column.unwritten = not (listed and listed.description) or resolved.outdated
        else:
            column.conflicts = [
                Conflict(one.origin.node, one.origin.column, self._text(one.origin)) for one in resolved.conflicts
            ]
        if traced:
            column.inputs = self._inputs(traced.edges)
            column.expression, column.problem = traced.expression if expressions else "", traced.problem
        redactor = self._authors[self._graph.project_of[resolved.node]].redactor
        if resolved.tags:
            column.tags = {redactor.text(tag): _origin(held) for tag, held in resolved.tags.items()}
        if resolved.meta or (listed and listed.meta):
            meta = (listed.meta if listed else {}) | {key: held.origin.value for key, held in resolved.meta.items()}
            column.meta = redactor.data(meta)
        return column

    def _inputs(self, edges: tuple[Edge, ...]) -> list[Link]:
        """Of several edges from one column, the closest kind counts."""
        closest: dict[tuple[str, str], Link] = {}
        for edge in sorted(edges, key=lambda edge: edge.kind):
            name = self._spelt(edge)
            closest.setdefault((edge.node, name), Link(edge.node, name, _KINDS[edge.kind]))
        return list(closest.values())

    def _spelt(self, edge: Edge) -> str:
        column = self._knowledge[edge.node].find(edge.column) if edge.node in self._knowledge else None
        return column.name if column else edge.column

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
        return self._authors[self._graph.project_of[node.id]].prose(origin.value, node.package, rendered)


def _origin(value: Value) -> Origin | None:
    return None if value.rule == "own" else Origin(value.origin.node, value.origin.column, value.rule)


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
        for row_dependencies in page.filters:
            read(row_dependencies.node, row_dependencies.column).steers.append(page.id)
