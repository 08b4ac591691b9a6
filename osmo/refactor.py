"""The main job, from a graph to new texts for its files. Nothing here writes until asked to."""

from collections.abc import Callable, Collection

from msgspec import Struct
from msgspec.structs import replace

from osmo.graph.graph import Graph
from osmo.inheritance.drafts import draft
from osmo.inheritance.miscopied import mark_miscopied
from osmo.inheritance.resolver import Resolver
from osmo.inheritance.values import Knowledge
from osmo.plan.file_changes import FileChange, rewrite
from osmo.plan.formatter import run_formatter
from osmo.plan.plan import Plan, make_plan
from osmo.plan.recording import recorded
from osmo.plan.steps import Steps
from osmo.plan.tally import Note, PlanLog
from osmo.plan.writing import write
from osmo.progress import Progress
from osmo.project.manifest import Node
from osmo.project.orphans import orphans
from osmo.project.project import Project
from osmo.resolving import resolver_for


class Outcome(Struct, frozen=True):
    project: Project
    resolver: Resolver
    knowledge: Knowledge
    log: PlanLog
    rewrites: list[FileChange]
    # How many more of the planned columns `--glossary` would describe.
    glossary_gain: int


def refactor(
    graph: Graph,
    selected: Collection[str],
    steps: Steps,
    progress: Progress,
    *,
    synthesize: bool = False,
    repair: bool = False,
    may_move: Callable[[Plan], bool] = lambda plan: True,
    deleted: Collection[str] = (),
) -> Outcome:
    """Plan for the graph's first project. With a selection, only the `deleted` models' entries may be removed."""
    project = graph.projects[0]
    own = [node for node in graph.nodes if graph.project_of[node] is project]
    chosen = {node for node in own if node in selected}
    resolver = resolver_for(graph, progress, None if repair or len(chosen) == len(graph.nodes) else chosen)
    strays = mark_miscopied(resolver) if repair else set()
    knowledge = resolver.resolve()
    writable = [node for node in resolver.order if node in chosen and _is_writable(project, graph.nodes[node])]
    if synthesize:
        knowledge = resolver.resolve(drafts=draft(resolver, knowledge, writable, progress))
    log = PlanLog()
    gone = [entry for entry in orphans(project) if len(chosen) == len(own) or entry.data["name"] in deleted]
    plan = make_plan(project, resolver, knowledge, chosen, steps, log, gone)
    if plan.moved and not may_move(plan):
        log = PlanLog()
        plan = make_plan(project, resolver, knowledge, chosen, replace(steps, move=False), log, gone)
    repaired = (known for known in log.described if (known.node, known.name) in strays)
    log.notes += [Note("repaired", known.node, known.name) for known in repaired]
    gain = 0
    # The count needs every author's vote, which a run on a few models does not read.
    if (
        len(chosen) == len(own)
        and steps.document
        and not project.settings.glossary
        and log.documented_after < log.columns
    ):
        fuller = resolver.resolve(glossary=True)
        blanks = ((node, name) for node in writable for name, known in knowledge[node].items() if not known.description)
        gain = sum(bool(fuller[node][name].description) for node, name in blanks)
    return Outcome(project, resolver, knowledge, log, rewrite(plan, steps), gain)


def apply(outcome: Outcome, progress: Progress) -> None:
    project = outcome.project
    project.warehouse.keep_answer()
    if not outcome.rewrites:
        return
    entries = recorded(project, outcome.resolver, outcome.log)
    write(project.root, outcome.rewrites, project.cache)
    project.record.store(entries)
    written = {change.path: change.new for change in outcome.rewrites if change.new is not None}
    if project.settings.formatter and written:
        run_formatter(project.settings.formatter, project.root, list(written), progress)


def _is_writable(project: Project, node: Node) -> bool:
    return project.owns(node) and (not node.ephemeral or bool(project.entry(node)))
