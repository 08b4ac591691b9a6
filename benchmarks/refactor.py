"""Time osmo beside dbt-osmosis on one project."""

import shlex
import tempfile
from pathlib import Path

import click

from benchmarks import options, report
from benchmarks.cases import CASES, Bench, Osmo, Peer
from benchmarks.commands import run
from benchmarks.subjects import Choices


@click.command(cls=options.Script)
@click.argument("project", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--peer", "executable", type=click.Path(exists=True, dir_okay=False, path_type=Path), help="dbt-osmosis.")
@click.option("--peer-options", default="", help="More options for dbt-osmosis, such as --vars with its path rule.")
@click.option("--offline", is_flag=True, help="For a project with no warehouse: pass --offline to every refactor.")
@options.cases
@options.repeat
@options.seed
@click.option("--yaml-model", metavar="MODEL", help="The model whose column description is edited.")
@click.option("--sql-model", metavar="MODEL", help="The model with plain SQL that is edited.")
@click.option("--macro-model", metavar="MODEL", help="The model with a macro call that is edited.")
@click.option("--column", metavar="MODEL.COLUMN", help="The column that questions ask about.")
def main(
    project: Path,
    executable: Path | None,
    peer_options: str,
    offline: bool,
    cases: list[str],
    repeat: int,
    seed: int,
    **names: str | None,
) -> None:
    """Time osmo, and dbt-osmosis if given, on copies of PROJECT, and print a Markdown table."""
    with tempfile.TemporaryDirectory(prefix="osmo-benchmark-") as scratch:
        bench = Bench(project, Path(scratch), Choices(seed, **names))
        osmo, peer = Osmo(bench, repeat, offline=offline), None
        figures, versions = ["osmo", "Memory"], []
        if executable:
            peer = Peer(bench, executable.absolute(), shlex.split(peer_options))
            figures += ["dbt-osmosis", "Memory", "Times faster"]
            versions.append(
                run(Path(scratch), str(executable.absolute()), "--version").strip().replace(", version", "")
            )
        click.echo(report.header(["Case"], figures))
        for case in map(CASES.__getitem__, cases):
            ours = case.osmo(osmo)
            row = [case.title, *report.cells(ours)]
            if peer:
                theirs = case.peer(peer) if case.peer else None
                row += [*report.cells(theirs), f"{theirs.seconds / ours.seconds:,.1f}" if theirs else report.ABSENT]
            click.echo(report.row(row))
    click.echo(f"\n{report.conditions(repeat, *versions)}")


if __name__ == "__main__":
    main()
