"""Edges from nodes whose tables a model names outright, with no `ref` or `source`. Only tracing shows them."""

from collections import defaultdict
from functools import cached_property

from osmo.cache import digest
from osmo.graph.graph import Graph, Reason
from osmo.lineage.lineage import Lineage
from osmo.project.manifest import RelationKey, relation_key


class HardCoded:
    def __init__(self, graph: Graph) -> None:
        self._graph, self._cache = graph, graph.projects[0].cache
        # By model: a digest of its SQL, and the tables that it names. Kept so that the next run traces once.
        self._named = self._cache.load("hard-coded", dict[str, tuple[str, list[RelationKey]]]) or {}
        self._rounds = 0

    def joined(self) -> Graph:
        return self._graph.joined_without_cycles(self._edges())

    def learn(self, lineage: Lineage) -> bool:
        """True if the lineage shows other edges than it was traced with."""
        named, edges = dict(self._named), self._edges()
        for node, trace in lineage.traces.items():
            if trace.unresolved_tables or node in named:
                sql, database = digest(lineage.sql.get(node)), self._graph.nodes[node].database
                then, tables = named.get(node, ("", []))
                # A bare name depends on the session's search path.
                found = (relation_key(*[database, *path][-3:]) for path in trace.unresolved_tables if len(path) > 1)
                self._named[node] = sql, sorted({*(tables if then == sql else ()), *found})
        if self._named != named:
            self._cache.store("hard-coded", self._named)
        self._rounds += 1
        return self._rounds < 3 and self._edges() != edges

    def _edges(self) -> dict[tuple[str, str], Reason]:
        return {
            (builders[0], node): "hard-coded"
            for node, (_, tables) in self._named.items()
            if node in self._graph.nodes
            for table in tables
            if len(builders := self._builders.get(table, [])) == 1 and builders[0] != node
        }

    @cached_property
    def _builders(self) -> dict[RelationKey, list[str]]:
        """The nodes that stand for each table; a source only if nothing here builds it."""
        built: dict[RelationKey, list[str]] = defaultdict(list)
        declared: dict[RelationKey, list[str]] = defaultdict(list)
        for node in self._graph.nodes.values():
            if not node.ephemeral:
                (declared if node.source else built)[node.key].append(node.id)
        return declared | built
