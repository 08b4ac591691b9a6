"""From a graph to its lineage, and a resolver for its columns."""

from collections.abc import Collection
from contextlib import suppress
from typing import TYPE_CHECKING

from osmo.errors import OsmoError
from osmo.graph.changed_files import naming_outright
from osmo.graph.graph import Graph
from osmo.lineage.build import CurrentLineage, trace_graph
from osmo.lineage.hard_coded import HardCoded
from osmo.progress import Progress

if TYPE_CHECKING:
    from osmo.inheritance.resolver import Resolver


def resolver_for(graph: Graph, progress: Progress, nodes: Collection[str] | None = None) -> "Resolver":
    """A resolver for the whole graph, or for no more of it than these nodes need."""
    from osmo.inheritance.resolver import Resolver

    if graph.projects[0].settings.glossary:
        nodes = None
    warehouses = [project.warehouse for project in graph.projects]
    if any(warehouse.is_asking for warehouse in warehouses) and all(w.last_known.tables for w in warehouses):
        # While the warehouse answers, fill the caches: it has seldom changed much since it was last seen.
        with suppress(OsmoError):
            traced(graph, progress, nodes, rehearsal=True)
    return Resolver(*traced(graph, progress, nodes), progress)


def traced(
    graph: Graph, progress: Progress, nodes: Collection[str] | None = None, *, rehearsal: bool = False
) -> tuple[Graph, CurrentLineage]:
    """The graph that comes back also has the edges from tables that models name outright."""
    hard_coded = HardCoded(graph)
    while True:
        joined = hard_coded.joined()
        lineage = trace_graph(joined, progress, None if nodes is None else _needed(joined, nodes), rehearsal=rehearsal)
        if not hard_coded.learn(lineage):
            return joined, lineage


def reached(graph: Graph, nodes: set[str], progress: Progress) -> set[str]:
    """The nodes and all that lies downstream, also where a model names a table outright. Only tracing shows those."""
    found, looked_at = nodes | graph.descendants(nodes), set[str]()
    while suspects := naming_outright(graph, found) - found - looked_at:
        looked_at |= suspects
        found |= traced(graph, progress, looked_at)[0].descendants(found)
    return found


def _needed(graph: Graph, nodes: Collection[str]) -> set[str]:
    """The nodes, the other versions that share their entries, and the ancestors of all."""
    names = {(graph.nodes[node].package, graph.nodes[node].name) for node in nodes if graph.nodes[node].version}
    wanted = {
        *nodes,
        *(node.id for node in graph.nodes.values() if node.version and (node.package, node.name) in names),
    }
    return wanted | graph.ancestors(wanted)
