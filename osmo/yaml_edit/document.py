"""A parsed YAML text, with the position of each key and list item."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from functools import cached_property
from typing import Any, NamedTuple

from yaml import YAMLError

from osmo.yaml_edit.edits import Location
from osmo.yaml_edit.nodes import Collection, Scalar, YamlNode, parse, resolved
from osmo.yaml_edit.reading import BOM, load, plain_value

MERGE = object()

_UP_TO_INDICATOR = re.compile(r"(?:\s|#.*)*[-:]?")


class MappingEntry(NamedTuple):
    """A key with its value, or an item of a list."""

    # The key as dbt reads it, `MERGE`, or the item's index.
    key: Any
    # The offset of the key or dash.
    start: int
    # The offset just past the colon or dash.
    mark: int
    node: YamlNode
    parent: Collection


class Splice(NamedTuple):
    start: int
    end: int
    text: str


class Document:
    def __init__(self, text: str, name: str) -> None:
        self.name = name
        # The parser's offsets do not count a BOM.
        self.text = text.removeprefix(BOM)
        self._entries: dict[Collection, list[MappingEntry]] = {}
        self._members: dict[Collection, dict[Any, MappingEntry]] = {}
        try:
            self.tree = parse(self.text)
        except (YAMLError, UnicodeEncodeError):
            # `load` hits the same error, and raises it with a message for the user.
            load(text, name)
            raise

    def line(self, location: Location) -> int:
        """Return the 1-based line of a key or item, or of its nearest ancestor that exists."""
        return self.span(location)[0]

    def span(self, location: Location) -> tuple[int, int]:
        """Return the first and last line of a key or item with its value, or of its nearest existing ancestor."""
        path, root = self.path(location), self.tree.root
        if path:
            start, end = path[-1].start, path[-1].node.end
        else:
            start, end = (root.start, root.end) if root else (0, 0)
        return bisect_right(self._line_starts, start), bisect_right(self._line_starts, end)

    def path(self, location: Location) -> list[MappingEntry]:
        """Return the entries that lead to a location, as far as they exist."""
        path: list[MappingEntry] = []
        node = self.tree.root
        for key in location:
            entry = self.members(node).get(key) if node else None
            if entry is None:
                break
            path.append(entry)
            node = entry.node
        return path

    def entries(self, collection: Collection) -> list[MappingEntry]:
        """Return the entries as written, including duplicate keys and merge keys."""
        if collection not in self._entries:
            read = self._pairs if collection.is_mapping else self._items
            self._entries[collection] = list(read(collection))
        return self._entries[collection]

    def repeated_keys(self) -> list[tuple[Location, int]]:
        """Return the location and line of each duplicate key. dbt ignores the earlier value of such a key."""
        found: list[tuple[Location, int]] = []
        waiting: list[tuple[Location, YamlNode | None]] = [((), self.tree.root)]
        for at, node in waiting:
            seen = set()
            for entry in self.entries(node) if isinstance(node, Collection) else ():
                if entry.key in seen and entry.key is not MERGE:
                    found.append(((*at, entry.key), bisect_right(self._line_starts, entry.start)))
                seen.add(entry.key)
                waiting.append((at if entry.key is MERGE else (*at, entry.key), entry.node))
        return found

    def members(self, node: YamlNode) -> dict[Any, MappingEntry]:
        """Return the entries that dbt reads, by key or index."""
        node = resolved(node)
        if not isinstance(node, Collection):
            return {}
        if node not in self._members:
            members: dict[Any, MappingEntry] = {}
            for source in self.merged(node):
                members |= self.members(source)
            self._members[node] = members | self.own(node)
        return self._members[node]

    def own(self, collection: Collection) -> dict[Any, MappingEntry]:
        return {entry.key: entry for entry in self.entries(collection) if entry.key is not MERGE}

    def merged(self, collection: Collection) -> list[YamlNode]:
        """Return the mappings that merge keys bring in, lowest precedence first."""
        sources: list[YamlNode] = []
        for entry in self.entries(collection):
            if entry.key is MERGE:
                node = resolved(entry.node)
                sources += node.children[::-1] if isinstance(node, Collection) and not node.is_mapping else [node]
        return sources

    def value(self, node: YamlNode) -> Any:
        node = resolved(node)
        if isinstance(node, Scalar):
            return plain_value(node.text) if node.implicit else node.text
        values = {key: self.value(entry.node) for key, entry in self.members(node).items()}
        return list(values.values()) if isinstance(node, Collection) and not node.is_mapping else values

    def column(self, offset: int) -> int:
        return offset - self.text.rfind("\n", 0, offset) - 1

    def next_line(self, offset: int) -> int:
        return self.text.find("\n", offset) + 1 or len(self.text)

    def spliced(self, splices: Iterable[Splice], start: int = 0, end: int | None = None) -> str:
        """Apply splices to the text from `start` to `end`. They must lie in that range and must not overlap."""
        parts = []
        for splice in sorted(splices):
            parts += [self.text[start : splice.start], splice.text]
            start = splice.end
        return "".join(parts) + self.text[start:end]

    def past_indicator(self, offset: int) -> int:
        """Return the offset just past the next token if it is a colon or dash, or else `offset`."""
        found = _UP_TO_INDICATOR.match(self.text, offset)
        return found.end() if found and found[0].endswith(("-", ":")) else offset

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(found.end() for found in re.finditer("\n", self.text))]

    def _pairs(self, mapping: Collection) -> Iterable[MappingEntry]:
        for key, node in zip(mapping.children[::2], mapping.children[1::2], strict=True):
            is_merge = isinstance(key, Scalar) and key.implicit and key.text == "<<"
            name = MERGE if is_merge else self._key(key)
            yield MappingEntry(name, key.start, min(self.past_indicator(key.end), node.start), node, mapping)

    def _key(self, node: YamlNode) -> Any:
        key = resolved(node)
        # PyYAML reads `=` as text where it is a key.
        return self.value(key) if isinstance(key, Scalar) and key.text != "=" else "="

    def _items(self, sequence: Collection) -> Iterable[MappingEntry]:
        offset = sequence.opening
        for index, node in enumerate(sequence.children):
            mark = node.start if sequence.is_flow else self.past_indicator(offset)
            yield MappingEntry(index, mark if sequence.is_flow else mark - 1, mark, node, sequence)
            offset = node.end
