from typing import Any

import click

from osmo.cli.options import format_option, progress_from, project_options, scope_from
from osmo.cli.output import as_json, emit


@click.command()
@click.argument("subjects", nargs=-1, required=True, metavar="MODEL[.COLUMN]...")
@format_option("text", "json")
@project_options(offline=True)
def impact(**options: Any) -> None:
    """Show the models, columns, tests and exposures that a change would reach."""
    from osmo.questions import impact as question
    from osmo.questions.asking import open_web
    from osmo.report.answers import impact_text

    with progress_from(options) as progress, open_web(scope_from(options), progress, details=True) as web:
        answer = question.impact(web, [web.find(subject) for subject in options["subjects"]])
    emit(as_json(answer) if options["form"] == "json" else impact_text(answer, is_mesh=len(web.graph.projects) > 1))
