"""`osmo graph`: questions about the graph as a whole."""

import os
from pathlib import Path
from typing import Any

import click

from osmo.cli.options import FILE, format_option, progress_from, project_options, scope_from, stacked
from osmo.cli.output import as_json, emit

_question_options = stacked(format_option("text", "json"), project_options(offline=True))


@click.group()
def graph() -> None:
    """Ask about the graph as a whole, or export it."""


@graph.command()
@_question_options
def links(**options: Any) -> None:
    """Count the edges, and show which sources are linked, which are not, and why."""
    from osmo.queries import links as seams
    from osmo.queries.asking import open_web
    from osmo.report.queries import links_text

    with progress_from(options) as progress, open_web(scope_from(options), progress) as web:
        answer = seams.links(web.graph, web.traces)
    emit(as_json(answer) if options["form"] == "json" else links_text(answer, web.graph))


@graph.command()
@click.argument("ends", nargs=2, metavar="MODEL[.COLUMN] MODEL[.COLUMN]")
@_question_options
def path(**options: Any) -> None:
    """Show the shortest way along which data flows between two models or two columns."""
    from osmo.queries.asking import open_web
    from osmo.queries.paths import path_between
    from osmo.report.queries import path_text

    with progress_from(options) as progress, open_web(scope_from(options), progress) as web:
        first, second = map(web.find, options["ends"])
        if bool(first.column) != bool(second.column):
            raise click.UsageError("Give two models or two columns.")
        stops = path_between(web, first, second)
    text = path_text(stops) or f"No path leads from {web.name(first)} to {web.name(second)}, or back."
    emit(as_json({"path": stops}) if options["form"] == "json" else text)


@graph.command()
@_question_options
def cycles(**options: Any) -> None:
    """List the cycles, within a project or through stitched sources."""
    from osmo.queries import paths
    from osmo.queries.asking import open_web
    from osmo.report.queries import cycles_text

    with progress_from(options) as progress, open_web(scope_from(options), progress) as web:
        circles = paths.cycles(web)
    emit(as_json({"cycles": circles}) if options["form"] == "json" else cycles_text(circles))


@graph.command("critical-path")
@click.argument("through", required=False, metavar="[MODEL[.COLUMN]]")
@click.option("--run-results", type=FILE, help="Take times from this file. Default: each project's last run.")
@_question_options
def critical_path(**options: Any) -> None:
    """Show the longest chain and the slowest one, optionally through a model or column."""
    from osmo.queries import paths
    from osmo.queries.asking import open_web
    from osmo.report.queries import critical_text

    with progress_from(options) as progress, open_web(scope_from(options), progress) as web:
        through = web.find(options["through"]) if options["through"] else None
        answer = paths.critical_path(web, paths.run_times(web.graph, options["run_results"]), through)
    emit(as_json(answer) if options["form"] == "json" else critical_text(answer))


@graph.command()
@click.argument("words", nargs=-1, required=True)
@click.option("-n", "--limit", type=click.IntRange(min=0), default=20, show_default=True, help="0 lists all.")
@_question_options
def search(**options: Any) -> None:
    """Find models and columns whose names, descriptions or tags hold all these words."""
    from osmo.queries import search as question
    from osmo.queries.asking import open_web
    from osmo.report.queries import hits_text

    with progress_from(options) as progress, open_web(scope_from(options), progress) as web:
        answer = question.search(web, " ".join(options["words"]), options["limit"] or None, progress)
    emit(as_json(answer) if options["form"] == "json" else hits_text(answer))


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
@project_options(offline=True)
def export(**options: Any) -> None:
    """Write the graph for agents and graphify, with a report."""
    from osmo.export.export import export

    # Not resolved as a whole: the block's paths start from where a linked file is read.
    named = options["instructions"]
    instructions = named and named.parent.resolve() / named.name
    with progress_from(options) as progress:
        paths = export(scope_from(options), progress, options["out"], instructions, columns=options["columns"])
    emit("\n".join(os.path.relpath(path) for path in paths))
