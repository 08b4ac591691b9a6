"""Plan a versioned model's columns. What all versions share goes in the base list, and the rest in each version's."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from osmo.inheritance.values import ResolvedColumn
from osmo.plan.column_changes import ColumnChange
from osmo.plan.column_list import ColumnList
from osmo.plan.columns import ColumnPlanner
from osmo.project.manifest import Node
from osmo.project.schemas import Entry, items
from osmo.project.spelling import name_key
from osmo.project.yaml_columns import includes_all, inclusion, version_of
from osmo.yaml_edit.edits import Edit, Insert, Remove


class _Version(NamedTuple):
    node: Node
    data: dict[str, object]
    columns: ColumnList
    excluded: list[str]


class _Use(NamedTuple):
    version: _Version
    column: ResolvedColumn
    change: ColumnChange


def version_edits(planner: ColumnPlanner, nodes: Sequence[Node], entry: Entry) -> list[Edit]:
    base, versions = ColumnList(entry.data, entry.at), []
    uses: dict[str, list[_Use]] = {}
    for node in sorted(nodes, key=lambda node: not node.latest):
        if place := version_of(entry, node):
            versions.append(version := _Version(node, place[1], ColumnList(place[1], place[0]), []))
            comparer = planner.comparer(node)
            for resolved in planner.columns_to_plan(node):
                uses.setdefault(name_key(resolved.name), []).append(_Use(version, resolved, comparer.change(resolved)))
    # A disabled version also uses the base list, and its columns are unknown.
    sees_all = len(versions) == len(items(entry.data, "versions"))
    in_base = {name_key(str(column.get("name"))) for _, column in items(entry.data, "columns")}
    for name, column_uses in uses.items():
        shared = [use for use in column_uses if use.column.listed and use.column.listed.at[:-1] == base.at]
        _plan_shared(planner, base, shared, sees_all)
        for version, resolved, change in (use for use in column_uses if use.column.listed and use not in shared):
            if planner.status.is_gone(resolved):
                planner.drop(version.columns, resolved)
            else:
                planner.change(version.columns, [resolved], change)
        new = [use for use in column_uses if not use.column.listed and planner.may_add(use.column)]
        is_common = sees_all and len(new) == len(versions) and name not in in_base
        if new and is_common and all(includes_all(use.version.data) and use.change == new[0].change for use in new):
            planner.add(base, [use.column for use in new], new[0].change)
        else:
            for version, resolved, change in new:
                planner.add(version.columns, [resolved], change)
    if versions and not any(version.node.has_fixed_columns for version in versions):
        planner.sort(base, versions[0].node)
    for version in versions:
        _exclude(version)
        planner.sort(version.columns, version.node)
    return [edit for columns in (base, *(version.columns for version in versions)) for edit in columns.finished()]


def _plan_shared(planner: ColumnPlanner, base: ColumnList, uses: list[_Use], sees_all: bool) -> None:
    present = [use for use in uses if not planner.status.is_gone(use.column)]
    if uses and not present and sees_all:
        strictest = max(uses, key=lambda use: use.version.node.has_fixed_columns)
        planner.drop(base, strictest.column)
        return
    for use in uses:
        if use not in present and use.column.listed and not use.version.node.has_fixed_columns:
            use.version.excluded.append(use.column.listed.data["name"])
    if not present:
        return
    changes = [use.change for use in present]
    if len({change.data_type for change in changes}) > 1:
        # A version-specific item would stop following the shared description, which is not worth it for a type.
        changes = [replace(change, data_type=None) for change in changes]
    if all(change == changes[0] for change in changes):
        planner.change(base, [use.column for use in present], changes[0])
        return
    for use, change in zip(present, changes, strict=True):
        # Moving a column to a version's own list would change its position, which a contract forbids.
        if change != ColumnChange() and not use.version.node.has_fixed_columns:
            planner.add(use.version.columns, [use.column], use.change, base=use.column.listed)


def _exclude(version: _Version) -> None:
    """Exclude from a version the shared columns that its SQL does not produce."""
    index, rule = inclusion(version.data)
    at = (*version.columns.at, index)
    if not version.excluded:
        return
    if index is None:
        version.columns.add({"include": "all", "exclude": version.excluded})
    elif includes_all(version.data):
        version.columns.edits += [Insert((*at, "exclude"), name) for name in version.excluded]
    elif set(rule["include"]) - set(version.excluded):
        places = (place for place, name in enumerate(rule["include"]) if name in version.excluded)
        version.columns.edits += [Remove((*at, "include", place)) for place in places]
