"""Join projects where one declares as a source the table that another builds."""

from collections import defaultdict
from collections.abc import Sequence

from osmo.errors import suggestion
from osmo.graph.graph import Graph, Reason
from osmo.progress import Progress
from osmo.project.manifest import Node, RelationKey
from osmo.settings.declarations import Link, Settings

Seams = dict[tuple[str, str], Reason]


def producers_by_table(graph: Graph) -> dict[RelationKey, list[Node]]:
    producers = defaultdict(list)
    for node in graph.nodes.values():
        if not node.source and not node.ephemeral and node.key[1]:
            producers[node.key].append(node)
    return producers


def stitched(graph: Graph, settings: Settings, links: Sequence[Link], progress: Progress) -> Graph:
    edges: Seams = {}
    rivals = {}
    producers = producers_by_table(graph) if settings.stitch else {}
    for source in (node for node in graph.nodes.values() if node.source and node.key in producers):
        found = producers[source.key]
        if settings.stitch_scope == "cross":
            found = [node for node in found if graph.homes[node.id] is not graph.homes[source.id]]
        if len(found) == 1:
            edges[found[0].id, source.id] = "stitched"
        elif found:
            rivals[source.id] = sorted(node.id for node in found)
    for link in links:
        _apply(link, graph, edges, progress)
    for source_id in sorted(rivals.keys() - {child for _, child in edges}):
        progress.notice(
            f"{source_id} is not linked: {' and '.join(rivals[source_id])} build the same table. "
            "Choose one under `links:` in osmo.yml."
        )
    return graph.joined(edges)


def _apply(link: Link, graph: Graph, edges: Seams, progress: Progress) -> None:
    parent, child = _end(link.parent, graph, progress), _end(link.child, graph, progress)
    if not parent or not child or parent == child:
        return
    if not (link.remove or link.suppress):
        edges[parent, child] = "forced"
    elif parent in graph.parents[child]:
        progress.notice(f"links: the edge from {parent} to {child} is declared in dbt, and cannot be removed.")
    else:
        edges.pop((parent, child), None)


def _end(name: str, graph: Graph, progress: Progress) -> str | None:
    """A full id, an id without its type, or anything whose last part names exactly one node."""
    if name in graph.nodes:
        return name
    found = [node for node in graph.nodes if node.endswith(f".{name}")]
    found = found or [node.id for node in graph.nodes.values() if node.name == name.rpartition(".")[2]]
    # A full id of a project that this run does not read must not fall to a namesake here.
    if len(found) == 1 and not (name.startswith(("model.", "seed.", "snapshot.", "source.")) and name.count(".") > 1):
        return found[0]
    cause = (
        f"could be {' or '.join(found[:4])}." if len(found) > 1 else f"names no node.{suggestion(name, graph.nodes)}"
    )
    progress.notice(f"links: '{name}' {cause}")
    return None
