"""The edits that bring one entry's columns in step."""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any, NamedTuple

from msgspec.structs import replace

from osmo.knowledge.resolver import Resolver
from osmo.knowledge.values import Knowledge, Known
from osmo.plan.counting import count, redefinitions
from osmo.plan.items import item_edits, new_item
from osmo.plan.lists import ColumnList
from osmo.plan.removal import own_work_in_column
from osmo.plan.steps import Steps
from osmo.plan.tally import Note, Tally
from osmo.plan.wishes import Wish, Wisher, habits_of, project_habits
from osmo.project.folder import mapping
from osmo.project.listed import ListedColumn
from osmo.project.manifest import Node
from osmo.project.project import Project
from osmo.schema.edits import Edit, Location

_NO_CHANGE = Wish()


class _Listing(NamedTuple):
    """What a node's entry lists already."""

    names: set[str]
    has_jinja_names: bool
    has_types: bool


class ColumnPlanner:
    def __init__(self, project: Project, resolver: Resolver, knowledge: Knowledge, steps: Steps, tally: Tally) -> None:
        self.project, self.knowledge, self.tally = project, knowledge, tally
        self.lineage, self._graph = resolver.lineage, resolver.graph
        self._steps = replace(steps, retype=steps.retype and self.lineage.catalogs[project].current)
        self._habits = project_habits(project)
        self._listing = cache(self._find_listing)
        self._resolver, self.is_gone = resolver, cache(resolver.is_gone)
        self._in_config = project.manifest.reads_column_config if steps.under_config is None else steps.under_config

    def planned(self, node: Node, holder: dict[str, Any], at: Location) -> ColumnList:
        columns, wisher = ColumnList(holder, at), self.wisher(node)
        for known in self.open_columns(node):
            if self.is_gone(known):
                self.depart(columns, known)
            elif known.listed:
                self.change(columns, [known], wisher.wish(known))
            elif self.may_add(node, known):
                self.add(columns, [known], wisher.wish(known))
        self.sort(columns, node)
        return columns

    def wisher(self, node: Node) -> Wisher:
        habits = habits_of(column.data for column in self.lineage.listed[node.id]).over(self._habits)
        table = self.lineage.table(self._graph, node.id)
        return Wisher(node, self.knowledge[node.id], self.project.manifest.adapter, table, habits, self._steps)

    def open_columns(self, node: Node) -> list[Known]:
        """The columns that are osmo's to look after, counted and with their troubles noted."""
        trace, tally, settings = self.lineage.traces[node.id], self.tally, self.project.settings_of(node)
        if trace.problem:
            tally.notes.append(Note("untraceable", node.id, detail=trace.problem))
        if unchecked := self.knowledge[node.id].unchecked:
            tally.notes.append(Note("unchecked", node.id, detail=unchecked.reason))
        fields, table = self.lineage.fields.get(node.id, ()), self.lineage.table(self._graph, node.id)
        columns = [
            known
            for known in self.knowledge[node.id].values()
            if "{" not in known.name and not (settings.column_ignore_patterns and _is_ignored(known))
            # A field that only an upstream struct names is worth an entry if there is something to say.
            if known.listed
            or known.name not in fields
            or known.description
            or known.tags
            or (table and known.name in table.types)
        ]
        for known in [known for known in columns if _is_renamed(known)]:
            if (reason := self._reason_to_stay(node, known)) or not self._steps.sync:
                columns.remove(known)
                tally.notes += (
                    [Note("held", node.id, known.listed.written_name, reason)] if reason and known.listed else []
                )
        for known in columns:
            if known.traced or not trace.complete:
                is_documented = bool(known.listed and known.listed.description)
                tally.columns += 1
                tally.documented_before += is_documented
                tally.documented_after += is_documented
                if not is_documented:
                    tally.undocumented.append(known)
            if known.rivals and not known.description:
                tally.notes.append(Note("disputed", node.id, known.name))
            if known.traced and known.traced.problem:
                tally.notes.append(Note("unresolved", node.id, known.name, known.traced.problem))
            if known.listed and known.listed.twins:
                tally.notes.append(Note("repeated", node.id, known.name, "listed twice"))
            if known.stranded_tags:
                tally.notes.append(Note("stranded", node.id, known.name, ", ".join(known.stranded_tags)))
        tally.redefined += redefinitions(self._resolver, node.id, columns)
        return columns

    def may_add(self, node: Node, known: Known) -> bool:
        settings = known.settings
        if settings.skip_add_columns or (node.source and settings.skip_add_source_columns):
            return False
        if self._is_hearsay(node, known):
            return False
        if reason := self._obstacle(node, known):
            self.tally.notes.append(Note("withheld", node.id, known.name, reason))
        return not reason

    def change(self, columns: ColumnList, sharers: Sequence[Known], wish: Wish) -> None:
        """Edit the item that these columns, each of another version, have in common."""
        known, listed = sharers[0], sharers[0].listed
        assert listed
        columns.passed(listed, wish.name)
        relocate = self._steps.under_config is not None
        if wish != _NO_CHANGE or relocate:
            columns.edits += item_edits(wish, listed, in_config=self._in_config, relocate=relocate)
            count(self.tally, sharers, wish)
        if _is_renamed(known):
            self.tally.notes.append(Note("renamed", known.node, known.name, str(listed.data["name"])))

    def add(self, columns: ColumnList, sharers: Sequence[Known], wish: Wish, base: ListedColumn | None = None) -> None:
        columns.add(new_item(wish, in_config=self._in_config, base=base))
        if base:
            self.tally.split += sharers
        else:
            self.tally.counts["columns"] += 1
        count(self.tally, sharers, wish)

    def depart(self, columns: ColumnList, known: Known) -> None:
        listed, node = known.listed, self._graph.nodes[known.node]
        assert listed
        reason = _why_fixed(node) if node.has_fixed_columns else self._reason_to_stay(node, known)
        if reason := reason or ("" if self._steps.sync else "only `osmo yaml refactor` removes columns"):
            self.tally.notes.append(Note("held", known.node, known.name, reason))
        elif work := self._reason_to_keep(node, known, listed):
            self.tally.notes.append(Note("gone", known.node, known.name, work))
        else:
            self.tally.notes.append(Note("removed", known.node, known.name))
            columns.remove(listed)
            return
        columns.edits += self.relocations([listed])

    def relocations(self, columns: Iterable[ListedColumn]) -> list[Edit]:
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
            self.tally.counts["sorted"] += columns.sort(
                None if order == "alphabetical" else list(self.knowledge[node.id])
            )

    def _reason_to_stay(self, node: Node, known: Known) -> str:
        """Why an item can be neither removed nor renamed, even with --prune."""
        entry, listed = self.project.entry(node), known.listed
        assert entry and listed
        if self.project.schemas.repeats_key(entry.file, listed.at):
            return "a repeated key could hide text"
        # dbt refuses a time spine or a time dimension without its column, and one test that is declared twice.
        named = _names_in(entry.data.get(key) for key in ("time_spine", "agg_time_dimension", "derived_semantics"))
        if listed.written_name in named:
            return "its entry names it elsewhere"
        tested = _names_in(entry.data.get(key) for key in ("tests", "data_tests"))
        return "the model has a test on its new name" if _is_renamed(known) and known.name in tested else ""

    def _reason_to_keep(self, node: Node, known: Known, listed: ListedColumn) -> str:
        entry, key = self.project.entry(node), self.project.entry_key(node)
        if known.settings.prune or not entry or not key:
            return ""
        if node.materialized == "incremental" and known.sensitive_labels:
            # Its table keeps the column and the data until a full refresh.
            return "sensitive tag"
        inherited: dict[str, list[object]] = {name: [] for name in known.settings.add_inheritance_for_specified_keys}
        for ancestor in self._graph.ancestors([node.id]) if inherited else ():
            for name, values in inherited.items():
                values += [column.data.get(name) for column in self.lineage.listed[ancestor]]
        return own_work_in_column(self._resolver, self.project, entry, key, listed, inherited)

    def _find_listing(self, node: str) -> _Listing:
        listed = self.lineage.listed[node]
        names = {column.name for column in listed}
        return _Listing(names, any("{" in name for name in names), any("data_type" in column.data for column in listed))

    def _is_hearsay(self, node: Node, known: Known) -> bool:
        """Whether only a star and an ancestor's YAML speak for a column that a run with the warehouse left out."""
        if self.lineage.traces[node.id].complete or self.lineage.table(self._graph, known.progenitor):
            return False
        origin = self._graph.nodes[known.progenitor]
        is_presumed = origin is not node and bool(origin.source or self.lineage.traces[origin.id].problem)
        was_online = self._listing(node.id).has_types
        return is_presumed and was_online and not re.search(rf"(?i)\b{re.escape(known.name)}\b", node.raw_code)

    def _obstacle(self, node: Node, known: Known) -> str:
        if node.has_fixed_columns:
            return _why_fixed(node)
        listing = self._listing(node.id)
        if listing.has_jinja_names:
            return "Jinja names some of its columns"
        entry = self.project.entry(node)
        if entry and any(key.at == (*entry.at, "columns") for key in self.project.schemas.repeated.get(entry.file, ())):
            return "its entry has `columns` twice"
        if known.name in listing.names:
            return "another column is listed under this name"
        persists = mapping(node.config.get("persist_docs")).get("columns")
        is_kept = persists and node.materialized in ("incremental", "snapshot")
        is_bare = "policy_tags" not in known.settings.add_inheritance_for_specified_keys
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


def _is_renamed(known: Known) -> bool:
    return bool(known.listed and known.listed.is_renamed)


def _is_ignored(known: Known) -> bool:
    return known.settings.ignores(known.name) or bool(known.listed and known.settings.ignores(known.listed.name))
