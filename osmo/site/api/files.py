"""The files for programs: api/v1, and llms.txt."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping

import msgspec

from osmo.cache import digest
from osmo.site.api.documents import SCHEMAS, ColumnLineage, Edge, Index, Lineage, Node, Summary
from osmo.site.api.health import health_document
from osmo.site.api.llms import llms_text
from osmo.site.api.nodes import node_documents
from osmo.site.contents import Contents

_UNSAFE = re.compile(r"[^\w.-]|^\W|\.(?=\.)", re.ASCII)
_LONGEST_NAME = 180
_DIALECT = "https://json-schema.org/draft/2020-12/schema"


def api_files(contents: Contents) -> dict[str, bytes]:
    nodes = node_documents(contents.graph, contents.node_pages)
    paths = _paths(nodes)
    index = _index(contents, nodes, paths)
    documents = {
        **{paths[node]: document for node, document in nodes.items()},
        "index.json": index,
        "lineage.json": _lineage(contents, nodes),
        "column-lineage.json": _column_lineage(nodes),
        "health.json": health_document(contents),
        **{f"schema/{name}.schema.json": _schema(shape) for name, shape in SCHEMAS.items()},
    }
    encode = msgspec.json.Encoder(order="sorted").encode
    files = {f"api/v1/{path}": encode(document) for path, document in documents.items()}
    return files | {"llms.txt": llms_text(contents, index).encode()}


def _paths(nodes: Iterable[str]) -> dict[str, str]:
    """A node's id, unless that is no safe file name or differs from another only in case."""
    spellings = Counter(node.lower() for node in nodes)
    paths = {}
    for node in nodes:
        name = _UNSAFE.sub("_", node)[:_LONGEST_NAME]
        is_plain = name == node and spellings[node.lower()] == 1
        paths[node] = f"nodes/{name}.json" if is_plain else f"nodes/{name}~{digest(node)[:10]}.json"
    return paths


def _index(contents: Contents, nodes: Mapping[str, Node], paths: Mapping[str, str]) -> Index:
    manifest = contents.graph.projects[0].manifest
    return Index(
        schema_url="schema/index.schema.json",
        metadata={
            "title": contents.title,
            "project_name": manifest.project,
            "projects": [lane.name for lane in contents.lanes],
            "adapter_type": manifest.adapter,
            "dbt_version": manifest.dbt_version,
        },
        counts=dict(Counter(node.resource_type for node in nodes.values())),
        generated_at=None,
        nodes=[
            Summary(n.id, n.name, n.label, n.resource_type, n.project, n.database, n.schema, n.description, paths[n.id])
            for n in nodes.values()
        ],
    )


def _lineage(contents: Contents, nodes: Mapping[str, Node]) -> Lineage:
    undeclared = contents.graph.undeclared
    return Lineage(
        schema_url="schema/lineage.schema.json",
        edges=[
            Edge(parent, node.id, undeclared.get((parent, node.id), "declared"), nodes[parent].project != node.project)
            for node in nodes.values()
            for parent in node.depends_on
        ],
        parents={node.id: node.depends_on for node in nodes.values()},
        children={node.id: node.referenced_by for node in nodes.values()},
    )


def _column_lineage(nodes: Mapping[str, Node]) -> ColumnLineage:
    untraced = {node.id: node.untraced for node in nodes.values() if node.untraced}
    return ColumnLineage(
        schema_url="schema/column-lineage.schema.json",
        edges={column: links for node in nodes.values() for column, links in node.column_lineage.items()},
        children={column: links for node in nodes.values() for column, links in node.column_referenced_by.items()},
        skipped=len(untraced),
        untraced=untraced,
    )


def _schema(shape: type) -> dict[str, object]:
    return {"$schema": _DIALECT, **msgspec.json.schema(shape)}
