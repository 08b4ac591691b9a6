from typing import Any

import click

from osmo.cli.options import Options, format_option, progress_from, project_options, scope_from
from osmo.cli.output import as_json, emit


@click.command()
@click.argument("subjects", nargs=-1, metavar="[MODEL[.COLUMN]]...")
@click.option("--base", metavar="REF", help="Instead, all that the branch has changed since it left this commit.")
@format_option("text", "json")
@project_options(offline=True)
def impact(**options: Any) -> None:
    """Show the models, columns, tests and exposures that a change would reach."""
    if bool(options["subjects"]) == bool(options["base"]):
        raise click.UsageError("Name models or columns, or pass --base REF, but not both.")
    emit(_of_branch(options) if options["base"] else _of_subjects(options))


def _of_subjects(options: Options) -> str:
    from osmo.queries import impact as question
    from osmo.queries.asking import open_web
    from osmo.report.queries import impact_text

    with progress_from(options) as progress, open_web(scope_from(options), progress, details=True) as web:
        answer = question.impact(web, [web.find(subject) for subject in options["subjects"]])
    return as_json(answer) if options["form"] == "json" else impact_text(answer, is_mesh=len(web.graph.projects) > 1)


def _of_branch(options: Options) -> str:
    from osmo.queries.lineage_graph import LineageGraph
    from osmo.report.branch import branch_text
    from osmo.resolving import traced
    from osmo.review.base import find_fork, read_base
    from osmo.review.changes import compare
    from osmo.workspace import Needs, open_workspace

    scope = scope_from(options)
    fork = find_fork(scope, options["base"])
    assert fork
    with progress_from(options) as progress, open_workspace(scope, progress, Needs(details=True)) as workspace:
        now = LineageGraph(*traced(workspace.graph, progress))
        matching = read_base(workspace, fork, progress).matched_with(now)
    branch = compare(fork.ref, fork.commit, matching, now)
    return as_json(branch) if options["form"] == "json" else branch_text(branch, is_mesh=len(now.graph.projects) > 1)
