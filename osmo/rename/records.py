"""Carry the record of what osmo wrote over to a new name, so that copies still follow their origins."""

from collections import defaultdict
from collections.abc import Sequence
from copy import deepcopy

from osmo.project.manifest import Node
from osmo.project.project import Project
from osmo.project.record import EntryNames, Record, WrittenEntry, record_of
from osmo.project.spelling import name_key
from osmo.references.index import References


def column_records(references: References, nodes: Sequence[Node], old: str, new: str) -> dict[Project, Record]:
    old, new = name_key(old), name_key(new)
    entries: dict[Project, dict[EntryNames, WrittenEntry]] = defaultdict(dict)
    for node in nodes:
        project = references.graph.project_of[node.id]
        entry = entries[project][node.entry_names] = deepcopy(project.record.of(node.entry_names))
        entry.copies[new] = entry.copies.get(old, {})
        entry.former_columns[new] = entry.former_columns.get(old, old)
    return {project: record_of(own) for project, own in entries.items()}


def model_record(project: Project, node: Node, new: str) -> Record:
    entry = deepcopy(project.record.of(node.entry_names))
    entry.former_name = entry.former_name or node.name
    return record_of({(*node.entry_names[:-1], new): entry})
