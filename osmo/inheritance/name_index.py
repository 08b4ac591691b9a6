"""Find columns by name among a node's ancestors, without walking the tree for each one."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice

from osmo.graph.graph import Graph
from osmo.graph.traversal import generations, ranks_in
from osmo.inheritance.values import Columns, ResolvedColumn


class _RankedColumns:
    """Columns by their node's rank, with those ranks as a bit mask."""

    __slots__ = ("_mask", "_masked", "columns")

    def __init__(self) -> None:
        self.columns: dict[int, ResolvedColumn] = {}
        self._mask = self._masked = 0

    def mask(self) -> int:
        # The mask is built on demand, because most names are never looked up.
        for rank in islice(reversed(self.columns), len(self.columns) - self._masked):
            self._mask |= 1 << rank
        self._masked = len(self.columns)
        return self._mask


class NameIndex:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._by_name: dict[str, _RankedColumns] = defaultdict(_RankedColumns)
        self._by_text: dict[tuple[str, str | None], _RankedColumns] = defaultdict(_RankedColumns)
        self._walk: tuple[str, list[int], Iterator[list[str]]] | None = None

    def add(self, node: str, columns: Columns, *, complete: bool) -> None:
        rank = self._graph.rank[node]
        for column in columns.values():
            if (column.description or column.tags or column.meta) and (column.traced or not complete):
                self._by_name[column.name].columns[rank] = column
                self._with_same_text(column).columns[rank] = column

    def described(self, node: str, names: Sequence[str], most: int | None = None) -> list[ResolvedColumn]:
        """Return the nearest upstream column for each distinct description that exists under one of the names."""
        found: list[ResolvedColumn] = []
        for group in self._named(names):
            nearest = self._nearest_of_each_text(group, self._graph.ancestry[node])
            found += sorted(islice(nearest, most), key=self._first_rank)
        return found[:most]

    def by_generation(self, node: str, names: Sequence[str]) -> Iterator[list[ResolvedColumn]]:
        """Yield the matching columns of the parents, then the grandparents and so on, each under its best name."""
        groups = self._named(names)
        left = 0
        for group in groups:
            left |= group.mask() & self._graph.ancestry[node]
        walk = self._generations(node)
        while left:
            # The last remaining ancestor needs no walk, however far upstream it is.
            generation = left if left.bit_count() == 1 else next(walk, left) & left
            for group in groups:
                if found := [group.columns[rank] for rank in ranks_in(group.mask() & generation)]:
                    yield sorted(found, key=self._first_rank)
                    break
            left &= ~generation

    def _named(self, names: Sequence[str]) -> list[_RankedColumns]:
        return [self._by_name[name] for name in names if name in self._by_name]

    def _with_same_text(self, column: ResolvedColumn) -> _RankedColumns:
        return self._by_text[column.name, column.description.value if column.description else None]

    def _first_rank(self, column: ResolvedColumn) -> int:
        return next(iter(self._with_same_text(column).columns))

    def _nearest_of_each_text(self, group: _RankedColumns, ancestors: int) -> Iterator[ResolvedColumn]:
        left = group.mask() & ancestors
        while left:
            column = group.columns[left.bit_length() - 1]
            left &= ~self._with_same_text(column).mask()
            if column.description:
                yield column

    def _generations(self, node: str) -> Iterator[int]:
        """Yield each generation as a bit mask. A node's columns are resolved together, so they share one walk."""
        if not self._walk or self._walk[0] != node:
            self._walk = node, [], generations([node], self._graph.parents.__getitem__)
        _, masks, rest = self._walk
        yield from list(masks)
        for generation in rest:
            masks.append(self._graph.mask(generation))
            yield masks[-1]
