"""Plan the rename of a model."""

import re
from collections.abc import Collection, Iterator, Sequence
from pathlib import PurePosixPath

from msgspec.structs import replace

from osmo.errors import OsmoError
from osmo.project.manifest import Node
from osmo.project.project import Project
from osmo.project.schemas import entries_of, items
from osmo.references.index import References
from osmo.references.owners import place_in
from osmo.rename.files import Edits
from osmo.rename.model_names import ModelNames
from osmo.rename.model_readers import ModelReaders
from osmo.rename.records import model_record
from osmo.rename.result import Rename
from osmo.yaml_edit.document import Splice
from osmo.yaml_edit.edits import Set


def rename_model(references: References, writable: Collection[Project], model: Node, new: str) -> Rename:
    graph, edits = references.graph, Edits(writable)
    project = graph.project_of[model.id]
    versions = [
        node for node in graph.nodes.values() if (node.package, node.entry_names) == (model.package, model.entry_names)
    ]
    renamed = [_renamed(node, new) for node in versions]
    _check_new_name(project, renamed, new)
    names = ModelNames(references.finder, versions, new, edits)
    for one in graph.projects:
        names.edit_files(one)
    ModelReaders(references, renamed, names, edits).edit()
    for old_path, new_path in _moves(project, versions, new):
        if (project.root / new_path).exists():
            raise OsmoError(f"{place_in(project, new_path)} already exists.")
        edits.of(project, old_path, place_in(project, old_path)).new_path = new_path
    moved = [
        (old, node) for old, node in zip(versions, renamed, strict=True) if old.key != node.key and not old.ephemeral
    ]
    notes = [note for old, node in moved for note in _edit_sources(references, old, node, edits)]
    notes += [f"dbt builds a new table, and leaves {old.schema}.{old.identifier} for you to drop." for old, _ in moved]
    return Rename(
        old=model.name,
        new=new,
        plan=edits.plan({project: model_record(project, model, new)}),
        renamed=[node.label for node in versions],
        full_refresh=[node.label for _, node in moved if node.materialized == "incremental"],
        obstacles=sorted(edits.obstacles),
        notes=notes,
    )


def _renamed(node: Node, new: str) -> Node:
    """Without an alias, a table is named after its model."""
    identifier = node.identifier if node.config.get("alias") else node.identifier.replace(node.name, new)
    head, found, tail = node.relation_name.rpartition(node.identifier)
    relation_name = head + identifier + tail if found else node.relation_name
    key = (*node.key[:2], identifier.lower())
    return replace(node, name=new, identifier=identifier, relation_name=relation_name, key=key)


def _check_new_name(project: Project, renamed: Sequence[Node], new: str) -> None:
    ids, tables = {node.id for node in renamed}, {node.key for node in renamed if not node.ephemeral}
    for other in (node for node in project.manifest.nodes.values() if not node.source):
        if other.name.lower() == new.lower() or (other.key in tables and other.id not in ids and not other.ephemeral):
            place = place_in(project, project.file(other))
            raise OsmoError(f"{place}: the {other.kind} {other.label} already has the name or the table {new}.")
    if new.lower() in map(str.lower, project.manifest.disabled):
        raise OsmoError(f"A disabled model already has the name {new}.")
    if entry := project.schemas.entries.get((project.name, "models", new)):
        place = place_in(project, entry.file, project.document(entry.file).line(entry.at))
        raise OsmoError(f"{place}: {new} already has an entry. Remove it first.")


def _moves(project: Project, versions: Sequence[Node], new: str) -> Iterator[tuple[str, str]]:
    """Yield the files that are named after the model, with their new paths."""
    old, entry = versions[0].name, project.entry(versions[0])
    defined_in = {one.get("defined_in") for _, one in items(entry.data, "versions")} if entry else set()
    paths = [project.file(node) for node in versions]
    if entry and len(list(entries_of(project.schemas.data[entry.file]))) == 1:
        paths.append(entry.file)
    for path in map(PurePosixPath, paths):
        found = re.fullmatch(rf"(_*){re.escape(old)}((?:_v\w+|__\w+)?\..*)", path.name)
        if found and (path.stem not in defined_in or path.suffix in (".yml", ".yaml")):
            yield str(path), str(path.with_name(found[1] + new + found[2]))


def _edit_sources(references: References, old: Node, new: Node, edits: Edits) -> Iterator[str]:
    """Point the sources that read a model's table at its new one, and yield a note for each that cannot be edited."""
    graph = references.graph
    for source in (graph.nodes[child] for child in graph.children[old.id]):
        project = graph.project_of[source.id]
        if not source.source or source.key != old.key:
            continue
        entry = project.entry(source)
        written = entry.data.get("identifier") if entry else None
        if not entry or not edits.can_write(project, entry.file) or "{" in str(written):
            place = references.query(source.id).place()
            yield f"{place}: the source {source.label} in {project.name} needs `identifier: {new.identifier}`."
            continue
        file, at = edits.of(project, entry.file, place_in(project, entry.file)), (*entry.at, "identifier")
        name = new.identifier.upper() if source.identifier.isupper() else new.identifier
        if written:
            file.splice_value(at, written, [Splice(0, len(written), name)])
        else:
            file.additions[at] = Set(at, name, after=("name",))
