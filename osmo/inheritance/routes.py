"""A digest of the way from the sources to each column. It changes when the SQL on that way does."""

from osmo.cache import digest
from osmo.lineage.lineage import Lineage
from osmo.lineage.trace import Column, Kind

Place = tuple[str, str]


class Routes:
    def __init__(self, lineage: Lineage) -> None:
        self._traces = lineage.traces
        self._columns: dict[str, dict[str, Column]] = {}
        self._digests: dict[Place, str] = {}

    def of(self, node: str, column: str) -> str:
        """Empty if some of the way could not be traced."""
        # A loop, since a chain of models may be deeper than Python's stack.
        waiting, entered = [(node, column.lower())], set()
        while waiting:
            place = waiting[-1]
            traced = self._column(*place)
            inputs = [(edge.node, edge.column.lower()) for edge in traced.inputs] if traced else []
            if place not in entered and (unknown := [one for one in inputs if one not in self._digests]):
                entered.add(place)
                waiting += [one for one in unknown if one not in entered]
            else:
                self._digests[waiting.pop()] = self._digest(
                    place, traced, [self._digests.get(one, "") for one in inputs]
                )
        return self._digests[node, column.lower()]

    def _digest(self, place: Place, traced: Column | None, inputs: list[str]) -> str:
        trace = self._traces.get(place[0])
        if not trace or trace.problem or (traced and traced.problem) or not all(inputs):
            return ""
        # SQL that reads a column which is not there is broken, and says nothing yet about where the value comes from.
        if trace.complete and not self._column(place[0], place[1].partition(".")[0]) and not traced:
            return ""
        if not traced or not inputs:
            return digest(place, traced and traced.route)[:12]
        kinds = [edge.kind for edge in traced.inputs]
        return inputs[0] if kinds == [Kind.SAME] and not traced.route else digest(inputs, kinds, traced.route)[:12]

    def _column(self, node: str, name: str) -> Column | None:
        if node not in self._columns:
            columns = self._traces[node].columns if node in self._traces else ()
            self._columns[node] = {column.name.lower(): column for column in reversed(columns)}
        return self._columns[node].get(name)
