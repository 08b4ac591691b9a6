from collections.abc import Collection
from pathlib import Path

from msgspec.structs import replace

from osmo.errors import OsmoError
from osmo.graph.changed_files import affected, hard_coded_readers, own_paths
from osmo.inheritance.dictionary import Dictionary
from osmo.lineage.reach import reached_columns
from osmo.plan.columns import OnlyColumns
from osmo.plan.config_keys import outside_config
from osmo.plan.refactor import plan_project
from osmo.plan.result import ConfirmMoves, Plan, Steps
from osmo.plugins import installed_plugins
from osmo.progress import Warn
from osmo.project.config import PROJECT_FILE
from osmo.project.manifest import release_line
from osmo.project.orphans import orphans
from osmo.project.project import Project
from osmo.references.commit import commit_breaks
from osmo.text import counted, listing
from osmo.workspace import git
from osmo.workspace.projects import OpenProjects


def make_plan(
    projects: OpenProjects,
    selected: Collection[str],
    steps: Steps,
    confirm_moves: ConfirmMoves = None,
    deleted: Collection[str] = (),
    only: OnlyColumns | None = None,
) -> Plan:
    """`only` is given for a commit, and holds the columns to plan in the nodes below its own."""
    if not any(project.config.data for project in projects.writable):
        raise OsmoError(f"There is no {PROJECT_FILE} here, so there are no files to change. Pass --project-dir.")
    holders = {projects.graph.project_of[node] for node in selected}
    plans = []
    for project in [one for one in projects.writable if one in holders] or projects.writable[:1]:
        # Finding a wrongly copied description needs all its other uses, so a repair reads every node.
        nodes = [node for node in selected if projects.graph.project_of[node] in projects.writable]
        inheritance = projects.inheritance(None if steps.repair else nodes, project, is_for_plan=not steps.synthesize)
        plan = plan_project(inheritance, project, selected, steps, projects.progress, deleted, confirm_moves, only)
        if only is None and steps.document:
            _note_unselected_rows(inheritance.dictionary, selected, projects.progress.notice)
        if not steps.under_config:
            _note_refused_keys(project, projects.progress.notice)
        plans.append(replace(plan, catalog=projects.loaded[project].loader.warehouse.answer_to_keep))
    return Plan(plans)


def _note_unselected_rows(dictionary: Dictionary, selected: Collection[str], warn: Warn) -> None:
    rows = [*((node, row) for (node, _), row in dictionary.rows.items() if node), *dictionary.models.items()]
    if outside := {row for _, row in rows} - {row for node, row in rows if node in selected}:
        models = listing(sorted({row.model for row in outside}), 3)
        warn(f"{dictionary.file}: the selection leaves out {counted(len(outside), 'row')}, for {models}.")


def _note_refused_keys(project: Project, warn: Warn) -> None:
    if release_line(project.manifest.dbt_version) < (2,):
        return
    own = (item for item in project.schemas.data.items() if project.listing.files[item[0]].package == project.name)
    if files := [path for path, data in own if any(outside_config(data))]:
        warn(
            f"dbt 2 refuses the tags and meta outside `config` in {listing(files, 3)}. "
            "Run `osmo yaml refactor --fusion-compat` to move them."
        )


def plan_for_files(projects: OpenProjects, changed: Collection[Path]) -> Plan:
    """Plan for every node that these files affect, except models that git does not track yet."""
    graph, project = projects.graph, projects.main
    deleted = {Path(path).stem for path in own_paths(project, [path for path in changed if not path.exists()])}
    untracked = own_paths(
        project, {project.root / name for name in git.untracked_files(project.root)}.difference(changed)
    )
    touched = affected(graph, changed)
    reached, traced = touched | graph.descendants(touched), set[str]()
    # Only tracing shows whether a model that hard-codes a table name reads that node.
    while candidates := hard_coded_readers(graph, reached) - reached - traced:
        traced |= candidates
        reached |= projects.lineage(traced).graph.descendants(reached)
    only = reached_columns(projects.lineage(reached), touched, any_name=bool(installed_plugins()))
    planned = ({*touched, *only} - projects.excluded).intersection(project.manifest.nodes)
    selected = {n for n in planned if graph.project_of[n] is project and project.file(graph.nodes[n]) not in untracked}
    has_work = selected or any(entry.data["name"] in deleted for entry in orphans(project))
    plan = make_plan(projects, selected, Steps(), deleted=deleted, only=only) if has_work else Plan([])
    breaks = commit_breaks(projects.lineage, project, own_paths(project, changed), touched)
    return replace(plan, broken=[str(one) for one in breaks if one.node not in projects.excluded])
