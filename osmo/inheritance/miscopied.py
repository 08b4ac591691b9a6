"""Find descriptions that were copied by name from a column that is not one of their column's inputs."""

from collections import defaultdict
from collections.abc import Iterator

from msgspec import Struct

from osmo.graph.traversal import generations
from osmo.inheritance.resolver import Inheritance
from osmo.inheritance.values import ResolvedColumn
from osmo.inheritance.wording import agree
from osmo.lineage.trace import Kind
from osmo.project.spelling import is_specific, words


class Miscopy(Struct, frozen=True):
    column: ResolvedColumn
    # The upstream column of the same name that the description was copied from.
    copied_from: ResolvedColumn


def find_miscopies(inheritance: Inheritance) -> dict[ResolvedColumn, Miscopy]:
    """`inheritance` should cover the whole graph, because a description's other uses show whether it is a copy."""
    by_text: dict[tuple[object, str], list[ResolvedColumn]] = defaultdict(list)
    for node, columns in inheritance.columns.items():
        is_closed = inheritance.lineage.is_closed(node)
        for column in columns.values():
            if column.description and (column.traced or not is_closed):
                meaning = inheritance.wording.meaning(column.description.value, column.node)
                by_text[tuple(words(column.name)), meaning].append(column)
    texts = (_Text(inheritance, meaning, holders) for (_, meaning), holders in by_text.items() if len(holders) > 1)
    return {miscopy.column: miscopy for text in texts for miscopy in text.miscopies()}


def repaired(inheritance: Inheritance) -> tuple[Inheritance, set[tuple[str, str]]]:
    """Give each miscopied column and its copies the description from their lineage, and return those columns too.

    One repair can reveal another, so this repeats until it finds no more.
    """
    found: set[tuple[str, str]] = set()
    while fresh := {(c.node, c.name) for c in find_miscopies(inheritance) if is_repairable(inheritance, c)} - found:
        found |= fresh
        texts = (column.description for columns in inheritance.columns.values() for column in columns.values())
        copies = [(t.node, t.column) for t in texts if t and (t.origin.node, t.origin.column) in fresh]
        inheritance = inheritance.resolved_with(miscopied=copies)
    return inheritance, found


def is_repairable(inheritance: Inheritance, column: ResolvedColumn) -> bool:
    is_spared = not {"wrong-copy", "lineage"}.isdisjoint(column.settings.skip_rules)
    may_write = inheritance.status.can_write(column) and not column.settings.skip_inherit_descriptions
    return bool(column.offered) and may_write and not is_spared


def _written(column: ResolvedColumn) -> str:
    return str(column.description.value).strip() if column.description else ""


class _Text:
    """One description, and the columns of the same name that have it, parents first."""

    def __init__(self, inheritance: Inheritance, meaning: str, holders: list[ResolvedColumn]) -> None:
        self._inheritance, self._meaning, self._holders = inheritance, meaning, holders
        self._graph, self._columns = inheritance.graph, inheritance.columns
        self._mask = 0
        self._unfed: set[ResolvedColumn] = set()

    def miscopies(self) -> Iterator[Miscopy]:
        suspects = [column for column in self._holders if self._is_suspect(column)]
        if all(column is self._holders[0] for column in suspects):
            return
        by_rank = {self._graph.rank[column.node]: column for column in self._holders}
        self._mask = sum(1 << rank for rank in by_rank)
        firsts = [column for column in self._holders if not self._above(column.node)]
        # If authors wrote this text in several places that could not have copied it, they may have done so here too.
        is_common = len({column.description.origin for column in firsts if column.description}) > 1
        for column in suspects:
            if not self._above(column.node) or (is_common and is_specific(column.name)):
                continue
            if (
                not self._is_fed(column)
                and not self._is_joined(column)
                and (copied_from := self._nearest(column, by_rank))
            ):
                yield Miscopy(column, copied_from)

    def _nearest(self, column: ResolvedColumn, by_rank: dict[int, ResolvedColumn]) -> ResolvedColumn | None:
        """Return the column that matching by name would have copied, or None if another description is nearer."""
        graph, text = self._graph, _written(column)
        for generation in generations([column.node], graph.parents.__getitem__):
            # Within one generation, dbt-osmosis takes the first node by unique id, which is the order used here.
            for node in generation:
                if holder := by_rank.get(graph.rank[node]):
                    # A copy has the doc block's text or the same `doc()` call. A different call was an author's choice.
                    return holder if "{" not in text or _written(holder) == text else None
                other = self._columns[node].find(column.name) if node in self._columns else None
                if other and other.description and other.description.rule == "own":
                    return None
        return None

    def _above(self, node: str) -> int:
        return self._graph.ancestry[node] & self._mask

    def _is_suspect(self, column: ResolvedColumn) -> bool:
        text, settings = column.description, column.settings
        if not text or text.rule != "own" or not column.traced or not settings.inherit or settings.inherit_by == "name":
            return False
        traced = column.offered
        return not traced or not agree(self._meaning, self._inheritance.wording.meaning(traced.value, traced.node))

    def _has_text(self, column: ResolvedColumn) -> bool:
        text = column.description
        return bool(text and self._inheritance.wording.meaning(text.value, column.node) == self._meaning)

    def _inputs(self, column: ResolvedColumn, farthest: Kind) -> Iterator[ResolvedColumn]:
        for edge in column.traced.edges if column.traced else ():
            columns = self._columns.get(edge.node) if edge.kind <= farthest else None
            if columns and (source := columns.find(edge.column)):
                yield source

    def _is_fed(self, resolved: ResolvedColumn) -> bool:
        """Return whether a column with this description feeds this one, or may do so through untraced SQL."""
        seen, waiting = {resolved}, [resolved]
        for column in waiting:
            if column is not resolved and self._has_text(column):
                return True
            if not self._above(column.node):
                continue
            if self._inheritance.lineage.traces[column.node].problem or not column.traced or column.traced.problem:
                return True
            fresh = [one for one in self._inputs(column, Kind.INDIRECT) if one not in seen and one not in self._unfed]
            seen.update(fresh)
            waiting += fresh
        self._unfed |= seen - {resolved}
        return False

    def _is_joined(self, resolved: ResolvedColumn) -> bool:
        """Return whether the column is joined to one with this description, and so has the same values."""
        queue = [resolved]
        for column in queue:
            row_dependencies = self._inheritance.lineage.traces[column.node].row_dependencies
            keys = {self._columns[e.node].find(e.column) for e in row_dependencies if e.node in self._columns}
            inputs = [one for one in self._inputs(column, Kind.SAME) if one not in queue]
            if not keys.isdisjoint(inputs) and any(
                key and key.name == resolved.name and self._has_text(key) for key in keys
            ):
                return True
            queue += [one for one in inputs if self._above(one.node)]
        return False
