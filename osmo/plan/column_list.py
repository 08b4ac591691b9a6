from bisect import bisect
from collections.abc import Sequence
from typing import Any

from osmo.project.schemas import items
from osmo.project.spelling import name_key
from osmo.project.yaml_columns import YamlColumn, unquoted
from osmo.yaml_edit.edits import Edit, Insert, Location, Remove, Reorder, Set


class ColumnList:
    """The edits to one `columns:` list. Visit columns in SQL order, so that a new one follows its SQL neighbour."""

    def __init__(self, holder: dict[str, Any], at: Location) -> None:
        self.at = (*at, "columns")
        self.edits: list[Edit] = []
        self._holder = holder
        # A version's list may start with an `include` item, which has no name.
        self._names = {index: unquoted(str(item.get("name", ""))) for index, item in items(holder, "columns")}
        self._length = len(self._names)
        self._position = 1 if self._names.get(0) == "" else 0
        self._added: list[tuple[int, dict[str, Any]]] = []
        self._order: tuple[int, ...] = ()

    def passed(self, listed: YamlColumn, new_name: str | None = None) -> None:
        self._position = listed.at[-1] + 1
        if new_name:
            for index in (twin.at[-1] for twin in listed.duplicates):
                self._names[index] = new_name
                self.edits.append(Set((*self.at, index, "name"), new_name))
            self._names[listed.at[-1]] = new_name

    def add(self, item: dict[str, Any]) -> None:
        if "name" in item:
            self._added.append((self._position, item))
        else:
            self._added.insert(0, (0, item))

    def remove(self, listed: YamlColumn) -> None:
        for index in (one.at[-1] for one in (*listed.duplicates, listed)):
            del self._names[index]
            self.edits.append(Remove((*self.at, index)))

    def sort(self, order: Sequence[str] | None) -> bool:
        """Sort into this order, or alphabetically if there is none. Return whether any existing column moves."""
        ranks = {name_key(name): rank for rank, name in enumerate(order or ())}

        def key(name: str) -> tuple[bool, int, str]:
            return bool(name), ranks.get(name_key(name), len(ranks)), "" if order else name_key(name)

        existing = [key(name) for name in self._names.values()]
        self._added.sort(key=lambda added: key(added[1].get("name", "")))
        if existing == sorted(existing):
            places = [*self._names, self._length]
            self._added = [(places[bisect(existing, key(item.get("name", "")))], item) for _, item in self._added]
            return False
        self._added = [(self._length, item) for _, item in self._added]
        keys = existing + [key(item.get("name", "")) for _, item in self._added]
        self._order = tuple(sorted(range(len(keys)), key=keys.__getitem__))
        return True

    @property
    def new_items(self) -> list[dict[str, Any]]:
        return [item for _, item in self._added]

    def finished(self) -> list[Edit]:
        if self._added and "columns" not in self._holder:
            # Columns read best before the versions that refer to them.
            after = tuple(key for key in self._holder if key != "versions") if "versions" in self._holder else ()
            return [Set(self.at, self.new_items, after)]
        edits = self.edits + [
            Insert(self.at, item, index if index < self._length else None) for index, item in self._added
        ]
        return [*edits, Reorder(self.at, self._order)] if self._order else edits
