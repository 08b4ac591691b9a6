"""Read a catalog from catalog.json, or from the rows of an adapter's catalog query."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from msgspec import Struct

from osmo.project.catalog import Catalog, Table
from osmo.project.manifest import Node, RelationKey, relation_key
from osmo.project.manifest_json import read_json


class _Column(Struct):
    name: str
    type: str | None = None
    index: float = 0
    comment: str | None = None


class _Relation(Struct):
    metadata: dict[str, Any]
    columns: dict[str, _Column]


class _Artifact(Struct):
    nodes: dict[str, _Relation]
    sources: dict[str, _Relation] = {}
    errors: list[Any] | None = None


def read_catalog(path: Path, nodes: Iterable[Node]) -> Catalog:
    artifact = read_json(path, _Artifact, "Run `dbt docs generate` to write a catalog.")
    # Match by node id first, because a production catalog names other schemas than the current target.
    keys = {node.id: node.key for node in nodes}
    rows = []
    for node, relation in (artifact.nodes | artifact.sources).items():
        place = relation.metadata
        table = (*(keys.get(node) or map(place.get, ("database", "schema", "name"))), place.get("comment"))
        rows += [
            (*table, column.index, column.name, column.type, column.comment) for column in relation.columns.values()
        ]
    return Catalog(tables_of(rows), failure=str(artifact.errors[0]) if artifact.errors else "")


def tables_of(rows: Iterable[Any]) -> dict[RelationKey, Table]:
    grouped = defaultdict(list)
    for database, schema, name, comment, *column in rows:
        grouped[database, schema, name, comment].append(column)
    tables = {}
    for (database, schema, name, comment), columns in grouped.items():
        columns.sort(key=lambda column: float(column[0] or 0))
        types = {str(column): str(data_type or "") for _, column, data_type, _ in columns}
        comments = {str(column): str(text) for _, column, _, text in columns if text}
        tables[relation_key(database, schema, name)] = Table(str(name), str(comment or ""), types, comments)
    return tables
