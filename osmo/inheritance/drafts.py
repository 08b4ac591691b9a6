"""Ask a plugin to draft the descriptions that nothing upstream can give."""

import re

from msgspec import Struct

from osmo.cache import digest
from osmo.errors import OsmoError
from osmo.inheritance.resolution import Drafts
from osmo.inheritance.resolver import Resolver
from osmo.inheritance.values import DRAFT_MARK, Knowledge, ResolvedColumn
from osmo.progress import Progress
from osmo.project.doc_blocks import escaped

_LITERAL = re.compile(r"'(?:[^']|'')*'|\b\d[\d.]*\b")


class BlankColumn(Struct, frozen=True):
    name: str
    data_type: str
    expression: str
    # The descriptions of the columns that feed it, by "model.column".
    inputs: dict[str, str]


class DraftRequest(Struct, frozen=True):
    node: str
    kind: str
    description: str
    # As written, not as compiled: compiling can put query results and environment values into it.
    sql: str
    columns: list[BlankColumn]


def draft(resolver: Resolver, knowledge: Knowledge, nodes: list[str], progress: Progress) -> Drafts:
    """`nodes` come parents first, so that a column's request can quote the drafts for its inputs."""
    if not resolver.plugins.implements("osmo_draft"):
        raise OsmoError("--synthesize needs a provider. Install the plugin in osmo's plugins/synthesize folder.")
    drafter = _Drafter(resolver, knowledge)
    for done, node_id in enumerate(nodes):
        if blanks := drafter.blank_origins(node_id):
            progress.step("Drafting descriptions", done, len(nodes))
            drafter.ask(node_id, blanks)
    return drafter.drafts


class _Drafter:
    def __init__(self, resolver: Resolver, knowledge: Knowledge) -> None:
        self._resolver, self._graph, self._knowledge = resolver, resolver.graph, knowledge
        self.drafts: dict[tuple[str, str], str] = {}
        self._answers: dict[object, str] = {}
        # A rehearsal: each blank is offered a text like no other, and takes it only if no rule brings it one.
        # A draft that cannot be written would be asked for again, and its copies rewritten, on every run.
        stand_ins = {
            (node_id, name): digest(node_id, name)
            for node_id, columns in knowledge.items()
            for name, column in columns.items()
            if not column.description and resolver.can_hold_text(column)
        }
        self._rehearsal = resolver.resolve(drafts=stand_ins)

    def blank_origins(self, node_id: str) -> list[ResolvedColumn]:
        columns = self._rehearsal[node_id].values()
        return [
            column
            for column in columns
            if column.description and column.description.rule == "draft" and not column.conflicts
        ]

    def ask(self, node_id: str, blanks: list[ResolvedColumn]) -> None:
        if unasked := [column for column in blanks if self._question(column) not in self._answers]:
            for answer in self._resolver.plugins.call("osmo_draft", dict, request=self._request(node_id, unasked)):
                for column in unasked:
                    if isinstance(text := answer.get(column.name), str) and text.strip():
                        self._answers.setdefault(
                            self._question(column), escaped(f"{' '.join(text.split())} {DRAFT_MARK}")
                        )
        for column in blanks:
            if text := self._answers.get(self._question(column)):
                self.drafts[node_id, column.name] = text

    def _question(self, column: ResolvedColumn) -> object:
        """The same for the versions of a model that compute a column alike, since they share its entry."""
        node = self._graph.nodes[column.node]
        return node.package, node.entry_names, column.name, column.traced and column.traced.expression

    def _request(self, node_id: str, blanks: list[ResolvedColumn]) -> DraftRequest:
        node, table = self._graph.nodes[node_id], self._resolver.lineage.table(self._graph, node_id)
        entry = self._graph.project_of[node_id].entry(node)
        about = self._resolver.wording.rendered(str(entry.data.get("description") or ""), node_id) if entry else ""
        columns = [
            BlankColumn(
                column.name,
                table.type_of(column.name) if table else "",
                _masked(column.traced.expression, node.raw_code) if column.traced else "",
                self._inputs(column),
            )
            for column in blanks
        ]
        return DraftRequest(node.label, node.kind, about, node.raw_code, columns)

    def _inputs(self, column: ResolvedColumn) -> dict[str, str]:
        edges = (edge for edge in (column.traced.edges if column.traced else ()) if edge.node in self._knowledge)
        sources = filter(None, (self._knowledge[edge.node].find(edge.column) for edge in edges))
        return {
            f"{self._graph.nodes[source.node].label}.{source.name}": self._resolver.wording.rendered(text, source.node)
            for source in sources
            if (text := self._text_so_far(source))
        }

    def _text_so_far(self, column: ResolvedColumn) -> str | None:
        if column.description:
            return str(column.description.value)
        expected = self._rehearsal[column.node][column.name].description
        return self.drafts.get((expected.origin.node, expected.origin.column)) if expected else None


def _masked(expression: str, written: str) -> str:
    """Hide the literals that the file does not hold: a query or the environment may have given them."""
    if "\\'" in expression:
        # Where such a literal ends depends on the dialect.
        return ""

    def shown(literal: re.Match[str]) -> str:
        value = re.escape(literal[0].strip("'"))
        return literal[0] if re.search(rf"(?<!\w){value}(?!\w)", written) else "?"

    return _LITERAL.sub(shown, expression)
