from osmo.graph.selection import find_subject
from osmo.inheritance.values import find_column
from osmo.progress import Progress
from osmo.project.scope import Scope
from osmo.report.explanation import Explanation, explain
from osmo.resolving import resolver_for
from osmo.workspace import open_graph


def explain_column(scope: Scope, subject: str, progress: Progress) -> Explanation:
    with open_graph(scope, progress) as graph:
        node, column = find_subject(graph, subject)
        resolver = resolver_for(graph, progress, [node.id])
        knowledge = resolver.resolve()
        return explain(resolver, knowledge, find_column(knowledge, node, column))
