"""Where one column's knowledge came from."""

from collections.abc import Sequence
from typing import Any

from msgspec import Struct, field

from osmo.inheritance.resolver import Resolver
from osmo.inheritance.values import Knowledge, ResolvedColumn, Value
from osmo.lineage.trace import Kind
from osmo.report.places import column_place, text_places
from osmo.text import aligned, shortened

_WAYS = {
    "namesake": "namesake among its ancestors",
    "glossary": "glossary",
    "name": "matched by name",
    "named": "named as its origin",
    "dictionary": "dictionary",
}


class Hop(Struct, frozen=True):
    column: str
    # How the column has the value from the next hop; "own", "comment" or "draft" at the origin.
    kind: str
    expression: str


class Label(Struct, frozen=True):
    name: str
    value: Any
    origin: str


class Source(Struct, frozen=True):
    column: str
    kind: str
    description: str


class Explanation(Struct, frozen=True):
    column: str
    node: str
    data_type: str
    description: str
    # Whether the column's own YAML already says this.
    written: bool
    expression: str
    chain: list[Hop]
    inputs: list[Source]
    conflicts: list[Source] = field(name="rivals")
    tags: list[Label]
    meta: list[Label]
    why_blank: str
    edit: list[str]


def explain(resolver: Resolver, knowledge: Knowledge, resolved: ResolvedColumn) -> Explanation:
    def name(held: Value | ResolvedColumn) -> str:
        return f"{resolver.graph.label(held.node)}.{held.column if isinstance(held, Value) else held.name}"

    def text(value: Value | None) -> str:
        return resolver.wording.rendered(value.value, value.node).strip() if value else ""

    def expression(node: str, column: str) -> str:
        found = knowledge[node].find(column) if node in knowledge else None
        return found.traced.expression if found and found.traced else ""

    said, table = resolved.description, resolver.lineage.table(resolver.graph, resolved.node)
    inputs = []
    for edge in resolved.traced.edges if resolved.traced else ():
        source = knowledge[edge.node].find(edge.column)
        inputs.append(
            Source(
                f"{resolver.graph.label(edge.node)}.{edge.column}",
                str(edge.kind),
                text(source.description) if source else "",
            )
        )
    blank = None if said else _blank_origin(resolved)
    places = text_places(resolver, knowledge, said) if said else []
    if blank and (place := column_place(resolver, knowledge, blank.node, blank.name)):
        places.append(place)
    return Explanation(
        column=name(resolved),
        node=resolved.node,
        data_type=table.type_of(resolved.name) if table else "",
        description=text(said),
        written=bool(resolved.listed and resolved.listed.description and not resolved.outdated),
        expression=expression(resolved.node, resolved.name),
        chain=[Hop(name(link), link.rule, expression(link.node, link.column)) for link in said.chain()] if said else [],
        inputs=inputs,
        conflicts=[Source(name(conflict.origin), "", text(conflict)) for conflict in resolved.conflicts if not said],
        tags=[Label(tag, None, name(held.origin)) for tag, held in resolved.tags.items()],
        meta=[Label(str(key), held.value, name(held.origin)) for key, held in resolved.meta.items()],
        why_blank=_why_blank(resolver, resolved, name(blank)) if blank else "",
        edit=[str(place) for place in places],
    )


def as_text(explanation: Explanation) -> str:
    lines = [f"{explanation.column}  {explanation.data_type}".rstrip()]
    lines += [
        f"  {line}" for line in (explanation.description or f"No description: {explanation.why_blank}").splitlines()
    ]
    if explanation.description and not explanation.written:
        lines.append("  (not in its YAML yet; `osmo yaml refactor` writes it)")
    chain, inputs = explanation.chain, explanation.inputs
    is_inherited = len(chain) > 1
    if is_inherited:
        ways = [*(_WAYS.get(hop.kind, hop.kind) for hop in chain[:-1]), "origin"]
        hops = [(hop.column, rule, shortened(hop.expression, 100)) for hop, rule in zip(chain, ways, strict=True)]
        lines += _section("Its description came along", hops)
    elif explanation.expression:
        lines += ["", f"SQL: {shortened(explanation.expression, 400)}"]
    if not is_inherited or [source.column for source in inputs] != [chain[1].column]:
        lines += _section("Inputs", [(one.column, one.kind, shortened(one.description, 70)) for one in inputs])

    def origin(label: Label) -> str:
        return f"from {label.origin}" if label.origin != explanation.column else ""

    lines += _section(
        "Candidates", [(conflict.column, shortened(conflict.description, 100)) for conflict in explanation.conflicts]
    )
    lines += _section("Tags", [(tag.name, origin(tag)) for tag in explanation.tags])
    lines += _section(
        "Meta", [(f"{key.name}: {shortened(str(key.value), 50)}", origin(key)) for key in explanation.meta]
    )
    if explanation.edit:
        lines += ["", f"Edit: {', and its doc block at '.join(explanation.edit)}"]
    return "\n".join(lines)


def _section(heading: str, rows: Sequence[Sequence[str]]) -> list[str]:
    return ["", f"{heading}:", *aligned(rows)] if rows else []


def _blank_origin(column: ResolvedColumn) -> ResolvedColumn:
    """The farthest column whose description would reach this one."""
    while column.inherits_from and not column.conflicts and not column.inherits_from[0].description:
        column = column.inherits_from[0]
    return column


def _why_blank(resolver: Resolver, column: ResolvedColumn, origin: str) -> str:
    trace = resolver.lineage.traces[column.node]
    edges = [edge for edge in column.traced.edges if edge.kind != Kind.INDIRECT] if column.traced else []
    if not column.settings.inherit:
        return "it is set not to inherit."
    if column.conflicts:
        return "its inputs disagree."
    if column.obstacle:
        return f"{column.obstacle}."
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
