"""Decide whether a node is known not to have a column."""

from functools import cache

from osmo.graph.traversal import reachable
from osmo.lineage.build import CurrentLineage
from osmo.project.spelling import is_pseudo_column, name_key
from osmo.references.jinja_text import word_pattern


class Lacking:
    def __init__(self, lineage: CurrentLineage) -> None:
        self._lineage, self._graph = lineage, lineage.graph
        self._producers = {
            node: parents
            for node in lineage.order
            if lineage.graph.nodes[node].source and (parents := lineage.graph.parents[node])
        }
        self.lacks = cache(self._lacks)
        # The columns that a table in the warehouse still has, though its SQL or that of a model upstream has lost them.
        self.stale: dict[str, set[str]] = {}
        # The (node, column) of each column that this run lacks, but that another Jinja branch may give.
        self.doubtful: set[tuple[str, str]] = set()
        below = self._graph.descendants(self._producers) | self._producers.keys()
        for node in (node for node in lineage.order if node in below):
            if names := self._stale_columns(node):
                self.stale[node] = names

    def _lacks(self, node: str, name: str) -> bool:
        name, lineage = name_key(name), self._lineage
        if node not in lineage.traces or is_pseudo_column(name):
            return False
        column = name if name in lineage.columns(node) else name.partition(".")[0]
        if column in lineage.columns(node):
            return column in self.stale.get(node, ())
        return all(self._is_absent(one, column) for one in self._producers.get(node, [node]))

    def is_unselected(self, node: str, name: str) -> bool:
        """Return whether a snapshot's query lacks a column. Its table may well still have it."""
        trace = self._lineage.selected.get(node)
        names = {name_key(column.name) for column in trace.columns} if trace else set()
        is_absent = bool(trace and trace.complete) and name_key(name).partition(".")[0] not in names
        return is_absent or self.lacks(node, name)

    def has_lost(self, node: str, name: str) -> bool:
        """Return whether a node, or one that it selects all columns from, had a column at the base."""
        nodes = {node, *reachable([node], self._lineage.branches.starred_parents)} if node in self._graph.nodes else ()
        return any(self._had(one, name_key(name).partition(".")[0]) for one in nodes)

    def _is_absent(self, node: str, name: str) -> bool:
        lineage = self._lineage
        if node not in lineage.traces or not lineage.traces[node].complete or name in lineage.columns(node):
            return False
        if lineage.branches.may_produce(node, name):
            self.doubtful.add((node, name))
            return False
        # A star may pass on a column that a source has gained since the catalog was saved.
        for one in reachable([node], lineage.branches.starred_parents):
            is_old = self._graph.nodes[one].source and not lineage.traces[one].complete and one not in self._producers
            if is_old and any(name_key(column.name) == name for column in lineage.listed[one]):
                return False
        return True

    def _stale_columns(self, node: str) -> set[str]:
        lineage = self._lineage
        if producers := self._producers.get(node):
            return {
                name
                for name in lineage.columns(node)
                if all(self.lacks(one, name) for one in producers)
                # A loader may add columns of its own to the table.
                if not lineage.table(node) or any(self._had(one, name) for one in producers)
            }
        lost = {name for parent in self._graph.parents[node] for name in self.stale.get(parent, ())}
        return {
            name
            for name in lost & lineage.columns(node).keys()
            if not word_pattern(name).search(lineage.sql.get(node, name))
            if any(name in self.stale.get(edge.node, ()) for edge in lineage.columns(node)[name].inputs)
        }

    def _had(self, node: str, name: str) -> bool:
        """Return whether a model had a column at the base."""
        project, past = self._graph.project_of[node], self._lineage.past
        if name in self.stale.get(node, ()):
            return True
        if not project.history.steps or not past.may_have_other_code(node):
            return False
        base = past.at(project, 0)
        if former := base.changes.former.get(node):
            base.trace(former)
        return bool(former and name in base.lineage.columns(former))
