from msgspec import Struct

from osmo.inheritance.resolver import Inheritance
from osmo.project.descriptions import node_description
from osmo.project.manifest import Node
from osmo.project.redaction import Redactor
from osmo.queries.search import text_of
from osmo.references.owners import place_in


class ColumnDescription(Struct, frozen=True):
    name: str
    data_type: str
    # This may be inherited, and not yet in the YAML.
    description: str
    tags: list[str]


class ModelDescription(Struct, frozen=True):
    name: str
    materialized: str
    path: str
    description: str
    parents: list[str]
    columns: list[ColumnDescription]
    # Whether the model has no columns beyond these.
    complete: bool


def describe(inheritance: Inheritance, node: Node) -> ModelDescription:
    graph, lineage, project = inheritance.graph, inheritance.lineage, inheritance.graph.project_of[node.id]
    columns = [
        ColumnDescription(
            column.name,
            lineage.data_type(node.id, column.name) or (column.listed.data_type if column.listed else ""),
            text_of(inheritance, column),
            list(column.tags),
        )
        for column in inheritance.columns[node.id].values()
        if inheritance.status.exists(column)
    ]
    return ModelDescription(
        node.label,
        node.materialized,
        place_in(project, project.file(node)).file,
        node_description(Redactor(project), node),
        sorted(map(graph.label, graph.parents[node.id])),
        columns,
        lineage.traces[node.id].complete,
    )
