"""Which of the base's models and columns are the branch's, under another name."""

import re

from msgspec.structs import replace

from osmo.lineage.renames import definition_of, one_to_one
from osmo.lineage.trace import Column, Edge
from osmo.project.discretion import Discretion
from osmo.project.manifest import Node
from osmo.questions.web import Point, Web

_WORD = re.compile(r"\w+")
_SAME_CODE = 80
# Beyond this many pairs of models, only identical code shows a rename.
_MOST_PAIRS = 10_000


class Matching:
    def __init__(self, then: Web, now: Web) -> None:
        self.then, self.now = then, now
        self._discretions = {project: Discretion(project) for project in (*then.graph.projects, *now.graph.projects)}
        self._nodes = _renamed_nodes(then, now)
        # The base's id of each of the branch's nodes that it had.
        self.former = {node: node for node in now.graph.nodes if node in then.graph.nodes}
        self.former |= {new: old for old, new in self._nodes.items()}
        # By the branch's node: the new name of each renamed column, both in lower case.
        self.renamed: dict[str, dict[str, str]] = {}
        for node in now.graph.order:
            if node in self.former and self.is_comparable(node):
                self._match_columns(node)

    def is_comparable(self, node: str) -> bool:
        return self.now.lineage.traces[node].complete and self.then.lineage.traces[self.former[node]].complete

    def masked(self, node: str, text: str) -> str:
        """Compiled SQL of a node on either side, without the environment's values."""
        for home in (self.now.graph.homes[node], self.then.graph.homes[self.former[node]]):
            text = self._discretions[home].text(text)
        return text

    def node(self, old: str) -> str:
        return self._nodes.get(old, old)

    def point(self, node: str, column: str) -> Point:
        """One of the base's columns as the branch calls it, in lower case."""
        node, column = self.node(node), column.lower()
        return Point(node, self.renamed.get(node, {}).get(column, column))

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
        return definition_of(replace(column, edges=edges, expression=expression))

    def _match_columns(self, node: str) -> None:
        old, new = self.then.columns(self.former[node]), self.now.columns(node)
        gone, fresh = old.keys() - new.keys(), new.keys() - old.keys()
        if not gone or not fresh:
            return
        defined: dict[object, list[str]] = {}
        for name in fresh:
            defined.setdefault(self._definition(new[name]), []).append(name)
        # A seed's or a source's columns have no definition to go by.
        defined.pop(None, None)
        defined.pop(self._definition(Column("")), None)
        pairs = [(name, to) for name in gone for to in defined.get(self._definition(old[name], translated=True), ())]
        self.renamed[node] = one_to_one(pairs)


def _renamed_nodes(then: Web, now: Web) -> dict[str, str]:
    gone = [node for node in then.graph.nodes.values() if node.id not in now.graph.nodes and node.raw_code]
    fresh = [node for node in now.graph.nodes.values() if node.id not in then.graph.nodes and node.raw_code]
    by_code: dict[tuple[str, str], list[Node]] = {}
    for node in fresh:
        by_code.setdefault((node.package, node.raw_code.strip()), []).append(node)
    same = one_to_one(
        [(old.id, new.id) for old in gone for new in by_code.get((old.package, old.raw_code.strip()), ())]
    )
    gone, taken = [node for node in gone if node.id not in same], set(same.values())
    if not gone or not 0 < len(gone) * len(fresh) <= _MOST_PAIRS:
        return same
    from rapidfuzz.fuzz import ratio

    def is_alike(old: Node, new: Node) -> bool:
        # Short models look alike whatever they read.
        parents = {same.get(parent, parent) for parent in old.parents}
        is_related = old.package == new.package and not parents.isdisjoint(new.parents)
        return is_related and bool(ratio(old.raw_code, new.raw_code, score_cutoff=_SAME_CODE))

    return same | one_to_one(
        [(old.id, new.id) for old in gone for new in fresh if new.id not in taken and is_alike(old, new)]
    )
