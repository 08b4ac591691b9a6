"""The site that `osmo yaml refactor` leaves behind."""

from pathlib import Path

from msgspec.structs import replace

from osmo.progress import Progress
from osmo.project.scope import Scope
from osmo.refactor import Outcome
from osmo.site.build import build, read_contents
from osmo.site.contents import gather
from osmo.workspace import Needs, Workspace, open_workspace


def build_beside(
    scope: Scope, workspace: Workspace, outcome: Outcome, out: Path, progress: Progress, *, written: bool
) -> str:
    """What the pass knows serves as it is, unless it covers only a selection or has just changed the YAML."""
    if not written and len(outcome.knowledge) == len(workspace.graph.nodes):
        return build(gather(outcome.resolver, outcome.knowledge, workspace.settings, workspace.labels, sql=True), out)
    # The pass has left its traces and the warehouse's answer in the cache.
    offline = replace(scope, options=replace(scope.options, offline=True))
    with open_workspace(offline, progress, Needs(details=True)) as fresh:
        return build(read_contents(fresh, progress), out)
