"""Find the file and line where a node, a column or a description is written."""

from osmo.inheritance.dictionary import DICTIONARY
from osmo.inheritance.resolver import Inheritance
from osmo.inheritance.values import ResolvedColumn, Value
from osmo.lineage.trace import Edge, Kind
from osmo.project.doc_blocks import DOC_CALL
from osmo.references.owners import Place, place_in
from osmo.yaml_edit.edits import Location


def node_place(inheritance: Inheritance, node_id: str, within: Location = ()) -> Place | None:
    """Return the place of a node's YAML entry, or else its own file, or None if it is known only from a manifest."""
    node, project = inheritance.graph.nodes[node_id], inheritance.graph.project_of[node_id]
    if entry := project.entry(node):
        return place_in(project, entry.file, project.document(entry.file).line(within or entry.at))
    return place_in(project, project.file(node)) if project.file(node) in project.listing.files else None


def column_place(inheritance: Inheritance, node: str, column: str, key: str = "") -> Place | None:
    resolved = inheritance.columns[node].find(column)
    at = resolved.listed.at if resolved and resolved.listed else ()
    return node_place(inheritance, node, (*at, key) if at and key else at)


def edit_places(inheritance: Inheritance, column: ResolvedColumn) -> list[Place]:
    """Return where to edit a column's description or, if it has none, where to write one."""
    if column.description:
        return _text_places(inheritance, column.description)
    blank = blank_origin(column)
    unlisted = unlisted_input(inheritance, blank)
    start = (unlisted.node, unlisted.column) if unlisted else (blank.node, blank.name)
    place = column_place(inheritance, *start)
    return [place] if place else []


def blank_origin(column: ResolvedColumn) -> ResolvedColumn:
    """Return the farthest upstream column whose description would propagate to this one."""
    while column.inherits_from and not column.conflicts and not column.inherits_from[0].description:
        column = column.inherits_from[0]
    return column


def unlisted_input(inheritance: Inheritance, column: ResolvedColumn) -> Edge | None:
    """Return the input of a passthrough column if its node does not list it, as with a source that has no columns."""
    edges = column.traced.inputs if column.traced else []
    is_passthrough = all(edge.kind == Kind.SAME for edge in edges)
    return next((e for e in edges if is_passthrough and not inheritance.columns[e.node].find(e.column)), None)


def _text_places(inheritance: Inheritance, text: Value) -> list[Place]:
    """Return where to edit a description: its line at the origin, and any doc block that the line calls."""
    origin, graph = text.author, inheritance.graph
    if origin.node == DICTIONARY:
        dictionary = inheritance.dictionary
        return [place_in(inheritance.project, dictionary.file, dictionary.lines[origin.column])]
    project, package = graph.project_of[origin.node], graph.nodes[origin.node].package
    blocks = (project.blocks.place(name, package, owner or None) for owner, name in DOC_CALL.findall(origin.value))
    line = column_place(inheritance, origin.node, origin.column, "description")
    return [*([line] if line else []), *(place_in(project, *block) for block in blocks if block)]
