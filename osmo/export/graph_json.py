"""graph.json, in the shape that graphify reads."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from osmo.export.inventory import Item
from osmo.queries.lineage import point_id
from osmo.queries.lineage_graph import ColumnRef, LineageGraph
from osmo.site.shapes import Column, NodePage

Record = dict[str, Any]


def graph_json(
    web: LineageGraph, items: dict[str, Item], node_pages: Mapping[str, NodePage], *, columns: bool
) -> Record:
    sizes = Counter(item.community for item in items.values() if item.community)
    numbers = {name: number for number, name in enumerate(sorted(sizes, key=lambda name: (-sizes[name], name)))}
    nodes = [_node(web, item, numbers) for item in items.values()]
    links = [
        _link(parent, item.id, "feeds", _reason(web, parent, item.id))
        for item in items.values()
        for parent in item.parents
    ]
    if columns:
        tables = [item for item in items.values() if item.layer and not web.is_sketched(item.id)]
        names = {item.id: {one.name.lower(): one.name for one in node_pages[item.id].page.columns} for item in tables}
        for item in tables:
            for column in node_pages[item.id].page.columns:
                nodes.append(_column(item, column) | _placing(item, numbers))
                links += _column_links(web, ColumnRef(item.id, column.name), names)
    ids = {node["id"] for node in nodes}
    return {
        "directed": True,
        "multigraph": False,
        "graph": {"projects": sorted(project.name for project in web.graph.projects), "generated_by": "osmo"},
        "nodes": nodes,
        "links": [link for link in links if link["source"] in ids],
    }


def _node(web: LineageGraph, item: Item, numbers: dict[str, int]) -> Record:
    names = [column.name for column in web.lineage.traces[item.id].columns] if item.layer else []
    # graphify searches `rationale` and `attributes`. It prints only the attributes, and within a small budget.
    attributes = {"layer": item.layer, "materialized": item.materialized, "tags": list(item.tags)}
    fields = {
        "id": item.id,
        "label": item.label,
        "type": item.type,
        "file_type": item.type,
        "project": item.project,
        "layer": item.layer,
        "materialized": item.materialized,
        "description": item.description,
        "rationale": f"{item.description}\nColumns: {', '.join(names)}".lstrip() if names else item.description,
        "columns": names,
        "attributes": _filled(attributes),
    }
    return _filled(fields) | _placing(item, numbers)


def _column(item: Item, column: Column) -> Record:
    fields = {
        "id": point_id(ColumnRef(item.id, column.name)),
        "label": f"{item.label}.{column.name}",
        "type": "column",
        "file_type": "column",
        "rationale": column.text,
        "attributes": _filled({"tags": sorted(column.tags)}),
    }
    return _filled(fields)


def _column_links(web: LineageGraph, point: ColumnRef, names: Mapping[str, Mapping[str, str]]) -> Iterator[Record]:
    """`names` has each node's exported columns, by their names in lower case."""
    yield _link(point.node, point_id(point), "has_column", "declared")
    inputs = {}
    for (node, column), kind in web.above(point):
        exported, name = names.get(node, {}), column.lower()
        # A field that nothing lists goes by its struct.
        inputs[ColumnRef(node, exported.get(name) or exported.get(name.partition(".")[0], column))] = kind
    for source, kind in inputs.items():
        yield _link(point_id(source), point_id(point), kind, _reason(web, source.node, point.node))


def _placing(item: Item, numbers: dict[str, int]) -> Record:
    community = {"community": numbers[item.community], "community_name": item.community} if item.community else {}
    return {"source_file": item.file, **community}


def _reason(web: LineageGraph, parent: str, child: str) -> str:
    return web.graph.undeclared.get((parent, child), "declared")


def _link(parent: str, child: str, relation: str, reason: str) -> Record:
    confidence = "EXTRACTED" if reason == "declared" else "INFERRED"
    return {"source": parent, "target": child, "relation": relation, "reason": reason, "confidence": confidence}


def _filled(fields: Record) -> Record:
    return {key: value for key, value in fields.items() if value}
