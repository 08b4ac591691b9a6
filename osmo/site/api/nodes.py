from collections import defaultdict
from collections.abc import Iterable, Mapping

from osmo.graph.graph import Graph
from osmo.project.manifest import Node
from osmo.project.spelling import name_key
from osmo.site.api.documents import ColumnMap, NodeColumn, NodeDocument
from osmo.site.shapes import Filter, Link, NodePage, PageColumn


def node_documents(graph: Graph, node_pages: Mapping[str, NodePage]) -> dict[str, NodeDocument]:
    documents = {
        key: _document(one, graph.nodes.get(key))
        for key, one in sorted(node_pages.items())
        if one.entry.kind != "macro"
    }
    latest = {(node.package, node.name): node.version for node in graph.nodes.values() if node.version and node.latest}
    for document in documents.values():
        document.latest_version = latest.get((document.package, document.name)) if document.id in graph.nodes else None
        for parent in document.depends_on:
            documents[parent].referenced_by.append(document.id)
    return documents


def _document(node_page: NodePage, node: Node | None) -> NodeDocument:
    entry, page = node_page.entry, node_page.page
    tests = defaultdict(list)
    for test in page.tests:
        tests[name_key(test.column)].append(test.name)
    owner = page.facts.get("Owner") or page.meta.get("owner")
    document = NodeDocument(
        schema_url="../schema/node.schema.json",
        id=entry.id,
        name=node.name if node else entry.label,
        label=entry.label,
        resource_type=entry.kind,
        project=entry.project,
        package=entry.package,
        description=page.text,
        tags=entry.tags,
        meta=page.meta,
        original_file_path=entry.path,
        depends_on=list(entry.parents),
        referenced_by=[],
        macros=page.macros,
        raw_code=node_page.code.raw,
        compiled_code=node_page.code.compiled,
        columns=[_column(column, tests.get(name_key(column.name), [])) for column in page.columns],
        tests=page.tests,
        column_lineage=_flowing(entry.id, ((column.name, column.inputs) for column in page.columns)),
        column_referenced_by=_flowing(entry.id, ((column.name, column.readers) for column in page.columns)),
        filters=_by_node(page.filters),
        untraced=page.problem,
        database=entry.database,
        schema=entry.schema,
        materialization=entry.materialized,
        owner=owner if isinstance(owner, str) else None,
    )
    if node:
        document.relation_name, document.language = node.table_name, node.language
        document.access, document.group = node.access or None, node.config.get("group")
        document.version, document.patch_path = node.version or None, node.patch_path or None
        document.contract_enforced = node.contracted
    return document


def _column(column: PageColumn, tests: list[str]) -> NodeColumn:
    return NodeColumn(
        name=column.name,
        type=column.type,
        description=column.text,
        tags=list(column.tags),
        tests=tests,
        origin=column.origin,
        tag_origins={tag: origin for tag, origin in column.tags.items() if origin},
        expression=column.expression,
        indirect=_by_node([link for link in column.inputs if link.kind == "indirect"]),
        meta=column.meta,
    )


def _flowing(node: str, edges: Iterable[tuple[str, list[Link]]]) -> ColumnMap:
    kept = ((name, [link for link in links if link.kind != "indirect"]) for name, links in edges if links)
    return {f"{node}.{name}": links for name, links in kept if links}


def _by_node(columns: Iterable[Link | Filter]) -> dict[str, list[str]]:
    names: dict[str, list[str]] = {}
    for column in columns:
        names.setdefault(column.node, []).append(column.column)
    return names
