"""`osmo yaml`: the commands that write schema files."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from osmo.cli.options import (
    KNOWLEDGE_SETTINGS,
    Options,
    format_option,
    progress_from,
    project_options,
    scope_from,
    selection_from,
    selection_options,
    setting_options,
    stacked,
)
from osmo.cli.output import emit, wants_colour
from osmo.plan.steps import Steps
from osmo.progress import Progress

if TYPE_CHECKING:
    from osmo.cli.repeats import Repeat
    from osmo.plan.plan import Plan
    from osmo.refactor import Outcome

_SHOWN_MOVES = 40

_writing_options = stacked(
    selection_options,
    click.option("-d", "--dry-run", is_flag=True, help="Write nothing, and print a diff that git apply accepts."),
    click.option(
        "-C", "--check", is_flag=True, help="Exit 1 if anything changed or would. Still writes, unless -d is given."
    ),
    click.option("--auto-apply", is_flag=True, help="Move entries without asking."),
    click.option("-v", "--verbose", is_flag=True, help="List every column that needs a look."),
    project_options(offline=False),
    click.option(
        "--fusion-compat/--no-fusion-compat",
        default=None,
        help="Move columns' tags and meta under config, or out of it.",
    ),
    click.option("--strip-eof-blank-lines/--keep-eof-blank-lines", help="Trim blank lines at the end of files."),
)
_documenting_options = stacked(
    setting_options(),
    click.option("--synthesize", is_flag=True, help="Have a plugin draft the descriptions that are still blank."),
)


@click.group()
def yaml() -> None:
    """Keep schema YAML in step with the SQL."""


@yaml.command(short_help="Add, move and update entries, and inherit.")
@_writing_options
@_documenting_options
@click.option("--docs-out", type=click.Path(path_type=Path), metavar="DIR", help="Also build the docs site there.")
@click.option("--repair", is_flag=True, help="Replace descriptions that were copied from the wrong namesake.")
@format_option("diff", "markdown", "json")
def refactor(**options: Any) -> int:
    """Add, move and update entries, and inherit descriptions, tags and meta.

    A selection limits what is written, never what is read.
    """
    if _is_review(options) and not options["dry_run"]:
        raise click.UsageError(f"--format {options['form']} tells what would change, so it needs --dry-run.")
    return _run(options, Steps())


@yaml.command(short_help="Create missing entries, and move each to its file.")
@_writing_options
@setting_options("formatter", "scaffold_empty_configs", "base")
def organize(**options: Any) -> int:
    """Create missing entries, and move each to the file that its path rule names."""
    return _run(options, Steps(document=False, sync=False))


@yaml.command()
@_writing_options
@_documenting_options
def document(**options: Any) -> int:
    """Add columns and inherit, but move, remove and rename nothing."""
    return _run(options, Steps(move=False, sync=False, retype=bool(options["catalog_path"])))


@yaml.command(short_help="List the blank columns to describe first.")
@selection_options
@click.option("-n", "--limit", type=click.IntRange(min=0), default=100, show_default=True, help="0 lists all.")
@click.option(
    "-o", "--out", type=click.Path(dir_okay=False, path_type=Path), help="A new file, instead of standard output."
)
@format_option("csv", "json")
@project_options(offline=True)
@setting_options(*KNOWLEDGE_SETTINGS)
def todo(**options: Any) -> None:
    """List the blank columns whose description would fill the most others.

    Fill in the list, and pass it to refactor as --dictionary.
    """
    from osmo.errors import OsmoError
    from osmo.graph.selection import select
    from osmo.queries.todo import blank_origins
    from osmo.report.todo import as_csv, as_json
    from osmo.resolving import resolver_for
    from osmo.workspace import open_graph

    out = options["out"]
    if out and out.exists():
        raise OsmoError(f"{out} exists, and may hold someone's words. Name another file.")
    with progress_from(options) as progress, open_graph(scope_from(options), progress) as graph:
        selected = select(graph, selection_from(options))
        resolver = resolver_for(graph, progress)
        rows = blank_origins(resolver, resolver.resolve(), selected)
    rows = rows[: options["limit"] or None]
    text = as_json(rows) if options["form"] == "json" or (out and out.suffix.lower() == ".json") else as_csv(rows)
    if out:
        # Without a BOM, Excel takes a CSV for the system's own encoding.
        out.write_text(text, encoding="utf-8-sig" if out.suffix.lower() == ".csv" else "utf-8", newline="")
    else:
        emit(text)
    click.echo(f"Describing these {len(rows):,} columns fills {sum(row.fills for row in rows):,}.", err=True)


def _is_review(options: Options) -> bool:
    return options.get("form") in ("markdown", "json")


def _run(options: Options, steps: Steps) -> int:
    from msgspec.structs import replace

    from osmo.cli.repeats import Repeat

    steps = replace(
        steps, under_config=options["fusion_compat"], strip_final_blank_lines=options["strip_eof_blank_lines"]
    )
    scope, dry_run = scope_from(options), options["dry_run"]
    with progress_from(options) as progress:
        repeat = Repeat(scope, (options, steps), progress)
        has_other_output = options.get("docs_out") or _is_review(options)
        replayed = None if has_other_output else repeat.replayed()
        said, changed = (replayed, False) if replayed else _refactor(options, steps, repeat, progress)
    # In a dry run the result is the diff.
    click.echo(said, err=dry_run)
    return int(changed and options["check"])


def _refactor(options: Options, steps: Steps, repeat: "Repeat", progress: Progress) -> tuple[str, bool]:
    from osmo.graph.selection import select
    from osmo.refactor import apply, refactor
    from osmo.report.summary import summary
    from osmo.workspace import Needs, open_workspace, seen_from

    dry_run, synthesize = options["dry_run"], options.get("synthesize", False)
    is_attended = sys.stdin is not None and sys.stdin.isatty() and sys.stderr.isatty()
    declined = []

    def may_move(plan: "Plan") -> bool:
        progress.clear()
        is_allowed = not is_attended or dry_run or options["auto_apply"] or _confirm_moves(plan)
        if not is_allowed:
            declined.append(plan)
        return is_allowed

    if site := options.get("docs_out"):
        from osmo.site.versions import check_destination

        check_destination(site, "")
    scope, is_review, repair = scope_from(options), _is_review(options), options.get("repair", False)
    fork = None
    if is_review or options["base"]:
        from osmo.review.base import find_fork

        fork = find_fork(scope, options["base"])
    needs = Needs(details=bool(site) or is_review, new_tables=steps.move, writes=not dry_run)
    with open_workspace(scope, progress, needs) as workspace:
        graph, selected = workspace.graph, select(workspace.graph, selection_from(options))
        outcomes = [
            refactor(
                seen_from(graph, home),
                selected,
                steps,
                progress,
                synthesize=synthesize,
                repair=repair,
                may_move=may_move,
            )
            for home in workspace.writable(selected)
        ]
        if is_review:
            from osmo.cli.review import review_text

            emit(review_text(workspace, outcomes, selected, fork, options["form"], progress))
    summaries = []
    for outcome in outcomes:
        if not dry_run:
            apply(outcome, progress)
        elif not is_review:
            _show_diff(outcome, progress)
        heading = f"{outcome.project.name}: " if len(outcomes) > 1 else ""
        summaries.append(heading + summary(outcome, written=not dry_run, verbose=options["verbose"]))
        summaries += _drift_lines(outcome, selected)
    said, changed = "\n".join(summaries), any(outcome.rewrites for outcome in outcomes)
    if site:
        from osmo.site.side_output import build_beside

        said += "\n" + build_beside(scope, workspace, outcomes[0], site, progress, written=changed and not dry_run)
    elif not changed and not declined and not synthesize and not is_review:
        repeat.keep(graph, said)
    return said, changed


def _drift_lines(outcome: "Outcome", selected: set[str]) -> list[str]:
    from osmo.queries.links import drift

    graph = outcome.resolver.graph
    own = (node for node in selected if graph.project_of[node] is outcome.project)
    found = [f"  {one.sentence(graph)}" for one in drift(graph, outcome.resolver.lineage, own)]
    return ["Drift at the seams:", *found] if found else []


def _show_diff(outcome: "Outcome", progress: Progress) -> None:
    from osmo.report.patch import coloured, patch

    progress.clear()
    diff = patch(outcome.project.root, outcome.rewrites)
    emit(coloured(diff) if wants_colour() else diff)


def _confirm_moves(plan: "Plan") -> bool:
    moved = plan.moved
    for node, old, new in moved[:_SHOWN_MOVES]:
        click.echo(f"  {node.label}: {old} -> {new}", err=True)
    if len(moved) > _SHOWN_MOVES:
        click.echo(f"  and {len(moved) - _SHOWN_MOVES:,} more; --dry-run shows them all", err=True)
    return click.confirm("Move these entries?", err=True)
