"""Find `ref` and `source` calls, and the nodes that they name."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from osmo.graph.graph import Graph
from osmo.project.manifest import Node
from osmo.project.project import Project

# The quotes are escaped where the call is inside a string, as in a hook.
_CALL = re.compile(
    r"""\b(ref|source)\s*\(\s*\\?['"]([^'"\\]+)\\?['"](?:\s*,\s*\\?['"]([^'"\\]+)\\?['"])?"""
    r"""(?:\s*,\s*v(?:ersion)?\s*=\s*['"]?([\w.]+)['"]?)?\s*,?\s*\)"""
)


class Call(NamedTuple):
    source: str
    package: str
    name: str
    version: str
    # The offset of the name.
    start: int


def calls_in(text: str, start: int = 0, end: int | None = None) -> Iterator[Call]:
    for found in _CALL.finditer(text, start, len(text) if end is None else end):
        last, scope = (3, found[2]) if found[3] else (2, "")
        source, package = (scope, "") if found[1] == "source" else ("", scope)
        yield Call(source, package, found[last], found[4] or "", found.start(last))


def call_of(node: Node) -> str:
    version = f", v={node.version!r}" if node.version else ""
    return f"source({node.source!r}, {node.name!r})" if node.source else f"ref({node.name!r}{version})"


class NodeFinder:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph

    def find(self, project: Project, call: Call) -> Node | None:
        found = [
            node
            for node in self._named.get((call.source, call.name), ())
            if node.id in project.manifest.nodes or call.package == node.package
            if call.package in ("", node.package) and (node.version == call.version if call.version else node.latest)
        ]
        return min(found, key=lambda node: node.package != project.name, default=None)

    def first_in(self, project: Project, text: object) -> Node | None:
        return next((self.find(project, call) for call in calls_in(str(text))), None)

    @cached_property
    def _named(self) -> dict[tuple[str, str], list[Node]]:
        named = defaultdict(list)
        for node in self._graph.nodes.values():
            named[node.source, node.name].append(node)
        return named
