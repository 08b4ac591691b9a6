"""Find columns by name among a node's ancestors, without walking the tree for each one."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice

from osmo.graph.graph import Graph, generations, ranks_in
from osmo.knowledge.values import Columns, Known


class _Holders:
    """Columns by their node's rank, and those ranks as bits."""

    __slots__ = ("_mask", "_masked", "columns")

    def __init__(self) -> None:
        self.columns: dict[int, Known] = {}
        self._mask = self._masked = 0

    def mask(self) -> int:
        # Made on demand, since most names are never looked for.
        for rank in islice(reversed(self.columns), len(self.columns) - self._masked):
            self._mask |= 1 << rank
        self._masked = len(self.columns)
        return self._mask


class Namesakes:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._by_name: dict[str, _Holders] = defaultdict(_Holders)
        self._by_text: dict[tuple[str, str | None], _Holders] = defaultdict(_Holders)
        self._walk: tuple[str, list[int], Iterator[list[str]]] | None = None

    def add(self, node: str, columns: Columns, *, complete: bool) -> None:
        rank = self._graph.rank[node]
        for known in columns.values():
            if (known.description or known.tags or known.meta) and (known.traced or not complete):
                self._by_name[known.name].columns[rank] = known
                self._saying_the_same(known).columns[rank] = known

    def described(self, node: str, names: Sequence[str], most: int | None = None) -> list[Known]:
        """For each text that an ancestor has under one of the names, the nearest column that has it."""
        found: list[Known] = []
        for holders in self._named(names):
            nearest = self._nearest_of_each_text(holders, self._graph.ancestry[node])
            found += sorted(islice(nearest, most), key=self._first_said)
        return found[:most]

    def by_generation(self, node: str, names: Sequence[str]) -> Iterator[list[Known]]:
        """The namesakes among the parents, then the grandparents and so on; in each, under the best name only."""
        groups = self._named(names)
        left = 0
        for holders in groups:
            left |= holders.mask() & self._graph.ancestry[node]
        walk = self._generations(node)
        while left:
            # The last one needs no walk, however far up it is.
            generation = left if left.bit_count() == 1 else next(walk, left) & left
            for holders in groups:
                if found := [holders.columns[rank] for rank in ranks_in(holders.mask() & generation)]:
                    yield sorted(found, key=self._first_said)
                    break
            left &= ~generation

    def _named(self, names: Sequence[str]) -> list[_Holders]:
        return [self._by_name[name] for name in names if name in self._by_name]

    def _saying_the_same(self, known: Known) -> _Holders:
        return self._by_text[known.name, known.description.value if known.description else None]

    def _first_said(self, known: Known) -> int:
        return next(iter(self._saying_the_same(known).columns))

    def _nearest_of_each_text(self, holders: _Holders, ancestors: int) -> Iterator[Known]:
        left = holders.mask() & ancestors
        while left:
            known = holders.columns[left.bit_length() - 1]
            left &= ~self._saying_the_same(known).mask()
            if known.description:
                yield known

    def _generations(self, node: str) -> Iterator[int]:
        """Each as bits. One node's columns are resolved together, so they share the walk."""
        if not self._walk or self._walk[0] != node:
            self._walk = node, [], generations([node], self._graph.parents)
        _, masks, rest = self._walk
        yield from list(masks)
        for generation in rest:
            masks.append(sum(1 << self._graph.rank[ancestor] for ancestor in generation))
            yield masks[-1]
