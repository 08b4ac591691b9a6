"""`osmo yaml refactor --dry-run --format markdown|json`."""

from collections.abc import Collection, Sequence

from osmo.checks.survey import Survey
from osmo.cli.output import as_json
from osmo.progress import Progress
from osmo.refactor import Outcome
from osmo.report.comment import comment
from osmo.resolving import resolver_for
from osmo.review.base import Fork, read_base
from osmo.review.review import review
from osmo.workspace import Workspace


def review_text(
    workspace: Workspace,
    outcomes: Sequence[Outcome],
    selected: Collection[str],
    fork: Fork | None,
    form: str,
    progress: Progress,
) -> str:
    resolver, knowledge = outcomes[0].resolver, outcomes[0].knowledge
    if len(knowledge) < len(workspace.graph.nodes):
        resolver = resolver_for(workspace.graph, progress)
        knowledge = resolver.resolve()
    base = read_base(workspace, fork, progress) if fork else None
    facts = review(outcomes, Survey(resolver, knowledge), selected, base)
    progress.clear()
    return as_json(facts) if form == "json" else comment(facts)
