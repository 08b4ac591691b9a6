"""Ask a plugin to draft descriptions for the columns that cannot inherit one."""

import re

from osmo.cache import digest
from osmo.errors import OsmoError
from osmo.inheritance.resolver import Inheritance
from osmo.inheritance.values import DRAFT_MARK, ResolvedColumn
from osmo.knowledge.drafts import BlankColumn, DraftRequest
from osmo.progress import Progress
from osmo.project.doc_blocks import escaped

_LITERAL = re.compile(r"'(?:[^']|'')*'|\b\d[\d.]*\b")


def with_drafts(inheritance: Inheritance, nodes: list[str], progress: Progress) -> Inheritance:
    """`nodes` must be ordered parents first, so that a column's request can quote the drafts for its inputs."""
    if not inheritance.plugins.implements("osmo_draft"):
        raise OsmoError("--synthesize needs a provider. Install the plugin in osmo's plugins/synthesize folder.")
    drafter = _Drafter(inheritance)
    for done, node_id in enumerate(nodes):
        if blanks := drafter.blank_origins(node_id):
            progress.step("Drafting descriptions", done, len(nodes))
            drafter.ask(node_id, blanks)
    return inheritance.resolved_with(drafts=drafter.drafts)


class _Drafter:
    def __init__(self, inheritance: Inheritance) -> None:
        self._inheritance, self._graph = inheritance, inheritance.graph
        self.drafts: dict[tuple[str, str], str] = {}
        self._answers: dict[object, str] = {}
        # A trial run offers each blank column a unique placeholder, which it takes only if it inherits nothing.
        # Unwritable columns are left out, or every run would request their drafts again and rewrite the copies.
        placeholders = {
            (node_id, name): digest(node_id, name)
            for node_id, columns in inheritance.columns.items()
            for name, column in columns.items()
            if not column.description and inheritance.status.can_write(column)
        }
        self._trial = inheritance.resolved_with(drafts=placeholders).columns

    def blank_origins(self, node_id: str) -> list[ResolvedColumn]:
        columns = self._trial[node_id].values()
        return [
            column
            for column in columns
            if column.description and column.description.rule == "draft" and not column.conflicts
        ]

    def ask(self, node_id: str, blanks: list[ResolvedColumn]) -> None:
        if unasked := [column for column in blanks if self._request_key(column) not in self._answers]:
            for answer in self._inheritance.plugins.call("osmo_draft", dict, request=self._request(node_id, unasked)):
                for column in unasked:
                    if isinstance(text := answer.get(column.name), str) and text.strip():
                        self._answers.setdefault(
                            self._request_key(column), escaped(f"{' '.join(text.split())} {DRAFT_MARK}")
                        )
        for column in blanks:
            if text := self._answers.get(self._request_key(column)):
                self.drafts[node_id, column.name] = text

    def _request_key(self, column: ResolvedColumn) -> object:
        """Return a key shared by the versions of a model that compute a column alike, since they share its entry."""
        node = self._graph.nodes[column.node]
        return node.package, node.entry_names, column.name, column.traced and column.traced.expression

    def _request(self, node_id: str, blanks: list[ResolvedColumn]) -> DraftRequest:
        node = self._graph.nodes[node_id]
        entry = self._graph.project_of[node_id].entry(node)
        about = self._inheritance.wording.rendered(str(entry.data.get("description") or ""), node_id) if entry else ""
        columns = [
            BlankColumn(
                column.name,
                self._inheritance.lineage.data_type(node_id, column.name),
                _masked(column.traced.expression, node.raw_code) if column.traced else "",
                self._inputs(column),
            )
            for column in blanks
        ]
        return DraftRequest(node.label, node.kind, about, node.raw_code, columns)

    def _inputs(self, column: ResolvedColumn) -> dict[str, str]:
        edges = (
            edge for edge in (column.traced.edges if column.traced else ()) if edge.node in self._inheritance.columns
        )
        sources = filter(None, (self._inheritance.columns[edge.node].find(edge.column) for edge in edges))
        return {
            f"{self._graph.nodes[source.node].label}.{source.name}": self._inheritance.wording.rendered(
                text, source.node
            )
            for source in sources
            if (text := self._text_so_far(source))
        }

    def _text_so_far(self, column: ResolvedColumn) -> str | None:
        if column.description:
            return str(column.description.value)
        expected = self._trial[column.node][column.name].description
        return self.drafts.get((expected.origin.node, expected.origin.column)) if expected else None


def _masked(expression: str, written: str) -> str:
    """Hide literals that are not in the model's file, because they may come from a query or the environment."""
    if "\\'" in expression:
        # Where a literal with an escaped quote ends depends on the dialect.
        return ""

    def shown(literal: re.Match[str]) -> str:
        value = re.escape(literal[0].strip("'"))
        return literal[0] if re.search(rf"(?<!\w){value}(?!\w)", written) else "?"

    return _LITERAL.sub(shown, expression)
