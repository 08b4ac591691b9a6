"""From a command's options to the graph that it works on."""

from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress

from osmo import cache
from osmo.cache import Cache
from osmo.errors import OsmoError
from osmo.graph.graph import Graph, build_graph
from osmo.knowledge.resolver import Resolver
from osmo.lineage.hard_coded import HardCoded
from osmo.lineage.lineage import trace_graph
from osmo.progress import Progress
from osmo.project.bootstrap import with_managed_sources
from osmo.project.folder import read_folder
from osmo.project.project import open_project, read_settings
from osmo.project.scope import Scope, home_of


@contextmanager
def open_graph(scope: Scope, progress: Progress, *, detailed: bool = False, bootstrap: bool = False) -> Iterator[Graph]:
    """`detailed` asks for tests and exposures that are up to date; `bootstrap` for the managed sources' new tables."""
    folder = read_folder(home_of(scope))
    settings = read_settings(folder, scope.invocation, scope.flags, progress)
    with ExitStack() as stack:
        store = Cache(folder.root / cache.FOLDER)
        project = stack.enter_context(
            open_project(folder, scope.invocation, settings, store, progress, detailed=detailed)
        )
        yield build_graph([with_managed_sources(project) if bootstrap else project])


def resolver_for(graph: Graph, progress: Progress, nodes: Collection[str] | None = None) -> Resolver:
    """A resolver for the whole graph, or for no more of it than these nodes need.

    Its graph also has the edges from tables that models name outright.
    """
    if any(project.settings.glossary for project in graph.projects):
        nodes = None
    warehouses = [project.warehouse for project in graph.projects]
    if any(warehouse.is_asking for warehouse in warehouses) and all(w.last_known().tables for w in warehouses):
        # While the warehouse answers, fill the caches: it has seldom changed much since it was last seen.
        with suppress(OsmoError):
            _resolver(graph, progress, nodes, rehearsal=True).resolve(glossary=False)
    return _resolver(graph, progress, nodes, rehearsal=False)


def _resolver(graph: Graph, progress: Progress, nodes: Collection[str] | None, *, rehearsal: bool) -> Resolver:
    hard_coded = HardCoded(graph)
    while True:
        joined = hard_coded.joined()
        lineage = trace_graph(joined, progress, None if nodes is None else _needed(joined, nodes), rehearsal=rehearsal)
        if not hard_coded.learn(lineage):
            return Resolver(joined, lineage, progress)


def _needed(graph: Graph, nodes: Collection[str]) -> set[str]:
    """The nodes, the other versions that share their entries, and the ancestors of all."""
    names = {(graph.nodes[node].package, graph.nodes[node].name) for node in nodes if graph.nodes[node].version}
    wanted = {
        *nodes,
        *(node.id for node in graph.nodes.values() if node.version and (node.package, node.name) in names),
    }
    return wanted | graph.ancestors(wanted)
