"""lineage.json: all that lies upstream and downstream of each node, tests among them."""

from osmo.graph.graph import generations
from osmo.graph.traversal import reach_counts
from osmo.progress import Progress
from osmo.queries.lineage_graph import LineageGraph

# The lists grow with the square of a graph's depth: a chain of 10,000 models would take gigabytes.
_MOST_PAIRS = 2_000_000
_ABOUT = "By dbt unique id. `parents` and `children` are direct; `ancestors` and `descendants` are transitive."


def lineage_json(web: LineageGraph, progress: Progress) -> dict[str, object]:
    graph = web.graph
    given = {**graph.parents, **{one.id: one.parents for one in web.consumers.values()}}
    parents = {node: sorted(parent for parent in given[node] if parent in given) for node in sorted(given)}
    answer: dict[str, object] = {"description": _ABOUT, "parents": parents, "children": _turned(parents)}
    if (pairs := sum(reach_counts([*graph.order, *web.consumers], parents).values())) > _MOST_PAIRS:
        progress.notice(f"lineage.json has only direct parents and children: all ancestors would be {pairs:,} entries.")
        return answer
    ancestors = {node: sorted(far for found in generations([node], parents) for far in found) for node in parents}
    return answer | {"ancestors": ancestors, "descendants": _turned(ancestors)}


def _turned(edges: dict[str, list[str]]) -> dict[str, list[str]]:
    turned: dict[str, list[str]] = {node: [] for node in edges}
    for node, others in edges.items():
        for other in others:
            turned[other].append(node)
    return turned
