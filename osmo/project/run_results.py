"""What dbt's last run did, from run_results.json."""

from pathlib import Path

from msgspec import Struct

from osmo.project.manifest_json import read_json
from osmo.project.project import Project

BUILDING_COMMANDS = ("build", "run", "seed", "snapshot", "retry")


class Result(Struct):
    unique_id: str
    status: str = ""
    failures: int | None = None
    execution_time: float | None = None


class Run(Struct):
    results: list[Result]
    args: dict[str, object] = {}


def read_run(path: Path) -> Run:
    return read_json(path, Run, "Run `dbt build` to write run_results.json.")


def last_results(project: Project, commands: tuple[str, ...]) -> list[Result]:
    """Nothing unless one of these commands ran last: `dbt compile` and `dbt docs generate` write the file too."""
    manifest = project.options.manifest
    path = (manifest.parent if manifest else project.config.target) / "run_results.json"
    run = read_run(path) if path.is_file() else Run([])
    return run.results if run.args.get("which", "run") in commands else []
