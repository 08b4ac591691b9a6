"""Which of the base's models and columns are the branch's, under another name."""

import re

from osmo.lineage.changes import Changes
from osmo.lineage.trace import Column, Edge
from osmo.queries.lineage_graph import ColumnRef, LineageGraph

_WORD = re.compile(r"\w+")


class Matching:
    def __init__(self, then: LineageGraph, now: LineageGraph) -> None:
        self.then, self.now = then, now
        changes = Changes((then.graph, then.lineage), (now.graph, now.lineage))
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

    def point(self, node: str, column: str) -> ColumnRef:
        """One of the base's columns as the branch calls it, in lower case."""
        node, column = self.node(node), column.lower()
        return ColumnRef(node, self.renamed.get(node, {}).get(column, column))

    def edges(self, edges: tuple[Edge, ...]) -> tuple[Edge, ...]:
        return tuple(Edge(*self.point(edge.node, edge.column), edge.kind) for edge in edges)

    def is_same(self, old: Column, new: Column) -> bool:
        """Whether they are defined alike, be the branch's inputs under their old names or their new."""
        return self._definition(new) in (self._definition(old, translated=True), self._definition(old))

    def _definition(self, column: Column, *, translated: bool = False) -> object:
        edges = tuple(Edge(self.node(edge.node), edge.column.lower(), edge.kind) for edge in column.edges)
        expression = column.expression.lower()
        if translated:
            names = {old.column: new.column for old, new in zip(edges, self.edges(edges), strict=True)}
            edges, expression = self.edges(edges), _WORD.sub(lambda word: names.get(word[0], word[0]), expression)
        # A table's alias is no part of what a column is.
        expression = re.sub(r'\b[a-z_]\w*\.(?=[a-z_"`])', "", expression) if edges else expression
        is_bare = bool(edges) and re.fullmatch(r'[\w"`]*', expression)
        return frozenset(edges), "" if is_bare else expression
