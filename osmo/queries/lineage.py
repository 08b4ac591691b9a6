from typing import Literal

from msgspec import Struct, field

from osmo.queries.lineage_graph import ColumnRef, LineageGraph

Direction = Literal["upstream", "downstream", "both"]


class LineageNode(Struct, frozen=True, kw_only=True, omit_defaults=True):
    # The node's unique id, followed by the column's name if there is one.
    id: str
    name: str
    node: str
    column: str = ""
    project: str
    type: str
    materialized: str
    path: str
    expression: str = ""
    # The distance from the subject, which is negative upstream.
    level: int
    # The exposures, metrics and other consumers that read the node.
    consumers: list[str] = []


class LineageEdge(Struct, frozen=True):
    parent: str = field(name="source")
    child: str = field(name="target")
    kind: str = ""


class LineageResult(Struct, frozen=True):
    subject: LineageNode
    # None for a direction that was not requested.
    upstream: list[LineageNode] | None
    downstream: list[LineageNode] | None
    edges: list[LineageEdge]


def lineage_of(
    dag: LineageGraph,
    subject: ColumnRef,
    direction: Direction = "both",
    depth: int | None = None,
    *,
    consumers: bool = True,
) -> LineageResult:
    sides: dict[str, list[LineageNode]] = {}
    edges: dict[LineageEdge, None] = {}
    for side, sign in (("upstream", -1), ("downstream", 1)):
        if direction not in (side, "both"):
            continue
        levels: dict[ColumnRef, int] = {subject: 0}
        for start, step, distance in dag.walk(subject, upward=sign < 0, depth=depth):
            levels.setdefault(step.to, sign * distance)
            parent, child = (step.to, start) if side == "upstream" else (start, step.to)
            edges[LineageEdge(parent.id, child.id, step.kind)] = None
        sides[side] = [_node(dag, ref, level, consumers) for ref, level in levels.items() if ref != subject]
    return LineageResult(_node(dag, subject, 0, consumers), sides.get("upstream"), sides.get("downstream"), list(edges))


def _node(dag: LineageGraph, ref: ColumnRef, level: int, consumers: bool) -> LineageNode:
    if ref.node not in dag.graph.nodes:
        one = dag.consumers[ref.node]
        return LineageNode(
            id=one.id,
            name=one.name,
            node=one.id,
            project=one.package,
            type=one.kind,
            materialized="",
            path=one.path,
            level=level,
        )
    node, column = dag.graph.nodes[ref.node], dag.column(ref)
    readers = () if ref.column or not consumers else dag.consumers_by_parent.get(node.id, ())
    return LineageNode(
        id=ref.id,
        name=dag.name(ref),
        node=node.id,
        column=ref.column,
        project=dag.graph.project_name(node.id),
        type=node.kind,
        materialized=node.materialized,
        path=dag.graph.project_of[node.id].file(node),
        expression=column.expression if column else "",
        level=level,
        consumers=sorted(f"{reader.kind} {reader.name}" for reader in readers if not reader.is_test),
    )
