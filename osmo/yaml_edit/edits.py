"""Changes to a YAML document, as data.

A location lists the keys and indexes that lead to a value in the document as dbt reads it, with aliases and merge keys
resolved. Every location and index in a batch of edits refers to the document before any of them.
"""

from typing import Any

from msgspec import Struct

Location = tuple[Any, ...]


class Set(Struct, frozen=True):
    """Set the value of a mapping's key, and create any missing parent mappings."""

    at: Location
    value: Any
    # A new key or parent goes after the last of these keys in its mapping, or at the end if there is none.
    after: tuple[str, ...] = ()


class Insert(Struct, frozen=True):
    """Add an item to a list, which is created if missing. Items added at the same index keep their order."""

    at: Location
    value: Any
    # The index of the item to insert before. None appends.
    index: int | None = None


class Remove(Struct, frozen=True):
    """Remove a key or item, and its collection if that becomes empty. Its comments stay, on lines of their own."""

    at: Location


class Reorder(Struct, frozen=True):
    """Reorder a list's items with their comments. `order` indexes the list after the batch's other edits."""

    at: Location
    order: tuple[int, ...]


class Relocate(Struct, frozen=True):
    """Move a key with its text and comments to a new location in the same document."""

    at: Location
    to: Location


Edit = Set | Insert | Remove | Reorder | Relocate


class Move(Struct, frozen=True):
    """Move a list item with its comments to the end of the list at `to` in the file `target`."""

    at: Location
    target: str
    to: Location
