"""A model's or column's lineage: as a tree, in detail, and for Mermaid and Graphviz."""

import re
from collections import defaultdict
from collections.abc import Iterator

from osmo.questions.lineage import Connection, Family, Member
from osmo.report.words import aligned, counted, shortened

# Past this depth a tree stops indenting, or a long chain would fill the screen with margins.
_DEEPEST = 30
_UNDECLARED = ("stitched", "forced", "hard-coded", "indirect")


def as_tree(family: Family) -> str:
    members = _members(family)
    lines = [_title(family.subject, _is_mesh(members))]
    for heading, side, upward in (("Upstream", family.upstream, True), ("Downstream", family.downstream, False)):
        if side is not None:
            lines += ["", f"{heading} ({len(side):,})" if side else f"{heading}: nothing"]
            lines += _branches(family, {member.id for member in side}, members, upward)
    return "\n".join(lines)


def as_detail(family: Family) -> str:
    subject, is_mesh = family.subject, _is_mesh(_members(family))
    facts = [("Project", subject.project), ("Path", subject.path), ("Materialized", subject.materialized)]
    facts += [("Expression", shortened(subject.expression, 200)), ("Consumers", ", ".join(subject.consumers))]
    lines = [subject.name, *aligned([fact for fact in facts if fact[1]])]
    for heading, side in (("Upstream", family.upstream), ("Downstream", family.downstream)):
        if side is None:
            continue
        levels = max((abs(member.level) for member in side), default=0)
        direct = sum(abs(member.level) == 1 for member in side)
        lines += [
            "",
            f"{heading}: {len(side):,} in {counted(levels, 'level')}, {direct:,} direct"
            if side
            else f"{heading}: nothing",
        ]
        rows = [
            (str(abs(m.level)), m.name, m.project * is_mesh, m.materialized, m.path, ", ".join(m.consumers))
            for m in side
        ]
        lines += aligned(rows)
    return "\n".join(lines)


def as_mermaid(family: Family) -> str:
    members = _members(family)
    marks = {member: f"n{number}" for number, member in enumerate(members)}

    def quoted(text: str) -> str:
        return '"' + re.sub(r"[^\w .-]", lambda mark: f"#{ord(mark[0])};", text) + '"'

    lines = ["flowchart LR"]
    for number, (project, own) in enumerate(projects := _by_project(members).items()):
        boxes = [
            f"  {marks[m.id]}" + (f"[({quoted(m.name)})]" if m.type == "source" else f"[{quoted(m.name)}]") for m in own
        ]
        lines += (
            [f"  subgraph p{number}[{quoted(project)}]", *(f"  {box}" for box in boxes), "  end"]
            if len(projects) > 1
            else boxes
        )
    for edge in family.edges:
        arrow = ("-.->" if edge.kind in _UNDECLARED else "-->") + (f"|{edge.kind}|" if _is_told(edge) else "")
        lines.append(f"  {marks[edge.parent]} {arrow} {marks[edge.child]}")
    return "\n".join([*lines, f"  style {marks[family.subject.id]} stroke-width:3px"])


def as_dot(family: Family) -> str:
    def quoted(text: str) -> str:
        return '"' + " ".join(text.replace("\\", "\\\\").replace('"', '\\"').split()) + '"'

    def box(member: Member) -> str:
        looks = ", shape=cylinder" * (member.type == "source") + ", penwidth=3" * (member.id == family.subject.id)
        return f"  {quoted(member.id)} [label={quoted(member.name)}{looks}];"

    lines = ["digraph lineage {", "  rankdir=LR;", "  node [shape=box];"]
    for number, (project, own) in enumerate(projects := _by_project(_members(family)).items()):
        boxes = list(map(box, own))
        cluster = [
            f"  subgraph cluster_{number} {{",
            f"    label={quoted(project)};",
            *(f"  {line}" for line in boxes),
            "  }",
        ]
        lines += cluster if len(projects) > 1 else boxes
    for edge in family.edges:
        looks = [f"label={quoted(edge.kind)}"] * _is_told(edge) + ["style=dotted"] * (edge.kind in _UNDECLARED)
        lines.append(f"  {quoted(edge.parent)} -> {quoted(edge.child)}" + (f" [{', '.join(looks)}];" if looks else ";"))
    return "\n".join([*lines, "}"])


def _branches(family: Family, side: set[str], members: dict[str, Member], upward: bool) -> Iterator[str]:
    following: dict[str, list[tuple[str, Connection]]] = defaultdict(list)
    for edge in family.edges:
        near, far = (edge.child, edge.parent) if upward else (edge.parent, edge.child)
        if far in side or (far == family.subject.id and near in side):
            following[near].append((far, edge))
    shown = {family.subject.id}

    def twigs(near: str, margin: str, depth: int) -> list[tuple[str, Connection, str, str, int, bool]]:
        count = len(following[near])
        return [
            (far, edge, near, margin, depth, place == count - 1) for place, (far, edge) in enumerate(following[near])
        ][::-1]

    stack = twigs(family.subject.id, "", 1)
    while stack:
        far, edge, near, margin, depth, is_last = stack.pop()
        notes = [edge.kind] * _is_told(edge) + ["see above"] * (far in shown and bool(following[far]))
        notes += [f"{'feeds' if upward else 'reads'} {members[near].name}"] * (depth > _DEEPEST)
        title = _title(members[far], members[far].project != members[near].project)
        yield f"{margin}{'└── ' if is_last else '├── '}{title}" + (f"  ({', '.join(notes)})" if notes else "")
        if far not in shown:
            shown.add(far)
            stack += twigs(far, margin + ("    " if is_last else "│   ") * (depth < _DEEPEST), depth + 1)


def _title(member: Member, with_project: bool) -> str:
    about = [member.type] * (member.type != "model") + [f"in {member.project}"] * with_project
    is_computed = member.expression and not re.fullmatch(r"\w+", member.expression)
    return (
        member.name
        + f" [{' '.join(about)}]" * bool(about)
        + (f" = {shortened(member.expression, 60)}" if is_computed else "")
    )


def _is_told(edge: Connection) -> bool:
    return edge.kind not in ("declared", "same")


def _members(family: Family) -> dict[str, Member]:
    return {member.id: member for member in (*(family.upstream or ()), *(family.downstream or ()), family.subject)}


def _is_mesh(members: dict[str, Member]) -> bool:
    return len(_by_project(members)) > 1


def _by_project(members: dict[str, Member]) -> dict[str, list[Member]]:
    projects = defaultdict(list)
    for member in members.values():
        projects[member.project].append(member)
    return projects
