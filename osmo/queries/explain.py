from typing import Any

from msgspec import Struct, field

from osmo.inheritance.resolver import Inheritance
from osmo.inheritance.values import ResolvedColumn, Value
from osmo.lineage.trace import Edge, Kind
from osmo.queries.places import blank_origin, edit_places, unlisted_input


class InheritanceStep(Struct, frozen=True):
    column: str
    # The rule by which the column inherits from the next step. At the origin it is "own", "comment" or "draft".
    kind: str
    expression: str


class TagOrMeta(Struct, frozen=True):
    name: str
    value: Any
    origin: str


class InputColumn(Struct, frozen=True):
    column: str
    kind: str
    description: str


class Explanation(Struct, frozen=True):
    column: str
    node: str
    data_type: str
    description: str
    # Whether the column's schema file already has this description.
    written: bool
    expression: str
    chain: list[InheritanceStep]
    inputs: list[InputColumn]
    conflicts: list[InputColumn] = field(name="rivals")
    tags: list[TagOrMeta]
    meta: list[TagOrMeta]
    why_blank: str
    edit: list[str]


def explain(inheritance: Inheritance, resolved: ResolvedColumn) -> Explanation:
    def name(item: Value | ResolvedColumn) -> str:
        return f"{inheritance.graph.label(item.node)}.{item.column if isinstance(item, Value) else item.name}"

    def text(value: Value | None) -> str:
        return inheritance.wording.rendered(value.value, value.node).strip() if value else ""

    def expression(node: str, column: str) -> str:
        found = inheritance.columns[node].find(column) if node in inheritance.columns else None
        return found.traced.expression if found and found.traced else ""

    current = resolved.description
    inputs = []
    for edge in resolved.traced.edges if resolved.traced else ():
        source = inheritance.columns[edge.node].find(edge.column)
        inputs.append(
            InputColumn(
                f"{inheritance.graph.label(edge.node)}.{edge.column}",
                str(edge.kind),
                text(source.description) if source else "",
            )
        )
    blank = None if current else blank_origin(resolved)
    return Explanation(
        column=name(resolved),
        node=resolved.node,
        data_type=inheritance.lineage.data_type(resolved.node, resolved.name),
        description=text(current),
        written=bool(resolved.listed and resolved.listed.description and not resolved.outdated),
        expression=expression(resolved.node, resolved.name),
        chain=[InheritanceStep(name(link), link.rule, expression(link.node, link.column)) for link in current.chain()]
        if current
        else [],
        inputs=inputs,
        conflicts=[
            InputColumn(name(conflict.origin), "", text(conflict)) for conflict in resolved.conflicts if not current
        ],
        tags=[TagOrMeta(tag, None, name(item.author)) for tag, item in resolved.tags.items()],
        meta=[TagOrMeta(str(key), item.value, name(item.author)) for key, item in resolved.meta.items()],
        why_blank=_why_blank(inheritance, resolved, name(blank), unlisted_input(inheritance, blank)) if blank else "",
        edit=[str(place) for place in edit_places(inheritance, resolved)],
    )


def _why_blank(inheritance: Inheritance, column: ResolvedColumn, origin: str, unlisted: Edge | None) -> str:
    trace = inheritance.lineage.traces[column.node]
    edges = [edge for edge in column.traced.edges if edge.kind != Kind.INDIRECT] if column.traced else []
    if not column.settings.inherit:
        return "it is set not to inherit."
    if column.conflicts:
        return "its inputs disagree."
    if column.obstacle:
        return f"{column.obstacle}."
    if unlisted:
        return f"it comes from {inheritance.graph.label(unlisted.node)}.{unlisted.column}, which no YAML lists."
    if column.inherits_from and not column.inherits_from[0].description:
        return f"it comes from {origin}, which has none."
    if trace.problem:
        return f"the model is untraceable ({trace.problem}), and no ancestor describes this name."
    if not column.traced:
        return "only another Jinja branch gives it." if column.in_other_branch else "only the YAML names this column."
    if column.traced.problem:
        return f"{column.traced.problem}."
    if not edges:
        return "the column starts here."
    if any(edge.kind == Kind.DERIVED for edge in edges):
        return "it is a new value, computed here."
    return "it is picked from other columns under a new name."
