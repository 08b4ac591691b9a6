"""The resolved columns that feed a column."""

from typing import NamedTuple

from osmo.errors import OsmoError
from osmo.graph.graph import Graph
from osmo.graph.selection import find_subject
from osmo.knowledge.matchers import Matcher
from osmo.knowledge.values import Knowledge, Known, find_column
from osmo.lineage.trace import Kind


class Input(NamedTuple):
    column: Known
    kind: Kind
    keeps_name: bool


def inputs_of(known: Known, knowledge: Knowledge, matcher: Matcher) -> list[Input]:
    inputs = []
    for edge in known.traced.edges if known.traced else ():
        # In a cycle, a parent may come later.
        columns = knowledge.get(edge.node) if edge.kind != Kind.INDIRECT else None
        if columns and (source := columns.find(edge.column)):
            name = source.name if "." in known.name else source.name.rpartition(".")[2] or source.name
            inputs.append(Input(source, edge.kind, matcher.same(known.name, name, known.settings)))
    return inputs


def named_origin(known: Known, graph: Graph, knowledge: Knowledge, matcher: Matcher) -> Known | None:
    """The column that the settings tell this one to inherit from."""
    settings = known.settings
    if settings.origin:
        return _origin(known, graph, knowledge)
    ancestor = settings.column_default_progenitor or settings.default_progenitor
    if not _is_above(ancestor, known.node, graph):
        return None
    return next(filter(None, map(knowledge[ancestor].get, matcher.namesakes(known.name, settings))), None)


def _origin(known: Known, graph: Graph, knowledge: Knowledge) -> Known:
    where = f"{graph.nodes[known.node].label}.{known.name}: origin '{known.settings.origin}'"
    try:
        node, column = find_subject(graph, known.settings.origin)
        if not _is_above(node.id, known.node, graph):
            raise OsmoError("It is not upstream; name a column of an ancestor.")
        return find_column(knowledge, node, column)
    except OsmoError as error:
        raise OsmoError(f"{where} cannot be used. {error}") from None


def _is_above(ancestor: str, node: str, graph: Graph) -> bool:
    return ancestor in graph.nodes and bool(graph.ancestry[node] >> graph.rank[ancestor] & 1)
