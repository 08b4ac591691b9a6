"""Groupings of nodes for people to browse by: layers, and communities."""

from collections import Counter

from osmo.graph.graph import Graph
from osmo.project.manifest import Node

LAYERS = ("source", "seed", "snapshot", "staging", "intermediate", "mart")
_PREFIXES = {"stg_": "staging", "int_": "intermediate"}
_FOLDERS = {"staging": "staging", "stg": "staging", "intermediate": "intermediate", "int": "intermediate"}


def layer_of(node: Node) -> str:
    if node.kind != "model":
        return node.kind
    by_prefix = (layer for prefix, layer in _PREFIXES.items() if node.name.lower().startswith(prefix))
    by_folder = (_FOLDERS[folder] for folder in reversed(node.path.lower().split("/")[:-1]) if folder in _FOLDERS)
    return next(by_prefix, None) or next(by_folder, "mart")


def communities(graph: Graph) -> dict[str, str]:
    """Each node's community by name: its dbt group, else its first tag, else its cluster, else its layer."""
    named = {node.id: str(node.config.get("group") or next(iter(node.tags), "")) for node in graph.nodes.values()}
    clusters = _clusters(graph, sorted(node for node, name in named.items() if not name))
    return {node: name or clusters.get(node) or layer_of(graph.nodes[node]) for node, name in named.items()}


def _clusters(graph: Graph, nodes: list[str]) -> dict[str, str]:
    """Louvain's communities, each named for its best-connected model."""
    # Numbers, since the order of a set of strings differs from run to run.
    numbers = {node: number for number, node in enumerate(nodes)}
    edges = sorted(
        (numbers[parent], numbers[node]) for node in nodes for parent in graph.parents[node] if parent in numbers
    )
    if not edges:
        return {}
    import networkx

    degrees = Counter(end for edge in edges for end in edge)
    clusters: dict[str, str] = {}
    for members in networkx.community.louvain_communities(networkx.Graph(edges), seed=0):
        hub = max(members, key=lambda number: (graph.nodes[nodes[number]].kind == "model", degrees[number], -number))
        clusters |= dict.fromkeys((nodes[number] for number in members), f"around {graph.label(nodes[hub])}")
    return clusters
