from osmo.inheritance.dictionary import DICTIONARY
from osmo.inheritance.resolver import Inheritance
from osmo.inheritance.values import Value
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


def text_places(inheritance: Inheritance, text: Value) -> list[Place]:
    """Return where to edit a description: its line at the origin, and any doc block that the line calls."""
    origin, graph = text.author, inheritance.graph
    if origin.node == DICTIONARY:
        row = next(row for row in inheritance.dictionary.rows.values() if row.key == origin.column)
        return [place_in(inheritance.project, inheritance.dictionary.file, row.line)]
    project, package = graph.project_of[origin.node], graph.nodes[origin.node].package
    blocks = (project.blocks.place(name, package, owner or None) for owner, name in DOC_CALL.findall(origin.value))
    line = column_place(inheritance, origin.node, origin.column, "description")
    return [*([line] if line else []), *(place_in(project, *block) for block in blocks if block)]
