from collections.abc import Mapping

from osmo.inheritance.resolver import Inheritance
from osmo.inheritance.values import ResolvedColumn, Value
from osmo.project.descriptions import rendered_description
from osmo.project.project import Project
from osmo.queries.places import blank_origin, edit_places
from osmo.site.places import FileLines
from osmo.site.project_renderer import ProjectRenderer
from osmo.site.shapes import Conflict, FileLine, Origin, PageColumn


class ColumnWriter:
    def __init__(
        self, inheritance: Inheritance, renderers: Mapping[Project, ProjectRenderer], lines: FileLines
    ) -> None:
        self._inheritance, self._graph, self._renderers, self._lines = inheritance, inheritance.graph, renderers, lines
        self._texts: dict[Value, str] = {}
        self._places: dict[object, list[FileLine]] = {}

    def columns(self, node: str, *, expressions: bool) -> list[PageColumn]:
        """Leave out the columns that the SQL no longer has, even if the YAML still lists them."""
        columns = filter(self._inheritance.status.exists, self._inheritance.columns[node].values())
        return [self._column(column, expressions) for column in columns]

    def _edit(self, resolved: ResolvedColumn) -> list[FileLine]:
        origin = resolved.description.author if resolved.description else blank_origin(resolved)
        if origin not in self._places:
            self._places[origin] = list(map(self._lines.of, edit_places(self._inheritance, resolved)))
        return self._places[origin]

    def _column(self, resolved: ResolvedColumn, expressions: bool) -> PageColumn:
        listed, traced = resolved.listed, resolved.traced
        data_type = self._inheritance.lineage.data_type(resolved.node, resolved.name)
        column = PageColumn(resolved.name, data_type or (listed.data_type if listed else ""))
        column.edit = self._edit(resolved)
        if description := resolved.description:
            column.text, column.origin = self._text(description.origin), _origin(description)
            column.unwritten = not resolved.is_documented or resolved.outdated
        else:
            column.conflicts = [
                Conflict(one.origin.node, one.origin.column, self._text(one.origin)) for one in resolved.conflicts
            ]
        if traced:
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
