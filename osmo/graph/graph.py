"""The nodes of one or more projects, and the edges between them."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

from osmo.graph.traversal import ranks_in, reachable
from osmo.project.manifest import Node, RelationKey
from osmo.project.project import Project

Reason = Literal["hard-coded", "conditional", "stitched", "forced"]


@dataclass(frozen=True, eq=False)
class Graph:
    projects: tuple[Project, ...]
    nodes: dict[str, Node]
    # The project in which each node was found.
    project_of: dict[str, Project]
    parents: dict[str, tuple[str, ...]]
    # The edges, as (parent, child), that no `ref` or `source` declares.
    undeclared: Mapping[tuple[str, str], Reason] = field(default_factory=dict)
    # The project that the command runs in. Its nodes are preferred when a name is ambiguous.
    home: Project | None = None

    def joined(self, edges: Mapping[tuple[str, str], Reason]) -> "Graph":
        new = {edge: reason for edge, reason in edges.items() if edge[0] not in self.parents[edge[1]]}
        parents = dict(self.parents)
        for parent, child in new:
            parents[child] += (parent,)
        return replace(self, parents=parents, undeclared={**self.undeclared, **new}) if new else self

    def joined_without_cycles(self, edges: Mapping[tuple[str, str], Reason]) -> "Graph":
        """Add the edges that close no cycle. A model may read what the last run left in a downstream table."""
        graph = self.joined(edges)
        if graph is not self and any(graph.rank[parent] > graph.rank[child] for parent, child in edges):
            return self.joined(
                {edge: why for edge, why in edges.items() if edge[0] not in graph.descendants([edge[1]])}
            )
        return graph

    @cached_property
    def children(self) -> dict[str, list[str]]:
        children: dict[str, list[str]] = {node: [] for node in self.nodes}
        for node, parents in self.parents.items():
            for parent in parents:
                children[parent].append(node)
        return children

    @cached_property
    def levels(self) -> list[list[str]]:
        """Group the nodes into levels, each node after its parents. A cycle starts at a source, if it has one."""
        waiting = {node: len(parents) for node, parents in self.parents.items()}
        level = sorted(node for node, parents_left in waiting.items() if not parents_left)
        levels = []
        while waiting:
            level = level or [self._cycle_start(waiting)]
            levels.append(level)
            for node in level:
                del waiting[node]
            ready = []
            for child in (child for node in level for child in self.children[node] if child in waiting):
                waiting[child] -= 1
                if not waiting[child]:
                    ready.append(child)
            level = sorted(ready)
        return levels

    @cached_property
    def order(self) -> list[str]:
        return [node for level in self.levels for node in level]

    @cached_property
    def rank(self) -> dict[str, int]:
        return {node: rank for rank, node in enumerate(self.order)}

    @cached_property
    def ancestry(self) -> dict[str, int]:
        """Map each node to a bit mask of its ancestors' ranks. On a deep graph, sets would take quadratic space."""
        masks: dict[str, int] = {}
        for node in self.order:
            mask = 0
            for parent in self.parents[node]:
                if parent in masks:
                    mask |= masks[parent] | 1 << self.rank[parent]
            masks[node] = mask
        return masks

    @cached_property
    def by_table(self) -> dict[tuple[Project, RelationKey], list[str]]:
        """Map each table of a project to the nodes that stand for it, the furthest downstream first."""
        nodes: dict[tuple[Project, RelationKey], list[str]] = {}
        for node in reversed(self.order):
            nodes.setdefault((self.project_of[node], self.nodes[node].key), []).append(node)
        return nodes

    def edge_kind(self, parent: str, child: str) -> Reason | Literal["declared"]:
        return self.undeclared.get((parent, child), "declared")

    def mask(self, nodes: Iterable[str]) -> int:
        return sum(1 << self.rank[node] for node in set(nodes))

    def is_ancestor(self, ancestor: str, node: str) -> bool:
        return ancestor in self.nodes and bool(self.ancestry[node] >> self.rank[ancestor] & 1)

    def label(self, node: str) -> str:
        """Return a node's short name. Anything that is not a node, such as the dictionary, is returned as is."""
        return self.nodes[node].label if node in self.nodes else node

    def project_name(self, node: str) -> str:
        """Return the name of a node's project. A dbt Mesh or dbt-loom stub has no file and belongs to another."""
        return self.project_of[node].name if self.nodes[node].path else self.nodes[node].package

    def ancestors(self, nodes: Iterable[str], depth: int | None = None) -> set[str]:
        return reachable(nodes, self.parents.__getitem__, depth)

    def descendants(self, nodes: Iterable[str], depth: int | None = None) -> set[str]:
        return reachable(nodes, self.children.__getitem__, depth)

    def upstream_projects(self, project: Project) -> set[Project]:
        """Return the other projects whose nodes this project reads, directly or indirectly."""
        return reachable([project], self._parent_projects.__getitem__)

    @cached_property
    def _parent_projects(self) -> dict[Project, set[Project]]:
        parents: dict[Project, set[Project]] = {project: set() for project in self.projects}
        for node, project in self.project_of.items() if len(parents) > 1 else ():
            parents[project].update(self.project_of[parent] for parent in self.parents[node])
        return parents

    def _cycle_start(self, waiting: Mapping[str, int]) -> str:
        node, path = min(waiting), dict[str, None]()
        while node not in path:
            path[node] = None
            node = min(parent for parent in self.parents[node] if parent in waiting)
        cycle = list(path)[list(path).index(node) :]
        return min(cycle, key=lambda member: (not self.nodes[member].source, member))


def build_graph(projects: Sequence[Project]) -> Graph:
    nodes: dict[str, Node] = {}
    project_of = {}
    for project in projects:
        for node in project.manifest.nodes.values():
            # Another project's model may also appear here as a stub or in a package. Prefer its own project's node.
            if node.id not in nodes or node.package == project.name or (node.path and not nodes[node.id].path):
                nodes[node.id], project_of[node.id] = node, project
    parents = {node.id: tuple(p for p in node.parents if p in nodes and p != node.id) for node in nodes.values()}
    graph = Graph(tuple(projects), nodes, project_of, parents)
    return graph.joined_without_cycles(_conditional_edges(graph))


def _conditional_edges(graph: Graph) -> dict[tuple[str, str], Reason]:
    """Find the edges in Jinja branches that dbt did not take, whose `ref` and `source` calls it does not record."""
    named: dict[tuple[Project, str, str], list[str]] = {}
    edges: dict[tuple[str, str], Reason] = {}
    for node in (node for node in graph.nodes.values() if node.references and node.may_branch):
        declared = {(graph.nodes[parent].source, graph.nodes[parent].name) for parent in graph.parents[node.id]}
        for reference in sorted(node.references - declared):
            if not named:
                for other in (other for other in graph.nodes.values() if other.latest):
                    named.setdefault((graph.project_of[other.id], other.source, other.name), []).append(other.id)
            found = named.get((graph.project_of[node.id], *reference), [])
            if len(found) == 1 and found[0] != node.id:
                edges[found[0], node.id] = "conditional"
    return edges


class UpstreamIndex:
    def __init__(self, graph: Graph, facts_of: Callable[[str], Iterable[str]]) -> None:
        """`facts_of` is called at most once per node, when one of the node's descendants is first looked up."""
        self._graph, self._facts_of = graph, facts_of
        self._indexed = 0
        self._holders: dict[str, list[int]] = defaultdict(list)

    def has(self, node: str, fact: str) -> bool:
        ancestors = self._graph.ancestry[node]
        for rank in ranks_in(ancestors & ~self._indexed):
            for held in self._facts_of(self._graph.order[rank]):
                self._holders[held].append(rank)
        self._indexed |= ancestors
        return any(ancestors >> rank & 1 for rank in self._holders.get(fact, ()))
