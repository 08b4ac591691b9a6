"""The edits that bring one entry's columns in step."""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any, NamedTuple

from msgspec.structs import replace

from osmo.inheritance.resolver import Resolver
from osmo.inheritance.values import Knowledge, ResolvedColumn
from osmo.plan.column_changes import ColumnChange, ColumnComparer, letter_case_of, project_letter_case
from osmo.plan.column_edits import item_edits, new_item
from osmo.plan.column_list import ColumnList
from osmo.plan.counting import count, redefinitions
from osmo.plan.dropped import own_work_in_column
from osmo.plan.steps import Steps
from osmo.plan.tally import Note, PlanLog
from osmo.project.config import mapping
from osmo.project.manifest import Node
from osmo.project.project import Project
from osmo.project.yaml_columns import YamlColumn
from osmo.yaml_edit.edits import Edit, Location

_NO_CHANGE = ColumnChange()


class _Listing(NamedTuple):
    """What a node's entry lists already."""

    names: set[str]
    has_jinja_names: bool
    has_types: bool


class ColumnPlanner:
    def __init__(self, project: Project, resolver: Resolver, knowledge: Knowledge, steps: Steps, log: PlanLog) -> None:
        self.project, self.knowledge, self.log = project, knowledge, log
        self.lineage, self._graph = resolver.lineage, resolver.graph
        self._steps = replace(steps, retype=steps.retype and self.lineage.catalogs[project].current)
        self._letter_case = project_letter_case(project)
        self._listing = cache(self._find_listing)
        self._resolver, self.is_gone = resolver, cache(resolver.is_gone)
        self._in_config = project.manifest.reads_column_config if steps.under_config is None else steps.under_config

    def planned(self, node: Node, holder: dict[str, Any], at: Location) -> ColumnList:
        columns, comparer = ColumnList(holder, at), self.comparer(node)
        for column in self.open_columns(node):
            if self.is_gone(column):
                self.depart(columns, column)
            elif column.listed:
                self.change(columns, [column], comparer.wish(column))
            elif self.may_add(node, column):
                self.add(columns, [column], comparer.wish(column))
        self.sort(columns, node)
        return columns

    def comparer(self, node: Node) -> ColumnComparer:
        letter_case = letter_case_of(column.data for column in self.lineage.listed[node.id]).over(self._letter_case)
        table = self.lineage.table(self._graph, node.id)
        return ColumnComparer(
            node, self.knowledge[node.id], self.project.manifest.adapter, table, letter_case, self._steps
        )

    def open_columns(self, node: Node) -> list[ResolvedColumn]:
        """The columns that are osmo's to look after, counted and with their troubles noted."""
        trace, log, settings = self.lineage.traces[node.id], self.log, self.project.settings_of(node)
        if trace.problem:
            log.notes.append(Note("untraceable", node.id, detail=trace.problem))
        if untraced_data := self.knowledge[node.id].untraced_data:
            log.notes.append(Note("unchecked", node.id, detail=untraced_data.reason))
        fields, table = self.lineage.fields.get(node.id, ()), self.lineage.table(self._graph, node.id)
        columns = [
            column
            for column in self.knowledge[node.id].values()
            if "{" not in column.name and not (settings.column_ignore_patterns and _is_ignored(column))
            # A field that only an upstream struct names is worth an entry if there is something to say.
            if column.listed
            or column.name not in fields
            or column.description
            or column.tags
            or (table and column.name in table.types)
        ]
        for column in [column for column in columns if _is_renamed(column)]:
            if (reason := self._reason_to_stay(node, column)) or not self._steps.sync:
                columns.remove(column)
                log.notes += (
                    [Note("held", node.id, column.listed.written_name, reason)] if reason and column.listed else []
                )
        for column in columns:
            if column.traced or not trace.complete:
                is_documented = bool(column.listed and column.listed.description)
                log.columns += 1
                log.documented_before += is_documented
                log.documented_after += is_documented
                if not is_documented:
                    log.undocumented.append(column)
            if column.conflicts and not column.description:
                log.notes.append(Note("disputed", node.id, column.name))
            if column.traced and column.traced.problem:
                log.notes.append(Note("unresolved", node.id, column.name, column.traced.problem))
            if column.listed and column.listed.duplicates:
                log.notes.append(Note("repeated", node.id, column.name, "listed twice"))
            if column.unreached_labels:
                log.notes.append(Note("stranded", node.id, column.name, ", ".join(column.unreached_labels)))
        log.redefined += redefinitions(self._resolver, node.id, columns)
        return columns

    def may_add(self, node: Node, column: ResolvedColumn) -> bool:
        settings = column.settings
        if settings.skip_add_columns or (node.source and settings.skip_add_source_columns):
            return False
        if self._is_hearsay(node, column):
            return False
        if reason := self._obstacle(node, column):
            self.log.notes.append(Note("withheld", node.id, column.name, reason))
        return not reason

    def change(self, columns: ColumnList, sharers: Sequence[ResolvedColumn], wish: ColumnChange) -> None:
        """Edit the item that these columns, each of another version, have in common."""
        column, listed = sharers[0], sharers[0].listed
        assert listed
        columns.passed(listed, wish.name)
        relocate = self._steps.under_config is not None
        if wish != _NO_CHANGE or relocate:
            columns.edits += item_edits(wish, listed, in_config=self._in_config, relocate=relocate)
            count(self.log, sharers, wish)
        if _is_renamed(column):
            self.log.notes.append(Note("renamed", column.node, column.name, str(listed.data["name"])))

    def add(
        self, columns: ColumnList, sharers: Sequence[ResolvedColumn], wish: ColumnChange, base: YamlColumn | None = None
    ) -> None:
        columns.add(new_item(wish, in_config=self._in_config, base=base))
        if base:
            self.log.split += sharers
        else:
            self.log.counts["columns"] += 1
        count(self.log, sharers, wish)

    def depart(self, columns: ColumnList, column: ResolvedColumn) -> None:
        listed, node = column.listed, self._graph.nodes[column.node]
        assert listed
        reason = _why_fixed(node) if node.has_fixed_columns else self._reason_to_stay(node, column)
        if reason := reason or ("" if self._steps.sync else "only `osmo yaml refactor` removes columns"):
            self.log.notes.append(Note("held", column.node, column.name, reason))
        elif work := self._reason_to_keep(node, column, listed):
            self.log.notes.append(Note("gone", column.node, column.name, work))
        else:
            self.log.notes.append(Note("removed", column.node, column.name))
            columns.remove(listed)
            return
        columns.edits += self.relocations([listed])

    def relocations(self, columns: Iterable[YamlColumn]) -> list[Edit]:
        """The edits that only move tags and meta to where they were asked to be."""
        if self._steps.under_config is None:
            return []
        edits = (item_edits(_NO_CHANGE, listed, in_config=self._in_config, relocate=True) for listed in columns)
        return [edit for of_column in edits for edit in of_column]

    def sort(self, columns: ColumnList, node: Node) -> None:
        order = self.project.settings_of(node).sort_by
        # Part of an order would undo what a run with the warehouse has sorted.
        is_known = self.lineage.traces[node.id].complete or (
            self.lineage.catalogs[self.project].current and self.lineage.table(self._graph, node.id)
        )
        if (order == "alphabetical" or (order and is_known)) and not node.has_fixed_columns:
            self.log.counts["sorted"] += columns.sort(
                None if order == "alphabetical" else list(self.knowledge[node.id])
            )

    def _reason_to_stay(self, node: Node, column: ResolvedColumn) -> str:
        """Why an item can be neither removed nor renamed, even with --prune."""
        entry, listed = self.project.entry(node), column.listed
        assert entry and listed
        if self.project.schemas.repeats_key(entry.file, listed.at):
            return "a repeated key could hide text"
        # dbt refuses a time spine or a time dimension without its column, and one test that is declared twice.
        named = _names_in(entry.data.get(key) for key in ("time_spine", "agg_time_dimension", "derived_semantics"))
        if listed.written_name in named:
            return "its entry names it elsewhere"
        tested = _names_in(entry.data.get(key) for key in ("tests", "data_tests"))
        return "the model has a test on its new name" if _is_renamed(column) and column.name in tested else ""

    def _reason_to_keep(self, node: Node, resolved: ResolvedColumn, listed: YamlColumn) -> str:
        entry, key = self.project.entry(node), self.project.entry_key(node)
        if resolved.settings.prune or not entry or not key:
            return ""
        if node.materialized == "incremental" and resolved.sensitive_labels:
            # Its table keeps the column and the data until a full refresh.
            return "sensitive tag"
        inherited: dict[str, list[object]] = {name: [] for name in resolved.settings.add_inheritance_for_specified_keys}
        for ancestor in self._graph.ancestors([node.id]) if inherited else ():
            for name, values in inherited.items():
                values += [column.data.get(name) for column in self.lineage.listed[ancestor]]
        return own_work_in_column(self._resolver, self.project, entry, key, listed, inherited)

    def _find_listing(self, node: str) -> _Listing:
        listed = self.lineage.listed[node]
        names = {column.name for column in listed}
        return _Listing(names, any("{" in name for name in names), any("data_type" in column.data for column in listed))

    def _is_hearsay(self, node: Node, column: ResolvedColumn) -> bool:
        """Whether only a star and an ancestor's YAML speak for a column that a run with the warehouse left out."""
        if self.lineage.traces[node.id].complete or self.lineage.table(self._graph, column.progenitor):
            return False
        origin = self._graph.nodes[column.progenitor]
        is_presumed = origin is not node and bool(origin.source or self.lineage.traces[origin.id].problem)
        was_online = self._listing(node.id).has_types
        return is_presumed and was_online and not re.search(rf"(?i)\b{re.escape(column.name)}\b", node.raw_code)

    def _obstacle(self, node: Node, column: ResolvedColumn) -> str:
        if node.has_fixed_columns:
            return _why_fixed(node)
        listing = self._listing(node.id)
        if listing.has_jinja_names:
            return "Jinja names some of its columns"
        entry = self.project.entry(node)
        if entry and any(key.at == (*entry.at, "columns") for key in self.project.schemas.repeated.get(entry.file, ())):
            return "its entry has `columns` twice"
        if column.name in listing.names:
            return "another column is listed under this name"
        persists = mapping(node.config.get("persist_docs")).get("columns")
        is_kept = persists and node.materialized in ("incremental", "snapshot")
        is_bare = "policy_tags" not in column.settings.add_inheritance_for_specified_keys
        if is_kept and is_bare and self.project.manifest.adapter == "bigquery":
            return "persist_docs would clear its policy tags"
        return ""


def _names_in(values: Iterable[object]) -> set[str]:
    """Each text at any depth."""
    waiting = list(values)
    for value in waiting:
        waiting += value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return {value for value in waiting if isinstance(value, str)}


def _why_fixed(node: Node) -> str:
    return "its contract is enforced" if node.contracted else "its YAML defines an external table"


def _is_renamed(column: ResolvedColumn) -> bool:
    return bool(column.listed and column.listed.is_renamed)


def _is_ignored(column: ResolvedColumn) -> bool:
    return column.settings.ignores(column.name) or bool(column.listed and column.settings.ignores(column.listed.name))
