"""The facts that a pull request's comment is made of."""

from collections.abc import Collection, Iterator, Sequence

from msgspec import Struct

from osmo.checks.findings import Coverage
from osmo.checks.runner import coverage
from osmo.checks.survey import Survey
from osmo.inheritance.values import ResolvedColumn
from osmo.queries.lineage_graph import ColumnRef
from osmo.refactor import Outcome
from osmo.report.patch import patch
from osmo.review.base import Base
from osmo.review.changes import Branch, compare


class Coverages(Struct, frozen=True):
    base: Coverage | None
    now: Coverage
    refactored: Coverage


class Inherited(Struct, frozen=True):
    id: str
    model: str
    column: str
    description: str
    origin: str
    # The text that it replaces, if any.
    replaces: str
    # False if it was already waiting at the base.
    is_new: bool


class Spread(Struct, frozen=True):
    """A sensitive tag in a column that did not have it."""

    tag: str
    origin: str
    id: str
    model: str
    project: str
    column: str
    # Whether its YAML has yet to say so.
    needs_tag: bool
    is_public: bool
    exposures: list[str]


class UntracedSensitive(Struct, frozen=True):
    """A model that reads sensitive data, where osmo cannot tell which of its columns hold it."""

    id: str
    model: str
    tags: list[str]
    reason: str


class Replaced(Struct, frozen=True):
    """A value that the refactor would replace or remove."""

    model: str
    column: str
    what: str
    old: str
    new: str | None


class Redefined(Struct, frozen=True):
    """A column whose expression has changed while its own description has not."""

    model: str
    column: str
    description: str
    expression: str


class FileDiff(Struct, frozen=True):
    path: str
    diff: str


class Review(Struct, frozen=True):
    coverage: Coverages
    inherited: list[Inherited]
    sensitive: list[Spread]
    branch: Branch | None
    # Those of the branch's own models first.
    files: list[FileDiff]
    untraced_sensitive: list[UntracedSensitive]
    replaced: list[Replaced]
    redefined: list[Redefined]


def review(outcomes: Sequence[Outcome], whole: Survey, selected: Collection[str], base: Base | None) -> Review:
    """`whole` surveys the whole graph; the outcomes may know only what their nodes need."""
    homes = {outcome.project.name for outcome in outcomes}
    matching = base.matched_with(whole.web) if base else None
    branch = compare(base.ref, base.commit, matching, whole.web) if base else None
    former: dict[ColumnRef, ResolvedColumn] = {}
    at_base = None
    if base and base.resolver and matching:
        knowledge, graph = base.knowledge(), base.resolver.graph
        former = {matching.point(k.node, k.name): k for columns in knowledge.values() for k in columns.values()}
        counted = {
            node
            for node in graph.nodes
            if graph.project_of[node].name in homes
            and (matching.node(node) in selected or matching.node(node) not in whole.graph.nodes)
        }
        at_base = coverage(Survey(base.resolver, knowledge, counted))
    now = coverage(
        Survey(whole.resolver, whole.knowledge, {n for n in selected if whole.graph.project_of[n].name in homes})
    )
    gain = sum(outcome.log.documented_after - outcome.log.documented_before for outcome in outcomes)
    inherited = [one for outcome in outcomes for one in _inherited(outcome, whole, former)]
    if base:
        columns = [column for node in whole.resolver.order for column in whole.knowledge[node].values() if column.tags]
    else:
        columns = [column for outcome in outcomes for column, wish in outcome.log.written if wish.tags]
    sensitive = [one for column in columns for one in _spreads(whole, column, former, is_branch=bool(base))]
    touched = {spread.id for spread in sensitive} | {one.id for one in inherited if one.is_new}
    if branch:
        touched.update(change.id for change in branch.changes)
    refactored = Coverage(now.columns, min(now.columns, now.documented + gain))
    label, tallies = whole.graph.label, [outcome.log for outcome in outcomes]
    return Review(
        Coverages(at_base, now, refactored),
        inherited,
        sensitive,
        branch,
        _files(outcomes, touched),
        list(_untraced_sensitive(whole)),
        [Replaced(label(one.node), one.column, one.what, one.old, one.new) for t in tallies for one in t.replaced],
        [
            Redefined(label(one.node), one.column, one.description, one.expression)
            for t in tallies
            for one in t.redefined
        ],
    )


def _untraced_sensitive(whole: Survey) -> Iterator[UntracedSensitive]:
    for node in whole.nodes:
        untraced_data = whole.knowledge[node.id].untraced_data
        if untraced_data and {"untraced-sensitive-data", "lineage"}.isdisjoint(whole.settings(node).skip_rules):
            labels = sorted({label for column in untraced_data.reads for label in column.sensitive_labels})
            yield UntracedSensitive(node.id, node.label, labels, untraced_data.reason)


def _inherited(outcome: Outcome, whole: Survey, former: dict[ColumnRef, ResolvedColumn]) -> Iterator[Inherited]:
    meaning = outcome.resolver.wording.meaning
    for column in sorted(outcome.log.described, key=lambda column: whole.graph.rank[column.node]):
        if said := column.description:
            old = former.get(ColumnRef(column.node, column.name.lower()))
            was_waiting = old is not None and _awaits(old, said.value)
            origin = whole.origin(said) if said.parent else f"a {said.rule}"
            replaces = meaning(column.listed.description, column.node) if column.listed else ""
            text, model = meaning(said.value, column.node), whole.graph.label(column.node)
            yield Inherited(column.node, model, column.name, text, origin, replaces, not was_waiting)


def _awaits(column: ResolvedColumn, text: object) -> bool:
    """Whether a column is offered this text, and its YAML has yet to say it."""
    is_offered = column.description is not None and column.description.value == text
    return is_offered and (column.outdated or not (column.listed and column.listed.description))


def _spreads(
    survey: Survey, column: ResolvedColumn, former: dict[ColumnRef, ResolvedColumn], *, is_branch: bool
) -> Iterator[Spread]:
    node, old = survey.graph.nodes[column.node], former.get(ColumnRef(column.node, column.name.lower()))
    written = {tag.lower() for tag in column.listed.tags} if column.listed else set()
    had = set() if is_branch else written
    if old:
        had = {tag.lower() for tag in old.tags}
    for tag in column.sensitive_tags:
        if tag.value.lower() not in had and (
            column.traced or column.in_other_branch or not survey.lineage.traces[node.id].complete
        ):
            yield Spread(
                tag.value,
                survey.origin(tag),
                node.id,
                node.label,
                survey.web.project(node.id),
                column.name,
                needs_tag=tag.value.lower() not in written and survey.resolver.can_hold_text(column),
                is_public=node.access == "public",
                exposures=[exposure.name for exposure in survey.readers(node, "exposure")],
            )


def _files(outcomes: Sequence[Outcome], touched: Collection[str]) -> list[FileDiff]:
    found = []
    for outcome in outcomes:
        project, nodes = outcome.project, outcome.resolver.graph.nodes
        near = {entry.file for node in touched if node in nodes and (entry := project.entry(nodes[node]))}
        found += [(one.path not in near, FileDiff(one.path, patch(project.root, [one]))) for one in outcome.rewrites]
    return [file for _, file in sorted(found, key=lambda pair: pair[0])]
