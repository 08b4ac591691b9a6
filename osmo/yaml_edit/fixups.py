"""Repair the side effects of a splice on aliases and on the end of a block scalar."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from osmo.yaml_edit import fragments
from osmo.yaml_edit.document import Document, MappingEntry, Splice
from osmo.yaml_edit.nodes import Alias, Collection, Scalar, YamlNode, block_header, keeps_blank_lines
from osmo.yaml_edit.replacement import replacement
from osmo.yaml_edit.style import Style
from osmo.yaml_edit.values import Excerpt


def with_anchors_first(document: Document, style: Style, released: set[str], value: Callable[[str], Any]) -> str:
    """Define an anchor at its first alias, if that alias now comes before the anchor or the anchor is gone."""
    root = document.tree.root
    defined: set[str] = set()
    splices = []
    for entry in _all_entries(document, root):
        node = entry.node
        if isinstance(node, Alias):
            if node.name not in defined:
                splices.append(replacement(document, style, entry, value(node.name), node.name))
                defined.add(node.name)
        elif node.anchor in defined or node.anchor in released:
            splices.append(_anchor_removal(document, entry))
        elif node.anchor:
            defined.add(node.anchor)
    return document.spliced(splices)


def with_blocks_closed(document: Document, style: Style, expected: Any) -> str:
    """Stop block scalars from absorbing the blank lines and comments that follow them after an edit."""
    root = document.tree.root
    return document.spliced(set(_overruns(document, style, root, expected)) if root else ())


def _all_entries(document: Document, node: YamlNode | None) -> Iterator[MappingEntry]:
    if isinstance(node, Collection):
        for entry in document.entries(node):
            yield entry
            yield from _all_entries(document, entry.node)


def _anchor_removal(document: Document, entry: MappingEntry) -> Splice:
    node, text = entry.node, document.text
    start = text.index(f"&{node.anchor}", node.start)
    end = start + len(f"&{node.anchor}")
    if isinstance(node, Collection) and not node.is_flow:
        # Move the item's first line up next to its dash.
        aligned = not entry.parent.is_mapping and document.column(start) == document.column(node.opening)
        if aligned and text[end : node.opening].isspace():
            return Splice(start, node.opening, "")
    return Splice(start, end + 1, "") if text[end] == " " else Splice(start - (text[start - 1] == " "), end, "")


def _overruns(document: Document, style: Style, node: YamlNode, expected: Any) -> Iterator[Splice]:
    expected = expected.value if isinstance(expected, Excerpt) else expected
    if isinstance(node, Scalar):
        if node.is_block and isinstance(expected, str) and node.text != expected:
            yield from _closing(document, style, node, expected)
    elif isinstance(expected, dict | list | tuple):
        members = document.members(node)
        for key, value in expected.items() if isinstance(expected, dict) else enumerate(expected):
            if key in members:
                yield from _overruns(document, style, members[key].node, value)


def _closing(document: Document, style: Style, scalar: Scalar, expected: str) -> Iterator[Splice]:
    text = document.text
    header = block_header(text, scalar)
    body = end = document.next_line(header[1])
    # Folding changes only white space, so the other characters tell where the scalar's own lines end.
    missing = _visible(expected)
    while missing > 0 and end < len(text):
        missing -= _visible(text[end : document.next_line(end)])
        end = document.next_line(end)
    if keeps_blank_lines(text, scalar) and re.fullmatch(re.escape(expected) + r"\s*", scalar.text):
        for _ in range(expected[len(expected.rstrip()) :].count("\n") - (end > body)):
            end = document.next_line(end)
        yield Splice(end, document.next_line(scalar.end), "")
    else:
        yield Splice(*header, fragments.inline(style, None, expected))
        yield Splice(body, end, "")


def _visible(text: str) -> int:
    return len("".join(text.split()))
