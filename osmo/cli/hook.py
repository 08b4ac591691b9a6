import os
from pathlib import Path
from typing import Any

import click

from osmo.cli import options
from osmo.cli.output import emit
from osmo.files import relative_path, repository_root
from osmo.plan.result import Topic
from osmo.report.summary import summary_text
from osmo.workspace.hook import refactor_commit

_MOST_BREAKS = 10


@click.command()
@click.argument("files", nargs=-1)
@click.option("--check", is_flag=True, help="Print the diff instead of writing the files.")
@click.option("-v", "--verbose", is_flag=True, help="List every column that needs attention.")
@options.project(offline=True)
@options.settings()
@click.option("--auto-apply", is_flag=True, hidden=True, expose_value=False)
def hook(**flags: Any) -> int:
    """Update the schema files of the models that these changed files and any staged deletions affect.

    pre-commit runs this command. It finds the projects from the paths, never prompts, and by default does not connect
    to the warehouse. It exits 1 if any file changed or would change.
    """
    writes, top = not flags["check"], repository_root(Path.cwd())
    with options.progress_from(flags) as progress:
        plan = refactor_commit(flags["files"], options.options_from(flags), progress, write=writes)
    if not writes:
        emit(plan.diff())
    # Columns that have long been blank would otherwise be reported on every commit.
    left_out: tuple[Topic, ...] = () if flags["verbose"] else ("conflict", "untraced_column")
    for project in plan.projects:
        has_notes = any(note.topic not in left_out for note in project.summary.notes)
        # pre-commit shows this hook's output even when it passes, so that nobody misses what a commit breaks.
        if "PRE_COMMIT" in os.environ and not (project.files or has_notes or flags["verbose"]):
            continue
        lines = [
            f"{project.name}: {summary_text(project, written=writes, verbose=flags['verbose'], left_out=left_out)}"
        ]
        if writes and project.files:
            # pre-commit does not notice a new file, and would let the next attempt pass without it.
            lines += [
                "Review and stage:",
                *(f"  {relative_path(project.root / one.path, top)}" for one in project.files),
            ]
        elif project.files:
            lines.append("Run `osmo yaml refactor --offline` to make these changes.")
        click.echo("\n".join(lines), err=not writes)
    if plan.broken:
        most = None if flags["verbose"] else _MOST_BREAKS
        more = [f"and {len(plan.broken) - most:,} more; `osmo check` lists them"] if most and plan.broken[most:] else []
        click.echo("\n  ".join(["dbt would refuse:", *plan.broken[:most], *more]), err=not writes)
    return int(plan.has_changes)
