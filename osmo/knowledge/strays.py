"""Descriptions that were copied by name from a column that does not feed them."""

from collections import defaultdict
from collections.abc import Iterator

from msgspec import Struct

from osmo.graph.graph import generations
from osmo.knowledge.agreement import agree
from osmo.knowledge.names import is_specific
from osmo.knowledge.resolver import Resolver
from osmo.knowledge.values import Knowledge, Known
from osmo.lineage.trace import Kind
from osmo.project.spelling import words


class Stray(Struct, frozen=True):
    column: Known
    # The ancestor's column whose words it has.
    namesake: Known


def find_strays(resolver: Resolver, knowledge: Knowledge) -> dict[Known, Stray]:
    """`knowledge` should cover the whole graph, since a text's other uses tell whether it is a copy."""
    sayers: dict[tuple[object, str], list[Known]] = defaultdict(list)
    for node, columns in knowledge.items():
        is_closed = resolver.lineage.is_closed(resolver.graph, node)
        for known in columns.values():
            if known.description and (known.traced or not is_closed):
                meaning = resolver.wording.meaning(known.description.value, known.node)
                sayers[tuple(words(known.name)), meaning].append(known)
    texts = (
        _Text(resolver, knowledge, meaning, holders) for (_, meaning), holders in sayers.items() if len(holders) > 1
    )
    return {stray.column: stray for text in texts for stray in text.strays()}


def disown_strays(resolver: Resolver) -> set[tuple[str, str]]:
    """Give each stray and its copies their traced text, and name the strays. One repair can bring the next to light."""
    repaired: set[tuple[str, str]] = set()
    disowned: set[tuple[str, str]] = set()
    while True:
        knowledge = resolver.resolve()
        strays = find_strays(resolver, knowledge)
        fresh = {(known.node, known.name) for known in strays if is_repairable(resolver, known)} - repaired
        if not fresh:
            return repaired
        repaired |= fresh
        texts = (known.description for columns in knowledge.values() for known in columns.values())
        disowned |= {(t.node, t.column) for t in texts if t and (t.origin.node, t.origin.column) in fresh}
        resolver.disown(disowned)


def is_repairable(resolver: Resolver, known: Known) -> bool:
    is_spared = not {"wrong-copy", "lineage"}.isdisjoint(known.settings.skip_rules)
    may_write = resolver.can_hold_text(known) and not known.settings.skip_inherit_descriptions
    return bool(known.passed_over) and may_write and not is_spared


def _written(known: Known) -> str:
    return str(known.description.value).strip() if known.description else ""


class _Text:
    """One description, and the columns of one name that have it, parents first."""

    def __init__(self, resolver: Resolver, knowledge: Knowledge, meaning: str, holders: list[Known]) -> None:
        self._resolver, self._knowledge, self._meaning, self._holders = resolver, knowledge, meaning, holders
        self._graph = resolver.graph
        self._mask = 0
        self._unfed: set[Known] = set()

    def strays(self) -> Iterator[Stray]:
        suspects = [known for known in self._holders if self._is_suspect(known)]
        if all(known is self._holders[0] for known in suspects):
            return
        by_rank = {self._graph.rank[known.node]: known for known in self._holders}
        self._mask = sum(1 << rank for rank in by_rank)
        firsts = [known for known in self._holders if not self._above(known.node)]
        # People have written this in places that could not have copied it, so they may have written it here too.
        is_stock = len({known.description.origin for known in firsts if known.description}) > 1
        for known in suspects:
            if not self._above(known.node) or (is_stock and is_specific(known.name)):
                continue
            if not self._is_fed(known) and not self._is_joined(known) and (namesake := self._nearest(known, by_rank)):
                yield Stray(known, namesake)

    def _nearest(self, known: Known, by_rank: dict[int, Known]) -> Known | None:
        """The holder that matching by name would have copied. None if it would have met another's words first."""
        graph, text = self._graph, _written(known)
        for generation in generations([known.node], graph.parents):
            # Of those at one depth, dbt-osmosis takes the first by unique id, which is the generation's order.
            for node in generation:
                if holder := by_rank.get(graph.rank[node]):
                    # A copy has a doc block's text or the same call; whoever wrote another call chose it.
                    return holder if "{" not in text or _written(holder) == text else None
                other = self._knowledge[node].find(known.name) if node in self._knowledge else None
                if other and other.description and other.description.way == "own":
                    return None
        return None

    def _above(self, node: str) -> int:
        return self._graph.ancestry[node] & self._mask

    def _is_suspect(self, known: Known) -> bool:
        said, settings = known.description, known.settings
        if not said or said.way != "own" or not known.traced or not settings.inherit or settings.inherit_by == "name":
            return False
        traced = known.passed_over
        return not traced or not agree(self._meaning, self._resolver.wording.meaning(traced.value, traced.node))

    def _says_it(self, known: Known) -> bool:
        said = known.description
        return bool(said and self._resolver.wording.meaning(said.value, known.node) == self._meaning)

    def _inputs(self, known: Known, farthest: Kind) -> Iterator[Known]:
        for edge in known.traced.edges if known.traced else ():
            columns = self._knowledge.get(edge.node) if edge.kind <= farthest else None
            if columns and (source := columns.find(edge.column)):
                yield source

    def _is_fed(self, known: Known) -> bool:
        """Whether a column with these words goes into this one, or may where the SQL could not be followed."""
        seen, waiting = {known}, [known]
        for column in waiting:
            if column is not known and self._says_it(column):
                return True
            if not self._above(column.node):
                continue
            if self._resolver.lineage.traces[column.node].problem or not column.traced or column.traced.problem:
                return True
            fresh = [one for one in self._inputs(column, Kind.INDIRECT) if one not in seen and one not in self._unfed]
            seen.update(fresh)
            waiting += fresh
        self._unfed |= seen - {known}
        return False

    def _is_joined(self, known: Known) -> bool:
        """Whether it is one side of a join whose other side has these words, and so holds the same values."""
        passers = [known]
        for column in passers:
            steering = self._resolver.lineage.traces[column.node].steering
            keys = {self._knowledge[e.node].find(e.column) for e in steering if e.node in self._knowledge}
            inputs = [one for one in self._inputs(column, Kind.SAME) if one not in passers]
            if not keys.isdisjoint(inputs) and any(
                key and key.name == known.name and self._says_it(key) for key in keys
            ):
                return True
            passers += [one for one in inputs if self._above(one.node)]
        return False
