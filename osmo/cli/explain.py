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
    from osmo.graph.selection import find_subject
    from osmo.knowledge.values import find_column
    from osmo.report import explanation
    from osmo.resolving import resolver_for
    from osmo.workspace import open_graph

    with progress_from(options) as progress, open_graph(scope_from(options), progress) as graph:
        node, column = find_subject(graph, options["column"])
        resolver = resolver_for(graph, progress, [node.id])
        knowledge = resolver.resolve(glossary=graph.projects[0].settings.glossary)
        answer = explanation.explain(resolver, knowledge, find_column(knowledge, node, column))
    emit(as_json(answer) if options["form"] == "json" else explanation.as_text(answer))
