"""Which names each column is computed from, at any distance. Sets of names are kept as bits."""

from collections.abc import Iterable, Sequence

from osmo.lineage.lineage import Lineage
from osmo.lineage.trace import Kind


class Computed:
    def __init__(self, order: Sequence[str], lineage: Lineage, names: Iterable[str]) -> None:
        """Only the `names` given can be asked about."""
        self._bits = {name: 1 << place for place, name in enumerate({name.lower() for name in names})}
        # For each column: the names that it comes from in any way, and those that a computation lies behind.
        self._masks: dict[str, dict[str, tuple[int, int]]] = {}
        for node in order:
            masks = {}
            for column in lineage.traces[node].columns:
                upstream = computed = 0
                for edge in column.edges:
                    name = edge.column.lower()
                    above, behind = self._masks.get(edge.node, {}).get(name, (0, 0))
                    above |= self._bits.get(name, 0)
                    upstream |= above
                    computed |= above if edge.kind >= Kind.DERIVED else behind
                masks[column.name.lower()] = upstream, computed
            self._masks[node] = masks

    def is_from(self, node: str, column: str, names: Iterable[str]) -> bool:
        computed = self._masks[node].get(column.lower(), (0, 0))[1]
        return any(computed & self._bits.get(name.lower(), 0) for name in names)
