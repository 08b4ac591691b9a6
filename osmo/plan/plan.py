"""What should change in a project's YAML, as data."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence

from msgspec import Struct

from osmo.inheritance.resolver import Resolver
from osmo.inheritance.values import Knowledge
from osmo.plan.columns import ColumnPlanner
from osmo.plan.dropped import own_work_in_entry
from osmo.plan.placement import Placer
from osmo.plan.steps import Steps
from osmo.plan.tally import Note, PlanLog
from osmo.plan.versions import version_edits
from osmo.project.manifest import Node
from osmo.project.project import Project
from osmo.project.schemas import Entry
from osmo.yaml_edit.edits import Edit, Move, Set


class Plan(Struct, frozen=True):
    project: Project
    # By file. Edits come first and add only at the end of what moves refer to; then each round of moves.
    edits: dict[str, list[Edit]]
    moves: tuple[dict[str, list[Move]], ...]
    # Each node whose entry moves, from where and to where.
    moved: list[tuple[Node, str, str]]
    # The files that hold the planned nodes.
    files: set[str]


def make_plan(
    project: Project,
    resolver: Resolver,
    knowledge: Knowledge,
    selected: Collection[str],
    steps: Steps,
    log: PlanLog,
    orphans: Sequence[Entry] = (),
) -> Plan:
    """`orphans` are the entries, of models that are gone, that this run looks after."""
    placer = Placer(project, moving=steps.move)
    planner = ColumnPlanner(project, resolver, knowledge, steps, log)
    tables: dict[object, list[tuple[Node, Entry]]] = defaultdict(list)
    missing, files = [], set()
    for nodes in _sharing_entries(project, resolver, selected):
        node, entry = nodes[0], project.entry(nodes[0])
        if entry is None:
            if (
                node.package == project.name
                and not node.ephemeral
                and project.is_readable(node)
                and not _is_hidden(project, node)
            ):
                missing.append(node)
        elif entry.package == project.name and not placer.is_writable(entry.file):
            log.notes.append(Note("withheld", node.id, detail=f"{entry.file} is a link that leaves the project"))
        elif entry.package == project.name and (entry.data["name"] == node.name or steps.sync):
            files.add(entry.file)
            if entry.data["name"] != node.name:
                placer.edits[entry.file].append(Set((*entry.at, "name"), node.name))
                log.notes.append(Note("renamed", node.id, detail=str(entry.data["name"])))
            if steps.document and node.version:
                placer.edits[entry.file] += version_edits(planner, nodes, entry)
            elif steps.document:
                placer.edits[entry.file] += planner.planned(node, entry.data, entry.at).finished()
            else:
                listed = {column.at: column for version in nodes for column in resolver.lineage.listed[version.id]}
                placer.edits[entry.file] += planner.relocations(listed.values())
            if node.source:
                tables[entry.file, entry.at[:2]].append((node, entry))
            else:
                placer.place(node, entry)
    for together in tables.values():
        placer.place_tables(sorted(together, key=lambda table: table[1].at))
    for node in missing:
        # A new source table is of no use without its columns.
        placer.create(node, planner.planned(node, {}, ()).new_items if steps.document or node.source else [])
    for entry in (entry for entry in orphans if steps.sync and placer.is_writable(entry.file)):
        if _remove_orphan(project, resolver, entry, log):
            placer.remove(entry)
    for file in sorted(files):
        log.notes += [
            Note("repeated", f"{file}:{key.line}", detail=f"the key {key.at[-1]}")
            for key in project.schemas.repeated.get(file, ())
        ]
    placer.finish()
    log.counts["entries"] += len(missing)
    log.counts["moved"] += len(placer.moved)
    edits = {file: edits for file, edits in placer.edits.items() if edits}
    return Plan(project, edits, (placer.table_moves, placer.entry_moves), placer.moved, files)


def _remove_orphan(project: Project, resolver: Resolver, entry: Entry, log: PlanLog) -> bool:
    name = str(entry.data["name"])
    if project.schemas.repeats_key(entry.file, entry.at):
        log.notes.append(Note("held", name, detail="a repeated key could hide text"))
    elif work := "" if project.settings.prune else own_work_in_entry(resolver, project, entry):
        log.notes.append(Note("gone", name, detail=work))
    else:
        log.notes.append(Note("removed", name))
        return True
    return False


def _is_hidden(project: Project, node: Node) -> bool:
    """Whether its entry may stand under the first of two equal keys, where dbt does not see it."""
    files = (file for file, keys in project.schemas.repeated.items() if any(len(key.at) == 1 for key in keys))
    return any(re.search(rf"name:\s*['\"]?{re.escape(node.name)}(?!\w)", project.text(file)) for file in files)


def _sharing_entries(project: Project, resolver: Resolver, selected: Collection[str]) -> list[list[Node]]:
    """The selected nodes in the order of their files, each with the other versions of its model."""
    graph = resolver.graph
    groups: dict[object, list[Node]] = defaultdict(list)
    for node in project.manifest.nodes.values():
        if graph.project_of[node.id] is project:
            groups[node.package, node.entry_names].append(node)
    chosen = (nodes for nodes in groups.values() if any(node.id in selected for node in nodes))
    return sorted(
        (sorted(nodes, key=lambda node: not node.latest) for nodes in chosen),
        key=lambda nodes: (nodes[0].path, nodes[0].name),
    )
