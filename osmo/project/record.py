"""The record of what osmo wrote in this checkout. It affects results, so only a run that writes files updates it."""

from collections.abc import Mapping

import msgspec
from msgspec import Raw, Struct

EntryNames = tuple[str, ...]


class Copy(Struct, frozen=True, array_like=True, gc=False):
    """Where a column's inherited description, tag or meta value came from."""

    # The column where the value was first written, or the row of the data dictionary.
    node: str
    column: str
    rule: str
    # A digest of the lineage from the sources to this column. It is empty if part of that could not be traced.
    route: str


class WrittenEntry(Struct, array_like=True):
    # The names that the entry and its columns had before osmo renamed them. Column names are in lower case.
    former_name: str = ""
    former_columns: dict[str, str] = {}
    # The keys are the column and then a digest of the copied value.
    copies: dict[str, dict[str, Copy]] = {}


class Record:
    """Each entry stays serialized until it is requested, since most runs read only a few."""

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
