from collections.abc import Iterator

from msgspec import Struct, structs

from osmo.checks.survey import Survey
from osmo.inheritance.resolver import Inheritance
from osmo.inheritance.status import Coverage
from osmo.inheritance.values import ResolvedColumn
from osmo.plan.diff import file_diff
from osmo.plan.result import NewDescription, Plan, Redefinition, Replacement
from osmo.project.spelling import name_key
from osmo.queries.lineage_graph import ColumnRef
from osmo.review.changes import BranchChanges, compare
from osmo.review.differences import Matching


class Base(Struct, frozen=True):
    ref: str
    commit: str
    # None if no project existed at the base.
    inheritance: Inheritance | None


class Coverages(Struct, frozen=True):
    base: Coverage | None
    now: Coverage
    refactored: Coverage


class Inherited(NewDescription, frozen=True):
    # False if the description could already be inherited at the base.
    is_new: bool


class SensitiveColumn(Struct, frozen=True):
    """A sensitive tag in a column that did not have it."""

    tag: str
    origin: str
    id: str
    model: str
    project: str
    column: str
    # Whether the tag still has to be written to the schema file.
    needs_tag: bool
    is_public: bool
    exposures: list[str]


class UntracedSensitive(Struct, frozen=True):
    """A model that reads sensitive data, where osmo cannot tell which of its columns hold it."""

    id: str
    model: str
    tags: list[str]
    reason: str


class FileDiff(Struct, frozen=True):
    path: str
    diff: str


class Review(Struct, frozen=True):
    coverage: Coverages
    inherited: list[Inherited]
    sensitive: list[SensitiveColumn]
    branch: BranchChanges | None
    # The files of the models that the branch affects come first.
    files: list[FileDiff]
    untraced_sensitive: list[UntracedSensitive]
    replaced: list[Replacement]
    redefined: list[Redefinition]


def review(plan: Plan, inheritance: Inheritance, base: Base | None) -> Review:
    """`inheritance` must cover the whole graph, even if the plan covers only a selection."""
    whole, then = Survey(inheritance), base.inheritance if base else None
    planned = {node for project in plan.projects for node in project.nodes}
    matching = Matching(then.lineage, whole.dag) if then else None
    branch = compare(base.ref, base.commit, matching, whole.dag) if base else None
    former: dict[ColumnRef, ResolvedColumn] = {}
    at_base = None
    if then and matching:
        former = {matching.ref(c.node, c.name): c for columns in then.columns.values() for c in columns.values()}
        names, gone = {project.name for project in plan.projects}, then.graph.nodes.keys() - matching.former.values()
        own = (node for node, project in then.graph.project_of.items() if project.name in names)
        at_base = then.status.coverage(node for node in own if node in gone or matching.node(node) in planned)

    def is_new(text: NewDescription) -> bool:
        """Return False if the column could already inherit this description at the base, but did not have it yet."""
        old = former.get(ColumnRef(text.id, name_key(text.column)))
        if not then or not old or not old.description or (old.is_documented and not old.outdated):
            return True
        return then.wording.meaning(old.description.value, old.node) != text.description

    inherited = [Inherited(**structs.asdict(one), is_new=is_new(one)) for p in plan.projects for one in p.descriptions]
    tagged = [
        (node, c.name) for node, columns in inheritance.columns.items() for c in columns.values() if base and c.tags
    ]
    tagged += [one for project in plan.projects for one in project.tagged if not base]
    columns = filter(None, (inheritance.columns[node].get(name) for node, name in tagged))
    sensitive = [one for column in columns for one in _newly_sensitive(whole, column, former, is_branch=bool(base))]
    touched = {one.id for one in sensitive} | {one.id for one in inherited if one.is_new}
    touched.update(change.id for change in (branch.changes if branch else ()))
    summaries = [project.summary for project in plan.projects]
    now = inheritance.status.coverage(planned)
    gain = sum(summary.documented_after - summary.documented_before for summary in summaries)
    return Review(
        Coverages(at_base, now, Coverage(now.columns, now.documented + gain)),
        inherited,
        sensitive,
        branch,
        _files(plan, whole, touched),
        list(_untraced_sensitive(whole)),
        [one for summary in summaries for one in summary.replaced],
        [one for summary in summaries for one in summary.redefined],
    )


def _untraced_sensitive(whole: Survey) -> Iterator[UntracedSensitive]:
    for node in whole.nodes:
        untraced_data = whole.inheritance.columns[node.id].untraced_data
        if untraced_data and {"untraced-sensitive-data", "lineage"}.isdisjoint(whole.settings(node).skip_rules):
            labels = sorted({label for column in untraced_data.reads for label in column.sensitive_labels})
            yield UntracedSensitive(node.id, node.label, labels, untraced_data.reason)


def _newly_sensitive(
    survey: Survey, column: ResolvedColumn, former: dict[ColumnRef, ResolvedColumn], *, is_branch: bool
) -> Iterator[SensitiveColumn]:
    node, old = survey.graph.nodes[column.node], former.get(ColumnRef(column.node, name_key(column.name)))
    written = {tag.lower() for tag in column.listed.tags} if column.listed else set()
    had = set() if is_branch else written
    if old:
        had = {tag.lower() for tag in old.tags}
    for tag in column.sensitive_tags:
        if tag.value.lower() not in had and survey.inheritance.status.exists(column):
            yield SensitiveColumn(
                tag.value,
                survey.inheritance.origin_name(tag),
                node.id,
                node.label,
                survey.dag.graph.project_name(node.id),
                column.name,
                needs_tag=tag.value.lower() not in written and survey.inheritance.status.can_write(column),
                is_public=node.access == "public",
                exposures=[exposure.name for exposure in survey.readers(node, "exposure")],
            )


def _files(plan: Plan, whole: Survey, touched: set[str]) -> list[FileDiff]:
    nodes = (whole.graph.nodes[node] for node in touched if node in whole.graph.nodes)
    near = {(whole.home(node).name, entry.file) for node in nodes if (entry := whole.home(node).entry(node))}
    files = [(project, file) for project in plan.projects for file in project.files]
    files.sort(key=lambda pair: (pair[0].name, pair[1].path) not in near)
    return [FileDiff(file.path, file_diff(project.root, file.path, file.old, file.new)) for project, file in files]
