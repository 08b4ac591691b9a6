"""What osmo has written in this checkout. Unlike a cache it changes results, so only a run that writes changes it."""

from collections.abc import Mapping

import msgspec
from msgspec import Raw, Struct

EntryNames = tuple[str, ...]


class Copy(Struct, frozen=True, array_like=True, gc=False):
    """How a column came by a description, tag or meta value."""

    # The column where it was first written, or the dictionary's row.
    node: str
    column: str
    rule: str
    # A digest of the way from the sources to this column; empty if some of it could not be traced.
    route: str


class WrittenEntry(Struct, array_like=True):
    # What osmo renamed the entry from, and each column. Column names are in lower case.
    former_name: str = ""
    former_columns: dict[str, str] = {}
    # By column, then by a digest of the fact.
    copies: dict[str, dict[str, Copy]] = {}


class Record:
    """Each entry stays packed until it is asked for, since most runs look at few."""

    def __init__(self, packed: Mapping[str, Raw] | None = None) -> None:
        self.packed = packed or {}
        self._opened: dict[EntryNames, WrittenEntry] = {}

    def of(self, names: EntryNames) -> WrittenEntry:
        if names not in self._opened:
            packed = self.packed.get(".".join(names))
            self._opened[names] = msgspec.msgpack.decode(packed, type=WrittenEntry) if packed else WrittenEntry()
        return self._opened[names]

    def updated(self, other: "Record") -> "Record":
        return Record({**self.packed, **other.packed})


def record_of(entries: Mapping[EntryNames, WrittenEntry]) -> Record:
    return Record({".".join(names): Raw(msgspec.msgpack.encode(entry)) for names, entry in entries.items()})
