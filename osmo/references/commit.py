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
    if losing := {node for node in touched if _has_lost_columns(references.lineage, node)}:
        nodes |= losing | graph.descendants(losing)
        # A relationships test is declared on one node and names a column of another.
        nodes |= references.referring_to(nodes)
    nodes &= graph.nodes.keys()
    return Broken(References(trace(nodes))).find(nodes, unbuilt=has_tests or bool(losing))


def _has_lost_columns(lineage: CurrentLineage, node: str) -> bool:
    project = lineage.graph.project_of[node]
    if not project.history.steps or not lineage.past.may_be_edited(node):
        return False
    revision = lineage.past.at(project, project.history.head)
    if node not in revision.graph.nodes:
        return False
    revision.trace(node)
    return not revision.lineage.columns(node).keys() <= lineage.columns(node).keys()
