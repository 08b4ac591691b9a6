from collections.abc import Mapping
from typing import get_args

from osmo.inheritance.resolver import Inheritance
from osmo.inheritance.values import ResolvedColumn, Value
from osmo.lineage.trace import Kind
from osmo.project.descriptions import rendered_description
from osmo.project.project import Project
from osmo.project.spelling import name_key
from osmo.queries.lineage_graph import ColumnRef, LineageGraph
from osmo.site.project_renderer import ProjectRenderer
from osmo.site.shapes import Conflict, EdgeKind, Filter, Link, Origin, Page, PageColumn

_KINDS: dict[str, EdgeKind] = {name: name for name in get_args(EdgeKind)}


class ColumnWriter:
    def __init__(self, inheritance: Inheritance, renderers: Mapping[Project, ProjectRenderer]) -> None:
        self._inheritance, self._graph, self._renderers = inheritance, inheritance.graph, renderers
        self._dag = LineageGraph(inheritance.lineage)
        self._texts: dict[Value, str] = {}

    def columns(self, node: str, *, expressions: bool) -> list[PageColumn]:
        """Leave out the columns that the SQL no longer has, even if the YAML still lists them."""
        columns = filter(self._inheritance.status.exists, self._inheritance.columns[node].values())
        return [self._column(column, expressions) for column in columns]

    def filters(self, node: str) -> list[Filter]:
        edges = self._inheritance.lineage.traces[node].row_dependencies
        return [Filter(*self._dag.spelt(edge.node, edge.column)) for edge in edges]

    def add_readers(self, pages: Mapping[str, Page]) -> None:
        """Add each column's downstream edges, and add the columns that are known only because a child reads them."""
        columns = {node: {name_key(one.name): one for one in reversed(page.columns)} for node, page in pages.items()}

        def read(node: str, name: str) -> PageColumn:
            key, known = name_key(name), columns[node]
            if key not in known:
                # A struct's field has a row of its own only where something else names it.
                known[key] = known.get(key.partition(".")[0]) or PageColumn(name)
                pages[node].columns += [] if "." in name else [known[key]]
            return known[key]

        for page in pages.values():
            for link in (link for column in page.columns for link in column.inputs):
                read(link.node, link.column)
            for used in page.filters:
                read(used.node, used.column).filters_of.append(page.id)
        for node, known in columns.items():
            for key, readers in self._dag.readers(node).items():
                shown = (
                    one for one in readers.items() if key in known and name_key(one[0].column) in columns[one[0].node]
                )
                for to, kind in sorted(shown, key=lambda one: one[0].node):
                    known[key].readers.append(Link(*to, _KINDS[str(kind)]))

    def _column(self, resolved: ResolvedColumn, expressions: bool) -> PageColumn:
        listed, traced = resolved.listed, resolved.traced
        data_type = self._inheritance.lineage.data_type(resolved.node, resolved.name)
        column = PageColumn(resolved.name, data_type or (listed.data_type if listed else ""))
        if description := resolved.description:
            column.text, column.origin = self._text(description.origin), _origin(description)
            column.unwritten = not resolved.is_documented or resolved.outdated
        else:
            column.conflicts = [
                Conflict(one.origin.node, one.origin.column, self._text(one.origin)) for one in resolved.conflicts
            ]
        if traced:
            steps = self._dag.upstream(ColumnRef(resolved.node, resolved.name))
            column.inputs = [
                Link(*to, _KINDS[kind]) for to, kind in sorted(steps, key=lambda step: Kind[step.kind.upper()])
            ]
            column.expression, column.problem = traced.expression if expressions else "", traced.problem
        redactor = self._renderers[self._graph.project_of[resolved.node]].redactor
        if resolved.tags:
            column.tags = {redactor.text(tag): _origin(held) for tag, held in resolved.tags.items()}
        if resolved.meta or (listed and listed.meta):
            meta = (listed.meta if listed else {}) | {key: held.origin.value for key, held in resolved.meta.items()}
            column.meta = redactor.data(meta)
        return column

    def _text(self, origin: Value) -> str:
        if origin not in self._texts:
            self._texts[origin] = self._rendered(origin)
        return self._texts[origin]

    def _rendered(self, origin: Value) -> str:
        node = self._graph.nodes.get(origin.node)
        if not node:
            return self._inheritance.wording.rendered(origin.value, origin.node).strip()
        # Reading the manifest's columns is slow, and only Jinja needs dbt's rendering.
        columns = node.columns if "{" in origin.value else ()
        rendered = next(
            (column.get("description", "") for column in columns if column.get("name") == origin.column), ""
        )
        return rendered_description(
            self._renderers[self._graph.project_of[node.id]].redactor, origin.value, node.package, rendered
        )


def _origin(value: Value) -> Origin | None:
    return None if value.rule == "own" else Origin(value.author.node, value.author.column, value.rule)
