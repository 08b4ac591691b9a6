"""Time the docs site: its build beside its peers', and its pages in a browser."""

import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

import click

from benchmarks import options, report
from benchmarks.commands import run
from benchmarks.copies import copy_project
from benchmarks.synthetic import project as synthetic
from benchmarks.synthetic.graph import invent
from benchmarks.timing import Measurement, measure, repeated

# Each ends where the output folder follows.
_OSMO = ("osmo", "docs", "build", "--out")
_PEERS = {
    "colibri": ("generate", "--disable-telemetry", "--output-dir"),
    "dbdocs": ("generate", "-o"),
    "docglow": ("generate", "--project-dir", ".", "--workers", "2", "--output-dir"),
}
_QUIETLY = ("env", "DBT_COLIBRI_NO_VERSION_CHECK=1", "DOCGLOW_NO_TELEMETRY=1")
_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
_PROGRAM = click.Path(exists=True, dir_okay=False, executable=True, path_type=Path)


@click.group()
def main() -> None:
    """Time the docs site, and print a Markdown table."""


@main.command(cls=options.Script)
@click.argument("project", type=_FOLDER)
@click.option("--colibri", type=_PROGRAM, help="dbt-colibri's executable.")
@click.option("--dbdocs", type=_PROGRAM, help="dbdocs's executable.")
@click.option("--docglow", type=_PROGRAM, help="docglow's executable.")
@options.repeat
def build(project: Path, repeat: int, **peers: Path | None) -> None:
    """Build the site of a copy of PROJECT, whose target folder must hold a compiled manifest and a catalog."""
    click.echo(report.header(["Tool", "Case"], ["Time", "Memory", "Output"]))
    with tempfile.TemporaryDirectory(prefix="osmo-benchmark-") as scratch:
        copy, out = copy_project(project, Path(scratch, "project")), Path(scratch, "site")
        for tool, case, measurement in _builds(copy, out, peers, repeat):
            size = sum(path.stat().st_size for path in out.rglob("*") if path.is_file())
            click.echo(report.row([tool, case, *report.cells(measurement), f"{size / 1e6:,.1f} MB"]))
    click.echo(f"\n{report.conditions(repeat)}")


@main.command(cls=options.Script)
@click.option("--models", type=click.IntRange(1), default=10_000, show_default=True, help="Of a generated project.")
@click.option("--site", type=_FOLDER, help="A site that is already built, instead.")
@options.repeat
@options.seed
def browse(models: int, site: Path | None, repeat: int, seed: int) -> None:
    """Time the first page, the search and panning, in headless Chromium."""
    from benchmarks.browser import figures, spread

    with tempfile.TemporaryDirectory(prefix="osmo-benchmark-") as scratch:
        if not site:
            project, relations = Path(scratch, "generated"), invent(models, "layered", seed)
            synthetic.write(project, relations)
            synthetic.build(project, relations, run_models=False)
            run(project, *_OSMO, str(site := Path(scratch, "site")), "--no-api")
        click.echo(report.header(["Case"], ["Median", "Worst"]))
        for case, samples in figures(site, repeat):
            click.echo(report.row([case, *spread(samples)]))


def _builds(
    project: Path, out: Path, peers: dict[str, Path | None], repeat: int
) -> Iterator[tuple[str, str, Measurement]]:
    osmo = (*_OSMO, str(out))
    yield "osmo", "Cold", measure(project, osmo)
    yield "osmo", "Warm", repeated(repeat, lambda: measure(project, osmo))
    yield "osmo", "Warm, --no-api", repeated(repeat, lambda: measure(project, (*osmo, "--no-api")))
    for name, program in peers.items():
        if program:
            shutil.rmtree(out)
            for case in ("Cold", "Warm"):
                yield name, case, measure(project, (*_QUIETLY, str(program.absolute()), *_PEERS[name], str(out)))


if __name__ == "__main__":
    main()
