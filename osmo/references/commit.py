"""Find what the files of one commit break, looking no further than they can reach."""

from collections.abc import Callable, Collection

from osmo.lineage.build import CurrentLineage
from osmo.project.project import Project
from osmo.references.breaks import Break
from osmo.references.broken import Broken
from osmo.references.index import References


def commit_breaks(
    trace: Callable[[Collection[str]], CurrentLineage], project: Project, paths: Collection[str], touched: set[str]
) -> list[Break]:
    """`paths` are the project's changed files, and `touched` the nodes that they define."""
    references = References(trace(touched))
    graph = references.graph
    nodes = touched | {one.node for one in references.outside_entries if one.project is project and one.file in paths}
    has_tests = not set(project.listing.in_folders("test", "analysis")).isdisjoint(paths)
    if has_tests:
        nodes |= {parent for query in references.unbuilt if query.file in paths for parent in query.node.parents}
    lineage = references.lineage
    names = {node: (_former_columns(lineage, node), set(lineage.columns(node))) for node in touched}
    if gaining := {node for node, (then, now) in names.items() if now - then}:
        # A new column can make a name ambiguous, a union uneven or a contract unmet.
        below = graph.descendants(gaining)
        traces = trace(below).traces
        nodes |= {node for node in below if traces[node].invalid or graph.nodes[node].contracted}
    if losing := {node for node, (then, now) in names.items() if then - now}:
        nodes |= losing | graph.descendants(losing)
        # A relationships test is declared on one node and names a column of another.
        nodes |= references.referring_to(nodes)
    nodes &= graph.nodes.keys()
    return Broken(References(trace(nodes))).find(nodes, unbuilt=has_tests or bool(losing))


def _former_columns(lineage: CurrentLineage, node: str) -> set[str]:
    """Return a node's columns at the last commit, or its present ones if it is new or has not changed."""
    project = lineage.graph.project_of[node]
    if project.history.steps and lineage.past.may_be_edited(node):
        revision = lineage.past.at(project, project.history.head)
        if node in revision.graph.nodes:
            revision.trace(node)
            return set(revision.lineage.columns(node))
    return set(lineage.columns(node))
