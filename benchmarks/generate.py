"""Write a DuckDB dbt project of any size."""

from pathlib import Path

import click

from benchmarks import options
from benchmarks.synthetic.graph import SHAPES, invent
from benchmarks.synthetic.project import build, write


@click.command(cls=options.Script)
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option("--models", type=click.IntRange(1), default=100, show_default=True)
@click.option("--shape", type=click.Choice(list(SHAPES)), default="layered", show_default=True)
@options.seed
@click.option("--build", "with_artifacts", is_flag=True, help="Create the source tables and dbt's artifacts.")
@click.option("--run", "run_models", is_flag=True, help="As --build, with every model's table too. Slow when large.")
def main(folder: Path, models: int, shape: str, seed: int, with_artifacts: bool, run_models: bool) -> None:
    """Write a dbt project to FOLDER, which must be new or empty, and commit it to a new git repository."""
    relations = invent(models, shape, seed)
    write(folder, relations)
    if with_artifacts or run_models:
        build(folder, relations, run_models=run_models)


if __name__ == "__main__":
    main()
