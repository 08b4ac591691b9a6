from collections.abc import Collection, Iterable, Iterator
from functools import cache, cached_property, reduce
from itertools import islice
from operator import or_
from typing import get_args

from msgspec import Struct

from osmo.graph.traversal import generations, reach_masks, reachable
from osmo.lineage.trace import Kind
from osmo.project.manifest import Node
from osmo.project.spelling import name_key
from osmo.queries.impact import Impact, impact
from osmo.queries.lineage_graph import ColumnRef, LineageGraph
from osmo.references.breaks import Break
from osmo.review.breakage import new_breaks, of_columns
from osmo.review.differences import Difference, Matching, What, differences
from osmo.review.removed_tests import removed_tests

# The most downstream models to name for one change. The branch's impact lists all of them once.
_MOST_NAMES = 50


class _Downstream:
    """The nodes downstream of nodes and columns. A set of nodes is an integer with one bit for each node's rank."""

    def __init__(self, dag: LineageGraph, columns: Iterable[ColumnRef]) -> None:
        """`columns` must include every column that will be passed to `of_column`."""
        self._dag, self._graph, self._columns = dag, dag.graph, list(columns)
        self._sources = self._graph.mask(node.id for node in dag.graph.nodes.values() if node.source)
        exposures = (reader for reader in dag.consumers.values() if reader.kind == "exposure")
        self._exposed = self._graph.mask(node for one in exposures for node in one.parents if node in dag.graph.nodes)

    def of_nodes(self, nodes: Collection[str]) -> int:
        return reduce(or_, (self._by_node[node] for node in nodes), 0) & ~self._graph.mask(nodes)

    def of_column(self, column: ColumnRef) -> int:
        return self._by_column[column] & ~self._graph.mask([column.node])

    def models(self, mask: int, most: int) -> tuple[list[str], int]:
        """Return the names of the first `most` models, parents first, and the total number of models."""
        built = mask & ~self._sources
        return [self._graph.label(node) for node in islice(self._nodes(built), most)], built.bit_count()

    def exposures(self, mask: int) -> list[str]:
        readers = (
            reader for node in self._nodes(mask & self._exposed) for reader in self._dag.consumers_by_parent[node]
        )
        return sorted({reader.name for reader in readers if reader.kind == "exposure"})

    def _nodes(self, mask: int) -> Iterator[str]:
        while mask:
            lowest = mask & -mask
            yield self._graph.order[lowest.bit_length() - 1]
            mask ^= lowest

    @cached_property
    def _by_node(self) -> dict[str, int]:
        return reach_masks(
            {node: self._graph.mask([node]) for node in reversed(self._graph.order)}, self._graph.children
        )

    @cached_property
    def _by_column(self) -> dict[ColumnRef, int]:
        readers = cache(lambda ref: [step.to for step in self._dag.downstream(ref)])
        reached = {*self._columns, *reachable(self._columns, readers)}
        last_first = sorted(reached, key=lambda ref: -self._graph.rank[ref.node])
        return reach_masks(
            {ref: self._graph.mask([ref.node]) for ref in last_first}, {ref: readers(ref) for ref in reached}
        )


class Change(Struct, frozen=True):
    change: What
    id: str
    model: str
    project: str
    # Empty for the model as a whole.
    column: str = ""
    was: str = ""
    now: str = ""
    # The models that pass the column through, and so change in the same way.
    also_in: list[str] = []
    breaks: list[Break] = []
    # The models that are downstream of a break or whose values change: the first names, their count, their exposures.
    reaches: list[str] = []
    reach_count: int = 0
    exposures: list[str] = []
    # The incremental models that would drop a removed or renamed column, with the data that they have stored in it.
    drops_data: list[str] = []


class Unchecked(Struct, frozen=True):
    name: str
    reason: str


class BranchChanges(Struct, frozen=True):
    base: str
    commit: str
    changes: list[Change]
    # The impact of all the changes together.
    impact: Impact
    # All that dbt would refuse and did not at the base, whichever change it comes from.
    breaks: list[Break] = []
    # What is or reads a changed model, and may be broken for all that osmo knows.
    unchecked: list[Unchecked] = []
    # The tests that the base had and the branch lacks, apart from those of removed models.
    removed_tests: list[str] = []


def compare(base: str, commit: str, matching: Matching | None, now: LineageGraph) -> BranchChanges:
    """`matching` is None if no project existed at the base, in which case every node is new."""
    breaks = new_breaks(matching, now)
    if not matching:
        added = [Change("added", node, now.graph.label(node), now.graph.project_name(node)) for node in now.graph.order]
        return BranchChanges(base, commit, added, impact(now, []), breaks)
    changes, subjects = [], set[ColumnRef]()
    groups = _by_cause(matching)
    downstream = _Downstream(now, (first.ref for first, *_ in groups if first.what == "redefined"))
    for first, *followers in groups:
        change, touched = _with_effects(matching, downstream, first, followers, breaks)
        changes.append(change)
        subjects.update(touched)
    changes.sort(key=lambda change: (not change.breaks, get_args(What).index(change.change)))
    changed = {one.ref.node for group in groups for one in group} & now.graph.nodes.keys()
    unchecked = [Unchecked(*pair) for pair in now.broken.unchecked(changed)]
    return BranchChanges(base, commit, changes, impact(now, subjects), breaks, unchecked, removed_tests(matching))


def _by_cause(matching: Matching) -> list[list[Difference]]:
    """Group each removed, renamed or added column with the same change in the models that pass it through."""
    groups: list[list[Difference]] = []
    group_of: dict[tuple[What, ColumnRef], list[Difference]] = {}
    for difference in differences(matching):
        what, (node, column) = difference.what, difference.ref
        group = None
        if column and what != "redefined":
            keys = ((what, ColumnRef(node_id, name_key(column))) for node_id in _passed_from(matching, difference))
            group = next((group_of[key] for key in keys if key in group_of), None)
        if group is None:
            group = []
            groups.append(group)
        group.append(difference)
        group_of[what, ColumnRef(node, name_key(column))] = group
    return groups


def _passed_from(matching: Matching, difference: Difference) -> Iterator[str]:
    """Yield the upstream nodes from which a column is passed through under the same name, nearest first."""
    node, column = difference.ref
    is_former = difference.what == "removed"
    dag = matching.then if is_former else matching.now
    start = ColumnRef(matching.former[node] if is_former else node, column)

    def passing_it_on(ref: ColumnRef) -> Iterator[ColumnRef]:
        steps = (step for step in dag.upstream(ref) if step.kind != str(Kind.INDIRECT))
        return (step.to for step in steps if name_key(step.to.column) == name_key(column))

    for generation in generations([start], passing_it_on, order=list):
        yield from (matching.node(ref.node) if is_former else ref.node for ref in generation)


def _with_effects(
    matching: Matching, downstream: _Downstream, first: Difference, followers: list[Difference], found: list[Break]
) -> tuple[Change, list[ColumnRef]]:
    """Return the change, and the models and columns on the branch from which its impact is computed."""
    dag, what, (node, column) = matching.now, first.what, first.ref
    breaks, touched, dropping = [], [], []
    if column and what != "redefined":
        refs = [ColumnRef(one.ref.node, one.was or column) for one in (first, *followers)]
        breaks, touched = of_columns(dag, found, refs), refs if what != "added" else []
        dropping = [dag.graph.label(ref.node) for ref in touched if _drops_columns(dag.graph.nodes[ref.node])]
    elif what in ("removed", "renamed"):
        former = matching.former.get(node, node)
        name = matching.then.graph.nodes[former].name
        breaks = [one for one in found if one.missing_from == former or (one.missing, one.missing_from) == (name, "")]
    elif what not in ("added", "materialized"):
        touched = [first.ref]
        breaks = [one for one in found if (one.id, one.rule) == (node, "unparsable-sql")]
    broken = {one.id for one in breaks if one.id in dag.graph.nodes}
    if what == "redefined":
        reached = downstream.of_column(first.ref)
    else:
        reached = downstream.of_nodes([node] if what in ("edited", "uncompared") else broken)
    reaches, reach_count = downstream.models(reached, _MOST_NAMES)
    shown = dag if node in dag.graph.nodes else matching.then
    change = Change(
        what,
        node,
        shown.graph.label(node),
        shown.graph.project_name(node),
        column,
        first.was,
        first.now,
        also_in=[dag.graph.label(one.ref.node) for one in followers],
        breaks=breaks,
        reaches=reaches,
        reach_count=reach_count,
        drops_data=dropping,
        exposures=downstream.exposures(reached | dag.graph.mask([*broken, *(ref.node for ref in touched)])),
    )
    return change, [*touched, *map(ColumnRef, broken)]


def _drops_columns(node: Node) -> bool:
    return node.materialized == "incremental" and node.config.get("on_schema_change") == "sync_all_columns"
