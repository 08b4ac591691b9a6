"""Read what dbt's last run did, and find which nodes have changed since."""

from collections.abc import Callable, Sequence
from datetime import datetime
from pathlib import Path

from msgspec import Struct, field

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
    message: str | None = None
    compiled_code: str | None = None


class _Metadata(Struct):
    generated_at: datetime | None = None
    invocation_id: str | None = None


class Run(Struct):
    results: list[Result]
    args: dict[str, object] = {}
    metadata: _Metadata = field(default_factory=_Metadata)

    @property
    def command(self) -> str:
        return str(self.args.get("which", "run"))


class _Code(Struct, gc=False):
    name: str = ""
    raw_code: str | None = None
    macro_sql: str = ""


class _Manifest(Struct):
    metadata: _Metadata
    nodes: dict[str, _Code]
    macros: dict[str, _Code]


def read_run(path: Path) -> Run:
    return read_json(path, Run, "Run `dbt build` to write run_results.json.")


def last_run(project: Project, commands: tuple[str, ...]) -> Run:
    """Return the last run if it was one of `commands`. `dbt compile` and `dbt docs generate` write results too."""
    path = project.options.artifacts(project.config) / "run_results.json"
    run = read_run(path) if path.is_file() else Run([])
    return run if run.command in commands else Run([])


def changed_since(run: Run, project: Project, is_current: Callable[[str, str], bool]) -> set[str]:
    """Return the nodes and singular tests whose code is not known to be what it was in the run.

    The run's own manifest has that code. Once dbt has overwritten it, only the SQL in the results is left, and
    `is_current` says whether a node still gives that SQL.
    """
    nodes, path = project.manifest.nodes, project.options.artifacts(project.config) / "manifest.json"
    then = read_json(path, _Manifest, "Run `dbt build` again.") if run.results and path.is_file() else None
    if not then or not run.metadata.invocation_id or then.metadata.invocation_id != run.metadata.invocation_id:
        ran = {result.unique_id: result.compiled_code for result in run.results if result.compiled_code}
        built = (key for key, node in nodes.items() if node.raw_code and not node.ephemeral)
        return {key for key in built if key not in ran or not is_current(key, ran[key])}
    coded = {key: node.raw_code for key, node in nodes.items() if node.raw_code}
    coded |= {key: one.raw_code for key, one in project.details.consumers.items() if one.raw_code}
    old = {key: _plain(one.raw_code or "") for key, one in then.nodes.items()}
    changed = {key for key, code in coded.items() if key in old and old[key] != _plain(code)}
    macros = [
        one.name
        for key, one in then.macros.items()
        if (now := project.macro_sources.get(key.split(".")[1], {}).get(one.name))
        if key in project.details.macros and _plain(now[1]) != _plain(one.macro_sql)
    ]
    changed |= project.macros.callers(nodes.values(), macros) if macros else set()
    # An ephemeral model's code is part of the models that read it.
    inlined = [key for key in changed if key in nodes and nodes[key].ephemeral]
    for parent in inlined:
        readers = {key for key, node in nodes.items() if parent in node.parents} - changed
        inlined += [key for key in readers if nodes[key].ephemeral]
        changed |= readers
    return changed


def _plain(code: str) -> str:
    return code.replace("\r\n", "\n").strip()


def run_times(projects: Sequence[Project], named: Path | None) -> dict[str, float]:
    """Return each node's execution time in seconds, from the named run_results.json or each project's last run."""
    runs = [read_run(named)] if named else [last_run(project, BUILDING_COMMANDS) for project in projects]
    times = {result.unique_id: result.execution_time or 0 for run in runs for result in run.results}
    if named and all(times.keys().isdisjoint(project.manifest.nodes) for project in projects):
        raise OsmoError(f"{relative_path(named)} has no execution time for any model, seed or snapshot here.")
    return times
