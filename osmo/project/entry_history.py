"""How the entries in a project's YAML have changed since the base commit."""

from collections import defaultdict
from functools import cached_property
from typing import Any

import msgspec
from msgspec import Raw

from osmo.project.doc_blocks import blocks_in, unescaped
from osmo.project.project import Project
from osmo.project.schemas import entries_of, items, packed
from osmo.project.yaml_columns import columns_at, item_name, text_fact
from osmo.yaml_edit.reading import load_if_valid

# The package, then the names that `entries_of` gives.
Key = tuple[str, ...]
Entries = dict[Key, dict[str, Any]]
# The facts of each column, by its name in lower case.
Facts = dict[str, set[str]]


class EntryHistory:
    def __init__(self, project: Project) -> None:
        self._project, self._history = project, project.history
        # For each entry that changed: each revision after which it did, the latest first, with what it said there.
        self.versions: dict[Key, list[tuple[int, Facts]]] = defaultdict(list)
        # Each fact that some column or doc block had and lost, with the last revision that had it.
        self.dropped: dict[str, int] = {}
        self._read: dict[str, Raw] = {}
        self._walk_back()

    def since(self, key: Key, column: str, fact: str = "") -> int | None:
        """The revision from which a column has had this fact, or been listed at all. None if no commit has it."""
        lacking = (
            revision
            for revision, facts in self.versions.get(key, ())
            if column.lower() not in facts or (fact and fact not in facts[column.lower()])
        )
        first = next(lacking, -1) + 1
        return first if first < len(self._history.steps) else None

    def facts_at(self, key: Key, column: str, revision: int) -> set[str]:
        """For an entry that has changed since that revision."""
        later = [facts for place, facts in self.versions.get(key, ()) if place >= revision]
        return later[-1].get(column.lower(), set()) if later else set()

    def _walk_back(self) -> None:
        project, steps = self._project, self._history.steps
        roles = {path: project.listing.role_of(path) for step in steps for path in step}
        wanted = [blob for step in steps for path, blob in step.items() if roles[path] in ("schema", "docs")]
        self._history.read(blob for blob in wanted if blob not in self._cached)
        later: dict[str, Entries] = {}
        for revision, step in reversed(list(enumerate(steps))):
            then: Entries = {}
            now: Entries = {}
            for path, blob in step.items():
                if roles[path] == "schema":
                    now |= later[path] if path in later else self._entries(path, project.schemas.data.get(path))
                    later[path] = self._entries(path, self._data(blob))
                    then |= later[path]
                elif roles[path] == "docs":
                    for text in blocks_in(self._history.text(blob)).values():
                        self.dropped.setdefault(text_fact(unescaped(text)), revision)
            for key in then.keys() | now.keys():
                if then.get(key) != now.get(key):
                    self._note(key, revision, _facts(then.get(key)), _facts(now.get(key)))
        if self._read and self._read.keys() != self._cached.keys():
            project.cache.store("former-schemas", self._read)

    def _note(self, key: Key, revision: int, then: Facts, now: Facts) -> None:
        self.versions[key].append((revision, then))
        for column, facts in then.items():
            for fact in facts.difference(now.get(column, ())):
                self.dropped.setdefault(fact, revision)
                if "doc" in fact:
                    self.dropped.setdefault(
                        text_fact(self._project.blocks.rendered(fact.partition(":")[2], key[0])), revision
                    )

    def _entries(self, path: str, data: object) -> Entries:
        package = self._project.listing.package_of(path)
        return {(package, *names): entry for names, _, entry in entries_of(data)}

    def _data(self, blob: str) -> object:
        if blob in self._cached:
            self._read[blob] = self._cached[blob]
            return msgspec.msgpack.decode(self._cached[blob])
        data = load_if_valid(self._history.text(blob))
        if kept := packed(data):
            self._read[blob] = kept
        return data

    @cached_property
    def _cached(self) -> dict[str, Raw]:
        return self._project.cache.load("former-schemas", dict[str, Raw]) or {}


def _facts(entry: dict[str, Any] | None) -> Facts:
    facts: Facts = {}
    versions = [(str(version.get("v")), version) for _, version in items(entry or {}, "versions")]
    for version, holder in (("", entry or {}), *versions):
        for column in columns_at(holder, ()):
            facts.setdefault(column.name.lower(), set()).update(column.facts)
            if versions:
                facts[item_name(column.name, version)] = column.facts
    return facts
