"""From a command's options to the graph that it works on."""

import os
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path

from msgspec import Struct, structs

from osmo.cache import Cache, digest
from osmo.errors import OsmoError
from osmo.graph.graph import Graph, build_graph
from osmo.graph.seams import stitched
from osmo.plan.writing import is_interrupted, recover
from osmo.progress import Progress
from osmo.project.bootstrap import with_managed_sources
from osmo.project.dbt import DbtError
from osmo.project.folder import PROJECT_FILE, Folder, Invocation, read_folder
from osmo.project.neighbours import Neighbour, find_neighbours, search
from osmo.project.project import Project, open_project, read_settings
from osmo.project.scope import Scope, cache_of, home_of
from osmo.settings.declarations import Settings
from osmo.settings.multidocs import with_multidocs


class Needs(Struct, frozen=True, kw_only=True):
    # Tests and exposures that are up to date.
    details: bool = False
    # The tables that managed sources do not list yet.
    new_tables: bool = False
    # Files will be written, so the projects must have been named rather than merely found.
    writes: bool = False
    # Which models read which is enough, so a project that dbt cannot parse may be read from its files.
    models_only: bool = False


class Workspace(Struct, frozen=True):
    graph: Graph
    # The project that the command runs in or, outside any, all that have files; upstream first.
    homes: tuple[Project, ...]
    # Those of the home, or of the current folder.
    settings: Settings
    labels: dict[Project, str]
    # Whether some project is known only from the `ref` and `source` calls in its files.
    is_sketched: bool

    def writable(self, selected: Collection[str]) -> list[Project]:
        """The homes that hold any of these nodes. A sole home always counts."""
        if not self.homes or not any(home.folder.config for home in self.homes):
            raise OsmoError(f"There is no {PROJECT_FILE} here, so there are no files to change. Pass --project-dir.")
        holders = {self.graph.homes[node] for node in selected}
        return [home for home in self.homes if home in holders] or list(self.homes[:1])


@contextmanager
def open_workspace(scope: Scope, progress: Progress, needs: Needs | None = None) -> Iterator[Workspace]:
    """dbt's processes end with the block."""
    home = home_of(scope)
    base = home or Path.cwd()
    settings = read_settings(read_folder(base), scope.invocation, scope.flags, progress)
    if scope.config:
        settings = with_multidocs(settings, scope.config, progress)
    with ExitStack() as stack:
        opener = _Opener(scope, needs or Needs(), progress, stack)
        neighbours = [other for other in find_neighbours(scope, settings, base) if other.root != home]
        if home:
            opener.add(Neighbour(home, scope.invocation.manifest), cache_of(home), settings, is_required=True)
        for other in neighbours or ([] if home else opener.found_here()):
            if home or other.manifest:
                shelf = cache_of(home).within(f"projects/{other.root.name}-{digest(str(other.root))[:8]}")
                opener.add(other, shelf, None)
            else:
                own = read_settings(read_folder(other.root), scope.invocation, scope.flags, progress)
                opener.add(other, cache_of(other.root), own)
        yield opener.workspace(settings)


@contextmanager
def open_graph(scope: Scope, progress: Progress, *, detailed: bool = False) -> Iterator[Graph]:
    with open_workspace(scope, progress, Needs(details=detailed)) as workspace:
        yield workspace.graph


class _Opener:
    def __init__(self, scope: Scope, needs: Needs, progress: Progress, stack: ExitStack) -> None:
        self._scope, self._needs, self._progress, self._stack = scope, needs, progress, stack
        self._labels: dict[Project, str] = {}
        self._homes: list[Project] = []
        self._is_sketched = False

    def found_here(self) -> list[Neighbour]:
        found = list(search(Path.cwd()))
        if not found:
            raise OsmoError(
                f"There is no {PROJECT_FILE} here or above. Run osmo in a dbt project, or pass --project-dir."
            )
        if self._needs.writes:
            names = ", ".join(os.path.relpath(other.root) for other in found[:5])
            raise OsmoError(
                f"This is no dbt project. Pass --project-dir, or --search-root . to write to all here: {names}."
            )
        return found

    def add(self, other: Neighbour, cache: Cache, settings: Settings | None, *, is_required: bool = False) -> None:
        """With `settings` it is a home, which gets the user's target and may be written. Others are only read."""
        folder, asked = read_folder(other.root), self._scope.invocation
        if twin := next((project for project in self._labels if folder.config and project.name == folder.name), None):
            self._progress.notice(
                f"{os.path.relpath(other.root)} is left out: {os.path.relpath(twin.root)} has the same name."
            )
            return
        if settings is None:
            has_profiles = (other.root / "profiles.yml").is_file()
            asked = Invocation(
                profiles_dir=None if has_profiles else asked.profiles_dir, manifest=other.manifest, offline=True
            )
        if settings and is_interrupted(cache):
            self._settle(folder.root, cache)
        for earlier in self._homes if settings else ():
            # DuckDB lets one process at a time open a file, and projects may share theirs.
            _ = earlier.warehouse.answer
        try:
            project = self._open(folder, asked, settings, cache)
        except OsmoError as error:
            if is_required or (other.manifest and other.is_named):
                raise
            self._progress.notice(f"{os.path.relpath(other.root)} is left out: {error}")
            return
        if settings:
            project = with_managed_sources(project) if self._needs.new_tables else project
            self._homes.append(project)
        self._labels[project] = other.label or project.name

    def workspace(self, settings: Settings) -> Workspace:
        if not self._labels:
            raise OsmoError("None of the projects could be read.")
        links = dict.fromkeys((*settings.links, *(link for home in self._homes for link in home.settings.links)))
        graph = stitched(build_graph(list(self._labels)), settings, list(links), self._progress)
        homes = sorted(self._homes, key=lambda home: len(_upstream_of(home, graph))) if self._homes[1:] else self._homes
        return Workspace(graph, tuple(homes), settings, self._labels, self._is_sketched)

    def _settle(self, root: Path, cache: Cache) -> None:
        if not self._needs.writes:
            raise OsmoError("An earlier run was killed while it wrote. Run `osmo yaml refactor` to put that right.")
        if recover(root, cache):
            self._progress.notice(
                "An earlier run was killed while it wrote; its changes were undone, and are made again now."
            )

    def _open(self, folder: Folder, asked: Invocation, settings: Settings | None, cache: Cache) -> Project:
        def opened(invocation: Invocation) -> Project:
            own = settings or read_settings(folder, invocation, {}, self._progress)
            opening = open_project(folder, invocation, own, cache, self._progress, detailed=self._needs.details)
            return self._stack.enter_context(opening)

        try:
            return opened(asked)
        except DbtError as error:
            if settings is None and (manifest := folder.target / "manifest.json").is_file():
                self._progress.notice(
                    f"{folder.name} is read from its last manifest, since dbt cannot parse it: {error}"
                )
                return opened(structs.replace(asked, manifest=manifest))
            if not self._needs.models_only:
                raise
            from osmo.project.sketch import write_sketch

            self._progress.notice(
                f"{folder.name} is read from the ref and source calls in its files, since dbt cannot parse it: {error}"
            )
            self._is_sketched = True
            return opened(structs.replace(asked, manifest=write_sketch(folder, cache), offline=True))


def seen_from(graph: Graph, home: Project) -> Graph:
    """The same graph, with this project's settings, dictionary and cache in charge."""
    others = (project for project in graph.projects if project is not home)
    return graph if graph.projects[0] is home else replace(graph, projects=(home, *others))


def _upstream_of(home: Project, graph: Graph) -> set[Project]:
    """A project downstream of another has all of that one's upstream projects, and more."""
    found, fresh = {home}, {home}
    while fresh:
        nodes = (node for node, project in graph.homes.items() if project in fresh)
        fresh = {graph.homes[parent] for node in nodes for parent in graph.parents[node]} - found
        found |= fresh
    return found
