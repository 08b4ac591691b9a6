"""graph.json, in the shape that graphify reads."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from osmo.export.inventory import Item
from osmo.knowledge.resolver import Resolver
from osmo.knowledge.values import Knowledge
from osmo.questions.lineage import point_id
from osmo.questions.search import text_of
from osmo.questions.web import Point, Web

Record = dict[str, Any]


def graph_json(web: Web, items: dict[str, Item], columns: tuple[Resolver, Knowledge] | None) -> Record:
    sizes = Counter(item.community for item in items.values() if item.community)
    numbers = {name: number for number, name in enumerate(sorted(sizes, key=lambda name: (-sizes[name], name)))}
    nodes = [_node(web, item, numbers) for item in items.values()]
    links = [
        _link(parent, item.id, "feeds", _reason(web, parent, item.id))
        for item in items.values()
        for parent in item.parents
    ]
    if columns:
        for item in (item for item in items.values() if item.layer and not web.is_sketched(item.id)):
            for node, own in _columns(web, item, numbers, *columns):
                nodes.append(node)
                links += own
    ids = {node["id"] for node in nodes}
    return {
        "directed": True,
        "multigraph": False,
        "graph": {"projects": sorted(project.name for project in web.graph.projects), "generated_by": "osmo"},
        "nodes": nodes,
        "links": [link for link in links if link["source"] in ids],
    }


def _node(web: Web, item: Item, numbers: dict[str, int]) -> Record:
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


def _columns(
    web: Web, item: Item, numbers: dict[str, int], resolver: Resolver, knowledge: Knowledge
) -> Iterator[tuple[Record, list[Record]]]:
    for known in knowledge[item.id].values():
        point = Point(item.id, known.name)
        fields = {
            "id": point_id(point),
            "label": f"{item.label}.{known.name}",
            "type": "column",
            "file_type": "column",
            "rationale": text_of(resolver, known),
            "attributes": _filled({"tags": sorted(known.tags)}),
        }
        links = [_link(item.id, point_id(point), "has_column", "declared")]
        inputs = {_exported(source, knowledge): kind for source, kind in web.above(point)}
        links += [
            _link(point_id(source), point_id(point), kind, _reason(web, source.node, item.id))
            for source, kind in inputs.items()
        ]
        yield _filled(fields) | _placing(item, numbers), links


def _exported(point: Point, knowledge: Knowledge) -> Point:
    """A field that nothing lists goes by its struct."""
    columns = knowledge[point.node]
    known = columns.find(point.column) or columns.find(point.column.partition(".")[0])
    return Point(point.node, known.name) if known else point


def _placing(item: Item, numbers: dict[str, int]) -> Record:
    community = {"community": numbers[item.community], "community_name": item.community} if item.community else {}
    return {"source_file": item.file, **community}


def _reason(web: Web, parent: str, child: str) -> str:
    return web.graph.undeclared.get((parent, child), "declared")


def _link(parent: str, child: str, relation: str, reason: str) -> Record:
    confidence = "EXTRACTED" if reason == "declared" else "INFERRED"
    return {"source": parent, "target": child, "relation": relation, "reason": reason, "confidence": confidence}


def _filled(fields: Record) -> Record:
    return {key: value for key, value in fields.items() if value}
