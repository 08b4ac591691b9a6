"""Whether any of a node's ancestors has something, without walking the tree for each question."""

from collections import defaultdict
from collections.abc import Callable, Iterable

from osmo.graph.graph import Graph, ranks_in


class UpstreamIndex:
    def __init__(self, graph: Graph, facts_of: Callable[[str], Iterable[str]]) -> None:
        """`facts_of` is called once for a node, and only when one of its descendants is asked about."""
        self._graph, self._facts_of = graph, facts_of
        self._indexed = 0
        self._holders: dict[str, list[int]] = defaultdict(list)

    def has(self, node: str, fact: str) -> bool:
        ancestors = self._graph.ancestry[node]
        for rank in ranks_in(ancestors & ~self._indexed):
            for held in self._facts_of(self._graph.order[rank]):
                self._holders[held].append(rank)
        self._indexed |= ancestors
        return any(ancestors >> rank & 1 for rank in self._holders.get(fact, ()))
