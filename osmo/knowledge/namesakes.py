"""Find columns by name among a node's ancestors, without walking the tree for each one."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from osmo.graph.graph import Graph, generations
from osmo.knowledge.values import Columns, Known


class _Holders:
    """The columns that say one thing under one name, and their nodes as bits."""

    __slots__ = ("_mask", "_masked", "columns")

    def __init__(self) -> None:
        self.columns: dict[int, Known] = {}
        self._mask = self._masked = 0

    def mask(self) -> int:
        # Made on demand, since most names are never looked for.
        for rank, _ in zip(reversed(self.columns), range(len(self.columns) - self._masked), strict=False):
            self._mask |= 1 << rank
        self._masked = len(self.columns)
        return self._mask


class Namesakes:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._holders: dict[str, dict[str | None, _Holders]] = defaultdict(lambda: defaultdict(_Holders))
        self._walk: tuple[str, list[int], Iterator[list[str]]] | None = None

    def add(self, node: str, columns: Columns, *, complete: bool) -> None:
        rank = self._graph.rank[node]
        for known in columns.values():
            if (known.description or known.tags or known.meta) and (known.traced or not complete):
                text = known.description.value if known.description else None
                self._holders[known.name][text].columns[rank] = known

    def described(self, node: str, names: Sequence[str]) -> list[Known]:
        """For each text that an ancestor has under one of the names, the nearest column that has it."""
        found = []
        for name in names:
            for text, holders in self._holders[name].items() if name in self._holders else ():
                if text and (among := holders.mask() & self._graph.ancestry[node]):
                    found.append(holders.columns[among.bit_length() - 1])
        return found

    def by_generation(self, node: str, names: Sequence[str]) -> Iterator[list[Known]]:
        """The namesakes among the parents, then the grandparents and so on; in each, under the best name only."""
        groups = [list(self._holders[name].values()) for name in names if name in self._holders]
        left = 0
        for holders in (holders for group in groups for holders in group):
            left |= holders.mask() & self._graph.ancestry[node]
        for generation in self._generations(node) if left else ():
            for group in groups if generation & left else ():
                if found := [held.columns[rank] for held in group for rank in _ranks(held.mask() & generation)]:
                    yield found
                    break
            if not (left := left & ~generation):
                return

    def _generations(self, node: str) -> Iterator[int]:
        if not self._walk or self._walk[0] != node:
            self._walk = node, [], generations([node], self._graph.parents)
        _, masks, rest = self._walk
        yield from list(masks)
        for generation in rest:
            masks.append(sum(1 << self._graph.rank[ancestor] for ancestor in generation))
            yield masks[-1]


def _ranks(mask: int) -> Iterator[int]:
    while mask:
        yield (rank := mask.bit_length() - 1)
        mask ^= 1 << rank
