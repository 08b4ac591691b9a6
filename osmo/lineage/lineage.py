from collections.abc import Mapping
from dataclasses import dataclass, field

from msgspec.structs import replace

from osmo.compile.compiler import KnownColumns
from osmo.graph.graph import Graph
from osmo.lineage.fields import split_fields
from osmo.lineage.trace import ITSELF, Column, Relation, Trace
from osmo.project.catalog import Catalog, Table
from osmo.project.manifest import Node, RelationKey, name_parts
from osmo.project.project import Project
from osmo.project.spelling import name_key
from osmo.project.yaml_columns import YamlColumn


@dataclass(frozen=True, eq=False)
class Lineage:
    graph: Graph
    catalogs: Mapping[Project, Catalog]
    listed: dict[str, list[YamlColumn]] = field(default_factory=dict)
    traces: dict[str, Trace] = field(default_factory=dict)
    # For each node, the names among its columns that are struct fields.
    fields: dict[str, list[str]] = field(default_factory=dict)
    sql: dict[str, str] = field(default_factory=dict)
    # The nodes whose SQL has made-up values in place of those that only dbt has.
    sampled: set[str] = field(default_factory=set)
    # The trace of each snapshot's query. Its table has more columns, since it never drops one.
    selected: dict[str, Trace] = field(default_factory=dict)
    # Each node as the relation that its children read.
    relations: dict[str, Relation] = field(default_factory=dict)
    _columns: dict[str, dict[str, Column]] = field(default_factory=dict, init=False)

    def columns(self, node: str) -> dict[str, Column]:
        """Return a traced node's columns by `name_key`. If two differ only in letter case, the first is used."""
        if node not in self._columns:
            self._columns[node] = {name_key(column.name): column for column in reversed(self.traces[node].columns)}
        return self._columns[node]

    def data_type(self, node: str, column: str) -> str:
        """Return the column's type in the warehouse, or an empty string if it is not known."""
        table = self.table(node)
        return table.type_of(column) if table else ""

    def is_closed(self, node: str) -> bool:
        """Return whether a column that only the node's YAML lists is ignored when looking for values to inherit.

        A source's are never ignored. If they were, going offline would change which of its columns count.
        """
        return self.traces[node].complete and not self.graph.nodes[node].source

    def table(self, node: str) -> Table | None:
        return self.catalogs[self.graph.project_of[node]].table(self.graph.nodes[node])

    def known_columns(self, reader: str, key: RelationKey, *, any_node: bool = False) -> KnownColumns:
        """Answer a macro that asks for a relation's columns. Only the reader's ancestors are surely traced."""
        project = self.graph.project_of[reader]
        table, nodes = self.catalogs[project].tables.get(key), self.graph.by_table.get((project, key), ())
        traced = (node for node in nodes if any_node or self.graph.is_ancestor(node, reader))
        if relation := next(filter(None, map(self.relations.get, traced)), None):
            names, complete = relation.columns, relation.complete
        else:
            names, complete = tuple(split_fields(table.types if table else ())[0]), bool(table)
        return KnownColumns([(name, table.type_of(name) if table else "") for name in names], complete)

    def readable(self, node_id: str) -> tuple[Relation, ...]:
        graph = self.graph
        node, own_view = graph.nodes[node_id], graph.project_of[node_id].manifest.nodes
        relations = []
        for parent in graph.parents[node.id]:
            relation = self.relations.get(parent) or Relation(parent, sql_name(graph.nodes[parent]), (), False)
            # A model from another project is read under the name that this project's manifest gives it.
            seen_as = own_view.get(parent)
            if seen_as is not None and seen_as is not graph.nodes[parent]:
                relation = replace(relation, name=sql_name(seen_as))
            relations.append(relation)
        return (*relations, Relation(ITSELF, sql_name(node), (), False)) if not node.ephemeral else tuple(relations)


def sql_name(node: Node) -> tuple[str, ...]:
    if node.ephemeral:
        return (node.cte,)
    parts = name_parts(node.relation_name)
    return tuple(parts or (part for part in (node.database, node.schema, node.identifier) if part))
