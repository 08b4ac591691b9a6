"""A model's or column's lineage: as a tree, in detail, and for Mermaid and Graphviz."""

import re
from collections import defaultdict
from collections.abc import Iterator

from msgspec.structs import replace

from osmo.queries.lineage import LineageEdge, LineageNode, LineageResult
from osmo.text import aligned, counted, shortened

# Past this depth a tree stops indenting, or a long chain would fill the screen with margins.
_DEEPEST = 30
# A label is read as Markdown, where only an underscore within a word is safe.
_MERMAID_MARKUP = re.compile(r"[^\w .-]|\b_|_\b")
_DOT_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;", "\n": "\\n", "\r": "\\r"})
_DOTTED = ("stitched", "forced", "hard-coded", "conditional", "indirect")


def as_tree(family: LineageResult) -> str:
    members = _members(family)
    lines = [_title(family.subject, _is_mesh(members))]
    for heading, side, upward in (("Upstream", family.upstream, True), ("Downstream", family.downstream, False)):
        if side is not None:
            lines += ["", f"{heading} ({len(side):,})" if side else f"{heading}: nothing"]
            lines += _branches(family, side, upward)
    return "\n".join(lines)


def as_short_tree(family: LineageResult, most: int) -> str:
    """Only the nearest members on each side, and a line for how many more there are."""
    sides = {"upstream": family.upstream, "downstream": family.downstream}
    near = replace(family, **{name: side and side[:most] for name, side in sides.items()})
    cuts = (
        f"The {most:,} nearest of {len(side):,} {name} are shown."
        for name, side in sides.items()
        if side and len(side) > most
    )
    return "\n\n".join([as_tree(near), *cuts])


def as_detail(family: LineageResult) -> str:
    subject, is_mesh = family.subject, _is_mesh(_members(family))
    facts = [("Project", subject.project), ("Path", subject.path), ("Materialized", subject.materialized)]
    facts += [("Expression", shortened(subject.expression, 200)), ("Consumers", ", ".join(subject.consumers))]
    lines = [subject.name, *aligned([fact for fact in facts if fact[1]])]
    for heading, side in (("Upstream", family.upstream), ("Downstream", family.downstream)):
        if side is None:
            continue
        if not side:
            lines += ["", f"{heading}: nothing"]
            continue
        levels = max(abs(member.level) for member in side)
        direct = sum(abs(member.level) == 1 for member in side)
        lines += ["", f"{heading}: {len(side):,} in {counted(levels, 'level')}, {direct:,} direct"]
        rows = [
            (str(abs(m.level)), m.name, m.project if is_mesh else "", m.materialized, m.path, ", ".join(m.consumers))
            for m in side
        ]
        lines += aligned(rows)
    return "\n".join(lines)


def as_mermaid(family: LineageResult) -> str:
    members = _members(family)
    marks = {member: f"n{number}" for number, member in enumerate(members)}

    def quoted(text: str) -> str:
        return '"' + _MERMAID_MARKUP.sub(lambda mark: f"#{ord(mark[0])};", text) + '"'

    def box(member: LineageNode) -> str:
        label = quoted(member.name)
        return f"{marks[member.id]}[({label})]" if member.type == "source" else f"{marks[member.id]}[{label}]"

    lines, projects = ["flowchart LR"], _by_project(members)
    for number, (project, own) in enumerate(projects.items()):
        if len(projects) > 1:
            lines += [f"  subgraph p{number}[{quoted(project)}]", *(f"    {box(member)}" for member in own), "  end"]
        else:
            lines += [f"  {box(member)}" for member in own]
    for edge in family.edges:
        arrow = ("-.->" if edge.kind in _DOTTED else "-->") + (f"|{edge.kind}|" if _is_told(edge) else "")
        lines.append(f"  {marks[edge.parent]} {arrow} {marks[edge.child]}")
    return "\n".join([*lines, f"  style {marks[family.subject.id]} stroke-width:3px"])


def as_dot(family: LineageResult) -> str:
    def quoted(text: str) -> str:
        return f'"{text.translate(_DOT_ESCAPES)}"'

    def box(member: LineageNode) -> str:
        looks = [f"label={quoted(member.name)}"]
        if member.type == "source":
            looks.append("shape=cylinder")
        if member.id == family.subject.id:
            looks.append("penwidth=3")
        return f"{quoted(member.id)} [{', '.join(looks)}];"

    lines, projects = ["digraph lineage {", "  rankdir=LR;", "  node [shape=box];"], _by_project(_members(family))
    for number, (project, own) in enumerate(projects.items()):
        if len(projects) > 1:
            lines += [f"  subgraph cluster_{number} {{", f"    label={quoted(project)};"]
            lines += [*(f"    {box(member)}" for member in own), "  }"]
        else:
            lines += [f"  {box(member)}" for member in own]
    for edge in family.edges:
        looks = [f"label={quoted(edge.kind)}"] if _is_told(edge) else []
        if edge.kind in _DOTTED:
            looks.append("style=dotted")
        lines.append(f"  {quoted(edge.parent)} -> {quoted(edge.child)}" + (f" [{', '.join(looks)}];" if looks else ";"))
    return "\n".join([*lines, "}"])


def _branches(family: LineageResult, side: list[LineageNode], upward: bool) -> Iterator[str]:
    """Each member's branches print once, where it stands nearest to the subject."""
    members = {member.id: member for member in (*side, family.subject)}
    following: dict[str, list[tuple[LineageNode, LineageEdge]]] = defaultdict(list)
    for edge in family.edges:
        ends = (edge.child, edge.parent) if upward else (edge.parent, edge.child)
        if all(end in members for end in ends):
            following[ends[0]].append((members[ends[1]], edge))

    def twigs(near: LineageNode, margin: str) -> list[tuple[LineageNode, LineageNode, LineageEdge, str, bool]]:
        last_first = enumerate(reversed(following[near.id]))
        return [(near, far, edge, margin, not place) for place, (far, edge) in last_first]

    shown, stack = {family.subject.id}, twigs(family.subject, "")
    while stack:
        near, far, edge, margin, is_last = stack.pop()
        depth, notes = abs(near.level) + 1, [edge.kind] if _is_told(edge) else []
        if far.id not in shown and abs(far.level) == depth:
            shown.add(far.id)
            indent = "    " if is_last else "│   "
            stack += twigs(far, margin + indent if depth < _DEEPEST else margin)
        elif following[far.id]:
            notes.append("see above" if far.id in shown else "see below")
        if depth > _DEEPEST:
            notes.append(f"{'feeds' if upward else 'reads'} {near.name}")
        title = _title(far, far.project != near.project)
        yield f"{margin}{'└── ' if is_last else '├── '}{title}" + (f"  ({', '.join(notes)})" if notes else "")


def _title(member: LineageNode, with_project: bool) -> str:
    about = [] if member.type == "model" else [member.type]
    if with_project:
        about.append(f"in {member.project}")
    title = f"{member.name} [{' '.join(about)}]" if about else member.name
    is_computed = member.expression and not re.fullmatch(r"\w+", member.expression)
    return f"{title} = {shortened(member.expression, 60)}" if is_computed else title


def _is_told(edge: LineageEdge) -> bool:
    return edge.kind not in ("declared", "same")


def _members(family: LineageResult) -> dict[str, LineageNode]:
    return {member.id: member for member in (*(family.upstream or ()), *(family.downstream or ()), family.subject)}


def _is_mesh(members: dict[str, LineageNode]) -> bool:
    return len(_by_project(members)) > 1


def _by_project(members: dict[str, LineageNode]) -> dict[str, list[LineageNode]]:
    projects = defaultdict(list)
    for member in members.values():
        projects[member.project].append(member)
    return projects
