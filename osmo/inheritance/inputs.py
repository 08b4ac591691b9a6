"""The resolved columns that feed a column."""

from typing import NamedTuple

from osmo.errors import OsmoError
from osmo.graph.graph import Graph
from osmo.graph.selection import find_subject
from osmo.inheritance.matchers import Matcher
from osmo.inheritance.values import Knowledge, ResolvedColumn, find_column
from osmo.lineage.trace import Kind


class Input(NamedTuple):
    column: ResolvedColumn
    kind: Kind
    keeps_name: bool


def inputs_of(column: ResolvedColumn, knowledge: Knowledge, matcher: Matcher) -> list[Input]:
    inputs = []
    for edge in column.traced.edges if column.traced else ():
        # In a cycle, a parent may come later.
        columns = knowledge.get(edge.node) if edge.kind != Kind.INDIRECT else None
        if columns and (source := columns.find(edge.column)):
            name = source.name if "." in column.name else source.name.rpartition(".")[2] or source.name
            inputs.append(Input(source, edge.kind, matcher.same(column.name, name, column.settings)))
    return inputs


def named_origin(column: ResolvedColumn, graph: Graph, knowledge: Knowledge, matcher: Matcher) -> ResolvedColumn | None:
    """The column that the settings tell this one to inherit from."""
    settings = column.settings
    if settings.origin:
        return _origin(column, graph, knowledge)
    ancestor = settings.column_default_progenitor or settings.default_progenitor
    if not _is_above(ancestor, column.node, graph):
        return None
    return next(filter(None, map(knowledge[ancestor].get, matcher.namesakes(column.name, settings))), None)


def _origin(resolved: ResolvedColumn, graph: Graph, knowledge: Knowledge) -> ResolvedColumn:
    where = f"{graph.nodes[resolved.node].label}.{resolved.name}: origin '{resolved.settings.origin}'"
    try:
        node, column = find_subject(graph, resolved.settings.origin)
        if not _is_above(node.id, resolved.node, graph):
            raise OsmoError("It is not upstream; name a column of an ancestor.")
        return find_column(knowledge, node, column)
    except OsmoError as error:
        raise OsmoError(f"{where} cannot be used. {error}") from None


def _is_above(ancestor: str, node: str, graph: Graph) -> bool:
    return ancestor in graph.nodes and bool(graph.ancestry[node] >> graph.rank[ancestor] & 1)
