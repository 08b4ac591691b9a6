"""Work out what a plan adds to the record of the values that osmo wrote."""

from copy import deepcopy
from functools import lru_cache

from osmo.cache import digest
from osmo.inheritance.copies import values_of
from osmo.inheritance.resolver import Inheritance
from osmo.inheritance.values import ResolvedColumn
from osmo.plan.column_changes import ColumnChange
from osmo.plan.log import PlanLog
from osmo.project.manifest import Node
from osmo.project.project import Project
from osmo.project.record import Copy, EntryNames, Record, WrittenEntry, record_of
from osmo.project.spelling import name_key
from osmo.project.yaml_columns import item_name, meta_fact, tag_fact, text_fact

# Most values are copied to many columns.
_digest = lru_cache(maxsize=1 << 16)(digest)


def recorded(project: Project, inheritance: Inheritance, log: PlanLog) -> Record:
    entries: dict[EntryNames, WrittenEntry] = {}

    def entry_of(node: Node) -> WrittenEntry:
        if node.entry_names not in entries:
            key = project.entry_key(node)
            entry = entries[node.entry_names] = deepcopy(project.record.of(key[1:])) if key else WrittenEntry()
            if key and key[-1] != node.name:
                entry.former_name = entry.former_name or key[-1]
                for column in inheritance.lineage.listed[node.id]:
                    _keep_evidence(inheritance, project, key, column.written_name, column.facts, entry)
        return entries[node.entry_names]

    for renamed in log.renamed:
        entry_of(inheritance.graph.nodes[renamed])
    for resolved, change in log.written.items():
        facts = _new_facts(change)
        if facts or resolved.listed:
            node = inheritance.graph.nodes[resolved.node]
            _record_column(inheritance, project, resolved, facts, entry_of(node))
            if resolved.listed and resolved.listed.shared:
                _record_repeats(node, resolved, facts & resolved.listed.shared.facts, entry_of(node))
    for resolved in log.split:
        node = inheritance.graph.nodes[resolved.node]
        _record_repeats(node, resolved, resolved.listed.facts if resolved.listed else set(), entry_of(node))
    return record_of(entries)


def _record_repeats(node: Node, column: ResolvedColumn, facts: set[str], entry: WrittenEntry) -> None:
    copies = entry.copies.setdefault(item_name(column.name, node.version), {})
    copies |= dict.fromkeys(map(digest, facts), Copy(node.id, column.name, "own", ""))


def _record_column(
    inheritance: Inheritance, project: Project, column: ResolvedColumn, facts: set[str], entry: WrittenEntry
) -> None:
    name, listed = name_key(column.name), column.listed
    key = project.entry_key(inheritance.graph.nodes[column.node]) if listed and listed.is_renamed else None
    if listed and key:
        old = name_key(listed.written_name)
        _keep_evidence(inheritance, project, key, old, listed.facts, entry)
        entry.copies[name] = entry.copies.pop(old, {})
        entry.former_columns[name] = entry.former_columns.pop(old, old)
    earlier = entry.copies.pop(name, {}) if listed else {}
    values = {_digest(fact): (fact, value) for fact, value in values_of(column)}
    # With doc blocks, what is written is a call, and not the text that was inherited.
    if column.description and (written := next((fact for fact in facts if fact.startswith("text:")), "")):
        values[_digest(written)] = written, column.description
    # Only the values that are still as osmo wrote them stay in the record.
    copies = {mark: copy for mark, copy in earlier.items() if mark in values}
    copies |= {
        mark: inheritance.copies.evidence(value)
        for mark, (fact, value) in values.items()
        # A value that came up from below is the origin from now on.
        if fact in facts and value.parent and value.rule != "upstream"
    }
    entry.copies[name] = copies


def _keep_evidence(
    inheritance: Inheritance, project: Project, key: tuple[str, ...], column: str, facts: set[str], entry: WrittenEntry
) -> None:
    """Record git's evidence now, because git knows a renamed entry or column only by its old name until the commit."""
    found = {digest(fact): inheritance.copies.find(project, key, column, fact) for fact in facts}
    entry.copies[name_key(column)] = {mark: copy for mark, copy in found.items() if copy}


def _new_facts(change: ColumnChange) -> set[str]:
    facts = {*map(tag_fact, change.tags), *(meta_fact(*pair) for pair in change.meta.items())}
    return facts | {text_fact(change.description)} if change.description else facts
