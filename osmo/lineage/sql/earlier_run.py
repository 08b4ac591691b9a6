"""What an incremental model reads from its own table: the values that its columns had in an earlier run."""

from collections.abc import Iterable

from osmo.lineage.sql.values import Row
from osmo.lineage.trace import ITSELF, Edge, Kind


def outside_edges(edges: frozenset[Edge], name: str, row: Row) -> Iterable[Edge]:
    """The edges of the model's column `name`, with each read of the model itself led on to that column's inputs."""
    pending = [edge for edge in edges if edge.node == ITSELF]
    if not pending:
        return edges
    found, seen = set(edges).difference(pending), set[Edge]()
    while pending:
        edge = pending.pop()
        if edge.node != ITSELF:
            found.add(edge)
        elif edge not in seen and edge.column.lower() != name.lower():
            seen.add(edge)
            if field := row.find(edge.column.partition(".")[0]):
                least = max(edge.kind, Kind.DERIVED if "." in edge.column else Kind.PICKED)
                pending += [Edge(one.node, one.column, max(one.kind, least)) for one in field.value.edges]
    return found
