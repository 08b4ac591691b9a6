"""`osmo yaml` and `osmo diff`: the commands that write schema files, or compare them with the real columns."""

import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import click
from msgspec.structs import replace

from osmo.cli import options
from osmo.cli.output import TerminalProgress, as_json, emit, emit_diff
from osmo.errors import OsmoError
from osmo.plan.result import EntryMove, Steps
from osmo.report.summary import summary_text
from osmo.workspace.workspace import Workspace

_SHOWN_MOVES = 40

_writing_options = options.stacked(
    options.selection,
    click.option("-d", "--dry-run", is_flag=True, help="Print a diff that git apply accepts instead of writing."),
    click.option("-C", "--check", is_flag=True, help="Exit 1 if any file needs changes. Add -d to avoid writing them."),
    click.option("--auto-apply", is_flag=True, help="Move entries between schema files without asking."),
    click.option("-v", "--verbose", is_flag=True, help="List every column that needs attention."),
    options.project(offline=False),
    click.option(
        "--fusion-compat/--no-fusion-compat",
        default=None,
        help="Move all tags and meta under config, as dbt 2 (Fusion) requires, or move the columns' back out.",
    ),
    click.option(
        "--strip-eof-blank-lines/--keep-eof-blank-lines", help="Remove or keep blank lines at the end of files."
    ),
)
_documenting_options = options.stacked(
    options.settings(),
    click.option("--synthesize", is_flag=True, help="Have a plugin draft the descriptions that are still blank."),
)


@click.group()
def yaml() -> None:
    """Keep schema files in step with the SQL, and propagate column docs."""


@yaml.command(short_help="Update the schema files, and propagate descriptions, tags and meta.")
@_writing_options
@_documenting_options
@click.option("--docs-out", type=click.Path(path_type=Path), metavar="DIR", help="Also build the docs site there.")
@click.option(
    "--repair", is_flag=True, help="Replace descriptions that were copied from an unrelated column of the same name."
)
@options.formats("diff", "markdown", "json")
def refactor(**flags: Any) -> int:
    """Add, move and update entries in the schema files, and propagate descriptions, tags and meta.

    A selection limits which entries are written. Columns still inherit from models outside the selection.
    """
    if flags["form"] != "diff" and not flags["dry_run"]:
        raise click.UsageError(f"--format {flags['form']} reports what would change, so it needs --dry-run.")
    return _run(flags, Steps(repair=flags["repair"]))


@yaml.command(short_help="Create missing entries, and move each to its schema file.")
@_writing_options
@options.settings("formatter", "scaffold_empty_configs", "base")
def organize(**flags: Any) -> int:
    """Create missing entries, and move each to the schema file that its path rule names."""
    return _run(flags, Steps(document=False, sync=False))


@yaml.command()
@_writing_options
@_documenting_options
def document(**flags: Any) -> int:
    """Add columns and propagate their docs, without moving, removing or renaming anything."""
    return _run(flags, Steps(move=False, sync=False, retype=bool(flags["catalog_path"])))


@yaml.command(short_help="List the blank columns to describe first.")
@options.selection
@click.option(
    "-n", "--limit", type=click.IntRange(min=0), default=100, show_default=True, help="Use 0 to list all columns."
)
@click.option("-o", "--out", type=click.Path(dir_okay=False, path_type=Path), help="Write the list to this new file.")
@click.option("--only-models", is_flag=True, help="List only the models that have no description.")
@options.formats("csv", "json")
@options.project(offline=True)
@options.settings(*options.INHERITANCE_SETTINGS)
def todo(**flags: Any) -> None:
    """List the blank columns whose description would propagate to the most other columns, and the blank models.

    Fill in the descriptions, and pass the file to `osmo yaml refactor --dictionary`.
    """
    from osmo.report.columns import todo_csv, todo_json, todo_totals

    out = flags["out"]
    if out and out.exists():
        raise OsmoError(f"{out} already exists, and may hold descriptions that someone wrote. Name another file.")
    with options.workspace_from(flags) as workspace:
        every = workspace.todo(options.selection_from(flags))
    rows = [row for row in every if not (flags["only_models"] and row.column)][: flags["limit"] or None]
    text = todo_json(rows) if flags["form"] == "json" or (out and out.suffix.lower() == ".json") else todo_csv(rows)
    if out:
        # Without a BOM, Excel reads a CSV in the system's default encoding.
        out.write_text(text, encoding="utf-8-sig" if out.suffix.lower() == ".csv" else "utf-8", newline="")
    else:
        emit(text)
    click.echo(todo_totals(rows, every), err=True)


def _run(flags: options.Flags, steps: Steps) -> int:
    dry_run, form, site = flags["dry_run"], flags.get("form", "diff"), flags.get("docs_out")
    steps = replace(
        steps,
        under_config=flags["fusion_compat"],
        strip_final_blank_lines=flags["strip_eof_blank_lines"],
        synthesize=flags.get("synthesize", False),
    )
    if site:
        from osmo.site.folder import check_destination

        check_destination(site, "")
    asks = (
        sys.stdin is not None and sys.stdin.isatty() and sys.stderr.isatty() and not dry_run and not flags["auto_apply"]
    )
    with options.progress_from(flags) as progress, Workspace(options.options_from(flags), progress) as workspace:
        workspace.prepare(write=not dry_run, details=bool(site) or form != "diff")
        plan = workspace.plan(
            options.selection_from(flags), steps, confirm_moves=partial(_confirm_moves, progress) if asks else None
        )
        review = workspace.review(plan, compare=bool(flags["base"])) if form != "diff" else None
        progress.end_bar()
        if not dry_run:
            workspace.apply(plan)
        elif not review:
            emit_diff(plan.diff())
        elif form == "json":
            emit(as_json(review))
        else:
            from osmo.report.comment import comment

            emit(comment(review))
        for project in plan.projects:
            heading = f"{project.name}: " if len(plan.projects) > 1 else ""
            # In a dry run, standard output holds the diff alone.
            click.echo(heading + summary_text(project, written=not dry_run, verbose=flags["verbose"]), err=dry_run)
        if site:
            click.echo(workspace.build_docs(site), err=dry_run)
    return int(plan.has_changes and flags["check"])


def _confirm_moves(progress: TerminalProgress, moves: Sequence[EntryMove]) -> bool:
    progress.end_bar()
    for move in moves[:_SHOWN_MOVES]:
        click.echo(f"  {move.name}: {move.old_file} -> {move.new_file}", err=True)
    if len(moves) > _SHOWN_MOVES:
        click.echo(f"  and {len(moves) - _SHOWN_MOVES:,} more; --dry-run shows them all", err=True)
    return click.confirm("Move these entries?", err=True)


@click.group()
def diff() -> None:
    """Compare the schema files with the real columns."""


@diff.command()
@options.selection
@options.formats("text", "json", "markdown")
@click.option(
    "--severity",
    type=click.Choice(["all", "safe", "moderate", "breaking"], case_sensitive=False),
    default="all",
    show_default=True,
    help="Report only differences of this severity.",
)
@click.option("--detect-column-renames/--no-detect-column-renames", default=True, help="Show a rename as one change.")
@click.option(
    "--fuzzy-match-threshold", type=click.FloatRange(0, 100), default=0, help="The name similarity a rename needs."
)
@options.project(offline=False)
@click.option("-C", "--check", "-d", "--dry-run", is_flag=True, hidden=True, expose_value=False)
def schema(**flags: Any) -> int:
    """List columns that the YAML lacks, that no longer exist, or whose type differs. Exit 1 if there are any."""
    from osmo.report.columns import schema_diff_markdown, schema_diff_text

    likeness = flags["fuzzy_match_threshold"] if flags["detect_column_renames"] else None
    with options.workspace_from(flags) as workspace:
        found = workspace.schema_diff(
            options.selection_from(flags), packages=flags["include_external"], rename_likeness=likeness
        )
    found = [difference for difference in found if flags["severity"] in ("all", difference.severity)]
    emit({"text": schema_diff_text, "markdown": schema_diff_markdown, "json": as_json}[flags["form"]](found))
    return int(bool(found))
