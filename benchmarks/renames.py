"""Rename randomly drawn columns and models one after another, and have dbt build the result."""

import json
import random
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import click

from benchmarks import options, report
from benchmarks.commands import ENVIRONMENT, run
from benchmarks.copies import commit, copy_project


@click.command(cls=options.Script)
@click.argument("project", type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path))
@click.option("--columns", default=100, show_default=True, help="How many columns to draw.")
@click.option("--models", default=20, show_default=True, help="How many models to draw.")
@click.option("--dry-run", is_flag=True, help="Try each on the untouched project, and only time it.")
@options.seed
def main(project: Path, columns: int, models: int, dry_run: bool, seed: int) -> None:
    """Rename in a copy of PROJECT, which dbt must be able to build. Each refusal is printed, to be read."""
    pick, rows = random.Random(seed), []
    with tempfile.TemporaryDirectory(prefix="osmo-benchmark-") as scratch:
        copy = copy_project(project, Path(scratch) / "copy")
        commit(copy, "As found")
        all_models, all_columns = _subjects(copy, Path(scratch) / "export")
        for kind, subjects, count in (("Columns", all_columns, columns), ("Models", all_models, models)):
            drawn = pick.sample(subjects, min(count, len(subjects)))
            outcomes = [
                _rename(copy, subject, f"renamed_{kind.lower()}_{n}", dry_run) for n, subject in enumerate(drawn)
            ]
            seconds = sorted(taken for outcome, taken in outcomes if outcome == "renamed") or [0]
            counts = (
                sum(outcome == one for outcome, _ in outcomes) for one in ("renamed", "unions", "refused", "gone")
            )
            times = (f"{one:.1f} s" for one in (statistics.median(seconds), seconds[len(seconds) * 9 // 10]))
            rows.append(report.row([kind, *map(str, counts), *times]))
        if not dry_run:
            run(copy, "dbt", "build", "--full-refresh")
    figures = ["Renamed", "Only with `--unions`", "Refused", "Renamed already", "Median", "90th percentile"]
    click.echo("\n".join([report.header(["Drawn"], figures), *rows, "" if dry_run else "\ndbt builds the result."]))


def _subjects(copy: Path, out: Path) -> tuple[list[str], list[str]]:
    run(copy, "osmo", "graph", "export", "--columns", "--out", str(out))
    nodes = json.loads((out / "graph.json").read_bytes())["nodes"]
    models = {node["label"] for node in nodes if node["type"] == "model"}
    columns = (node["label"] for node in nodes if node["type"] == "column")
    return sorted(models), sorted({name for name in columns if name.rpartition(".")[0] in models})


def _rename(copy: Path, subject: str, new: str, dry_run: bool) -> tuple[str, float]:
    """Return the outcome, and the time of the plain command when osmo has already read the project."""
    run(copy, "osmo", "graph", "cycles")
    seconds = []
    for outcome, flags in (("renamed", ()), ("unions", ("--unions",))):
        start = time.perf_counter()
        command = "osmo", "rename", subject, new, *flags, *["--dry-run"] * dry_run
        done = subprocess.run(command, cwd=copy, env=ENVIRONMENT, capture_output=True, text=True, check=False)
        seconds.append(time.perf_counter() - start)
        if not done.returncode:
            return outcome, seconds[0]
        if dry_run or "--unions" not in done.stderr:
            break
    # An earlier rename may have reached the same column.
    if "has no column" in done.stderr:
        return "gone", seconds[0]
    click.echo(done.stderr, err=True)
    return "refused", seconds[0]


if __name__ == "__main__":
    main()
