"""Plan the refactor of one project, from what its columns inherit to the new text of its schema files."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import partial

from msgspec.structs import replace

from osmo.graph.graph import Graph
from osmo.inheritance.dictionary import as_jinja
from osmo.inheritance.resolver import Inheritance
from osmo.inheritance.status import UNWANTED
from osmo.parallel import in_background
from osmo.plan.column_changes import Calls
from osmo.plan.columns import ColumnPlanner, OnlyColumns
from osmo.plan.config_keys import add_remaining_edits
from osmo.plan.dropped import authored_in_entry
from osmo.plan.file_changes import file_changes
from osmo.plan.log import Gains, PlanLog
from osmo.plan.placement import Placer
from osmo.plan.recording import recorded
from osmo.plan.result import ConfirmMoves, ProjectPlan, Steps
from osmo.plan.shared_texts import SharedTexts
from osmo.plan.versions import version_edits
from osmo.progress import Progress
from osmo.project.descriptions import written_description
from osmo.project.manifest import Node
from osmo.project.orphans import orphans
from osmo.project.project import Project
from osmo.project.schemas import Entry
from osmo.project.yaml_columns import is_placeholder
from osmo.yaml_edit.edits import Set

_MANY_NODES = 300


def plan_project(
    inheritance: Inheritance,
    project: Project,
    selected: Collection[str],
    steps: Steps,
    progress: Progress,
    deleted: Collection[str] = (),
    confirm_moves: ConfirmMoves = None,
    only: OnlyColumns | None = None,
) -> ProjectPlan:
    """With a selection, an entry whose model is gone is removed only if that model is in `deleted`."""
    own = [node for node, holder in inheritance.graph.project_of.items() if holder is project]
    chosen = {node for node in own if node in selected}
    is_whole, miscopied = len(chosen) == len(own), set[tuple[str, str]]()
    if steps.repair:
        from osmo.inheritance.miscopied import repaired

        inheritance, miscopied = repaired(inheritance)
    if steps.synthesize:
        from osmo.inheritance.drafting import with_drafts

        inheritance = with_drafts(inheritance, [node for node in inheritance.lineage.order if node in chosen], progress)
    # This needs every description. Planning uses one core, so it is worked out on another meanwhile.
    is_large, is_full = len(own) > _MANY_NODES, is_whole and steps.document
    gains = in_background(partial(_gains, inheritance), is_worthwhile=is_large) if is_full else None
    gone = [entry for entry in orphans(project) if is_whole or entry.data["name"] in deleted]
    shared = SharedTexts(inheritance, project, chosen) if project.settings.doc_blocks and steps.document else None
    planning = partial(_plan_entries, inheritance, project, chosen, gone, shared.calls if shared else {}, only or {})
    placer, log = planning(steps, is_whole)
    if is_declined := bool(placer.moved and confirm_moves and not confirm_moves(placer.moved)):
        placer, log = planning(replace(steps, move=False), is_whole)
    descriptions = list(log.descriptions())
    for one in (one for one in descriptions if (one.id, one.column) in miscopied):
        log.note("repaired", one.id, one.column)
    files = file_changes(project, placer, steps, progress, inheritance.lineage.cache)
    files += shared.files({change.description for change in log.written.values()}) if shared else []
    return ProjectPlan(
        name=project.name,
        root=project.root,
        nodes=log.nodes,
        summary=log.summary(steps, gains, is_whole=is_whole),
        files=files,
        descriptions=descriptions,
        tagged=[(column.node, column.name) for column, change in log.written.items() if change.tags],
        are_moves_declined=is_declined,
        record=recorded(project, inheritance, log) if files else None,
        formatter=project.settings.formatter,
    )


def _gains(inheritance: Inheritance) -> Gains:
    settings, gains = inheritance.project.settings, Gains()
    blank = [one for columns in inheritance.columns.values() for one in columns.values() if not one.description]
    for setting in (name for name in ("glossary", "upstream") if blank and not getattr(settings, name)):
        fuller = inheritance.resolved_with(glossary=setting == "glossary", upstream=setting == "upstream").columns
        gains[setting] = {
            (column.node, column.name) for column in blank if fuller[column.node][column.name].description
        }
    return gains


def _plan_entries(
    inheritance: Inheritance,
    project: Project,
    selected: Collection[str],
    orphans: Sequence[Entry],
    calls: Calls,
    only: OnlyColumns,
    steps: Steps,
    is_whole: bool,
) -> tuple[Placer, PlanLog]:
    """`orphans` are the entries whose models are gone, limited to those that this run is responsible for."""
    placer, log = Placer(project, moving=steps.move), PlanLog(inheritance)
    planner = ColumnPlanner(inheritance, project, steps, log, calls, only)
    tables: dict[object, list[tuple[Node, Entry]]] = defaultdict(list)
    missing = []
    for nodes in _sharing_entries(inheritance.graph, project, selected):
        node, entry = nodes[0], project.entry(nodes[0])
        log.nodes += [version.id for version in nodes]
        if obstacle := inheritance.status.entry_obstacle(node):
            if obstacle != UNWANTED:
                log.note("not_added", node.id, detail=obstacle)
        elif entry is None:
            missing.append(node)
        elif entry.data["name"] == node.name or steps.sync:
            edits = placer.edits[entry.file]
            if entry.data["name"] != node.name:
                edits.append(Set((*entry.at, "name"), node.name))
                log.note("renamed", node.id, detail=str(entry.data["name"]))
            if steps.document and node.version:
                edits += version_edits(planner, nodes, entry)
            elif steps.document:
                edits += planner.planned(node, entry.data, entry.at).finished()
            else:
                listed = {column.at: column for version in nodes for column in inheritance.lineage.listed[version.id]}
                edits += planner.relocations(listed.values())
            if steps.document and (text := _model_text(inheritance, node)):
                edits.append(Set((*entry.at, "description"), text, after=("name",)))
                log.counts["models_described"] += 1
            if node.id in only:
                continue
            if node.source:
                tables[entry.file, entry.at[:2]].append((node, entry))
            else:
                placer.place(node, entry)
    for file in sorted(placer.edits):
        for key in project.schemas.repeated.get(file, ()):
            log.note("duplicate", f"{file}:{key.line}", detail=f"the key {key.at[-1]}")
    for together in tables.values():
        placer.place_tables(sorted(together, key=lambda table: table[1].at))
    for node in missing:
        # A new source table is of no use without its columns.
        columns = planner.planned(node, {}, ()).new_items if steps.document or node.source else []
        settings, text = project.settings_of(node), _model_text(inheritance, node) if steps.document else ""
        is_sparing = settings.add_columns == "described" or (settings.skip_add_columns and steps.document)
        if columns or text or node.source or not (is_sparing or node.id in only):
            placer.create(node, columns, text)
            log.counts.update({"entries_added": 1, "models_described": int(bool(text))})
    for entry in (entry for entry in orphans if steps.sync and project.is_writable(entry.file)):
        name = str(entry.data["name"])
        if project.schemas.repeats_key(entry.file, entry.at):
            log.note("not_removable", name, detail="a repeated YAML key could hide part of it")
        elif work := "" if project.settings.prune else authored_in_entry(inheritance, project, entry):
            log.note("kept", name, detail=work)
        else:
            log.note("removed", name)
            placer.remove(entry)
    placer.finish()
    if steps.under_config:
        entries = filter(None, (project.entry(inheritance.graph.nodes[node]) for node in log.nodes))
        add_remaining_edits(project, placer.edits, None if is_whole else list(entries))
    log.counts["entries_moved"] = len(placer.moved)
    return placer, log


def _model_text(inheritance: Inheritance, node: Node) -> str:
    """Return the description that the dictionary has for a model that has none."""
    row, project = inheritance.dictionary.models.get(node.id), inheritance.graph.project_of[node.id]
    return as_jinja(row.description, project) if row and is_placeholder(written_description(project, node)) else ""


def _sharing_entries(graph: Graph, project: Project, selected: Collection[str]) -> list[list[Node]]:
    """Return the selected nodes in file order, each grouped with the other versions of its model."""
    groups: dict[object, list[Node]] = defaultdict(list)
    for node in project.manifest.nodes.values():
        if graph.project_of[node.id] is project:
            groups[node.package, node.entry_names].append(node)
    chosen = (nodes for nodes in groups.values() if any(node.id in selected for node in nodes))
    return sorted(
        (sorted(nodes, key=lambda node: not node.latest) for nodes in chosen),
        key=lambda nodes: (nodes[0].path, nodes[0].name),
    )
