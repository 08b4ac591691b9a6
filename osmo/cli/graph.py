"""`osmo graph`: questions about the graph as a whole."""

import os
from pathlib import Path
from typing import Any

import click

from osmo.cli import options
from osmo.cli.output import as_json, emit
from osmo.report.queries import critical_text, cycles_text, hits_text, links_text, path_text

_question_options = options.stacked(options.formats("text", "json"), options.project(offline=True))


@click.group()
def graph() -> None:
    """Ask about the graph as a whole, or export it."""


@graph.command()
@_question_options
def links(**flags: Any) -> None:
    """Count the edges, and show which sources are linked, which are not, and why."""
    with options.workspace_from(flags) as workspace:
        answer = workspace.links()
    emit(as_json(answer) if flags["form"] == "json" else links_text(answer))


@graph.command()
@click.argument("ends", nargs=2, metavar="MODEL[.COLUMN] MODEL[.COLUMN]")
@_question_options
def path(**flags: Any) -> None:
    """Show the shortest way along which data flows between two models or two columns."""
    first, second = flags["ends"]
    with options.workspace_from(flags) as workspace:
        steps = workspace.path(first, second)
    text = path_text(steps) or f"No path leads from {first} to {second}, or back."
    emit(as_json({"path": steps}) if flags["form"] == "json" else text)


@graph.command()
@_question_options
def cycles(**flags: Any) -> None:
    """List the cycles, within a project or through stitched sources."""
    with options.workspace_from(flags) as workspace:
        found = workspace.cycles()
    emit(as_json({"cycles": found}) if flags["form"] == "json" else cycles_text(found))


@graph.command("critical-path")
@click.argument("through", required=False, metavar="[MODEL[.COLUMN]]")
@click.option("--run-results", type=options.FILE, help="Take times from this file. Default: each project's last run.")
@_question_options
def critical_path(**flags: Any) -> None:
    """Show the longest chain and the slowest one, optionally through a model or column."""
    with options.workspace_from(flags) as workspace:
        answer = workspace.critical_path(flags["through"], flags["run_results"])
    emit(as_json(answer) if flags["form"] == "json" else critical_text(answer))


@graph.command()
@click.argument("words", nargs=-1, required=True)
@click.option("-n", "--limit", type=click.IntRange(min=0), default=20, show_default=True, help="0 lists all.")
@_question_options
def search(**flags: Any) -> None:
    """Find models and columns whose names, descriptions or tags hold all these words."""
    with options.workspace_from(flags) as workspace:
        answer = workspace.search(" ".join(flags["words"]), flags["limit"] or None)
    emit(as_json(answer) if flags["form"] == "json" else hits_text(answer))


@graph.command()
@click.option(
    "-o",
    "--out",
    type=click.Path(file_okay=False, resolve_path=True, path_type=Path),
    help="Default: graphify-out in the project.",
)
@click.option("--columns", is_flag=True, help="Put every column and its edges into graph.json.")
@click.option(
    "--instructions",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Keep a marked block about the graph in this file, such as AGENTS.md.",
)
@options.project(offline=True)
def export(**flags: Any) -> None:
    """Write the graph for agents and graphify, with a report."""
    # It is not resolved as a whole, since the block's paths start from where a linked file is read.
    named = flags["instructions"]
    with options.workspace_from(flags) as workspace:
        paths = workspace.export(
            flags["out"], instructions=named and named.parent.resolve() / named.name, columns=flags["columns"]
        )
    emit("\n".join(os.path.relpath(path) for path in paths))
