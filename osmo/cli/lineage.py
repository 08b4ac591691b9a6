from typing import Any, Literal

import click

from osmo.cli.options import format_option, progress_from, project_options, scope_from
from osmo.cli.output import as_json, emit


@click.command()
@click.argument("subject", metavar="MODEL[.COLUMN]")
@click.option("--upstream", is_flag=True, help="Only what it comes from.")
@click.option("--downstream", is_flag=True, help="Only what comes from it.")
@click.option("--depth", type=click.IntRange(min=1), help="At most this many steps.")
@format_option("tree", "detail", "mermaid", "dot", "json")
@project_options(offline=True)
def lineage(**options: Any) -> None:
    """Show what a model or column comes from, and what comes from it."""
    from osmo.queries.asking import open_web
    from osmo.queries.lineage import family
    from osmo.report import lineage as views

    direction: Literal["upstream", "downstream", "both"] = "both"
    if options["upstream"] != options["downstream"]:
        direction = "upstream" if options["upstream"] else "downstream"
    details = options["form"] in ("detail", "json")
    with progress_from(options) as progress, open_web(scope_from(options), progress, details=details) as web:
        answer = family(web, web.find(options["subject"]), direction, options["depth"])
    forms = {"tree": views.as_tree, "detail": views.as_detail, "mermaid": views.as_mermaid, "dot": views.as_dot}
    emit(forms.get(options["form"], as_json)(answer))
