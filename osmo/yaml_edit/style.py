"""Detect a file's YAML style by a majority vote over its contents."""

import re
from collections import Counter
from enum import Enum, auto
from functools import lru_cache
from itertools import pairwise
from typing import Any

from osmo.yaml_edit.document import Document
from osmo.yaml_edit.nodes import Collection, Scalar, YamlNode
from osmo.yaml_edit.scalars import can_be_plain

_ENTRY_LISTS = ("models", "seeds", "snapshots", "sources")
_BLANK_LINES = re.compile(r"\n((?:[ \t]*\r?\n)+)")


class Trait(Enum):
    NEWLINE = auto()
    # The indentation from a key to its child keys, from a key to its list's dashes, and from a dash to its item.
    INDENT = auto()
    DASH_OFFSET = auto()
    DASH_WIDTH = auto()
    # The quote character for text that needs no quotes, and for text that does.
    QUOTE = auto()
    NEEDED_QUOTE = auto()
    BLOCK_LISTS = auto()
    # Blank lines between top-level keys, between a list's items, and before a key that opens a block.
    SECTION_GAP = auto()
    ITEM_GAP = auto()
    KEY_GAP = auto()

    # Enum's own hash is slow Python code, and a trait is hashed for every vote.
    __hash__ = object.__hash__


Conventions = dict[tuple[Trait, Any], Any]

# Conventions are tracked per YAML key. The traits listed here under None are also tracked for the whole file.
_DEFAULTS: Conventions = {
    (Trait.NEWLINE, None): "\n",
    (Trait.INDENT, None): 2,
    (Trait.DASH_OFFSET, None): 2,
    (Trait.DASH_WIDTH, None): 2,
    (Trait.NEEDED_QUOTE, None): '"',
    (Trait.SECTION_GAP, None): 1,
    **{(Trait.ITEM_GAP, key): 1 for key in _ENTRY_LISTS},
}


class Style:
    """A file's formatting conventions, which fall back to a nearby file's and then to dbt's usual ones."""

    def __init__(self, document: Document, like: "Style | str" = "") -> None:
        self._own = _Survey(document).conventions()
        self._like = like
        self._answers: Conventions = {}

    def of(self, trait: Trait, key: Any = None) -> Any:
        """Return the convention for a trait under a key, or None if there is none."""
        if (trait, key) not in self._answers:
            convention = _convention(self._own, trait, key)
            if convention is None:
                like = self._like._own if isinstance(self._like, Style) else _conventions_of(self._like)
                convention = _convention(like, trait, key)
            self._answers[trait, key] = _convention(_DEFAULTS, trait, key) if convention is None else convention
        return self._answers[trait, key]

    def indents_like(self, other: "Style") -> bool:
        return all(self.of(trait) == other.of(trait) for trait in (Trait.INDENT, Trait.DASH_OFFSET, Trait.DASH_WIDTH))

    def with_line_ends(self, text: str) -> str:
        return text.replace("\r\n", "\n").replace("\n", self.of(Trait.NEWLINE))


def item_gap(document: Document, sequence: Collection) -> int | None:
    """Return the usual number of blank lines between a list's items, or None if it has fewer than two."""
    gaps = Counter(_gap(document, *pair) for pair in pairwise(sequence.children))
    return gaps.most_common(1)[0][0] if gaps else None


def _convention(conventions: Conventions, trait: Trait, key: Any) -> Any:
    return conventions.get((trait, key), conventions.get((trait, None)))


@lru_cache(maxsize=8)
def _conventions_of(text: str) -> Conventions:
    return _Survey(Document(text, "a neighbouring file")).conventions()


def _gap(document: Document, before: YamlNode, after: YamlNode) -> int:
    blank = _BLANK_LINES.search(document.text, before.end, after.start)
    return blank[1].count("\n") if blank else 0


class _Survey:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._votes: list[tuple[Trait, Any, Any]] = []

    def conventions(self) -> Conventions:
        text = self._document.text
        if "\n" in text:
            self._votes.append((Trait.NEWLINE, None, "\r\n" if text.count("\r\n") * 2 > text.count("\n") else "\n"))
        for collection in self._document.tree.collections:
            if collection.is_mapping and not collection.is_flow:
                self._mapping(collection)
        votes = Counter(self._votes)
        for (trait, key, choice), count in list(votes.items()):
            if key is not None and (trait, None) in _DEFAULTS:
                votes[trait, None, choice] += count
        return {(trait, key): choice for (trait, key, choice), _ in reversed(votes.most_common())}

    def _mapping(self, mapping: Collection) -> None:
        document, children = self._document, mapping.children
        for index in range(0, len(children), 2):
            key, node = children[index], children[index + 1]
            if not isinstance(key, Scalar):
                continue
            if isinstance(node, Scalar):
                self._scalar(key.text, node)
            elif isinstance(node, Collection) and node.children:
                self._collection(key.text, node, document.column(mapping.opening))
            if index and mapping is document.tree.root:
                self._votes.append((Trait.SECTION_GAP, None, _gap(document, children[index - 1], key)))
            elif index and isinstance(node, Collection) and not node.is_flow:
                self._votes.append((Trait.KEY_GAP, key.text, _gap(document, children[index - 1], key)))

    def _scalar(self, key: str, scalar: Scalar) -> None:
        if not scalar.style:
            self._votes.append((Trait.QUOTE, key, ""))
        elif not scalar.is_block:
            self._votes.append((Trait.NEEDED_QUOTE, key, scalar.style))
            if can_be_plain(scalar.text):
                self._votes.append((Trait.QUOTE, key, scalar.style))

    def _collection(self, key: str, node: Collection, key_column: int) -> None:
        document, first = self._document, node.children[0]
        if not node.is_mapping and all(isinstance(child, Scalar) for child in node.children):
            self._votes.append((Trait.BLOCK_LISTS, key, not node.is_flow))
            for child in node.children:
                assert isinstance(child, Scalar)
                self._scalar(key, child)
        if node.is_flow:
            return
        step = document.column(node.opening) - key_column
        self._votes.append((Trait.INDENT if node.is_mapping else Trait.DASH_OFFSET, key, step))
        if not node.is_mapping:
            if first.end > first.start and "\n" not in document.text[node.opening : first.start]:
                self._votes.append((Trait.DASH_WIDTH, key, first.start - node.opening))
            self._votes += [(Trait.ITEM_GAP, key, _gap(document, *pair)) for pair in pairwise(node.children)]
