"""Build graph.json in the format that graphify reads, and lineage.json with each node's ancestors and descendants."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from osmo.export.inventory import Item
from osmo.graph.traversal import generations, reach_counts
from osmo.progress import Warn
from osmo.project.spelling import name_key
from osmo.queries.lineage_graph import ColumnRef, LineageGraph
from osmo.site.shapes import NodePage, PageColumn

Record = dict[str, Any]
# The lists grow with the square of a graph's depth: a chain of 10,000 models would take gigabytes.
_MOST_PAIRS = 2_000_000
_ABOUT = "By dbt unique id. `parents` and `children` are direct; `ancestors` and `descendants` are transitive."


def graph_json(
    dag: LineageGraph, items: dict[str, Item], node_pages: Mapping[str, NodePage], *, columns: bool
) -> Record:
    sizes = Counter(item.community for item in items.values() if item.community)
    numbers = {name: number for number, name in enumerate(sorted(sizes, key=lambda name: (-sizes[name], name)))}
    nodes = [_node(dag, item, numbers) for item in items.values()]
    links = [
        _link(parent, item.id, "feeds", dag.graph.edge_kind(parent, item.id))
        for item in items.values()
        for parent in item.parents
    ]
    if columns:
        tables = [item for item in items.values() if item.layer and not dag.is_static(item.id)]
        names = {item.id: {name_key(one.name): one.name for one in node_pages[item.id].page.columns} for item in tables}
        for item in tables:
            for column in node_pages[item.id].page.columns:
                nodes.append(_column(item, column) | _file_and_community(item, numbers))
                links += _column_links(dag, ColumnRef(item.id, column.name), names)
    ids = {node["id"] for node in nodes}
    return {
        "directed": True,
        "multigraph": False,
        "graph": {"projects": sorted(project.name for project in dag.graph.projects), "generated_by": "osmo"},
        "nodes": nodes,
        "links": [link for link in links if link["source"] in ids],
    }


def _node(dag: LineageGraph, item: Item, numbers: dict[str, int]) -> Record:
    names = [column.name for column in dag.lineage.traces[item.id].columns] if item.layer else []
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
    return _filled(fields) | _file_and_community(item, numbers)


def _column(item: Item, column: PageColumn) -> Record:
    fields = {
        "id": ColumnRef(item.id, column.name).id,
        "label": f"{item.label}.{column.name}",
        "type": "column",
        "file_type": "column",
        "rationale": column.text,
        "attributes": _filled({"tags": sorted(column.tags)}),
    }
    return _filled(fields)


def _column_links(dag: LineageGraph, ref: ColumnRef, names: Mapping[str, Mapping[str, str]]) -> Iterator[Record]:
    """`names` maps each node to its exported columns, keyed by their lower-case names."""
    yield _link(ref.node, ref.id, "has_column", "declared")
    inputs = {}
    for (node, column), kind in dag.upstream(ref):
        exported, name = names.get(node, {}), name_key(column)
        # A struct field that is not exported is represented by its struct.
        inputs[ColumnRef(node, exported.get(name) or exported.get(name.partition(".")[0], column))] = kind
    for source, kind in inputs.items():
        yield _link(source.id, ref.id, kind, dag.graph.edge_kind(source.node, ref.node))


def _file_and_community(item: Item, numbers: dict[str, int]) -> Record:
    community = {"community": numbers[item.community], "community_name": item.community} if item.community else {}
    return {"source_file": item.file, **community}


def _link(parent: str, child: str, relation: str, reason: str) -> Record:
    confidence = "EXTRACTED" if reason == "declared" else "INFERRED"
    return {"source": parent, "target": child, "relation": relation, "reason": reason, "confidence": confidence}


def _filled(fields: Record) -> Record:
    return {key: value for key, value in fields.items() if value}


def lineage_json(dag: LineageGraph, warn: Warn) -> dict[str, object]:
    graph = dag.graph
    given = {**graph.parents, **{one.id: one.parents for one in dag.consumers.values()}}
    parents = {node: sorted(parent for parent in given[node] if parent in given) for node in sorted(given)}
    answer: dict[str, object] = {"description": _ABOUT, "parents": parents, "children": _inverted(parents)}
    if (pairs := sum(reach_counts([*graph.order, *dag.consumers], parents).values())) > _MOST_PAIRS:
        warn(f"lineage.json has only direct parents and children: listing all ancestors would take {pairs:,} entries.")
        return answer
    ancestors = {
        node: sorted(far for found in generations([node], parents.__getitem__) for far in found) for node in parents
    }
    return answer | {"ancestors": ancestors, "descendants": _inverted(ancestors)}


def _inverted(edges: dict[str, list[str]]) -> dict[str, list[str]]:
    inverted: dict[str, list[str]] = {node: [] for node in edges}
    for node, others in edges.items():
        for other in others:
            inverted[other].append(node)
    return inverted
