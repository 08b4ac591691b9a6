"""`osmo hook`, which pre-commit runs."""

import os
from pathlib import Path
from typing import Any

import click

from osmo.cli import options
from osmo.cli.output import emit
from osmo.files import repository_root
from osmo.plan.result import Topic
from osmo.report.summary import summary_text
from osmo.workspace.commit import refactor_commit


@click.command()
@click.argument("files", nargs=-1)
@click.option("--check", is_flag=True, help="Write nothing, and print the diff.")
@click.option("-v", "--verbose", is_flag=True, help="List every column that needs a look.")
@options.project(offline=True)
@options.settings()
@click.option("--auto-apply", is_flag=True, hidden=True, expose_value=False)
def hook(**flags: Any) -> int:
    """Refactor all that these changed files, and the staged deletions, affect. Exits 1 if anything changed or would.

    The projects are found from the paths. It never prompts, and by default never connects.
    """
    writes, top = not flags["check"], repository_root(Path.cwd())
    with options.progress_from(flags) as progress:
        plan = refactor_commit(flags["files"], options.options_from(flags), progress, write=writes)
    if not writes:
        emit(plan.diff())
    # A commit is no time to hear again of what has long been blank.
    left_out: tuple[Topic, ...] = () if flags["verbose"] else ("conflict", "untraced_column")
    for project in plan.projects:
        lines = [
            f"{project.name}: {summary_text(project, written=writes, verbose=flags['verbose'], left_out=left_out)}"
        ]
        if writes and project.files:
            # pre-commit does not notice a new file, and would let the next attempt pass without it.
            lines += [
                "Review and stage:",
                *(f"  {os.path.relpath(project.root / one.path, top)}" for one in project.files),
            ]
        elif project.files:
            lines.append("Run `osmo yaml refactor --offline` to make these changes.")
        click.echo("\n".join(lines), err=not writes)
    return int(plan.has_changes)
