"""Cache an offline plan that changes nothing, and reuse it until one of its inputs changes."""

from pathlib import Path

from msgspec import Struct

from osmo.cache import digest
from osmo.plan.result import Plan, PlanSummary, ProjectPlan
from osmo.progress import Progress
from osmo.workspace.inputs import Inputs


class _Unchanged(Struct, frozen=True):
    # The name, root, nodes and summary of each project.
    projects: list[tuple[str, str, list[str], PlanSummary]]
    notices: list[str]


class Replay:
    def __init__(self, inputs: Inputs, request: object, progress: Progress) -> None:
        self._progress = progress
        is_offline = inputs.projects and all(one.snapshot.options.offline for one in inputs.projects)
        self._table = inputs.projects[0].cache.table("unchanged-plan", _Unchanged) if is_offline else None
        self._key = digest(inputs.key, request, Path.cwd()) if is_offline else ""

    def plan(self) -> Plan | None:
        """Return the cached plan for the same request and inputs, if there is one, and show its notices again."""
        if not self._table or not (found := self._table.get("last", self._key)):
            return None
        for notice in found.notices:
            self._progress.notice(notice)
        return Plan([ProjectPlan(name, Path(root), nodes, summary) for name, root, nodes, summary in found.projects])

    def keep(self, plan: Plan) -> None:
        if self._table and not plan.has_changes and not any(one.are_moves_declined for one in plan.projects):
            projects = [(one.name, str(one.root), one.nodes, one.summary) for one in plan.projects]
            self._table.put("last", self._key, _Unchanged(projects, list(self._progress.notices)))
