"""The edits that bring one entry's columns in step."""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any, NamedTuple

from msgspec.structs import replace

from osmo.graph.upstream import UpstreamIndex
from osmo.knowledge.resolver import Resolver
from osmo.knowledge.values import Knowledge, Known
from osmo.plan.departures import Departures
from osmo.plan.items import item_edits, new_item
from osmo.plan.lists import ColumnList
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
        self._unseen = UpstreamIndex(self._graph, self._only_in_yaml)
        self._listing = cache(self._find_listing)
        self._departures = Departures(resolver, knowledge)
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
        if not self._steps.sync:
            columns = [known for known in columns if not _is_renamed(known)]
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
            if known.stranded_tags:
                tally.notes.append(Note("stranded", node.id, known.name, ", ".join(known.stranded_tags)))
        return columns

    def is_gone(self, known: Known) -> bool:
        """Offline, a star may still pass on a column that a source's YAML knows and an old catalog does not."""
        if known.traced or not self.lineage.traces[known.node].complete:
            return False
        return self.lineage.catalogs[self.project].current or not self._unseen.has(known.node, known.name.lower())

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
            self._count(sharers, wish)
        if _is_renamed(known):
            self.tally.notes.append(Note("renamed", known.node, known.name, str(listed.data["name"])))

    def add(self, columns: ColumnList, sharers: Sequence[Known], wish: Wish, base: ListedColumn | None = None) -> None:
        columns.add(new_item(wish, in_config=self._in_config, base=base))
        if not base:
            self.tally.counts["columns"] += 1
        self._count(sharers, wish)

    def depart(self, columns: ColumnList, known: Known) -> None:
        listed, node = known.listed, self._graph.nodes[known.node]
        assert listed
        if node.has_fixed_columns or not self._steps.sync:
            reason = _why_fixed(node) if node.has_fixed_columns else "only `osmo yaml refactor` removes columns"
            self.tally.notes.append(Note("held", known.node, known.name, reason))
        elif work := self._reason_to_keep(columns, known, listed):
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

    def _reason_to_keep(self, columns: ColumnList, known: Known, listed: ListedColumn) -> str:
        if known.settings.prune:
            return ""
        return "repeated entry" if columns.repeats(listed) else self._departures.own_work(known, listed)

    def _only_in_yaml(self, node: str) -> list[str]:
        if not self._graph.nodes[node].source:
            return []
        return [name.lower() for name, known in self.knowledge[node].items() if not known.traced]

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
        if known.name in listing.names:
            return "another column is listed under this name"
        persists = mapping(node.config.get("persist_docs")).get("columns")
        is_kept = persists and node.materialized in ("incremental", "snapshot")
        is_bare = "policy_tags" not in known.settings.add_inheritance_for_specified_keys
        if is_kept and is_bare and self.project.manifest.adapter == "bigquery":
            return "persist_docs would clear its policy tags"
        return ""

    def _count(self, sharers: Sequence[Known], wish: Wish) -> None:
        tally, known = self.tally, sharers[0]
        if wish.description:
            tally.counts["updated" if known.outdated else "descriptions"] += 1
            tally.documented_after += 0 if known.outdated else len(sharers)
            tally.described += sharers
        if wish.data_type:
            tally.counts["types"] += 1
        if wish.tags or wish.meta or wish.extras or wish.dropped_tags or wish.dropped_meta:
            tally.counts["tags"] += len(wish.tags)
            tally.counts["meta"] += len(wish.meta) + len(wish.extras)
            tally.counts["dropped"] += len(wish.dropped_tags) + len(wish.dropped_meta)
            tally.tagged += [(sharer, wish.tags) for sharer in sharers if wish.tags]


def _why_fixed(node: Node) -> str:
    return "its contract is enforced" if node.contracted else "its YAML defines an external table"


def _is_renamed(known: Known) -> bool:
    return bool(known.listed and known.listed.is_renamed)


def _is_ignored(known: Known) -> bool:
    return known.settings.ignores(known.name) or bool(known.listed and known.settings.ignores(known.listed.name))
