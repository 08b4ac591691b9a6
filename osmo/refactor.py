"""The main job, from a graph to new texts for its files. Nothing here writes until asked to."""

from collections.abc import Callable, Collection

from msgspec import Struct
from msgspec.structs import replace

from osmo import cache
from osmo.cache import Cache
from osmo.errors import OsmoError
from osmo.graph.graph import Graph
from osmo.knowledge.drafts import draft
from osmo.knowledge.resolver import Resolver
from osmo.knowledge.values import Knowledge
from osmo.plan.formatter import run_formatter
from osmo.plan.plan import Plan, make_plan
from osmo.plan.rewrite import Rewrite, rewrite
from osmo.plan.steps import Steps
from osmo.plan.tally import Tally
from osmo.plan.writing import is_interrupted, recover, write
from osmo.progress import Progress
from osmo.project.project import Project
from osmo.project.scope import Scope, home_of
from osmo.workspace import resolver_for


class Outcome(Struct, frozen=True):
    resolver: Resolver
    knowledge: Knowledge
    tally: Tally
    rewrites: dict[Project, list[Rewrite]]
    # How many more of the planned columns `--glossary` would describe.
    glossary_gain: int

    @property
    def has_changes(self) -> bool:
        return any(self.rewrites.values())


def refactor(
    graph: Graph,
    selected: Collection[str],
    steps: Steps,
    progress: Progress,
    *,
    synthesize: bool = False,
    may_move: Callable[[list[Plan]], bool] = lambda plans: True,
) -> Outcome:
    projects = graph.projects[:1]
    is_whole = len(selected) == len(graph.nodes)
    resolver = resolver_for(graph, progress, None if is_whole else selected)
    glossary = projects[0].settings.glossary
    knowledge = resolver.resolve(glossary=glossary)
    writable = [node for node in resolver.order if node in selected and _is_writable(graph, node, projects)]
    if synthesize:
        knowledge = resolver.resolve(glossary=glossary, drafts=draft(resolver, knowledge, writable, progress))

    def planned(steps: Steps) -> tuple[list[Plan], Tally]:
        tally = Tally()
        return [make_plan(project, resolver, knowledge, selected, steps, tally) for project in projects], tally

    plans, tally = planned(steps)
    if tally.counts["moved"] and not may_move(plans):
        plans, tally = planned(replace(steps, move=False))
    gain = 0
    # The count needs every author's vote, which a run on a few models does not read.
    if is_whole and steps.document and not glossary and tally.documented_after < tally.columns:
        fuller = resolver.resolve(glossary=True)
        blanks = ((node, name) for node in writable for name, known in knowledge[node].items() if not known.description)
        gain = sum(bool(fuller[node][name].description) for node, name in blanks)
    return Outcome(resolver, knowledge, tally, {plan.project: rewrite(plan, steps) for plan in plans}, gain)


def apply(outcome: Outcome, progress: Progress) -> None:
    for project, rewrites in outcome.rewrites.items():
        if not rewrites:
            continue
        write(project.root, rewrites, project.cache)
        written = {change.path: change.new for change in rewrites if change.new is not None}
        outcome.resolver.history.remember(project, written)
        if project.settings.formatter and written:
            run_formatter(project.settings.formatter, project.root, list(written), progress)


def _is_writable(graph: Graph, node_id: str, projects: Collection[Project]) -> bool:
    node, project = graph.nodes[node_id], graph.homes[node_id]
    return project in projects and project.owns(node) and (not node.ephemeral or bool(project.entry(node)))


def settle(scope: Scope, progress: Progress, *, dry_run: bool) -> None:
    """Before anything is read, undo a write that was cut short."""
    root = home_of(scope)
    store = Cache(root / cache.FOLDER)
    if dry_run and is_interrupted(store):
        raise OsmoError("An earlier run was killed while it wrote. Run once without --dry-run to put that right.")
    if recover(root, store):
        progress.notice("An earlier run was killed while it wrote; its changes were undone, and are made again now.")
