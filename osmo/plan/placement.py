"""Decide which schema file each entry belongs in, and plan the edits and moves that put it there."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache, cached_property
from typing import Any

from osmo.errors import OsmoError
from osmo.plan.default_paths import DefaultPaths
from osmo.plan.path_rules import PathRules
from osmo.plan.result import EntryMove
from osmo.project.doc_blocks import escaped
from osmo.project.manifest import Node
from osmo.project.project import Project, managed_sources
from osmo.project.schemas import Entry, items
from osmo.yaml_edit.edits import Edit, Insert, Location, Move, Remove


class Placer:
    def __init__(self, project: Project, *, moving: bool) -> None:
        self._role_of = cache(project.listing.role_of)
        self._project, self._moving = project, moving
        self._rules = PathRules(project)
        # The edits by file, which are applied before the moves. A planned file that needs none has an empty list.
        self.edits: dict[str, list[Edit]] = defaultdict(list)
        # Moves by the file that they leave, in two rounds: tables out of a source, then whole entries and sources.
        self.table_moves: dict[str, list[Move]] = defaultdict(list)
        self.entry_moves: dict[str, list[Move]] = defaultdict(list)
        self.moved: list[EntryMove] = []
        # For each (source, target file), the place that lists the tables bound for that file, before any moves.
        self._holders: dict[tuple[str, str], tuple[str, Location]] = {}
        self._new_sources: dict[str, list[dict[str, Any]]] = defaultdict(list)
        self._removed: dict[str, list[Location]] = defaultdict(list)

    def create(self, node: Node, columns: list[dict[str, Any]], description: str) -> None:
        target = self._by_rule(node) or self._checked_target(node, self._default_paths.target(node))
        entry: dict[str, Any] = {"name": node.name} | ({"description": description} if description else {})
        if node.source:
            entry |= {"description": escaped(node.description)} if node.description else {}
            entry |= {"quoting": node.quoting} if node.quoting else {}
        entry |= {"columns": columns} if columns else {}
        if not node.source:
            self.edits[target].append(Insert((f"{node.kind}s",), entry))
            return
        file, at = self._holder(node.source, target, self._header(node))
        if at[1] < self._source_count(file):
            self.edits[file].append(Insert((*at, "tables"), entry))
        else:
            self._new_sources[file][at[1] - self._source_count(file)].setdefault("tables", []).append(entry)

    def place(self, node: Node, entry: Entry) -> None:
        target = self._moving and node.package == self._project.name and self._by_rule(node)
        if target and target != entry.file and not self._hides_text(entry):
            self.entry_moves[entry.file].append(Move(entry.at, target, entry.at[:1]))
            self.moved.append(EntryMove(node.label, entry.file, target))

    def remove(self, entry: Entry) -> None:
        self._removed[entry.file].append(entry.at)

    def place_tables(self, tables: Sequence[tuple[Node, Entry]]) -> None:
        """Place one source's tables from one file. The source moves with the first, unless some tables stay."""
        node, entry = tables[0]
        file, at = entry.file, entry.at[:2]
        source = self._project.schemas.data[file]["sources"][at[1]]
        targets = [
            (self._moving and not self._hides_text(entry) and self._by_rule(table)) or file for table, _ in tables
        ]
        is_whole = len(tables) == len(source["tables"]) or (len(set(targets)) == 1 and "{" not in self._rule(node))
        source_file = targets[0] if is_whole and file not in targets else file
        self._holders.setdefault((node.source, source_file), (file, at))
        if source_file != file:
            self.entry_moves[file].append(Move(at, source_file, ("sources",)))
        for (table, table_entry), target in zip(tables, targets, strict=True):
            if target != source_file:
                holder, place = self._holder(node.source, target, source)
                self.table_moves[file].append(Move(table_entry.at, holder, (*place, "tables")))
            if target != file:
                self.moved.append(EntryMove(table.label, file, target))

    def finish(self) -> None:
        for file, removed in self._removed.items():
            self.edits[file] += map(Remove, removed)
            if moves := self.entry_moves.get(file):
                # Moves are applied after the edits, when each removal has shifted the entries below it up by one.
                moves[:] = [_shifted(move, removed) for move in moves]
        for file, sources in self._new_sources.items():
            self.edits[file] += [Insert(("sources",), source) for source in sources]

    def _hides_text(self, entry: Entry) -> bool:
        """Moving a list's last entry removes the whole list, along with any earlier list under the same key."""
        repeated = self._project.schemas.repeated.get(entry.file, ())
        return any(key.at == entry.at[: len(key.at)] or len(key.at) == 1 for key in repeated)

    @cached_property
    def _default_paths(self) -> DefaultPaths:
        return DefaultPaths(self._project)

    @cached_property
    def _spellings(self) -> dict[str, str]:
        return {path.lower(): path for path in self._project.schemas.data}

    def _rule(self, node: Node) -> str:
        rule = managed_sources(self._project.settings).get(node.source)
        return rule.path if rule else ""

    def _by_rule(self, node: Node) -> str | None:
        target = self._rules.target(node)
        return target and self._checked_target(node, target)

    def _checked_target(self, node: Node, path: str) -> str:
        project = self._project
        if path not in project.schemas.data:
            # On Windows and macOS, paths that differ only in letter case name one file.
            path = self._spellings.setdefault(path.lower(), path)
        if not project.is_writable(path):
            raise OsmoError(
                f"{node.label}: its entry would go to {path}, outside the project. Change the path template."
            )
        if path not in project.schemas.data and self._role_of(path) != "schema":
            raise OsmoError(
                f"{node.label}: its entry would go to {path}, which dbt does not read. Change the path template."
            )
        return path

    def _source_count(self, file: str) -> int:
        return len(items(self._project.schemas.data.get(file), "sources"))

    def _holder(self, name: str, target: str, header: dict[str, Any]) -> tuple[str, Location]:
        if (name, target) not in self._holders:
            there = items(self._project.schemas.data.get(target), "sources")
            index = next((index for index, source in there if source.get("name") == name), None)
            if index is None:
                index = len(there) + len(self._new_sources[target])
                self._new_sources[target].append({key: value for key, value in header.items() if key != "tables"})
            self._holders[name, target] = target, ("sources", index)
        return self._holders[name, target]

    def _header(self, node: Node) -> dict[str, Any]:
        """Return a source's own keys, from a schema file that already declares it or else from the settings."""
        for path, data in self._project.schemas.data.items():
            for _, source in items(data, "sources") if self._project.is_writable(path) else ():
                if source.get("name") == node.source:
                    return source
        rule = managed_sources(self._project.settings)[node.source]
        return {"name": node.source} | ({"database": rule.database} if rule.database else {}) | {"schema": node.schema}


def _shifted(move: Move, removed: list[Location]) -> Move:
    section, index = move.at
    return Move((section, index - sum(at[0] == section and at[1] < index for at in removed)), move.target, move.to)
