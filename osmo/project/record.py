"""What osmo has written in this checkout. Unlike a cache it changes results, so only a run that writes changes it."""

from collections.abc import Mapping
from functools import cached_property

import msgspec
from msgspec import Raw, Struct

from osmo.cache import Cache

RECORD = "written"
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
    def __init__(self, cache: Cache | None) -> None:
        self._cache = cache
        self._opened: dict[EntryNames, WrittenEntry] = {}

    def of(self, names: EntryNames) -> WrittenEntry:
        if names not in self._opened:
            packed = self._packed.get(".".join(names))
            self._opened[names] = msgspec.msgpack.decode(packed, type=WrittenEntry) if packed else WrittenEntry()
        return self._opened[names]

    def store(self, entries: Mapping[EntryNames, WrittenEntry]) -> None:
        if self._cache and entries:
            with self._cache.lock("write"):
                fresh = {".".join(names): Raw(msgspec.msgpack.encode(entry)) for names, entry in entries.items()}
                self._cache.store(RECORD, self._load() | fresh, lasting=True)

    @cached_property
    def _packed(self) -> dict[str, Raw]:
        return self._load()

    def _load(self) -> dict[str, Raw]:
        return (self._cache and self._cache.load(RECORD, dict[str, Raw], lasting=True)) or {}
