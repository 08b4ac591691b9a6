"""What a plan adds to the record of the values that osmo wrote."""

from copy import deepcopy

from osmo.cache import digest
from osmo.knowledge.copies import values_of
from osmo.knowledge.resolver import Resolver
from osmo.knowledge.values import Known
from osmo.plan.tally import Tally
from osmo.plan.wishes import Wish
from osmo.project.listed import item_name, meta_fact, tag_fact, text_fact
from osmo.project.manifest import Node
from osmo.project.project import Project
from osmo.project.record import Copy, EntryNames, WrittenEntry


def recorded(project: Project, resolver: Resolver, tally: Tally) -> dict[EntryNames, WrittenEntry]:
    entries: dict[EntryNames, WrittenEntry] = {}

    def entry_of(node: Node) -> WrittenEntry:
        if node.entry_names not in entries:
            key = project.entry_key(node)
            entry = entries[node.entry_names] = deepcopy(project.record.of(key[1:])) if key else WrittenEntry()
            if key and key[-1] != node.name:
                entry.former_name = entry.former_name or key[-1]
                for column in resolver.lineage.listed[node.id]:
                    _keep_evidence(resolver, project, key, column.written_name, column.facts, entry)
        return entries[node.entry_names]

    for note in (note for note in tally.notes if note.topic == "renamed"):
        entry_of(resolver.graph.nodes[note.node])
    for known, wish in tally.written:
        facts = _new_facts(wish)
        if facts or known.listed:
            node = resolver.graph.nodes[known.node]
            _enter(resolver, project, known, facts, entry_of(node))
            if known.listed and known.listed.shared:
                _enter_repeats(node, known, facts & known.listed.shared.facts, entry_of(node))
    for known in tally.split:
        node = resolver.graph.nodes[known.node]
        _enter_repeats(node, known, known.listed.facts if known.listed else set(), entry_of(node))
    return entries


def _enter_repeats(node: Node, known: Known, facts: set[str], entry: WrittenEntry) -> None:
    copies = entry.copies.setdefault(item_name(known.name, node.version), {})
    copies |= dict.fromkeys(map(digest, facts), Copy(node.id, known.name, "own", ""))


def _enter(resolver: Resolver, project: Project, known: Known, facts: set[str], entry: WrittenEntry) -> None:
    name, listed = known.name.lower(), known.listed
    key = project.entry_key(resolver.graph.nodes[known.node]) if listed and listed.is_renamed else None
    if listed and key:
        old = listed.written_name.lower()
        _keep_evidence(resolver, project, key, old, listed.facts, entry)
        entry.copies[name] = entry.copies.pop(old, {})
        entry.former_columns[name] = entry.former_columns.pop(old, old)
    earlier = entry.copies.pop(name, {}) if listed else {}
    values = {digest(fact): (fact, value) for fact, value in values_of(known)}
    # Only what is still as written stays in the record.
    copies = {mark: copy for mark, copy in earlier.items() if mark in values}
    copies |= {
        mark: resolver.copies.evidence(value)
        for mark, (fact, value) in values.items()
        if fact in facts and value.parent
    }
    entry.copies[name] = copies


def _keep_evidence(
    resolver: Resolver, project: Project, key: tuple[str, ...], column: str, facts: set[str], entry: WrittenEntry
) -> None:
    """Git knows an entry or a column only by its old name, until the new one is committed."""
    found = {digest(fact): resolver.copies.find(project, key, column, fact) for fact in facts}
    entry.copies[column.lower()] = {mark: copy for mark, copy in found.items() if copy}


def _new_facts(wish: Wish) -> set[str]:
    facts = {*map(tag_fact, wish.tags), *(meta_fact(*pair) for pair in wish.meta.items())}
    return facts | {text_fact(wish.description)} if wish.description else facts
