"""Which of the base's models and columns are the branch's, under another name."""

from collections.abc import Iterable

from osmo.checks.findings import Finding
from osmo.lineage.build import CurrentLineage
from osmo.lineage.changes import Changes
from osmo.project.spelling import name_key
from osmo.queries.lineage_graph import ColumnRef, LineageGraph


class Matching:
    def __init__(self, then: CurrentLineage, now: LineageGraph) -> None:
        self.then, self.now = LineageGraph(then), now
        changes = self.changes = Changes(then, now.lineage)
        # The base's id of each of the branch's nodes that it had.
        self._nodes, self.former = changes.successors, changes.former
        # By the branch's node: the new name of each renamed column, both in lower case.
        self.renamed = {
            node: changes.renamed(node) for node in now.graph.order if node in self.former and self.is_comparable(node)
        }

    def is_comparable(self, node: str) -> bool:
        return self.now.lineage.traces[node].complete and self.then.lineage.traces[self.former[node]].complete

    def node(self, old: str) -> str:
        return self._nodes.get(old, old)

    def ref(self, node: str, column: str) -> ColumnRef:
        """One of the base's columns as the branch calls it, in lower case."""
        node, column = self.node(node), name_key(column)
        return ColumnRef(node, self.renamed.get(node, {}).get(column, column))

    def new_findings(self, then: Iterable[Finding], now: Iterable[Finding]) -> list[Finding]:
        """A finding is known by its rule and subject, so moved lines and renamed models or columns bring none."""
        known = {
            (old.rule, subject, self.node(old.about))
            for old in then
            for subject in (self.ref(old.node, old.column), ColumnRef(self.node(old.node), name_key(old.column)))
        }
        return [one for one in now if (one.rule, ColumnRef(one.node, name_key(one.column)), one.about) not in known]
