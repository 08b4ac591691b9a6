"""Build the column-level lineage of a graph as it is in the work tree."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cached_property

from msgspec import structs

from osmo.cache import Cache
from osmo.compile.compiler import ColumnsOf, Compiled, Compiler
from osmo.graph.graph import Graph, Reason
from osmo.lineage.branches import Branches
from osmo.lineage.lineage import Lineage
from osmo.lineage.past import Past
from osmo.lineage.trace import Trace
from osmo.lineage.trace_cache import Tracer
from osmo.lineage.walk import Walk
from osmo.parallel import Pool
from osmo.progress import Progress
from osmo.project.catalog import Catalog
from osmo.project.manifest import Node, RelationKey, relation_key
from osmo.project.orphans import one_to_one
from osmo.project.project import Project
from osmo.project.spelling import name_key
from osmo.project.yaml_columns import YamlColumn


@dataclass(frozen=True, eq=False, kw_only=True)
class CurrentLineage(Lineage):
    """The lineage of the work tree, with access to that of other Jinja branches and of earlier commits."""

    compilers: Mapping[Project, Compiler]
    cache: Cache
    progress: Progress

    @cached_property
    def order(self) -> list[str]:
        """Return the traced nodes, parents first."""
        return [node for node in self.graph.order if node in self.traces]

    @cached_property
    def branches(self) -> Branches:
        return Branches(self, self.compilers, self.cache)

    @cached_property
    def past(self) -> Past:
        return Past(self, self.cache, self.progress)


def trace_graph(
    graph: Graph,
    compilers: Mapping[Project, Compiler],
    cache: Cache,
    progress: Progress,
    nodes: Collection[str] | None,
    catalogs: Mapping[Project, Catalog],
    *,
    only_to_cache: bool = False,
) -> CurrentLineage:
    """Trace the whole graph, or only what `nodes` need. The result's graph also has the hard-coded edges.

    With `only_to_cache`, the call only fills the cache: dbt is never started, and the result must not be used.
    """
    lineage = CurrentLineage(graph, catalogs, compilers=compilers, cache=cache, progress=progress)

    def compile_node(node: Node, columns_of: ColumnsOf) -> Compiled:
        project = graph.project_of[node.id]
        return compilers[project].compile(
            node, columns_of, catalogs[project], hard_coded.label(node.id), start_dbt=not only_to_cache
        )

    hard_coded = _HardCoded(graph)
    with closing(Pool()) as pool:
        tracer = Tracer(cache.table("lineage", Trace), pool)
        while waiting := needed_nodes(lineage.graph, nodes) - lineage.traces.keys():
            total = len(waiting) + len(lineage.traces)
            for project, compiler in compilers.items():
                compiler.prepare(graph.nodes[node] for node in waiting if graph.project_of[node] is project)
            for node in Walk(lineage, compile_node, tracer).trace(waiting, hard_coded.label):
                # A model that hard-codes another node's table name is traced again, after that node.
                if hard_coded.is_new_reader(node, lineage.traces[node]):
                    del lineage.traces[node], lineage.relations[node]
                if tracer.misses > 100:
                    progress.step("Tracing columns", len(lineage.traces), total)
            lineage = replace(lineage, graph=graph.joined_without_cycles(dict(sorted(hard_coded.edges.items()))))
    # The workers finish in any order, which must not show in a result.
    lineage.traces.update({node: lineage.traces.pop(node) for node in lineage.order})
    lineage.listed.update({node: lineage.listed.pop(node) for node in lineage.order})
    for node in () if only_to_cache else lineage.order:
        lineage.listed[node] = _with_new_names(lineage, lineage.past, lineage.branches, node)
    return lineage


class _HardCoded:
    """The edges from tables that a model reads without `ref` or `source`. Only tracing reveals them."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._readers: set[str] = set()
        self.edges: dict[tuple[str, str], Reason] = {}

    def label(self, node: str) -> str:
        return f"{node} again" if node in self._readers else node

    def is_new_reader(self, node: str, trace: Trace) -> bool:
        if node in self._readers:
            return False
        # An unqualified table name is skipped, because its meaning depends on the session's search path.
        for path in (path for path in trace.unresolved_tables if len(path) > 1):
            builders = self._builders.get(relation_key(*[self._graph.nodes[node].database, *path][-3:]), [])
            if len(builders) == 1 and builders[0] != node:
                self.edges[builders[0], node] = "hard-coded"
                self._readers.add(node)
        return node in self._readers

    @cached_property
    def _builders(self) -> dict[RelationKey, list[str]]:
        """Map each table to the nodes that build it or, if there are none, to the sources that declare it."""
        built: dict[RelationKey, list[str]] = defaultdict(list)
        declared: dict[RelationKey, list[str]] = defaultdict(list)
        for node in self._graph.nodes.values():
            if not node.ephemeral:
                (declared if node.source else built)[node.key].append(node.id)
        return declared | built


def needed_nodes(graph: Graph, nodes: Collection[str] | None) -> set[str]:
    """Return the nodes, the other versions of the same models (which share an entry), and all their ancestors."""
    if nodes is None:
        return set(graph.nodes)
    wanted = with_versions(graph, nodes)
    return wanted | graph.ancestors(wanted)


def with_versions(graph: Graph, nodes: Collection[str]) -> set[str]:
    names = {(graph.nodes[node].package, graph.nodes[node].name) for node in nodes if graph.nodes[node].version}
    return {*nodes, *(node.id for node in graph.nodes.values() if names and (node.package, node.name) in names)}


def _with_new_names(lineage: Lineage, past: Past, branches: Branches, node_id: str) -> list[YamlColumn]:
    """Return a node's YAML columns, with each renamed column under its new name. Its `data` keeps the old name."""
    node, project, listed = lineage.graph.nodes[node_id], lineage.graph.project_of[node_id], lineage.listed[node_id]
    # A versioned model is skipped: it shares its columns with versions that may still use the old name.
    if not listed or not lineage.traces[node_id].complete or node.has_fixed_columns or node.version or node.source:
        return listed
    if {column.name for column in listed}.issubset(lineage.relations[node_id].columns):
        return listed
    present = lineage.columns(node_id)
    named = {name_key(column.name) for column in listed}
    gone = [name for name in sorted(named - present.keys()) if "{" not in name and "." not in name]
    new, key = present.keys() - named, project.entry_key(node)
    if not gone or not new or not key:
        return listed
    # osmo may have renamed the entry once already, since the last commit.
    earlier = project.record.of(key[1:]).former_columns
    pairs = {(name, earlier[name]) for name in gone if earlier.get(name) in new}
    for name in gone if past.may_have_other_code(node_id) and project.history.steps else ():
        first = past.entries(project).since(key, name)
        for revision in (past.at(project, one) for one in dict.fromkeys((project.history.head, first or 0))):
            if former := revision.changes.former.get(node_id):
                revision.trace(former)
                renamed = revision.changes.renamed(node_id)
                if (successor := renamed.get(name) or renamed.get(earlier.get(name, ""))) in new:
                    pairs.add((name, str(successor)))
                    break
    renames = one_to_one([(old, name) for old, name in pairs if not branches.may_produce(node_id, old)])

    def under_new_name(column: YamlColumn) -> YamlColumn:
        struct, dot, field = column.name.partition(".")
        name = renames.get(name_key(struct))
        return structs.replace(column, name=present[name].name + dot + field) if name else column

    return list(map(under_new_name, listed))
