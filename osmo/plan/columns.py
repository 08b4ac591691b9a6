"""Plan the edits that bring the columns of one schema file entry in step with the SQL."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from msgspec.structs import replace

from osmo.inheritance.resolver import Inheritance
from osmo.inheritance.status import UNWANTED
from osmo.inheritance.values import ResolvedColumn
from osmo.plan.column_changes import Calls, ColumnChange, ColumnComparer, letter_case_of, project_letter_case
from osmo.plan.column_edits import item_edits, new_item
from osmo.plan.column_list import ColumnList
from osmo.plan.dropped import authored_in_column
from osmo.plan.log import PlanLog
from osmo.plan.result import Steps
from osmo.project.manifest import Node
from osmo.project.project import Project
from osmo.project.spelling import name_key
from osmo.project.yaml_columns import YamlColumn
from osmo.yaml_edit.edits import Edit, Location

_NO_CHANGE = ColumnChange()
# For the nodes that are not planned whole, the columns that are, by `name_key`.
OnlyColumns = Mapping[str, Collection[str]]


class ColumnPlanner:
    def __init__(
        self, inheritance: Inheritance, project: Project, steps: Steps, log: PlanLog, calls: Calls, only: OnlyColumns
    ) -> None:
        self._calls, self._only = calls, only
        self._inheritance, self._project, self._log = inheritance, project, log
        self._lineage, self.status = inheritance.lineage, inheritance.status
        self._steps = replace(steps, retype=steps.retype and self._lineage.catalogs[project].current)
        self._letter_case = project_letter_case(project)
        self._in_config = project.manifest.reads_column_config if steps.under_config is None else steps.under_config

    def planned(self, node: Node, holder: dict[str, Any], at: Location) -> ColumnList:
        columns, comparer = ColumnList(holder, at), self.comparer(node)
        wanted = set(self.columns_to_plan(node))
        for column in self.status.managed(node.id):
            if column not in wanted:
                # A new column still goes after the one before it.
                if column.listed and column.traced and node.id in self._only:
                    columns.passed(column.listed, None)
            elif self.status.is_gone(column):
                self.drop(columns, column)
            elif column.listed:
                self.change(columns, [column], comparer.change(column))
            elif self.may_add(column):
                self.add(columns, [column], comparer.change(column))
        self.sort(columns, node)
        return columns

    def comparer(self, node: Node) -> ColumnComparer:
        letter_case = letter_case_of(column.data for column in self._lineage.listed[node.id]).over(self._letter_case)
        return ColumnComparer(node, self._inheritance, letter_case, self._steps, self._calls)

    def columns_to_plan(self, node: Node) -> list[ResolvedColumn]:
        """Return the managed columns, except for renamed ones whose YAML item must keep its old name."""
        columns = []
        for column in filter(self._is_planned, self.status.managed(node.id)):
            if not column.listed or not column.listed.is_renamed:
                columns.append(column)
            elif reason := self.status.removal_obstacle(column):
                self._log.note("not_removable", node.id, column.listed.written_name, reason)
            elif self._steps.sync:
                columns.append(column)
        self._log.note_problems(node.id, columns)
        return columns

    def may_add(self, column: ResolvedColumn) -> bool:
        is_bare = column.node in self._only and not self._lineage.listed[column.node]
        if (is_bare or column.settings.add_columns == "described") and not _inherits_something(column):
            return False
        reason = self.status.adding_obstacle(column)
        if reason and reason != UNWANTED:
            self._log.note("not_added", column.node, column.name, reason)
        return not reason

    def change(self, columns: ColumnList, versions: Sequence[ResolvedColumn], change: ColumnChange) -> None:
        """Edit the item that these columns share. Each column belongs to a different version of the model."""
        column, listed = versions[0], versions[0].listed
        assert listed
        columns.passed(listed, change.name)
        relocate = self._steps.under_config is not None
        if change != _NO_CHANGE or relocate:
            columns.edits += item_edits(change, listed, in_config=self._in_config, relocate=relocate)
            self._log.count(versions, change)
        if listed.is_renamed:
            self._log.note("renamed", column.node, column.name, str(listed.data["name"]))

    def add(
        self,
        columns: ColumnList,
        versions: Sequence[ResolvedColumn],
        change: ColumnChange,
        base: YamlColumn | None = None,
    ) -> None:
        columns.add(new_item(change, in_config=self._in_config, base=base))
        if base:
            self._log.split += versions
        else:
            self._log.counts["columns_added"] += 1
        self._log.count(versions, change)

    def drop(self, columns: ColumnList, column: ResolvedColumn) -> None:
        assert column.listed
        reason = self.status.removal_obstacle(column)
        if reason := reason or ("" if self._steps.sync else "only `osmo yaml refactor` removes columns"):
            self._log.note("not_removable", column.node, column.name, reason)
        elif work := "" if column.settings.prune else self._reason_to_keep(column, column.listed):
            self._log.note("kept", column.node, column.name, work)
        else:
            self._log.note("removed", column.node, column.name)
            columns.remove(column.listed)
            return
        columns.edits += self.relocations([column.listed])

    def relocations(self, columns: Iterable[YamlColumn]) -> list[Edit]:
        """Return the edits that only move tags and meta into or out of `config`."""
        if self._steps.under_config is None:
            return []
        edits = (item_edits(_NO_CHANGE, listed, in_config=self._in_config, relocate=True) for listed in columns)
        return [edit for of_column in edits for edit in of_column]

    def sort(self, columns: ColumnList, node: Node) -> None:
        order, lineage = self._project.settings_of(node).sort_by, self._lineage
        # Sorting by an incomplete column list would undo the order from a run that had the warehouse.
        is_known = lineage.traces[node.id].complete or (
            lineage.catalogs[self._project].current and lineage.table(node.id)
        )
        if (order == "alphabetical" or (order and is_known)) and not node.has_fixed_columns:
            names = None if order == "alphabetical" else list(self._inheritance.columns[node.id])
            self._log.counts["lists_sorted"] += columns.sort(names)

    def _is_planned(self, column: ResolvedColumn) -> bool:
        only = self._only.get(column.node)
        return only is None or name_key(column.name).partition(".")[0] in only

    def _reason_to_keep(self, column: ResolvedColumn, listed: YamlColumn) -> str:
        node = self._lineage.graph.nodes[column.node]
        entry, key = self._project.entry(node), self._project.entry_key(node)
        assert entry and key
        if node.materialized == "incremental" and column.sensitive_labels:
            # An incremental table keeps the column and its data until a full refresh.
            return "sensitive tag"
        inherited: dict[str, list[object]] = {name: [] for name in column.settings.add_inheritance_for_specified_keys}
        for ancestor in self._lineage.graph.ancestors([node.id]) if inherited else ():
            for name, values in inherited.items():
                values += [other.data.get(name) for other in self._lineage.listed[ancestor]]
        return authored_in_column(self._inheritance, self._project, entry, key, listed, inherited)


def _inherits_something(column: ResolvedColumn) -> bool:
    settings = column.settings
    has_text = column.description and not settings.skip_inherit_descriptions
    has_labels = (column.tags and not settings.skip_add_tags) or (column.meta and not settings.skip_merge_meta)
    return bool(has_text or has_labels or column.extras)
