"""Trace a graph as it is in the work tree."""

from collections.abc import Collection
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property

from osmo.compile.compiler import ColumnsOf, Compiled, Compiler
from osmo.graph.graph import Graph
from osmo.lineage.branches import Branches
from osmo.lineage.lineage import Lineage
from osmo.lineage.past import Past
from osmo.lineage.renames import with_new_names
from osmo.lineage.tracing import Tracer
from osmo.lineage.walk import Walk
from osmo.progress import Progress
from osmo.project.manifest import Node
from osmo.project.project import Project
from osmo.project.yaml_columns import listed_columns


@dataclass(frozen=True, eq=False, kw_only=True)
class CurrentLineage(Lineage):
    """It can also tell what the SQL gives in its other Jinja branches, and what it gave at earlier commits."""

    graph: Graph
    compilers: dict[Project, Compiler]

    @cached_property
    def branches(self) -> Branches:
        return Branches(self.graph, self, self.compilers)

    @cached_property
    def past(self) -> Past:
        return Past(self.graph, self)


def trace_graph(graph: Graph, progress: Progress, wanted: Collection[str] | None, *, rehearsal: bool) -> CurrentLineage:
    """With `wanted`, which must hold its members' ancestors, the other nodes are left out.

    A rehearsal waits for neither the warehouse nor dbt, and is good only for filling caches.
    """
    nodes = graph.nodes.keys() if wanted is None else wanted
    listed = {node: listed_columns(graph.project_of[node], graph.nodes[node]) for node in nodes}
    compilers = {project: Compiler(project, progress) for project in graph.projects}
    catalogs = {p: p.warehouse.last_known if rehearsal else p.warehouse.answer for p in graph.projects}
    lineage = CurrentLineage(catalogs, listed, graph=graph, compilers=compilers)

    def compile_node(node: Node, columns_of: ColumnsOf) -> Compiled:
        project = graph.project_of[node.id]
        return compilers[project].compile(node, columns_of, catalogs[project], start_dbt=not rehearsal)

    walk, fresh = Walk(graph, lineage, compile_node), 0
    with closing(Tracer(graph.projects[0].cache)) as tracer:
        for level in graph.levels:
            if (fresh := fresh + walk.trace([node for node in level if node in listed], tracer)) > 100:
                progress.step("Tracing columns", len(lineage.traces), len(listed))
    for project, compiler in compilers.items():
        compiler.save()
        project.cache.savers.append(compiler.save)
    if not rehearsal:
        listed |= {node: with_new_names(graph, lineage, lineage.past, lineage.branches, node) for node in listed}
    return lineage
