from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from osmo.errors import OsmoError
from osmo.files import relative_path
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
    """Return the last results if one of `commands` wrote them. `dbt compile` and `dbt docs generate` write them too."""
    path = project.options.artifacts(project.config) / "run_results.json"
    run = read_run(path) if path.is_file() else Run([])
    return run.results if run.args.get("which", "run") in commands else []


def run_times(projects: Sequence[Project], named: Path | None) -> dict[str, float]:
    """Return each node's execution time in seconds, from the named run_results.json or each project's last run."""
    runs = [read_run(named).results] if named else [last_results(project, BUILDING_COMMANDS) for project in projects]
    times = {result.unique_id: result.execution_time or 0 for results in runs for result in results}
    if named and all(times.keys().isdisjoint(project.manifest.nodes) for project in projects):
        raise OsmoError(f"{relative_path(named)} has no execution time for any model, seed or snapshot here.")
    return times
