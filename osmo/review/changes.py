"""What a branch changed, each change with what it breaks and reaches."""

from collections.abc import Iterator
from typing import get_args

from msgspec import Struct

from osmo.lineage.trace import Kind
from osmo.queries.impact import Impact, impact
from osmo.queries.lineage_graph import ColumnRef, LineageGraph
from osmo.review.breakage import Break, broken_by_columns, broken_by_table
from osmo.review.differences import Difference, What, differences
from osmo.review.downstream import Downstream
from osmo.review.matching import Matching

# Of what one change reaches. The branch's impact has all, each once.
_MOST_NAMES = 50


class Change(Struct, frozen=True):
    change: What
    id: str
    model: str
    project: str
    # Empty for the model as a whole.
    column: str = ""
    was: str = ""
    now: str = ""
    # The models that pass the column on, and so change in the same way.
    also_in: list[str] = []
    breaks: list[Break] = []
    # The first models that lie past what breaks, or whose values change; their number; the exposures on any.
    reaches: list[str] = []
    reach_count: int = 0
    exposures: list[str] = []


class Branch(Struct, frozen=True):
    base: str
    commit: str
    changes: list[Change]
    # Of all the changes together.
    impact: Impact


def compare(ref: str, commit: str, matching: Matching | None, now: LineageGraph) -> Branch:
    """With no matching, the base had nothing."""
    if not matching:
        added = [Change("added", node, now.graph.label(node), now.project(node)) for node in now.graph.order]
        return Branch(ref, commit, added, impact(now, []))
    changes, subjects = [], set[ColumnRef]()
    groups = _by_cause(matching)
    downstream = Downstream(now, (first.point for first, *_ in groups if first.what == "redefined"))
    for first, *followers in groups:
        change, touched = _with_effects(matching, downstream, first, followers)
        changes.append(change)
        subjects.update(touched)
    changes.sort(key=lambda change: (not change.breaks, get_args(What).index(change.change)))
    return Branch(ref, commit, changes, impact(now, subjects))


def _by_cause(matching: Matching) -> list[list[Difference]]:
    """A column's removal, renaming or arrival, followed by the same in each model that only passes it on."""
    groups: list[list[Difference]] = []
    group_of: dict[tuple[What, ColumnRef], list[Difference]] = {}
    for difference in differences(matching):
        what, (node, column) = difference.what, difference.point
        group = None
        if column and what != "redefined":
            keys = ((what, ColumnRef(holder, column.lower())) for holder in _holders(matching, difference))
            group = next((group_of[key] for key in keys if key in group_of), None)
        if group is None:
            group = []
            groups.append(group)
        group.append(difference)
        group_of[what, ColumnRef(node, column.lower())] = group
    return groups


def _holders(matching: Matching, difference: Difference) -> Iterator[str]:
    """The nodes from which a column is passed down under one name, nearest first."""
    node, column = difference.point
    is_former = difference.what == "removed"
    web = matching.then if is_former else matching.now
    points = [ColumnRef(matching.former[node] if is_former else node, column)]
    seen = set(points)
    for point in points:
        for source, kind in web.above(point):
            if kind != str(Kind.INDIRECT) and source.column.lower() == column.lower() and source not in seen:
                seen.add(source)
                points.append(source)
                yield matching.node(source.node) if is_former else source.node


def _with_effects(
    matching: Matching, downstream: Downstream, first: Difference, followers: list[Difference]
) -> tuple[Change, list[ColumnRef]]:
    """The change, and the points of the branch's graph from which its impact spreads."""
    web, what, (node, column) = matching.now, first.what, first.point
    breaks, touched = [], []
    if what in ("removed", "renamed") and column:
        touched = [ColumnRef(one.point.node, one.was or column) for one in (first, *followers)]
        breaks = broken_by_columns(matching, touched)
    elif what in ("removed", "renamed"):
        breaks = broken_by_table(matching, matching.former.get(node, node))
    elif what != "added":
        touched = [first.point]
    broken = {one.id for one in breaks if one.type != "test"}
    if what == "redefined":
        reached = downstream.of_column(first.point)
    else:
        reached = downstream.of_nodes([node] if what in ("edited", "uncompared") else broken)
    reaches, reach_count = downstream.models(reached, _MOST_NAMES)
    shown = web if node in web.graph.nodes else matching.then
    change = Change(
        what,
        node,
        shown.graph.label(node),
        shown.project(node),
        column,
        first.was,
        first.now,
        also_in=[web.graph.label(one.point.node) for one in followers],
        breaks=breaks,
        reaches=reaches,
        reach_count=reach_count,
        exposures=downstream.exposures(reached | downstream.bits([*broken, *(point.node for point in touched)])),
    )
    return change, [*touched, *map(ColumnRef, broken)]
