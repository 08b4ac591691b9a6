"""The graph and its lineage as they were where the branch began."""

from collections.abc import Collection
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from msgspec import Struct, structs

from osmo.errors import OsmoError
from osmo.inheritance.resolver import Resolver
from osmo.inheritance.values import Knowledge
from osmo.progress import Progress
from osmo.project.base import merge_base
from osmo.project.config import PROJECT_FILE, DbtOptions, profiles_dir, read_config
from osmo.project.git import repository_root
from osmo.project.project import Project, open_project
from osmo.project.scope import Scope, home_of
from osmo.project.static_manifest import write_sketch
from osmo.queries.lineage_graph import LineageGraph
from osmo.resolving import traced
from osmo.review.base_files import changed_inputs, lay_out, prime_cache
from osmo.review.commits import former_files
from osmo.review.matching import Matching
from osmo.review.rollback import rolled_back
from osmo.workspace import Workspace, joined_graph


class Base(Struct, frozen=True):
    ref: str
    commit: str
    # None where the branch brought all the projects in.
    resolver: Resolver | None

    def matched_with(self, now: LineageGraph) -> Matching | None:
        return Matching(LineageGraph(self.resolver.graph, self.resolver.lineage), now) if self.resolver else None

    def knowledge(self) -> Knowledge:
        if not self.resolver:
            return {}
        return self.resolver.resolve()


class Fork(Struct, frozen=True):
    ref: str
    top: Path
    commit: str


def find_fork(scope: Scope, ref: str | None) -> Fork | None:
    """Cheap, so that a wrong `--base` is told before any wait for dbt."""
    if not ref:
        return None
    folder = home_of(scope) or Path.cwd()
    if top := repository_root(folder):
        return Fork(ref, top, merge_base(top, ref))
    raise OsmoError(f"--base needs a git repository, and {folder} is in none.")


def read_base(workspace: Workspace, fork: Fork, progress: Progress, *, detailed: bool = False) -> Base:
    """Call it once the workspace is traced, so that its caches are full. It goes by the branch's settings."""
    with ExitStack() as stack:
        then = {
            project: _former(project, fork, stack, detailed=detailed, sketched=workspace.sketched)
            for project in workspace.graph.projects
        }
        projects = [project for project in then.values() if project]
        if not projects:
            return Base(fork.ref, fork.commit, None)
        homes = [project for home in workspace.homes if (project := then[home])]
        graph = replace(joined_graph(projects, homes, workspace.settings, progress), has_home=workspace.graph.has_home)
        return Base(fork.ref, fork.commit, Resolver(*traced(graph, progress), progress))


def _former(
    now: Project, fork: Fork, stack: ExitStack, *, detailed: bool, sketched: Collection[Project]
) -> Project | None:
    if not now.config.data or repository_root(now.root) != fork.top:
        return now
    changed = changed_inputs(now, former_files(now.root, fork.commit))
    if not changed:
        return now
    if PROJECT_FILE in changed and not changed[PROJECT_FILE]:
        return None
    stack.enter_context(now.cache.lock("base"))
    folder = read_config(lay_out(now, fork.top, changed, now.cache.folder / "base-files"))
    cache = now.cache.within("base")
    prime_cache(cache, now, fork.commit)
    asked = structs.replace(now.options, profiles_dir=profiles_dir(now.root, now.options), offline=True, catalog=None)

    def opened(options: DbtOptions) -> Project:
        return stack.enter_context(
            open_project(folder, options, now.settings, cache, now.progress, detailed=detailed, has_past=False)
        )

    then = None
    try:
        if now.dbt.available and not now.options.manifest and now not in sketched:
            then = opened(asked)
    except OsmoError as error:
        now.progress.notice(f"dbt cannot parse {now.name} at the base, so it is read from its files: {error}")
    if then is None:
        try:
            sketch = opened(structs.replace(asked, manifest=write_sketch(folder, cache)))
        except OsmoError as error:
            raise OsmoError(f"{now.name} cannot be read at {fork.ref} ({fork.commit[:8]}): {error}") from None
        then = replace(sketch, manifest=rolled_back(now, sketch, changed), fingerprint=now.fingerprint, _settings={})
    # What the warehouse has, and what the user's dbt compiled, hold for the base as much as for the branch.
    return replace(then, users=now.users, warehouse=now.warehouse)
