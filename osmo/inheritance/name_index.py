"""Find columns by name among a node's ancestors, without walking the tree for each one."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice

from osmo.graph.graph import Graph
from osmo.graph.traversal import generations, ranks_in
from osmo.inheritance.values import Columns, ResolvedColumn


class _Holders:
    """Columns by their node's rank, and those ranks as bits."""

    __slots__ = ("_mask", "_masked", "columns")

    def __init__(self) -> None:
        self.columns: dict[int, ResolvedColumn] = {}
        self._mask = self._masked = 0

    def mask(self) -> int:
        # Made on demand, since most names are never looked for.
        for rank in islice(reversed(self.columns), len(self.columns) - self._masked):
            self._mask |= 1 << rank
        self._masked = len(self.columns)
        return self._mask


class NameIndex:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._by_name: dict[str, _Holders] = defaultdict(_Holders)
        self._by_text: dict[tuple[str, str | None], _Holders] = defaultdict(_Holders)
        self._walk: tuple[str, list[int], Iterator[list[str]]] | None = None

    def add(self, node: str, columns: Columns, *, complete: bool) -> None:
        rank = self._graph.rank[node]
        for column in columns.values():
            if (column.description or column.tags or column.meta) and (column.traced or not complete):
                self._by_name[column.name].columns[rank] = column
                self._saying_the_same(column).columns[rank] = column

    def described(self, node: str, names: Sequence[str], most: int | None = None) -> list[ResolvedColumn]:
        """For each text that an ancestor has under one of the names, the nearest column that has it."""
        found: list[ResolvedColumn] = []
        for holders in self._named(names):
            nearest = self._nearest_of_each_text(holders, self._graph.ancestry[node])
            found += sorted(islice(nearest, most), key=self._first_said)
        return found[:most]

    def by_generation(self, node: str, names: Sequence[str]) -> Iterator[list[ResolvedColumn]]:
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

    def _saying_the_same(self, column: ResolvedColumn) -> _Holders:
        return self._by_text[column.name, column.description.value if column.description else None]

    def _first_said(self, column: ResolvedColumn) -> int:
        return next(iter(self._saying_the_same(column).columns))

    def _nearest_of_each_text(self, holders: _Holders, ancestors: int) -> Iterator[ResolvedColumn]:
        left = holders.mask() & ancestors
        while left:
            column = holders.columns[left.bit_length() - 1]
            left &= ~self._saying_the_same(column).mask()
            if column.description:
                yield column

    def _generations(self, node: str) -> Iterator[int]:
        """Each as bits. One node's columns are resolved together, so they share the walk."""
        if not self._walk or self._walk[0] != node:
            self._walk = node, [], generations([node], self._graph.parents.__getitem__)
        _, masks, rest = self._walk
        yield from list(masks)
        for generation in rest:
            masks.append(self._graph.mask(generation))
            yield masks[-1]
