"""Track how the entries in a project's schema files have changed since the base commit."""

from collections import defaultdict
from typing import Any

from osmo.project.doc_blocks import blocks_in, unescaped
from osmo.project.project import Project
from osmo.project.schemas import entries_of, items
from osmo.project.spelling import name_key
from osmo.project.yaml_columns import columns_at, item_name, text_fact

# The package, then the names that `entries_of` gives.
Key = tuple[str, ...]
Entries = dict[Key, dict[str, Any]]
# The facts (description, tags and meta values) of each column, by lower-case column name.
Facts = dict[str, set[str]]


class EntryHistory:
    def __init__(self, project: Project) -> None:
        self._project, self._history = project, project.history
        # For each changed entry, the revisions after which it changed, latest first, with its facts at each.
        self.versions: dict[Key, list[tuple[int, Facts]]] = defaultdict(list)
        # Each fact that a column or doc block has lost, with the last revision that had it.
        self.dropped: dict[str, int] = {}
        self._walk_back()

    def since(self, key: Key, column: str, fact: str = "") -> int | None:
        """Return the revision since which a column has had this fact, or been listed. None means uncommitted."""
        lacking = (
            revision
            for revision, facts in self.versions.get(key, ())
            if name_key(column) not in facts or (fact and fact not in facts[name_key(column)])
        )
        first = next(lacking, -1) + 1
        return first if first < len(self._history.steps) else None

    def facts_at(self, key: Key, column: str, revision: int) -> set[str]:
        """Return a column's facts at a revision. The entry must have changed since that revision."""
        later = [facts for place, facts in self.versions.get(key, ()) if place >= revision]
        return later[-1].get(name_key(column), set()) if later else set()

    def _walk_back(self) -> None:
        project, steps = self._project, self._history.steps
        roles = {path: project.listing.role_of(path) for step in steps for path in step}
        schemas, docs = (
            [blob for step in steps for path, blob in step.items() if roles[path] == role]
            for role in ("schema", "docs")
        )
        data, texts = self._history.yaml(schemas), self._history.texts(docs)
        later: dict[str, Entries] = {}
        for revision, step in reversed(list(enumerate(steps))):
            then: Entries = {}
            now: Entries = {}
            for path, blob in step.items():
                if roles[path] == "schema":
                    now |= later[path] if path in later else self._entries(path, project.schemas.data.get(path))
                    later[path] = self._entries(path, data[blob])
                    then |= later[path]
                elif roles[path] == "docs":
                    for text in blocks_in(texts[blob]).values():
                        self.dropped.setdefault(text_fact(unescaped(text)), revision)
            for key in then.keys() | now.keys():
                if then.get(key) != now.get(key):
                    self._note(key, revision, _facts(then.get(key)), _facts(now.get(key)))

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


def _facts(entry: dict[str, Any] | None) -> Facts:
    facts: Facts = {}
    versions = [(str(version.get("v")), version) for _, version in items(entry or {}, "versions")]
    for version, holder in (("", entry or {}), *versions):
        for column in columns_at(holder, ()):
            facts.setdefault(name_key(column.name), set()).update(column.facts)
            if versions:
                facts[item_name(column.name, version)] = column.facts
    return facts
