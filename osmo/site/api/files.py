import re
from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import groupby

import msgspec

from osmo.cache import digest
from osmo.site.api.documents import (
    SCHEMAS,
    ColumnLineage,
    Dimension,
    Edge,
    Health,
    HealthFinding,
    Index,
    Lineage,
    NodeDocument,
    Summary,
    TestResults,
)
from osmo.site.api.nodes import node_documents
from osmo.site.contents import Contents
from osmo.site.health import RuleResult
from osmo.site.shapes import Test
from osmo.text import counted, shortened

_UNSAFE = re.compile(r"[^\w.-]|^\W|\.(?=\.)", re.ASCII)
_LONGEST_NAME = 180
_encode = msgspec.json.Encoder(order="sorted").encode
_DIALECT = "https://json-schema.org/draft/2020-12/schema"
_GUIDE = """\
Paths are relative to this file. Each JSON file names its JSON Schema. A column edge's kind is `same` (the input's
value), `picked` (one of the input's values) or `derived` (a new value). A column's `origin` is where its inherited
description was written.

## API

- [Index](api/v1/index.json): every node, with the address of its own file
- [Lineage](api/v1/lineage.json): the edges between nodes, across projects
- [Column lineage](api/v1/column-lineage.json): the edges between columns; large, so prefer a node's own file
- [Health](api/v1/health.json): the findings of `osmo check`, and test results"""
_STATUSES = ("pass", "fail", "warn", "error", "skipped")
_CATEGORIES = {
    "integrity": ("unique", "not_null", "unique_combination_of_columns"),
    "referential": ("relationships", "relationships_where"),
    "validity": ("accepted_values", "accepted_range", "not_accepted_values", "not_empty_string"),
    "business_logic": ("expression_is_true",),
    "freshness": ("recency",),
    "unit": (),
    "other": (),
}


def api_files(contents: Contents) -> dict[str, bytes]:
    nodes = node_documents(contents.graph, contents.node_pages)
    paths = _paths(nodes)
    index = _index(contents, nodes, paths)
    documents = {
        **{paths[node]: document for node, document in nodes.items()},
        "index.json": index,
        "lineage.json": _lineage(contents, nodes),
        "column-lineage.json": _column_lineage(nodes),
        **{f"schema/{name}.schema.json": _schema(shape) for name, shape in SCHEMAS.items()},
    }
    files = {f"api/v1/{path}": _encode(document) for path, document in documents.items()}
    return files | {"llms.txt": _llms_text(contents, index).encode()}


def api_health(contents: Contents) -> dict[str, bytes]:
    return {"api/v1/health.json": _encode(_health(contents))}


def _paths(nodes: Iterable[str]) -> dict[str, str]:
    """Name each file after its node's id. Add a hash if the id is unsafe or differs from another only in case."""
    spellings = Counter(node.lower() for node in nodes)
    paths = {}
    for node in nodes:
        name = _UNSAFE.sub("_", node)[:_LONGEST_NAME]
        is_plain = name == node and spellings[node.lower()] == 1
        paths[node] = f"nodes/{name}.json" if is_plain else f"nodes/{name}~{digest(node)[:10]}.json"
    return paths


def _index(contents: Contents, nodes: Mapping[str, NodeDocument], paths: Mapping[str, str]) -> Index:
    manifest = contents.graph.projects[0].manifest
    return Index(
        schema_url="schema/index.schema.json",
        metadata={
            "title": contents.title,
            "project_name": manifest.project,
            "projects": [section.name for section in contents.sections],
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


def _lineage(contents: Contents, nodes: Mapping[str, NodeDocument]) -> Lineage:
    return Lineage(
        schema_url="schema/lineage.schema.json",
        edges=[
            Edge(parent, node.id, contents.graph.edge_kind(parent, node.id), nodes[parent].project != node.project)
            for node in nodes.values()
            for parent in node.depends_on
        ],
        parents={node.id: node.depends_on for node in nodes.values()},
        children={node.id: node.referenced_by for node in nodes.values()},
    )


def _column_lineage(nodes: Mapping[str, NodeDocument]) -> ColumnLineage:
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


def _llms_text(contents: Contents, index: Index) -> str:
    counts = ", ".join(counted(count, kind.replace("_", " ")) for kind, count in sorted(index.counts.items()))
    lines = [f"# {_inline(contents.title)}", "", f"> dbt documentation with column lineage: {counts}.", "", _GUIDE]
    ordered = sorted(index.nodes, key=lambda node: node.project)
    for project, nodes in groupby(ordered, lambda node: node.project):
        lines += ["", f"## {_inline(project)}", ""]
        for node in nodes:
            about = filter(None, (node.resource_type, _inline(node.description)))
            lines.append(f"- [{_inline(node.label)}](api/v1/{node.node_url}): {'. '.join(about)}")
    return "\n".join(lines) + "\n"


def _inline(text: str) -> str:
    return re.sub(r"([\[\]<\\])", r"\\\1", shortened(text, 160))


def _health(contents: Contents) -> Health:
    dimensions: dict[str, Dimension] = {}
    for result in contents.health().rules:
        dimension = dimensions.setdefault(result.group, Dimension(0, 0, []))
        dimension.checked += result.checked
        dimension.issues += len(result.findings)
        dimension.findings += _findings(result)
    tests = contents.run.tests.values()
    categories = {name: _tally(test for test in tests if _category(test) == name) for name in _CATEGORIES}
    return Health(True, dimensions, TestResults(_tally(tests), categories), schema_url="schema/health.schema.json")


def _findings(result: RuleResult) -> list[HealthFinding]:
    columns: dict[tuple[str, str], list[str]] = {}
    for found in result.findings:
        columns.setdefault((found.node, found.message), []).extend([found.column] if found.column else [])
    link = f"#/health?rule={result.rule}"
    return [
        HealthFinding(result.rule, result.severity, node, node.partition(".")[0] or "project", message, link, names)
        for (node, message), names in columns.items()
    ]


def _category(test: Test) -> str:
    if test.path:
        return "business_logic" if test.path.endswith(".sql") else "unit"
    return next((category for category, names in _CATEGORIES.items() if test.name in names), "other")


def _tally(tests: Iterable[Test]) -> dict[str, int]:
    statuses = [test.status for test in tests if test.status in _STATUSES]
    return {status: statuses.count(status) for status in _STATUSES} | {"total": len(statuses)}
