"""Names that the whole project's authors describe alike."""

from collections import defaultdict

from osmo.graph.graph import Graph
from osmo.inheritance.copies import Copies
from osmo.inheritance.matchers import Matcher
from osmo.inheritance.values import Knowledge, ResolvedColumn, Value, is_draft
from osmo.inheritance.wording import Wording
from osmo.knowledge.names import is_specific
from osmo.lineage.lineage import Lineage
from osmo.project.yaml_columns import text_fact


class Glossary:
    def __init__(
        self,
        graph: Graph,
        lineage: Lineage,
        knowledge: Knowledge,
        matcher: Matcher,
        wording: Wording,
        copies: Copies | None,
    ) -> None:
        """Without `copies`, a stale copy counts as dissent."""
        self._graph, self._matcher, self._wording, self._copies = graph, matcher, wording, copies
        self._knowledge = knowledge
        self._votes: dict[object, dict[object, Value]] = defaultdict(dict)
        for node, columns in knowledge.items():
            for column in columns.values():
                said = column.description
                if (
                    said
                    and not said.parent
                    and not is_draft(said.value)
                    and (column.traced or not lineage.is_closed(graph, node))
                ):
                    # The versions of a model share their entry, and so have one voice.
                    voter = graph.nodes[node].package, graph.nodes[node].entry_names
                    self._votes[graph.project_of[node], column.name].setdefault(voter, said)
        self._verdicts: dict[object, list[Value]] = {}

    def texts(self, column: ResolvedColumn) -> list[Value]:
        if not is_specific(column.name):
            return []
        key = self._graph.project_of[column.node], self._matcher.namesakes(column.name, column.settings)
        if key not in self._verdicts:
            votes = [vote for name in key[1] for vote in self._votes.get((key[0], name), {}).values()]
            self._verdicts[key] = self._verdict(votes) or self._verdict(self._without_stale(votes))
        return self._verdicts[key]

    def _verdict(self, votes: list[Value]) -> list[Value]:
        agreed = self._wording.agreed(votes) if len(votes) >= 2 else None
        return agreed or []

    def _without_stale(self, votes: list[Value]) -> list[Value]:
        """What the glossary filled in looks like an author's text, until the authors change theirs."""
        copies = self._copies
        if not copies or len(votes) < 3:
            return []
        found = ((vote, copies.stale(self._knowledge[vote.node][vote.column], text_fact(vote.value))) for vote in votes)
        return [vote for vote, copy in found if not copy or copy.rule != "glossary"]
