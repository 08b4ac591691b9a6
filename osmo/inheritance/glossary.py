"""Find the column names that a project describes consistently, and the columns that are computed from such a name."""

from collections import defaultdict
from collections.abc import Iterable

from osmo.inheritance.copies import Copies
from osmo.inheritance.matchers import Matcher
from osmo.inheritance.values import ColumnsByNode, ResolvedColumn, Value, is_draft
from osmo.inheritance.wording import Wording
from osmo.lineage.lineage import Lineage
from osmo.lineage.trace import Kind
from osmo.project.spelling import is_specific, name_key
from osmo.project.yaml_columns import text_fact


class Glossary:
    def __init__(
        self,
        lineage: Lineage,
        by_node: ColumnsByNode,
        matcher: Matcher,
        wording: Wording,
        copies: Copies | None,
    ) -> None:
        """Without `copies`, a stale copy counts as a description that disagrees."""
        graph = self._graph = lineage.graph
        self._matcher, self._wording, self._copies = matcher, wording, copies
        self._by_node = by_node
        self._votes: dict[object, dict[object, Value]] = defaultdict(dict)
        for node, columns in by_node.items():
            for column in columns.values():
                text = column.description
                if (
                    text
                    and not text.parent
                    and not is_draft(text.value)
                    and (column.traced or not lineage.is_closed(node))
                ):
                    # The versions of a model share one entry, so they get one vote.
                    voter = graph.nodes[node].package, graph.nodes[node].entry_names
                    self._votes[graph.project_of[node], column.name].setdefault(voter, text)
        self._verdicts: dict[object, list[Value]] = {}

    def texts(self, column: ResolvedColumn) -> list[Value]:
        if not is_specific(column.name):
            return []
        key = self._graph.project_of[column.node], self._matcher.matches(column.name, column.settings)
        if key not in self._verdicts:
            votes = [vote for name in key[1] for vote in self._votes.get((key[0], name), {}).values()]
            self._verdicts[key] = self._verdict(votes) or self._verdict(self._without_stale(votes))
        return self._verdicts[key]

    def _verdict(self, votes: list[Value]) -> list[Value]:
        agreed = self._wording.agreed(votes) if len(votes) >= 2 else None
        return agreed or []

    def _without_stale(self, votes: list[Value]) -> list[Value]:
        """Drop the glossary's own copies, which look like authors' descriptions until the authors change theirs."""
        copies = self._copies
        if not copies or len(votes) < 3:
            return []
        found = ((vote, copies.stale(self._by_node[vote.node][vote.column], text_fact(vote.value))) for vote in votes)
        return [vote for vote, copy in found if not copy or copy.rule != "glossary"]


class Computed:
    def __init__(self, lineage: Lineage, names: Iterable[str]) -> None:
        """`is_from` can answer only for the `names` given here."""
        self._bits = {name: 1 << place for place, name in enumerate({name_key(name) for name in names})}
        # Two bit masks per column: all upstream column names, and those that reach it through a computation.
        self._masks: dict[str, dict[str, tuple[int, int]]] = {}
        for node in (node for node in lineage.graph.order if node in lineage.traces):
            masks = {}
            for column in lineage.traces[node].columns:
                upstream = computed = 0
                for edge in column.edges:
                    name = name_key(edge.column)
                    above, behind = self._masks.get(edge.node, {}).get(name, (0, 0))
                    above |= self._bits.get(name, 0)
                    upstream |= above
                    computed |= above if edge.kind >= Kind.DERIVED else behind
                masks[name_key(column.name)] = upstream, computed
            self._masks[node] = masks

    def is_from(self, node: str, column: str, names: Iterable[str]) -> bool:
        computed = self._masks[node].get(name_key(column), (0, 0))[1]
        return any(computed & self._bits.get(name_key(name), 0) for name in names)
