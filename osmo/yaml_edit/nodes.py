"""Build the syntax tree of a YAML text, with offsets, from the events of the parser that dbt uses."""

import re
from typing import Any

from msgspec import Struct, field
from yaml import events

from osmo.yaml_edit.reading import Loader

_COLON = re.compile(r"\s*:")
_BLOCK_HEADER = re.compile(r"(?:[&!]\S*\s+|#.*\s+)*([|>][-+0-9]*)")


class YamlNode(Struct, eq=False):
    # The range includes the node's anchor and tag.
    start: int
    # The offset just past the content, before any comment or line ending that follows.
    end: int
    anchor: str | None


class Scalar(YamlNode):
    text: str
    # A quote, `|`, `>`, or empty for plain.
    style: str
    # Whether it is plain and untagged, so that its text decides its type.
    implicit: bool

    @property
    def is_block(self) -> bool:
        return self.style in ("|", ">")


class Collection(YamlNode):
    is_mapping: bool
    is_flow: bool
    # The offset of the opening bracket, first dash or first key.
    opening: int
    # A mapping's keys and values alternate.
    children: list[YamlNode] = field(default_factory=list)


class Alias(YamlNode):
    name: str
    target: YamlNode | None


class Tree(Struct):
    root: YamlNode | None = None
    anchors: dict[str, YamlNode] = field(default_factory=dict)
    aliases: list[Alias] = field(default_factory=list)
    # These two lists are in the order of the text.
    scalars: list[Scalar] = field(default_factory=list)
    collections: list[Collection] = field(default_factory=list)


def parse(text: str) -> Tree:
    """Parse a text. Aliases without an anchor are kept, since edits can leave some for `fixups` to repair."""
    tree = Tree()
    roots: list[YamlNode] = []
    siblings = roots
    parents: list[Collection] = []
    node: YamlNode
    event: Any
    for event in iter(Loader(text).get_event, None):
        kind = type(event)
        start, end = event.start_mark.index, event.end_mark.index
        if kind is events.ScalarEvent:
            node = Scalar(start, end, event.anchor, event.value, event.style or "", event.implicit[0])
            if event.style and node.is_block:
                node.end = _block_end(text, node)
            elif start == end and siblings and text[start - 1] not in ":-":
                # In a flow mapping, or without a colon, the parser places a missing value at the next token.
                colon = _COLON.match(text, siblings[-1].end)
                node.start = node.end = colon.end() if colon else siblings[-1].end
            tree.scalars.append(node)
        elif kind is events.MappingStartEvent or kind is events.SequenceStartEvent:
            opening = end - 1 if end > start and text[end - 1] in "-[{" else end
            collection = Collection(
                start, end, event.anchor, kind is events.MappingStartEvent, event.flow_style, opening
            )
            tree.collections.append(collection)
            siblings.append(collection)
            parents.append(collection)
            siblings = collection.children
            continue
        elif kind is events.MappingEndEvent or kind is events.SequenceEndEvent:
            node = parents.pop()
            node.end = end if end > start else siblings[-1].end
            siblings = parents[-1].children if parents else roots
            siblings.pop()
        elif kind is events.AliasEvent:
            node = Alias(start, end, None, event.anchor, tree.anchors.get(event.anchor))
            tree.aliases.append(node)
        else:
            continue
        siblings.append(node)
        if node.anchor:
            tree.anchors[node.anchor] = node
    tree.root = roots[0] if roots else None
    return tree


def resolved(node: YamlNode) -> YamlNode:
    return (node.target or node) if isinstance(node, Alias) else node


def block_header(text: str, scalar: Scalar) -> tuple[int, int]:
    """Return the range of a block scalar's indicators, such as `|+`."""
    header = _BLOCK_HEADER.match(text, scalar.start)
    assert header
    return header.span(1)


def keeps_blank_lines(text: str, scalar: Scalar) -> bool:
    return "+" in text[slice(*block_header(text, scalar))]


def _block_end(text: str, scalar: Scalar) -> int:
    """Find the end of a block scalar. The parser's mark includes trailing blank lines that are not in the value."""
    end = scalar.start + len(text[scalar.start : scalar.end].rstrip(" \t\r\n"))
    trailing = scalar.text[len(scalar.text.rstrip(" \t\n")) :]
    blank_lines = trailing.removesuffix("\n") if keeps_blank_lines(text, scalar) else trailing.rstrip("\n")
    for _ in range(blank_lines.count("\n") + (trailing == scalar.text != "")):
        end = text.find("\n", end) + 1 or len(text)
    end = text.find("\n", end)
    return len(text) if end < 0 else end - (text[end - 1] == "\r")
