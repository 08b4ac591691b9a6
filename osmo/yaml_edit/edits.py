"""Changes to a YAML document, as data.

A location lists the keys and indexes that lead to a value in the document as dbt reads it, with aliases and merge keys
resolved. Every location and index in a batch of edits refers to the document before any of them.
"""

from typing import Any

from msgspec import Struct

Location = tuple[Any, ...]


class Set(Struct, frozen=True):
    """Give a mapping's key a value. Missing mappings on the way are made."""

    at: Location
    value: Any
    # A new key goes after all of these that its mapping has; if there is none, at the end. So does a new parent.
    after: tuple[str, ...] = ()


class Insert(Struct, frozen=True):
    """Add an item to a list, which is made if its key is missing. Items added at one index keep their order."""

    at: Location
    value: Any
    # The item that the new one goes before; None is the end.
    index: int | None = None


class Remove(Struct, frozen=True):
    """Take out a key or an item. Its comments stay, on lines of their own. A collection left empty goes too."""

    at: Location


class Reorder(Struct, frozen=True):
    """Rearrange a list, comments and all. `order` indexes the list as the batch's other edits leave it."""

    at: Location
    order: tuple[int, ...]


class Relocate(Struct, frozen=True):
    """Move a key's text, comments and all, to a place in the same document that does not exist yet."""

    at: Location
    to: Location


Edit = Set | Insert | Remove | Reorder | Relocate


class Move(Struct, frozen=True):
    """Take a list's item out of its file, comments and all, and append it to the list at `to` in the file `target`."""

    at: Location
    target: str
    to: Location
