import re
from collections import defaultdict
from collections.abc import Iterator

from msgspec.structs import replace

from osmo.queries.lineage import LineageEdge, LineageNode, LineageResult
from osmo.text import aligned, counted, shortened

# The tree stops indenting at this depth, because a long chain would fill the screen with indentation.
_DEEPEST = 30
# Mermaid reads a label as Markdown, where an underscore is safe only inside a word.
_MERMAID_MARKUP = re.compile(r"[^\w .-]|\b_|_\b")
_DOT_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;", "\n": "\\n", "\r": "\\r"})
_DOTTED = ("stitched", "forced", "hard-coded", "conditional", "indirect")


def as_tree(result: LineageResult) -> str:
    nodes = _nodes(result)
    lines = [_title(result.subject, _is_mesh(nodes))]
    for heading, side, upward in (("Upstream", result.upstream, True), ("Downstream", result.downstream, False)):
        if side is not None:
            lines += ["", f"{heading} ({len(side):,})" if side else f"{heading}: nothing"]
            lines += _branches(result, side, upward)
    return "\n".join(lines)


def as_short_tree(result: LineageResult, most: int) -> str:
    """Return a tree of the `most` nearest nodes in each direction, with a note of how many there are in all."""
    sides = {"upstream": result.upstream, "downstream": result.downstream}
    near = replace(result, **{name: side and side[:most] for name, side in sides.items()})
    cuts = (
        f"The {most:,} nearest of {len(side):,} {name} are shown."
        for name, side in sides.items()
        if side and len(side) > most
    )
    return "\n\n".join([as_tree(near), *cuts])


def as_detail(result: LineageResult) -> str:
    subject, is_mesh = result.subject, _is_mesh(_nodes(result))
    facts = [("Project", subject.project), ("Path", subject.path), ("Materialized", subject.materialized)]
    facts += [("Expression", shortened(subject.expression, 200)), ("Consumers", ", ".join(subject.consumers))]
    lines = [subject.name, *aligned([fact for fact in facts if fact[1]])]
    for heading, side in (("Upstream", result.upstream), ("Downstream", result.downstream)):
        if side is None:
            continue
        if not side:
            lines += ["", f"{heading}: nothing"]
            continue
        levels = max(abs(node.level) for node in side)
        direct = sum(abs(node.level) == 1 for node in side)
        lines += ["", f"{heading}: {len(side):,} in {counted(levels, 'level')}, {direct:,} direct"]
        rows = [
            (str(abs(m.level)), m.name, m.project if is_mesh else "", m.materialized, m.path, ", ".join(m.consumers))
            for m in side
        ]
        lines += aligned(rows)
    return "\n".join(lines)


def as_mermaid(result: LineageResult) -> str:
    nodes = _nodes(result)
    marks = {node: f"n{number}" for number, node in enumerate(nodes)}

    def quoted(text: str) -> str:
        return '"' + _MERMAID_MARKUP.sub(lambda mark: f"#{ord(mark[0])};", text) + '"'

    def box(node: LineageNode) -> str:
        label = quoted(node.name)
        return f"{marks[node.id]}[({label})]" if node.type == "source" else f"{marks[node.id]}[{label}]"

    lines, projects = ["flowchart LR"], _by_project(nodes)
    for number, (project, own) in enumerate(projects.items()):
        if len(projects) > 1:
            lines += [f"  subgraph p{number}[{quoted(project)}]", *(f"    {box(node)}" for node in own), "  end"]
        else:
            lines += [f"  {box(node)}" for node in own]
    for edge in result.edges:
        arrow = ("-.->" if edge.kind in _DOTTED else "-->") + (f"|{edge.kind}|" if _is_labelled(edge) else "")
        lines.append(f"  {marks[edge.parent]} {arrow} {marks[edge.child]}")
    return "\n".join([*lines, f"  style {marks[result.subject.id]} stroke-width:3px"])


def as_dot(result: LineageResult) -> str:
    def quoted(text: str) -> str:
        return f'"{text.translate(_DOT_ESCAPES)}"'

    def box(node: LineageNode) -> str:
        attributes = [f"label={quoted(node.name)}"]
        if node.type == "source":
            attributes.append("shape=cylinder")
        if node.id == result.subject.id:
            attributes.append("penwidth=3")
        return f"{quoted(node.id)} [{', '.join(attributes)}];"

    lines, projects = ["digraph lineage {", "  rankdir=LR;", "  node [shape=box];"], _by_project(_nodes(result))
    for number, (project, own) in enumerate(projects.items()):
        if len(projects) > 1:
            lines += [f"  subgraph cluster_{number} {{", f"    label={quoted(project)};"]
            lines += [*(f"    {box(node)}" for node in own), "  }"]
        else:
            lines += [f"  {box(node)}" for node in own]
    for edge in result.edges:
        attributes = [f"label={quoted(edge.kind)}"] if _is_labelled(edge) else []
        if edge.kind in _DOTTED:
            attributes.append("style=dotted")
        lines.append(
            f"  {quoted(edge.parent)} -> {quoted(edge.child)}" + (f" [{', '.join(attributes)}];" if attributes else ";")
        )
    return "\n".join([*lines, "}"])


def _branches(result: LineageResult, side: list[LineageNode], upward: bool) -> Iterator[str]:
    """Yield the lines of the tree. Each node is expanded only once, where it is nearest to the subject."""
    nodes = {node.id: node for node in (*side, result.subject)}
    following: dict[str, list[tuple[LineageNode, LineageEdge]]] = defaultdict(list)
    for edge in result.edges:
        ends = (edge.child, edge.parent) if upward else (edge.parent, edge.child)
        if all(end in nodes for end in ends):
            following[ends[0]].append((nodes[ends[1]], edge))

    def next_steps(near: LineageNode, margin: str) -> list[tuple[LineageNode, LineageNode, LineageEdge, str, bool]]:
        last_first = enumerate(reversed(following[near.id]))
        return [(near, far, edge, margin, not place) for place, (far, edge) in last_first]

    shown, stack = {result.subject.id}, next_steps(result.subject, "")
    while stack:
        near, far, edge, margin, is_last = stack.pop()
        depth, notes = abs(near.level) + 1, [edge.kind] if _is_labelled(edge) else []
        if far.id not in shown and abs(far.level) == depth:
            shown.add(far.id)
            indent = "    " if is_last else "│   "
            stack += next_steps(far, margin + indent if depth < _DEEPEST else margin)
        elif following[far.id]:
            notes.append("see above" if far.id in shown else "see below")
        if depth > _DEEPEST:
            notes.append(f"{'feeds' if upward else 'reads'} {near.name}")
        title = _title(far, far.project != near.project)
        yield f"{margin}{'└── ' if is_last else '├── '}{title}" + (f"  ({', '.join(notes)})" if notes else "")


def _title(node: LineageNode, with_project: bool) -> str:
    about = [] if node.type == "model" else [node.type]
    if with_project:
        about.append(f"in {node.project}")
    title = f"{node.name} [{' '.join(about)}]" if about else node.name
    is_computed = node.expression and not re.fullmatch(r"\w+", node.expression)
    return f"{title} = {shortened(node.expression, 60)}" if is_computed else title


def _is_labelled(edge: LineageEdge) -> bool:
    return edge.kind not in ("declared", "same")


def _nodes(result: LineageResult) -> dict[str, LineageNode]:
    return {node.id: node for node in (*(result.upstream or ()), *(result.downstream or ()), result.subject)}


def _is_mesh(nodes: dict[str, LineageNode]) -> bool:
    return len(_by_project(nodes)) > 1


def _by_project(nodes: dict[str, LineageNode]) -> dict[str, list[LineageNode]]:
    projects = defaultdict(list)
    for node in nodes.values():
        projects[node.project].append(node)
    return projects
