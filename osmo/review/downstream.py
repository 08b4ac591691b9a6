"""The nodes below each of a branch's changes. One edited macro can make a change of every model."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice

from osmo.graph.traversal import gathered
from osmo.queries.lineage_graph import ColumnRef, LineageGraph


class Downstream:
    """A set of nodes is an integer here, with a bit for each node's rank."""

    def __init__(self, web: LineageGraph, columns: Iterable[ColumnRef]) -> None:
        """`columns` are all those that `of_column` will be asked about."""
        self._web, self._graph, self._columns = web, web.graph, list(columns)
        self._sources = self.bits(node.id for node in web.graph.nodes.values() if node.source)
        exposures = (reader for reader in web.consumers.values() if reader.kind == "exposure")
        self._exposed = self.bits(node for one in exposures for node in one.parents if node in web.graph.nodes)

    def bits(self, nodes: Iterable[str]) -> int:
        mask = 0
        for node in nodes:
            mask |= 1 << self._graph.rank[node]
        return mask

    def of_nodes(self, nodes: Iterable[str]) -> int:
        mask = own = 0
        for node in nodes:
            mask |= self._by_node[node]
            own |= self.bits([node])
        return mask & ~own

    def of_column(self, column: ColumnRef) -> int:
        return self._by_column[column] & ~self.bits([column.node])

    def models(self, mask: int, most: int) -> tuple[list[str], int]:
        """The first few names, parents first, and the number of all."""
        built = mask & ~self._sources
        return [self._graph.label(node) for node in islice(self._nodes(built), most)], built.bit_count()

    def exposures(self, mask: int) -> list[str]:
        readers = (
            reader for node in self._nodes(mask & self._exposed) for reader in self._web.consumers_by_parent[node]
        )
        return sorted({reader.name for reader in readers if reader.kind == "exposure"})

    def _nodes(self, mask: int) -> Iterator[str]:
        while mask:
            lowest = mask & -mask
            yield self._graph.order[lowest.bit_length() - 1]
            mask ^= lowest

    @cached_property
    def _by_node(self) -> dict[str, int]:
        return gathered({node: self.bits([node]) for node in reversed(self._graph.order)}, self._graph.children)

    @cached_property
    def _by_column(self) -> dict[ColumnRef, int]:
        readers: dict[ColumnRef, list[ColumnRef]] = {}
        waiting = list(self._columns)
        while waiting:
            point = waiting.pop()
            if point not in readers:
                readers[point] = [step.to for step in self._web.below(point)]
                waiting += readers[point]
        last_first = sorted(readers, key=lambda point: -self._graph.rank[point.node])
        return gathered({point: self.bits([point.node]) for point in last_first}, readers)
