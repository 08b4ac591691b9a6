from typing import Any

import click

from osmo.cli.options import (
    format_option,
    progress_from,
    project_options,
    scope_from,
    selection_from,
    selection_options,
)
from osmo.cli.output import as_json, emit


@click.group()
def diff() -> None:
    """Compare the YAML with the real columns."""


@diff.command()
@selection_options
@format_option("text", "json", "markdown")
@click.option(
    "--severity",
    type=click.Choice(["all", "safe", "moderate", "breaking"], case_sensitive=False),
    default="all",
    show_default=True,
    help="Report only differences of this severity.",
)
@click.option("--detect-column-renames/--no-detect-column-renames", default=True, help="Show a rename as one change.")
@click.option(
    "--fuzzy-match-threshold", type=click.FloatRange(0, 100), default=0, help="How alike a rename's names must be."
)
@project_options(offline=False)
@click.option("-C", "--check", "-d", "--dry-run", is_flag=True, hidden=True, expose_value=False)
def schema(**options: Any) -> int:
    """List the columns that the YAML lacks, has in excess, or gives another type. Exits 1 if there are any."""
    from osmo.graph.selection import select
    from osmo.queries.schema_diff import differences
    from osmo.report import schema_diff as drift
    from osmo.resolving import resolver_for
    from osmo.workspace import open_graph

    with progress_from(options) as progress, open_graph(scope_from(options), progress) as graph:
        project = graph.projects[0]
        nodes = [
            node
            for node in select(graph, selection_from(options))
            if graph.project_of[node] is project and (options["include_external"] or project.owns(graph.nodes[node]))
        ]
        resolver = resolver_for(graph, progress, nodes)
        cutoff = options["fuzzy_match_threshold"] if options["detect_column_renames"] else None
        found = differences(resolver, resolver.resolve(glossary=False), nodes, cutoff)
    found = [difference for difference in found if options["severity"] in ("all", difference.severity)]
    emit({"text": drift.as_text, "markdown": drift.as_markdown, "json": as_json}[options["form"]](found))
    return int(bool(found))
