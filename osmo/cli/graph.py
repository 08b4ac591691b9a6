from pathlib import Path
from typing import Any

import click

from osmo.cli import options
from osmo.cli.output import as_json, emit
from osmo.files import relative_path
from osmo.report.queries import critical_text, cycles_text, hits_text, links_text, path_text

_question_options = options.stacked(options.formats("text", "json"), options.project(offline=True))


@click.group()
def graph() -> None:
    """Query the project's DAG as a whole, or export it."""


@graph.command()
@_question_options
def links(**flags: Any) -> None:
    """Count the edges, and show which sources are linked to models, which are not, and why."""
    with options.workspace_from(flags) as workspace:
        answer = workspace.links()
    emit(as_json(answer) if flags["form"] == "json" else links_text(answer))


@graph.command()
@click.argument("ends", nargs=2, metavar="MODEL[.COLUMN] MODEL[.COLUMN]")
@_question_options
def path(**flags: Any) -> None:
    """Show the shortest lineage path between two models or two columns."""
    first, second = flags["ends"]
    with options.workspace_from(flags) as workspace:
        steps = workspace.path(first, second)
    text = path_text(steps) or f"No path leads from {first} to {second}, or back."
    emit(as_json({"path": steps}) if flags["form"] == "json" else text)


@graph.command()
@_question_options
def cycles(**flags: Any) -> None:
    """List the cycles in the DAG, including those through linked sources."""
    with options.workspace_from(flags) as workspace:
        found = workspace.cycles()
    emit(as_json({"cycles": found}) if flags["form"] == "json" else cycles_text(found))


@graph.command("critical-path")
@click.argument("through", required=False, metavar="[MODEL[.COLUMN]]")
@click.option("--run-results", type=options.FILE, help="Read run times from this file, not dbt's last run.")
@_question_options
def critical_path(**flags: Any) -> None:
    """Show the longest and the slowest chain of models.

    Name a model or column to consider only the chains that pass through it.
    """
    with options.workspace_from(flags) as workspace:
        answer = workspace.critical_path(flags["through"], flags["run_results"])
    emit(as_json(answer) if flags["form"] == "json" else critical_text(answer))


@graph.command()
@click.argument("words", nargs=-1, required=True)
@click.option(
    "-n", "--limit", type=click.IntRange(min=0), default=20, show_default=True, help="Use 0 to list every match."
)
@_question_options
def search(**flags: Any) -> None:
    """Find models and columns whose names, descriptions or tags contain all these words."""
    with options.workspace_from(flags) as workspace:
        answer = workspace.search(" ".join(flags["words"]), flags["limit"] or None)
    emit(as_json(answer) if flags["form"] == "json" else hits_text(answer))


@graph.command()
@click.option(
    "-o",
    "--out",
    type=click.Path(file_okay=False, resolve_path=True, path_type=Path),
    help="Write the files to this folder. Default: graphify-out in the project.",
)
@click.option("--columns", is_flag=True, help="Include column-level lineage in graph.json.")
@click.option(
    "--instructions",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Add or update a section on how to query the graph in this file, such as AGENTS.md.",
)
@options.project(offline=True)
def export(**flags: Any) -> None:
    """Export the graph and a Markdown overview, for AI agents and graphify."""
    # Resolve only the folder: if the file is a symlink, the block's paths must be relative to the link.
    named = flags["instructions"]
    with options.workspace_from(flags) as workspace:
        paths = workspace.export(
            flags["out"], instructions=named and named.parent.resolve() / named.name, columns=flags["columns"]
        )
    emit("\n".join(relative_path(path) for path in paths))
