"""The public interface to osmo, which the command line, the hook, the Action and the MCP server all call.

Each method imports what it needs, so that a command pays only for the code that it runs.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

from osmo.cache import Cache
from osmo.errors import OsmoError
from osmo.files import relative_path
from osmo.graph.selection import Selection
from osmo.plan.result import ConfirmMoves, Plan, Steps
from osmo.progress import Progress, Warn, ignore
from osmo.workspace.discovery import Options
from osmo.workspace.inputs import Inputs, find_inputs
from osmo.workspace.writing import is_interrupted, recover

if TYPE_CHECKING:
    from osmo.checks.findings import CheckResult
    from osmo.dbt.warehouse import Warehouse
    from osmo.queries.describe import ModelDescription
    from osmo.queries.explain import Explanation
    from osmo.queries.impact import Impact
    from osmo.queries.lineage import Direction, LineageResult
    from osmo.queries.lineage_graph import LineageGraph
    from osmo.queries.links import Links
    from osmo.queries.paths import CriticalPath, PathStep
    from osmo.queries.schema_diff import SchemaDifference
    from osmo.queries.search import SearchResult
    from osmo.queries.sensitive import SensitiveRow
    from osmo.queries.todo import TodoItem
    from osmo.rename.result import Rename
    from osmo.review.changes import BranchChanges
    from osmo.review.review import Review
    from osmo.site.build import BuiltSite
    from osmo.workspace.projects import OpenProjects

# One dbt selector or path, several of them, or a `Selection` for exclusions too.
Select = str | Sequence[str] | Selection
_REFACTOR = Steps()


class Workspace:
    """One or more dbt projects. Their files are read at the first call, and again after `refresh` or `apply`."""

    def __init__(self, options: Options, progress: Progress | None = None) -> None:
        self._options, self._progress = options, progress or Progress()
        self._caches: dict[Path, Cache] = {}
        self._warehouses: dict[Path, Warehouse] = {}
        self._processes = ExitStack()
        self._found: Inputs | None = None
        self._open: OpenProjects | None = None
        self._wants_details = False

    def __enter__(self) -> Workspace:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        """End dbt's processes and save the cache."""
        self._warehouses.clear()
        self._unload()

    @property
    def notices(self) -> list[str]:
        """Return the notices since the files were last read, such as that the warehouse did not answer."""
        return list(self._progress.notices)

    @property
    def project_names(self) -> list[str]:
        return [project.name for project in (self._open or self._projects(models_only=True)).loaded]

    @property
    def adapter(self) -> str:
        return (self._open or self._projects()).main.manifest.adapter

    def refresh(self) -> bool:
        """Pick up any change to the files, the environment or the commits, and return whether there was one.

        A workspace that is not offline also queries the warehouse again, so it always returns True.
        """
        if self._found and self._options.dbt.offline and self._find(ignore).key == self._found.key:
            return False
        self.close()
        self._progress.notices.clear()
        return True

    def prepare(self, *, write: bool = False, details: bool = False) -> None:
        """Declare what later calls will need. With `write`, first undo any run that was killed while writing.

        With `details`, tests and exposures are read at once, which saves reading the projects a second time.
        """
        self._wants_details |= details
        if write:
            self._require_named()
            states = [one.state for one in self._inputs().projects if one.state and is_interrupted(one.state)]
            if sum(map(recover, states)):
                self._progress.notice(
                    "An earlier run was killed while writing. Its changes were undone, and are made again now."
                )
            if states:
                self._unload()

    def lineage(
        self, subject: str, direction: Direction = "both", depth: int | None = None, *, consumers: bool = True
    ) -> LineageResult:
        """Return the lineage of a model, column, exposure or metric. Leaving out `consumers` can save a parse."""
        from osmo.graph.selection import names_node
        from osmo.queries.lineage import lineage_of

        dag = self._dag(details=consumers)
        dag = dag if names_node(dag.graph, subject) else self._dag(details=True)
        return lineage_of(dag, dag.find_any(subject, ("exposure", "metric")), direction, depth, consumers=consumers)

    def explain(self, column: str) -> Explanation:
        """Return where a column's description, tags and meta come from, and the line to edit."""
        from osmo.graph.selection import find_subject
        from osmo.inheritance.values import find_column
        from osmo.queries.explain import explain

        projects = self._projects()
        node, name = find_subject(projects.graph, column)
        inheritance = projects.inheritance([node.id])
        return explain(inheritance, find_column(inheritance.columns[node.id], node, name))

    def describe(self, model: str) -> ModelDescription:
        """Return a model's description, its parents and its columns with theirs."""
        from osmo.graph.selection import find_node
        from osmo.queries.describe import describe

        projects = self._projects()
        node = find_node(projects.graph, model)
        return describe(projects.inheritance([node.id]), node)

    def impact(self, *subjects: str) -> Impact:
        """Return what a change to these models, columns, macros, exposures or metrics would affect."""
        from osmo.queries.impact import impact_of

        return impact_of(self._dag(details=True), subjects)

    def changes(self) -> BranchChanges:
        """Return what the branch has changed since the base commit, and what that breaks and affects."""
        from osmo.review.changes import compare
        from osmo.review.differences import Matching

        ref, commit = self._base_commit()
        dag, base = self._projects(details=True).dag, self._base()
        return compare(ref, commit, Matching(base.lineage(), dag) if base else None, dag)

    def search(self, words: str, limit: int | None = 20) -> SearchResult:
        """Find the models, columns, metrics and exposures whose names, descriptions or tags have all these words."""
        from osmo.queries.search import search

        return search(self._projects(details=True, models_only=True).inheritance(), words, limit)

    def links(self) -> Links:
        """Return how the projects are linked, and which sources are not linked to any node."""
        from osmo.queries.links import links

        return links(self._dag().lineage)

    def path(self, first: str, second: str) -> list[PathStep]:
        """Return the shortest lineage path between two models or two columns, or an empty list if there is none."""
        from osmo.queries.paths import path_between

        dag = self._dag()
        return path_between(dag, dag.find(first), dag.find(second))

    def cycles(self) -> list[list[PathStep]]:
        from osmo.queries.paths import cycles

        return cycles(self._dag())

    def critical_path(self, through: str | None = None, run_results: Path | None = None) -> CriticalPath:
        """Return the longest chain of models and the slowest one, timed by `run_results` or by dbt's last run."""
        from osmo.project.run_results import run_times
        from osmo.queries.paths import critical_path

        dag = self._dag()
        return critical_path(dag, run_times(dag.graph.projects, run_results), dag.find(through) if through else None)

    def check(
        self, select: Select = (), *, skip: Collection[str] = (), only: Collection[str] = (), only_new: bool = False
    ) -> CheckResult:
        """Run the rules. `skip` and `only` name rules or groups, and `only_new` leaves out the base's findings."""
        from msgspec.structs import replace

        from osmo.checks.runner import all_rules, located, other_breaks, run_checks, skipped_rules, with_conventions
        from osmo.checks.survey import Survey
        from osmo.plugins import installed_plugins
        from osmo.review.breakage import new_breaks
        from osmo.review.differences import Matching

        rules = all_rules(installed_plugins())
        skipped, projects = skipped_rules(rules, skip, only), self._projects(details=True)
        survey = Survey(projects.inheritance(), projects.select_own(_selection(select)))
        result = run_checks(survey, rules, self._progress.notice, skipped)
        found = result.findings
        at_base = 0
        if only_new:
            base = self._base(detailed=bool(found))
            matching = Matching(base.lineage(), survey.dag) if base else None
            if base and matching and found:
                then = run_checks(Survey(base.inheritance()), rules, ignore, skipped)
                found = matching.new_findings(then.findings, found)
                at_base = len(result.findings) - len(found)
            if _selection(select) == Selection():
                breaks = [one for one in new_breaks(matching, survey.dag) if one.node not in projects.excluded]
                found = [*found, *other_breaks(survey, breaks, result.findings, skipped)]
        result = replace(result, findings=found, at_base=at_base)
        result = result if only else with_conventions(result, projects.main.name)
        return replace(result, findings=[located(survey.inheritance, one) for one in result.findings])

    def sensitive(self, tag: str = "") -> list[SensitiveRow]:
        """List where sensitive data is. This ignores `include` and `exclude`, since an audit must leave nothing out."""
        from osmo.queries.sensitive import sensitive_rows

        projects = self._projects(details=True)
        return sensitive_rows(projects.inheritance(), tag)

    def schema_diff(
        self, select: Select = (), *, packages: bool = False, rename_likeness: float | None = 0
    ) -> list[SchemaDifference]:
        """Compare the YAML with the real columns. A rename below `rename_likeness` is a removal and an addition."""
        from osmo.queries.schema_diff import schema_differences

        projects = self._projects()
        graph, selected = projects.graph, projects.select_own(_selection(select))
        nodes = [node for node in selected if packages or graph.project_of[node].owns(graph.nodes[node])]
        return schema_differences(projects.inheritance(nodes), nodes, rename_likeness)

    def todo(self, select: Select = ()) -> list[TodoItem]:
        """Return the blank columns, starting with those whose description would propagate to the most others."""
        from osmo.queries.todo import blank_columns

        projects = self._projects()
        return blank_columns(projects.inheritance(), projects.select_own(_selection(select)))

    def plan(
        self,
        select: Select = (),
        steps: Steps = _REFACTOR,
        *,
        confirm_moves: ConfirmMoves = None,
    ) -> Plan:
        """Work out what `osmo yaml refactor` would change. A selection limits what is written, never what is read."""
        from osmo.workspace.replay import Replay

        replay = Replay(self._inputs(), (_selection(select), steps), self._progress)
        if plan := replay.plan():
            return plan
        from osmo.plugins import installed_plugins
        from osmo.workspace.planning import make_plan

        projects = self._projects(new_tables=steps.move)
        plan = make_plan(projects, projects.select(_selection(select)), steps, confirm_moves)
        # A team's own plugin is often an editable install, whose changes the cache key does not cover.
        if not installed_plugins() and not any(one.loader.dbt.is_volatile for one in projects.loaded.values()):
            replay.keep(plan)
        return plan

    def plan_for_files(self, changed: Collection[Path]) -> Plan:
        """Return the pre-commit hook's plan, which covers all that these added, edited or deleted files affect."""
        from osmo.workspace.planning import plan_for_files

        return plan_for_files(self._projects(), changed)

    def rename(self, subject: str, new: str, *, unions: bool = False) -> Rename:
        """Plan the rename of a model or of `MODEL.COLUMN`. Apply its `plan` only if it has no `obstacles`."""
        from osmo.rename.subject import plan_rename

        projects = self._projects()
        return plan_rename(projects.dag.references, projects.writable, subject, new, unions=unions)

    def apply(self, plan: Plan) -> None:
        """Write all of a plan's files. If any has changed since the plan or cannot be written, write none."""
        from osmo.workspace.writing import apply_plan

        self._require_named()
        apply_plan(plan, self._progress.notice)
        if plan.has_changes:
            self._unload()

    def review(self, plan: Plan, *, compare: bool = True) -> Review:
        """Return the pull request report for a plan that is not yet applied. `compare` adds the branch's changes."""
        from osmo.review.review import Base, review

        inheritance, base = self._projects(details=True, new_tables=True).inheritance(), None
        if compare:
            then = self._base()
            base = Base(*self._base_commit(), then.inheritance() if then else None)
        return review(plan, inheritance, base)

    def build_docs(
        self, out: Path | None = None, *, version: str = "", sql: bool = True, api: bool = True
    ) -> BuiltSite:
        """Write the docs site. With a `version`, it is kept beside the builds of other versions."""
        from osmo.site.build import build
        from osmo.site.folder import check_destination
        from osmo.workspace.publishing import contents_of

        out = out or self.docs_folder()
        check_destination(out, version)
        return build(contents_of(self._projects(details=True), self._save_caches, sql=sql), out, version, api=api)

    def docs_folder(self) -> Path:
        """Return the folder that the docs site is written to by default."""
        from osmo.workspace.publishing import site_folder

        return site_folder(self._inputs())

    def export(self, out: Path | None = None, *, instructions: Path | None = None, columns: bool = False) -> list[Path]:
        """Write the graph for agents and graphify, and return the paths of the files."""
        from osmo.workspace.publishing import contents_of, export

        projects = self._projects(details=True, models_only=True)
        return export(
            projects, contents_of(projects, self._save_caches, sql=True), self._options, out, instructions, columns
        )

    def _find(self, warn: Warn) -> Inputs:
        return find_inputs(self._options, lambda root: self._caches.setdefault(root, Cache.at(root)), warn)

    def _inputs(self) -> Inputs:
        self._found = self._found or self._find(self._progress.notice)
        return self._found

    def _projects(self, *, details: bool = False, new_tables: bool = False, models_only: bool = False) -> OpenProjects:
        from osmo.workspace.projects import Needs, load_projects

        self._wants_details |= details
        needs = Needs(self._wants_details, new_tables, models_only)
        if self._open and self._open.serves(needs):
            return self._open
        inputs = self._inputs()
        if any(one.state and is_interrupted(one.state) for one in inputs.projects):
            raise OsmoError("An earlier run was killed while writing. Run `osmo yaml refactor` to recover.")
        if self._options.settings.get("base"):
            self._base_commit()
        self._end_processes()
        self._open = load_projects(inputs, needs, self._warehouses, self._processes, self._progress)
        return self._open

    def _dag(self, *, details: bool = False) -> LineageGraph:
        return self._projects(details=details, models_only=True).dag

    def _base_commit(self) -> tuple[str, str]:
        """Return the base as the user named it, and its commit."""
        from osmo.workspace.base import base_of

        return self._inputs().settings.base or "the base", base_of(self._inputs())[1]

    def _base(self, *, detailed: bool = False) -> OpenProjects | None:
        from osmo.workspace.base import load_base

        assert self._open
        return load_base(self._open, self._processes, detailed=detailed)

    def _require_named(self) -> None:
        if self._inputs().is_unnamed:
            names = ", ".join(relative_path(one.snapshot.config.root) for one in self._inputs().projects[:5])
            raise OsmoError(
                f"This is not a dbt project. Pass --project-dir, or --search-root . to write to all here: {names}."
            )

    def _end_processes(self) -> None:
        # A catalog query that is still running loses its process here, so it must be run again.
        self._warehouses = {root: one for root, one in self._warehouses.items() if one.has_answered}
        self._processes.close()
        self._open = None

    def _unload(self) -> None:
        self._end_processes()
        self._found = None
        self._save_caches()

    def _save_caches(self) -> None:
        for cache in self._caches.values():
            cache.save()


def _selection(select: Select) -> Selection:
    return (
        select if isinstance(select, Selection) else Selection((select,) if isinstance(select, str) else tuple(select))
    )
