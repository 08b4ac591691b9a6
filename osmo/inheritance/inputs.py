from msgspec import Struct

from osmo.errors import OsmoError
from osmo.graph.graph import Graph
from osmo.graph.selection import find_subject
from osmo.inheritance.matchers import Matcher
from osmo.inheritance.values import ColumnsByNode, ResolvedColumn, find_column
from osmo.lineage.trace import Kind


class Input(Struct, frozen=True):
    column: ResolvedColumn
    kind: Kind
    keeps_name: bool


def inputs_of(column: ResolvedColumn, by_node: ColumnsByNode, matcher: Matcher) -> list[Input]:
    inputs = []
    for edge in column.traced.edges if column.traced else ():
        # In a cycle, a parent may come later.
        columns = by_node.get(edge.node) if edge.kind != Kind.INDIRECT else None
        if columns and (source := columns.find(edge.column)):
            name = source.name if "." in column.name else source.name.rpartition(".")[2] or source.name
            inputs.append(Input(source, edge.kind, matcher.same(column.name, name, column.settings)))
    return inputs


def named_origin(
    column: ResolvedColumn, graph: Graph, by_node: ColumnsByNode, matcher: Matcher
) -> ResolvedColumn | None:
    """Return the column that the `origin` or progenitor settings tell this one to inherit from."""
    settings = column.settings
    if settings.origin:
        return _origin(column, graph, by_node)
    ancestor = settings.column_default_progenitor or settings.default_progenitor
    if not graph.is_ancestor(ancestor, column.node):
        return None
    return next(filter(None, map(by_node[ancestor].get, matcher.matches(column.name, settings))), None)


def _origin(resolved: ResolvedColumn, graph: Graph, by_node: ColumnsByNode) -> ResolvedColumn:
    where = f"{graph.nodes[resolved.node].label}.{resolved.name}: origin '{resolved.settings.origin}'"
    try:
        node, column = find_subject(graph, resolved.settings.origin)
        if not graph.is_ancestor(node.id, resolved.node):
            raise OsmoError("It is not upstream. Name a column of an upstream model or source.")
        return find_column(by_node[node.id], node, column)
    except OsmoError as error:
        raise OsmoError(f"{where} cannot be used. {error}") from None
