"""Ask a plugin to draft the descriptions that nothing upstream can give."""

import re

from msgspec import Struct

from osmo.errors import OsmoError
from osmo.knowledge.resolver import Drafts, Resolver
from osmo.knowledge.values import Knowledge, Known
from osmo.progress import Progress
from osmo.project.blocks import escaped

# In the text itself, so that every copy shows it until someone has reviewed the origin.
MARK = "(drafted, not reviewed)"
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


def is_blank_origin(known: Known) -> bool:
    """Whether a column is blank, and no text written upstream would reach it."""
    return bool(known.traced and not known.description and not known.carriers and not known.rivals)


def draft(resolver: Resolver, knowledge: Knowledge, nodes: list[str], progress: Progress) -> Drafts:
    if not resolver.plugins.implements("osmo_draft"):
        raise OsmoError("--synthesize needs a provider. Install the plugin in osmo's plugins/synthesize folder.")
    drafts = {}
    for done, node_id in enumerate(nodes):
        node, project = resolver.graph.nodes[node_id], resolver.graph.homes[node_id]
        blanks = [
            known
            for known in knowledge[node_id].values()
            if is_blank_origin(known) and not known.settings.ignores(known.name)
        ]
        if not blanks:
            continue
        progress.step("Drafting descriptions", done, len(nodes))
        entry = project.entry(node)
        about = resolver.wording.rendered(str(entry.data.get("description") or ""), node_id) if entry else ""
        columns = [_blank(known, resolver, knowledge) for known in blanks]
        request = DraftRequest(node.label, node.kind, about, node.raw_code, columns)
        for answer in reversed(resolver.plugins.call("osmo_draft", dict, request=request)):
            for known in blanks:
                if isinstance(text := answer.get(known.name), str) and text.strip():
                    drafts[node_id, known.name] = escaped(f"{' '.join(text.split())} {MARK}")
    return drafts


def _blank(known: Known, resolver: Resolver, knowledge: Knowledge) -> BlankColumn:
    graph = resolver.graph
    node = graph.nodes[known.node]
    table = resolver.lineage.table(graph, known.node)
    edges = known.traced.edges if known.traced else ()
    sources = filter(None, (knowledge[edge.node].find(edge.column) for edge in edges if edge.node in knowledge))
    inputs = {
        f"{graph.nodes[source.node].label}.{source.name}": resolver.wording.rendered(
            source.description.value, source.node
        )
        for source in sources
        if source.description
    }
    # A literal that the file does not hold may have come from a query or the environment.
    expression = _LITERAL.sub(
        lambda literal: literal[0] if literal[0].strip("'") in node.raw_code else "?",
        known.traced.expression if known.traced else "",
    )
    return BlankColumn(known.name, table.type_of(known.name) if table else "", expression, inputs)
