"""Link each source to the node that builds its table, within a project or across projects."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from typing import get_args

from osmo.errors import OsmoError, suggestion
from osmo.graph.graph import Graph, Reason
from osmo.progress import Warn
from osmo.project.manifest import Node, NodeKind, RelationKey
from osmo.settings.declarations import Link, Settings

SourceLinks = dict[tuple[str, str], Reason]


def producers_by_table(graph: Graph) -> dict[RelationKey, list[Node]]:
    producers = defaultdict(list)
    for node in graph.nodes.values():
        if not node.source and not node.ephemeral and node.key[1]:
            producers[node.key].append(node)
    return producers


def stitched(graph: Graph, settings: Settings, links: Sequence[Link], warn: Warn) -> Graph:
    """Return the graph with its sources linked. Each project's own `links:` apply first, and `links` override them."""
    edges: SourceLinks = {}
    conflicts = {}
    producers = producers_by_table(graph) if settings.stitch else {}
    for source in (node for node in graph.nodes.values() if node.source and node.key in producers):
        found, home = sorted(node.id for node in producers[source.key]), graph.project_of[source.id]
        within = "cross" not in (settings.stitch_scope, home.settings.stitch_scope)
        if not home.settings.stitch or not (within or any(graph.project_of[node] is not home for node in found)):
            continue
        if len(found) == 1:
            edges[found[0], source.id] = "stitched"
        else:
            conflicts[source.id] = found
    for project in graph.projects:
        for link in (link for link in project.settings.links if link not in links):
            # The link may name a project that this run does not read.
            with suppress(OsmoError):
                _apply(link, graph, edges, by_last_part=False)
    for link in links:
        try:
            _apply(link, graph, edges, by_last_part=True)
        except OsmoError as error:
            warn(f"links: {error}")
    for source_id in sorted(conflicts.keys() - {child for _, child in edges}):
        warn(
            f"{source_id} is not linked: {' and '.join(conflicts[source_id])} build the same table. "
            "Choose one under `links:` in osmo.yml."
        )
    return graph.joined(edges)


def _apply(link: Link, graph: Graph, edges: SourceLinks, *, by_last_part: bool) -> None:
    parent, child = (_resolve_end(name, graph, by_last_part) for name in (link.parent, link.child))
    if parent == child:
        raise OsmoError(f"'{link.parent}' and '{link.child}' both name {parent}. Give their full ids.")
    if not (link.remove or link.suppress):
        edges[parent, child] = "forced"
    elif parent in graph.parents[child]:
        raise OsmoError(f"the edge from {parent} to {child} is declared in dbt, and cannot be removed.")
    else:
        edges.pop((parent, child), None)


def _resolve_end(name: str, graph: Graph, by_last_part: bool) -> str:
    """Resolve one end of a link: a full id, an id without its resource type, or a name whose last part is unique."""
    if name in graph.nodes:
        return name
    nodes = graph.nodes.values()
    found = [node.id for node in nodes if name == node.id.partition(".")[2]]
    # As in a `ref`, a name without a version means the latest version.
    current = [node for node in nodes if node.latest and not node.source]
    found = found or [n.id for n in current if name.removeprefix(f"{n.kind}.") == f"{n.package}.{n.name}"]
    # A full id from a project that this run does not read must not match a node of the same name here.
    if not (name.partition(".")[0] in get_args(NodeKind) and name.count(".") > 1):
        found = found or [node.id for node in nodes if node.id.endswith(f".{name}")]
        if by_last_part or "." not in name:
            found = found or [node.id for node in nodes if node.latest and node.name == name.rpartition(".")[2]]
    if len(found) > 1:
        raise OsmoError(f"'{name}' could be {' or '.join(sorted(found)[:4])}.")
    if not found:
        raise OsmoError(f"'{name}' matches no node.{suggestion(name, graph.nodes)}")
    return found[0]
