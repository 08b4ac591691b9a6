from typing import Any

import click

from osmo.cli import options
from osmo.cli.output import emit_diff
from osmo.errors import OsmoError
from osmo.report.rename import obstacles_text, rename_text


@click.command()
@click.argument("subject", metavar="MODEL[.COLUMN]")
@click.argument("new")
@click.option("-d", "--dry-run", is_flag=True, help="Print a diff that git apply accepts instead of writing.")
@click.option("--partial", is_flag=True, help="Write the rest even if some uses cannot be edited.")
@click.option("--unions", is_flag=True, help="Also rename the columns that a macro unions with this one by name.")
@options.project(offline=True)
def rename(**flags: Any) -> None:
    """Rename a model or a column in all the SQL and YAML that uses it.

    If a use cannot be edited, nothing is written, and each such place is listed.
    """
    dry_run = flags["dry_run"]
    with options.workspace_from(flags) as workspace:
        workspace.prepare(write=not dry_run)
        planned = workspace.rename(flags["subject"], flags["new"], unions=flags["unions"])
        if planned.obstacles and not flags["partial"]:
            raise OsmoError(obstacles_text(planned, is_partial=False))
        if dry_run:
            emit_diff(planned.plan.diff())
        else:
            workspace.apply(planned.plan)
    # In a dry run, standard output holds the diff alone.
    click.echo(rename_text(planned, written=not dry_run), err=dry_run)
    if planned.obstacles:
        click.echo(obstacles_text(planned, is_partial=True), err=dry_run)
