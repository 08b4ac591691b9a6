"""From a command's options to the graph that it works on."""

import os
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path

from msgspec import Struct, structs

from osmo.cache import Cache, digest
from osmo.dbt.process import DbtError
from osmo.dbt.refusals import refusal_remembered
from osmo.errors import OsmoError
from osmo.graph.graph import Graph, build_graph
from osmo.graph.source_links import stitched
from osmo.plan.writing import is_interrupted, recover
from osmo.progress import Progress
from osmo.project.config import PROJECT_FILE, DbtOptions, ProjectConfig, read_config
from osmo.project.git import repository_root
from osmo.project.managed_sources import with_managed_sources
from osmo.project.neighbours import OtherRoot, find_other_projects, search
from osmo.project.orphans import with_renamed_entries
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
    # The projects that are known only from the `ref` and `source` calls in their files.
    sketched: frozenset[Project] = frozenset()

    def writable(self, selected: Collection[str]) -> list[Project]:
        """The homes that hold any of these nodes. A sole home always counts."""
        if not self.homes or not any(home.config.data for home in self.homes):
            raise OsmoError(f"There is no {PROJECT_FILE} here, so there are no files to change. Pass --project-dir.")
        holders = {self.graph.project_of[node] for node in selected}
        return [home for home in self.homes if home in holders] or list(self.homes[:1])


@contextmanager
def open_workspace(scope: Scope, progress: Progress, needs: Needs | None = None) -> Iterator[Workspace]:
    """dbt's processes end with the block."""
    home = home_of(scope)
    base = home or Path.cwd()
    settings = read_settings(read_config(base), scope.options, scope.flags, progress)
    if scope.config:
        settings = with_multidocs(settings, scope.config, progress)
    with ExitStack() as stack:
        opener = _Opener(scope, needs or Needs(), progress, stack, home)
        neighbours = find_other_projects(scope, settings, base)
        if home:
            opener.add_home(home, settings)
        for other in neighbours or ([] if home else opener.found_here()):
            opener.add(other, is_home=not home and not other.manifest)
        if not home:
            opener.add_what_homes_name()
        yield opener.workspace(settings)


@contextmanager
def open_graph(scope: Scope, progress: Progress, *, detailed: bool = False) -> Iterator[Graph]:
    with open_workspace(scope, progress, Needs(details=detailed)) as workspace:
        yield workspace.graph


class _Twin(OsmoError):
    """Two projects of one name would share their nodes' ids."""


class _Opener:
    def __init__(self, scope: Scope, needs: Needs, progress: Progress, stack: ExitStack, home: Path | None) -> None:
        self._scope, self._needs, self._progress, self._stack, self._home = scope, needs, progress, stack, home
        self._labels: dict[Project, str] = {}
        self._homes: list[Project] = []
        self._sketched: set[Project] = set()
        self._tried: set[Path] = set()

    def found_here(self) -> list[OtherRoot]:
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

    def add_home(self, root: Path, settings: Settings) -> None:
        self._tried.add(root)
        project = self._open_home(read_config(root), settings)
        self._homes.append(project)
        self._labels[project] = project.name

    def add(self, other: OtherRoot, *, is_home: bool) -> None:
        """A home gets the user's target and may be written. Others are only read."""
        if other.root in self._tried:
            return
        self._tried.add(other.root)
        try:
            folder = read_config(other.root)
            if folder.data:
                self._refuse_twin(folder.name)
            project = self._open_home(folder, None) if is_home else self._open_other(folder, other.manifest)
            self._refuse_twin(project.name)
        except OsmoError as error:
            if other.manifest and not isinstance(error, _Twin):
                raise
            self._progress.notice(f"{os.path.relpath(other.root)} is left out: {error}")
            return
        if is_home:
            self._homes.append(project)
        self._labels[project] = other.label or project.name

    def add_what_homes_name(self) -> None:
        """So that a project comes out the same, whether osmo runs in it or above it."""
        for home in self._homes:
            for other in find_other_projects(Scope(), home.settings, home.root):
                self.add(other, is_home=False)

    def workspace(self, settings: Settings) -> Workspace:
        # A package seldom parses alone, and the project that installs it knows its models better than a sketch does.
        installed = {name for project in self._labels for name in project.listing.packages if name != project.name}
        labels = {
            project: label
            for project, label in self._labels.items()
            if project not in self._sketched or project.name not in installed or project.root == self._home
        }
        if not labels:
            raise OsmoError("None of the projects could be read.")
        homes = [home for home in self._homes if home in labels]
        graph = replace(joined_graph(list(labels), homes, settings, self._progress), has_home=bool(self._home))
        if len(homes) > 1:
            homes.sort(key=lambda home: len(_upstream_of(home, graph)))
        return Workspace(graph, tuple(homes), settings, labels, frozenset(self._sketched & labels.keys()))

    def _refuse_twin(self, name: str) -> None:
        if twin := next((project for project in self._labels if project.name == name), None):
            raise _Twin(f"{os.path.relpath(twin.root)} has the same name.")

    def _open_home(self, folder: ProjectConfig, settings: Settings | None) -> Project:
        asked, cache = self._scope.options, cache_of(folder.root)
        settings = settings or read_settings(folder, asked, self._scope.flags, self._progress)
        if is_interrupted(cache):
            self._settle(folder.root, cache)
        for earlier in self._homes:
            # DuckDB lets one process at a time open a file, and projects may share theirs.
            _ = earlier.warehouse.answer
        project = self._open(folder, asked, settings, cache)
        return with_managed_sources(project) if self._needs.new_tables else project

    def _open_other(self, folder: ProjectConfig, manifest: Path | None) -> Project:
        profiles_dir = folder.root if (folder.root / "profiles.yml").is_file() else self._scope.options.profiles_dir
        # By its place as seen from here, so that what is remembered of it survives a move of both.
        place = os.path.relpath(folder.root, self._home)
        shelf = cache_of(self._home).within(f"projects/{folder.root.name}-{digest(place)[:8]}")
        return self._open(folder, DbtOptions(profiles_dir=profiles_dir, manifest=manifest, offline=True), None, shelf)

    def _settle(self, root: Path, cache: Cache) -> None:
        if not self._needs.writes:
            raise OsmoError("An earlier run was killed while it wrote. Run `osmo yaml refactor` to put that right.")
        if recover(root, cache):
            self._progress.notice(
                "An earlier run was killed while it wrote; its changes were undone, and are made again now."
            )

    def _shared_flags(self, folder: ProjectConfig) -> dict[str, str]:
        """The projects of one repository have one base."""
        siblings = (home for home in self._homes if repository_root(home.root) == repository_root(folder.root))
        return next(({"base": home.settings.base} for home in siblings), {})

    def _open(self, folder: ProjectConfig, asked: DbtOptions, settings: Settings | None, cache: Cache) -> Project:
        def opened(options: DbtOptions) -> Project:
            own = settings or read_settings(folder, options, self._shared_flags(folder), self._progress)
            opening = open_project(folder, options, own, cache, self._progress, detailed=self._needs.details)
            return with_renamed_entries(self._stack.enter_context(opening))

        can_do_without = settings is None or self._needs.models_only
        memory = refusal_remembered(folder, asked, cache, detailed=self._needs.details)
        try:
            with memory if can_do_without else nullcontext():
                return opened(asked)
        except DbtError as error:
            if settings is None and (manifest := folder.target / "manifest.json").is_file():
                self._progress.notice(
                    f"{folder.name} is read from its last manifest, since dbt cannot parse it: {error}"
                )
                return opened(structs.replace(asked, manifest=manifest))
            if not self._needs.models_only:
                raise
            from osmo.project.static_manifest import write_sketch

            self._progress.notice(
                f"{folder.name} is read from the ref and source calls in its files, since dbt cannot parse it: {error}"
            )
            project = opened(structs.replace(asked, manifest=write_sketch(folder, cache), offline=True))
            self._sketched.add(project)
            return project


def joined_graph(projects: list[Project], homes: Collection[Project], settings: Settings, progress: Progress) -> Graph:
    links = dict.fromkeys((*(link for home in homes for link in home.settings.links), *settings.links))
    return stitched(build_graph(projects), settings, list(links), progress)


def seen_from(graph: Graph, home: Project) -> Graph:
    """The same graph, with this project's settings, dictionary and cache in charge."""
    others = (project for project in graph.projects if project is not home)
    return graph if graph.projects[0] is home else replace(graph, projects=(home, *others))


def _upstream_of(home: Project, graph: Graph) -> set[Project]:
    """A project downstream of another has all of that one's upstream projects, and more."""
    found, fresh = {home}, {home}
    while fresh:
        nodes = (node for node, project in graph.project_of.items() if project in fresh)
        fresh = {graph.project_of[parent] for node in nodes for parent in graph.parents[node]} - found
        found |= fresh
    return found
