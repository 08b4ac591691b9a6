"""Report the links between projects, the unlinked sources, and sources that differ from the model behind them."""

from collections import defaultdict

from msgspec import Struct

from osmo.graph.graph import Graph
from osmo.graph.source_links import producers_by_table
from osmo.lineage.lineage import Lineage
from osmo.lineage.source_drift import SourceDrift, source_drift
from osmo.project.manifest import Node
from osmo.queries.lineage import LineageEdge

_PARTS = ("database", "schema", "identifier")
# The similarity, out of 100, at which a table name counts as a misspelling of another in the same schema.
_MISSPELT = 90


class NearMiss(Struct, frozen=True):
    id: str
    key: str
    differs: str


class Unmatched(Struct, frozen=True):
    source: str
    key: str
    near_misses: list[NearMiss]


class Links(Struct, frozen=True):
    projects: list[str]
    declared: int
    # The number of stitched or forced edges.
    inferred: int
    hard_coded: int
    cross_project: int
    # The inferred edges, and the declared ones between projects.
    links: list[LineageEdge]
    unmatched: list[Unmatched]
    drift: list[SourceDrift]


def links(lineage: Lineage) -> Links:
    graph = lineage.graph
    edges = [
        LineageEdge(parent, child, graph.edge_kind(parent, child))
        for child in graph.order
        for parent in graph.parents[child]
    ]
    crossing = {edge for edge in edges if graph.project_name(edge.parent) != graph.project_name(edge.child)}
    inferred = {edge for edge in edges if edge.kind in ("stitched", "forced")}
    producers: dict[str, list[Node]] = defaultdict(list)
    for node in (node for nodes in producers_by_table(graph).values() for node in nodes):
        for name in {node.key[2], node.name.lower()}:
            producers[name].append(node)
    sources = (node for node in graph.nodes.values() if node.source and not graph.parents[node.id])
    return Links(
        projects=[project.name for project in graph.projects],
        declared=sum(edge.kind == "declared" for edge in edges),
        inferred=len(inferred),
        hard_coded=sum(edge.kind == "hard-coded" for edge in edges),
        cross_project=len(crossing),
        links=[edge for edge in edges if edge in crossing or edge in inferred],
        unmatched=sorted((_unmatched(graph, source, producers) for source in sources), key=lambda one: one.source),
        drift=list(source_drift(lineage, lineage.traces)),
    )


def _unmatched(graph: Graph, source: Node, producers: dict[str, list[Node]]) -> Unmatched:
    from rapidfuzz import fuzz, process

    alike = process.extract(source.key[2], list(producers), scorer=fuzz.ratio, score_cutoff=_MISSPELT, limit=None)
    misspelt = (node for name, *_ in alike for node in producers[name] if node.key[:2] == source.key[:2])
    misses = []
    for node in {node.id: node for node in (*producers.get(source.key[2], ()), *misspelt)}.values():
        parts = [part for part, ours, theirs in zip(_PARTS, source.key, node.key, strict=True) if ours != theirs]
        # A model that is downstream of the source cannot be the one that builds its table.
        if not parts or not graph.is_ancestor(source.id, node.id):
            differs = f"another {' and '.join(parts)}" if parts else "the same table, but not linked"
            misses.append((len(parts), node.id, NearMiss(node.id, ".".join(node.key), differs)))
    return Unmatched(source.id, ".".join(source.key), [miss for *_, miss in sorted(misses)[:5]])
