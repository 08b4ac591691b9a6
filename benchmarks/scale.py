"""Time osmo on generated projects of several sizes and shapes."""

import itertools
import tempfile
from pathlib import Path

import click

from benchmarks import options, report
from benchmarks.cases import CASES, Bench, Osmo
from benchmarks.subjects import Choices
from benchmarks.synthetic.graph import SHAPES, invent
from benchmarks.synthetic.project import build, write


@click.command(cls=options.Script)
@options.several("--models", click.IntRange(1), "10,1000,10000")
@options.several("--shapes", click.Choice(list(SHAPES)), ",".join(SHAPES))
@options.cases
@options.repeat
@options.seed
def main(models: list[int], shapes: list[str], cases: list[str], repeat: int, seed: int) -> None:
    """Time osmo, cold and warm, on generated projects, and print a Markdown table."""
    click.echo(report.header(["Shape", "Models", "Case"], ["Time", "Memory"]))
    for shape, size in itertools.product(shapes, models):
        with tempfile.TemporaryDirectory(prefix="osmo-benchmark-") as scratch:
            project, relations = Path(scratch, "generated"), invent(size, shape, seed)
            write(project, relations)
            build(project, relations, run_models=False)
            osmo = Osmo(Bench(project, Path(scratch), Choices(seed)), repeat)
            for case in map(CASES.__getitem__, cases):
                click.echo(report.row([shape, f"{size:,}", case.title, *report.cells(case.osmo(osmo))]))
    click.echo(f"\n{report.conditions(repeat)}")


if __name__ == "__main__":
    main()
