"""What lies upstream and downstream of a model or a column."""

from typing import Literal

from msgspec import Struct, field

from osmo.queries.lineage_graph import ColumnRef, LineageGraph

Direction = Literal["upstream", "downstream", "both"]


class LineageNode(Struct, frozen=True, kw_only=True, omit_defaults=True):
    # The node's unique id, and after it the column's name.
    id: str
    name: str
    node: str
    column: str = ""
    project: str
    type: str
    materialized: str
    path: str
    expression: str = ""
    # Steps from the subject: negative upstream.
    level: int
    # The exposures, metrics and other consumers that read the node.
    consumers: list[str] = []


class LineageEdge(Struct, frozen=True):
    parent: str = field(name="source")
    child: str = field(name="target")
    kind: str = ""


class LineageResult(Struct, frozen=True):
    subject: LineageNode
    # None for a direction that was not asked about.
    upstream: list[LineageNode] | None
    downstream: list[LineageNode] | None
    edges: list[LineageEdge]


def family(
    web: LineageGraph, subject: ColumnRef, direction: Direction = "both", depth: int | None = None
) -> LineageResult:
    sides: dict[str, list[LineageNode]] = {}
    edges: dict[LineageEdge, None] = {}
    for side, sign in (("upstream", -1), ("downstream", 1)):
        if direction not in (side, "both"):
            continue
        levels: dict[ColumnRef, int] = {subject: 0}
        for start, step, distance in web.walk(subject, upward=sign < 0, depth=depth):
            levels.setdefault(step.to, sign * distance)
            parent, child = (step.to, start) if side == "upstream" else (start, step.to)
            edges[LineageEdge(point_id(parent), point_id(child), step.kind)] = None
        sides[side] = [_member(web, point, level) for point, level in levels.items() if point != subject]
    return LineageResult(_member(web, subject, 0), sides.get("upstream"), sides.get("downstream"), list(edges))


def point_id(point: ColumnRef) -> str:
    return ".".join(filter(None, point))


def _member(web: LineageGraph, point: ColumnRef, level: int) -> LineageNode:
    node, column = web.graph.nodes[point.node], web.column(point)
    readers = () if point.column else web.consumers_by_parent.get(node.id, ())
    return LineageNode(
        id=point_id(point),
        name=web.name(point),
        node=node.id,
        column=point.column,
        project=web.project(node.id),
        type=node.kind,
        materialized=node.materialized,
        path=web.graph.project_of[node.id].file(node),
        expression=column.expression if column else "",
        level=level,
        consumers=sorted(f"{reader.kind} {reader.name}" for reader in readers if not reader.is_test),
    )
