"""Where one column's knowledge came from."""

from collections.abc import Sequence
from typing import Any

from msgspec import Struct

from osmo.knowledge.resolver import Resolver
from osmo.knowledge.values import Knowledge, Known, Value
from osmo.lineage.trace import Kind
from osmo.report.places import column_place, text_places
from osmo.report.words import aligned, shortened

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
    rivals: list[Source]
    tags: list[Label]
    meta: list[Label]
    why_blank: str
    edit: list[str]


def explain(resolver: Resolver, knowledge: Knowledge, known: Known) -> Explanation:
    def name(held: Value | Known) -> str:
        return f"{resolver.graph.label(held.node)}.{held.column if isinstance(held, Value) else held.name}"

    def text(value: Value | None) -> str:
        return resolver.wording.rendered(value.value, value.node).strip() if value else ""

    def expression(node: str, column: str) -> str:
        found = knowledge[node].find(column) if node in knowledge else None
        return found.traced.expression if found and found.traced else ""

    said, table = known.description, resolver.lineage.table(resolver.graph, known.node)
    inputs = []
    for edge in known.traced.edges if known.traced else ():
        source = knowledge[edge.node].find(edge.column)
        inputs.append(
            Source(
                f"{resolver.graph.label(edge.node)}.{edge.column}",
                str(edge.kind),
                text(source.description) if source else "",
            )
        )
    blank = None if said else _blank_origin(known)
    places = text_places(resolver, knowledge, said) if said else []
    if blank and (place := column_place(resolver, knowledge, blank.node, blank.name)):
        places.append(place)
    return Explanation(
        column=name(known),
        node=known.node,
        data_type=table.type_of(known.name) if table else "",
        description=text(said),
        written=bool(known.listed and known.listed.description and not known.outdated),
        expression=expression(known.node, known.name),
        chain=[Hop(name(link), link.way, expression(link.node, link.column)) for link in said.chain()] if said else [],
        inputs=inputs,
        rivals=[Source(name(rival.origin), "", text(rival)) for rival in known.rivals if not said],
        tags=[Label(tag, None, name(held.origin)) for tag, held in known.tags.items()],
        meta=[Label(str(key), held.value, name(held.origin)) for key, held in known.meta.items()],
        why_blank=_why_blank(resolver, known, name(blank)) if blank else "",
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
        hops = [(hop.column, way, shortened(hop.expression, 100)) for hop, way in zip(chain, ways, strict=True)]
        lines += _section("Its description came along", hops)
    elif explanation.expression:
        lines += ["", f"SQL: {shortened(explanation.expression, 400)}"]
    if not is_inherited or [source.column for source in inputs] != [chain[1].column]:
        lines += _section("Inputs", [(one.column, one.kind, shortened(one.description, 70)) for one in inputs])

    def origin(label: Label) -> str:
        return f"from {label.origin}" if label.origin != explanation.column else ""

    lines += _section("Candidates", [(rival.column, shortened(rival.description, 100)) for rival in explanation.rivals])
    lines += _section("Tags", [(tag.name, origin(tag)) for tag in explanation.tags])
    lines += _section(
        "Meta", [(f"{key.name}: {shortened(str(key.value), 50)}", origin(key)) for key in explanation.meta]
    )
    if explanation.edit:
        lines += ["", f"Edit: {', and its doc block at '.join(explanation.edit)}"]
    return "\n".join(lines)


def _section(heading: str, rows: Sequence[Sequence[str]]) -> list[str]:
    return ["", f"{heading}:", *aligned(rows)] if rows else []


def _blank_origin(known: Known) -> Known:
    """The farthest column whose description would reach this one."""
    while known.carriers and not known.rivals and not known.carriers[0].description:
        known = known.carriers[0]
    return known


def _why_blank(resolver: Resolver, known: Known, origin: str) -> str:
    trace = resolver.lineage.traces[known.node]
    edges = [edge for edge in known.traced.edges if edge.kind != Kind.INDIRECT] if known.traced else []
    if not known.settings.inherit:
        return "it is set not to inherit."
    if known.rivals:
        return "its inputs disagree."
    if known.obstacle:
        return f"{known.obstacle}."
    if known.carriers and not known.carriers[0].description:
        return f"it comes from {origin}, which has none."
    if trace.problem:
        return f"the model is untraceable ({trace.problem}), and no ancestor describes this name."
    if not known.traced:
        return "only another Jinja branch gives it." if known.in_other_branch else "only the YAML names this column."
    if known.traced.problem:
        return f"{known.traced.problem}."
    if not edges:
        return "the column starts here."
    if any(edge.kind == Kind.DERIVED for edge in edges):
        return "it is a new value, computed here."
    return "it is picked from other columns under a new name."
