"""Assign each node to a layer, such as staging or marts, and to a community of related nodes."""

from collections import Counter, defaultdict

from osmo.graph.graph import Graph
from osmo.project.manifest import Node
from osmo.settings.declarations import Settings


def layer_of(node: Node, settings: Settings) -> str:
    """Return the layer that a model's name indicates, or else its folder. The result is empty if neither does."""
    return layer_by_name(node, settings) or layer_by_folder(node, settings) or _by_short_folder(node, settings)


def layer_by_name(node: Node, settings: Settings) -> str:
    layers = settings.layer_prefixes.items()
    return next((layer for layer, prefixes in layers if node.name.lower().startswith(prefixes)), "")


def layer_by_folder(node: Node, settings: Settings) -> str:
    return next((folder for folder in _folders(node) if folder in settings.layer_prefixes), "")


def layer_label(node: Node, settings: Settings) -> str:
    """Return the layer as the docs site and the export show it, where every node must have one."""
    layer = layer_of(node, settings) if node.kind == "model" else node.kind
    return "mart" if layer in ("", "marts") else layer


def _by_short_folder(node: Node, settings: Settings) -> str:
    """Find the layer from a folder that is named after the layer's prefix, such as `models/stg`."""
    layers = settings.layer_prefixes.items()
    return next((layer for folder in _folders(node) for layer, prefixes in layers if f"{folder}_" in prefixes), "")


def _folders(node: Node) -> list[str]:
    """List the folders in a node's path, innermost first."""
    return node.path.lower().split("/")[-2::-1]


def communities(graph: Graph) -> dict[str, str]:
    """Map each node to its community: its dbt group, or else its first tag, its cluster or its layer."""
    named = {node.id: str(node.config.get("group") or next(iter(node.tags), "")) for node in graph.nodes.values()}
    named |= _clusters(graph, {node for node, name in named.items() if not name})
    return {
        node.id: named[node.id] or layer_label(node, graph.project_of[node.id].settings_of(node))
        for node in graph.nodes.values()
    }


def _clusters(graph: Graph, nodes: set[str]) -> dict[str, str]:
    """Cluster nodes by the Louvain method, and name each cluster after its best-connected model."""
    edges = [(parent, node) for node in sorted(nodes) for parent in sorted(graph.parents[node]) if parent in nodes]
    degrees = Counter(end for edge in edges for end in edge)
    clusters = {node: node for node in sorted(degrees)}
    while merged := _merges([(clusters[parent], clusters[child]) for parent, child in edges]):
        clusters = {node: merged[cluster] for node, cluster in clusters.items()}
    best_first = sorted(clusters, key=lambda node: (graph.nodes[node].kind != "model", -degrees[node]))
    hubs = {clusters[node]: node for node in reversed(best_first)}
    return {node: f"around {graph.label(hubs[cluster])}" for node, cluster in clusters.items()}


def _merges(edges: list[tuple[str, str]]) -> dict[str, str]:
    """Move nodes to the neighbouring group that raises modularity most, until none moves. Return {} if none merged."""
    neighbours: dict[str, list[str]] = defaultdict(list)
    for one, other in edges:
        neighbours[one].append(other)
        neighbours[other].append(one)
    groups = {end: end for end in neighbours}
    sizes = {end: len(others) for end, others in neighbours.items()}
    has_moved = True
    while has_moved:
        has_moved = False
        for end, others in neighbours.items():
            own = groups[end]
            sizes[own] -= len(others)
            links = Counter({own: 0})
            links.update(groups[other] for other in others if other != end)
            gains = {group: 2 * len(edges) * count - sizes[group] * len(others) for group, count in links.items()}
            groups[end] = max(gains, key=gains.__getitem__)
            sizes[groups[end]] += len(others)
            has_moved |= groups[end] != own
    return groups if len(set(groups.values())) < len(groups) else {}
