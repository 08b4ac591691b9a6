from typing import Any

import click

from osmo.cli.options import (
    KNOWLEDGE_SETTINGS,
    format_option,
    progress_from,
    project_options,
    scope_from,
    setting_options,
)
from osmo.cli.output import as_json, emit


@click.command()
@click.argument("column", metavar="MODEL.COLUMN")
@format_option("text", "json")
@project_options(offline=True)
@setting_options(*KNOWLEDGE_SETTINGS)
def explain(**options: Any) -> None:
    """Show where a column's description, tags and meta came from, and the line to edit."""
    from osmo.queries.explaining import explain_column
    from osmo.report import explanation

    with progress_from(options) as progress:
        answer = explain_column(scope_from(options), options["column"], progress)
    emit(as_json(answer) if options["form"] == "json" else explanation.as_text(answer))
