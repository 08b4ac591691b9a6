import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from msgspec.structs import replace

from osmo.cli.options import progress_from, project_options, scope_from, setting_options
from osmo.cli.output import emit
from osmo.progress import Progress
from osmo.project.commit import Commit, concerned_roots, read_commit
from osmo.project.scope import Scope

if TYPE_CHECKING:
    from osmo.refactor import Outcome


@click.command()
@click.argument("files", nargs=-1)
@click.option("--check", is_flag=True, help="Write nothing; print the diff.")
@click.option("-v", "--verbose", is_flag=True, help="List every column that needs a look.")
@project_options(offline=True)
@setting_options()
@click.option("--auto-apply", is_flag=True, hidden=True, expose_value=False)
def hook(**options: Any) -> int:
    """Refactor all that these changed files, and the staged deletions, affect. Exits 1 if anything changed or would.

    The projects are found from the paths. It never prompts, and by default never connects.
    """
    commit, scope, changed = read_commit(options["files"]), scope_from(options), False
    with progress_from(options) as progress:
        for root in concerned_roots(commit, scope, progress):
            if outcome := _refactored(commit, replace(scope, project_dir=root), progress, writes=not options["check"]):
                _finish(outcome, commit, progress, writes=not options["check"], verbose=options["verbose"])
                changed |= bool(outcome.rewrites)
    return int(changed)


def _refactored(commit: Commit, scope: Scope, progress: Progress, *, writes: bool) -> "Outcome | None":
    from osmo.graph.changed_files import affected, own_paths
    from osmo.plan.steps import Steps
    from osmo.project.orphans import orphans
    from osmo.refactor import refactor
    from osmo.resolving import reached
    from osmo.workspace import Needs, open_workspace

    with open_workspace(scope, progress, Needs(writes=writes)) as workspace:
        graph, (project,) = workspace.graph, workspace.homes
        deleted = {
            Path(path).stem for path in own_paths(project, [path for path in commit.changed if not path.exists()])
        }
        untracked = own_paths(project, commit.untracked(project.root))
        selected = {
            node
            for node in reached(graph, affected(graph, commit.changed), progress)
            if graph.project_of[node] is project and project.file(graph.nodes[node]) not in untracked
        }
        has_work = selected or any(entry.data["name"] in deleted for entry in orphans(project))
        return refactor(graph, selected, Steps(), progress, deleted=deleted) if has_work else None


def _finish(outcome: "Outcome", commit: Commit, progress: Progress, *, writes: bool, verbose: bool) -> None:
    from osmo.refactor import apply
    from osmo.report.summary import summary

    progress.clear()
    root = outcome.project.root
    if writes:
        apply(outcome, progress)
    elif outcome.rewrites:
        from osmo.report.patch import patch

        emit(patch(root, outcome.rewrites))
    if not verbose:
        # A commit is no time to hear again of what has long been blank.
        outcome.log.notes[:] = [note for note in outcome.log.notes if note.topic not in ("disputed", "unresolved")]
    lines = [f"{outcome.project.name}: {summary(outcome, written=writes, verbose=verbose)}"]
    if writes and outcome.rewrites:
        # pre-commit does not notice a new file, and would let the next attempt pass without it.
        lines += [
            "Review and stage:",
            *(f"  {os.path.relpath(root / one.path, commit.top)}" for one in outcome.rewrites),
        ]
    elif outcome.rewrites:
        lines.append("Run `osmo yaml refactor --offline` to make these changes.")
    click.echo("\n".join(lines), err=not writes)
