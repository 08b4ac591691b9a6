"""The loaded projects as one graph, whose lineage and inheritance are computed on first use."""

from collections.abc import Collection, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from osmo.compile.compiler import Compiler
from osmo.dbt.warehouse import Warehouse
from osmo.errors import OsmoError
from osmo.files import relative_path
from osmo.graph.graph import build_graph
from osmo.graph.selection import Selection, excluded_nodes, select
from osmo.graph.source_links import stitched
from osmo.lineage.build import CurrentLineage, needed_nodes, trace_graph
from osmo.progress import Progress
from osmo.project.managed_sources import with_managed_sources
from osmo.project.orphans import with_renamed_entries
from osmo.project.project import Project
from osmo.queries.lineage_graph import LineageGraph
from osmo.workspace.inputs import FoundProject, Inputs
from osmo.workspace.loader import ProjectLoader

if TYPE_CHECKING:
    from osmo.inheritance.resolver import Inheritance


class Needs(NamedTuple):
    # Tests and exposures must be up to date.
    details: bool = False
    # Managed sources get the tables that they do not list yet.
    new_tables: bool = False
    # Model-level lineage is enough, so a project that dbt cannot parse may be read from its files.
    models_only: bool = False


class Loaded(NamedTuple):
    project: Project
    loader: ProjectLoader
    compiler: Compiler
    label: str
    is_writable: bool


class OpenProjects:
    def __init__(self, inputs: Inputs, loaded: Sequence[Loaded], needs: Needs, progress: Progress) -> None:
        self.inputs, self.needs, self.progress = inputs, needs, progress
        self.loaded = {one.project: one for one in loaded}
        # The project that osmo runs in or, outside any, the first that was found.
        self.main = loaded[0].project
        writable = [one.project for one in loaded if one.is_writable]
        links = dict.fromkeys(
            (*(link for project in writable for link in project.settings.links), *inputs.settings.links)
        )
        graph = replace(build_graph(list(self.loaded)), home=self.main if inputs.home else None)
        self.graph = stitched(graph, inputs.settings, list(links), progress.notice)
        # Upstream first.
        self.writable = sorted(writable, key=lambda project: len(self.graph.upstream_projects(project)))
        self._lineage: CurrentLineage | None = None
        self._inheritances: dict[object, Inheritance] = {}

    def serves(self, needs: Needs) -> bool:
        """Return whether loading the projects again for these needs would give the same result."""
        has_static = any(project.manifest.is_static for project in self.loaded)
        may_gain_tables = any(project.settings.sources and not project.options.offline for project in self.writable)
        is_same = needs.new_tables == self.needs.new_tables or not may_gain_tables
        return is_same and needs.details <= self.needs.details and (needs.models_only or not has_static)

    def select(self, selection: Selection) -> set[str]:
        return select(self.graph, selection, self.loaded[self.main].loader.dbt.select) - self.excluded

    @cached_property
    def excluded(self) -> set[str]:
        """Return the nodes that their project's `include` and `exclude` leave out."""
        found: set[str] = set()
        for project in self.writable:
            found |= excluded_nodes(self.graph, project, self.loaded[project].loader.dbt.select, self.progress.notice)
        return found

    def select_own(self, selection: Selection) -> set[str]:
        """Select nodes, leaving out those of read-only projects unless every project is read-only."""
        own = self.writable or self.loaded
        return {node for node in self.select(selection) if self.graph.project_of[node] in own}

    @cached_property
    def dag(self) -> LineageGraph:
        return LineageGraph(self.lineage())

    def lineage(self, nodes: Collection[str] | None = None) -> CurrentLineage:
        """Return the lineage of the whole graph, or at least of the part that these nodes need."""
        if self._lineage and self._lineage.traces.keys() >= needed_nodes(self._lineage.graph, nodes):
            return self._lineage
        warehouses = {project: one.loader.warehouse for project, one in self.loaded.items()}
        compilers = {project: one.compiler for project, one in self.loaded.items()}
        trace = partial(trace_graph, self.graph, compilers, self.loaded[self.main].loader.cache, self.progress, nodes)
        if any(one.is_querying for one in warehouses.values()) and all(
            w.last_known.tables for w in warehouses.values()
        ):
            # The catalog seldom changes much, so tracing with the last one fills the cache while the query runs.
            with suppress(OsmoError):
                trace({project: one.last_known for project, one in warehouses.items()}, only_to_cache=True)
        lineage = self._lineage = trace({project: one.answer for project, one in warehouses.items()})
        if len(lineage.traces) == len(self.graph.nodes):
            for one in self.loaded.values():
                one.loader.dbt.stop_worker()
        return lineage

    def inheritance(
        self, nodes: Collection[str] | None = None, project: Project | None = None, *, is_for_plan: bool = False
    ) -> "Inheritance":
        """Resolve inheritance for at least these nodes, with the dictionary and glossary of `project` or `main`."""
        from osmo.inheritance.resolver import inherit
        from osmo.plugins import installed_plugins

        project = project or self.main
        needs_all = project.settings.glossary or project.settings.upstream
        key = project if needs_all or project.settings.dictionary else None
        if key in self._inheritances:
            return self._inheritances[key]
        nodes = None if needs_all else nodes
        # Finding the scope takes longer than it saves if most nodes are planned.
        only = nodes if is_for_plan and nodes is not None and 2 * len(nodes) < len(project.manifest.nodes) else None
        found = inherit(self.lineage(nodes), project, installed_plugins(), self.progress.notice, only)
        if only is None and len(found.columns) == len(self.graph.nodes):
            self._inheritances[key] = found
        return found


def load_projects(
    inputs: Inputs, needs: Needs, warehouses: dict[Path, Warehouse], stack: ExitStack, progress: Progress
) -> OpenProjects:
    """Closing `stack` ends dbt's processes. `warehouses` holds those already queried, so none is queried twice."""
    loaded: list[Loaded] = []
    for found in inputs.projects:
        config = found.snapshot.config
        try:
            _reject_duplicate_name(config.name if config.data else "", loaded)
            one = _load(found, needs, warehouses, stack, progress)
            _reject_duplicate_name(one.project.name, loaded)
            loaded.append(one)
        except OsmoError as error:
            is_named = config.root == inputs.home or found.snapshot.options.manifest
            if is_named and not isinstance(error, _SameName):
                raise
            progress.notice(f"{relative_path(config.root)} is left out: {error}")
    # A package seldom parses alone, and the manifest of the project that installs it is more accurate than its files.
    installed = {name for one in loaded for name in one.project.listing.packages if name != one.project.name}
    loaded = [
        one
        for one in loaded
        if not (one.project.manifest.is_static and one.project.name in installed) or one.project.root == inputs.home
    ]
    if not loaded:
        raise OsmoError("None of the projects could be read.")
    return OpenProjects(inputs, loaded, needs, progress)


def _load(
    found: FoundProject, needs: Needs, warehouses: dict[Path, Warehouse], stack: ExitStack, progress: Progress
) -> Loaded:
    loader, root = ProjectLoader(found.snapshot, found.cache, found.state, progress), found.snapshot.config.root
    stack.callback(loader.dbt.close)
    if root not in warehouses and not found.snapshot.options.offline:
        # DuckDB lets only one process open a file at a time, and projects may share a file.
        for earlier in warehouses.values():
            _ = earlier.answer
        loader.warehouse.connect()
    if needs.models_only or not found.state:
        project = loader.load_with_fallback(detailed=needs.details, may_be_static=needs.models_only)
    else:
        project = loader.load(detailed=needs.details)
    if root in warehouses:
        loader.warehouse = warehouses[root]
    else:
        loader.warehouse.ask(project)
        warehouses |= {} if project.options.offline else {root: loader.warehouse}
    for warning in project.warnings:
        progress.notice(warning)
    project = with_renamed_entries(project)
    if needs.new_tables and project.settings.sources and not project.options.offline:
        project = with_managed_sources(project, loader.warehouse.answer, progress.notice)
    return Loaded(project, loader, loader.compiler(project), found.label or project.name, bool(found.state))


class _SameName(OsmoError):
    """Two projects have the same name, so their nodes' ids would collide."""


def _reject_duplicate_name(name: str, loaded: list[Loaded]) -> None:
    if first := next((one.project for one in loaded if one.project.name == name), None):
        raise _SameName(f"{relative_path(first.root)} has the same name.")
