"""Decide which comments and blank lines belong to which entry."""

import re
from bisect import bisect_left
from typing import NamedTuple

from osmo.errors import OsmoError
from osmo.yaml_edit.document import Document, MappingEntry
from osmo.yaml_edit.edits import Location
from osmo.yaml_edit.nodes import Collection, block_header

_BLANK_LINES = re.compile(r"(?:[ \t]*\r?\n)*")
_BLANK_OR_COMMENT_LINE = re.compile(r"([ \t]*)(?:#( *).*|\r?)\n")
_FLOW_TAIL = re.compile(r"(?:\s*,)?(?:[ \t]*#[^\r\n]*)?")
_COMMENT = re.compile(r"[ \t]*#[^\r\n]*")
_INDENT = re.compile(r"^(?=[^\r\n]) *", re.MULTILINE)


class Extent(NamedTuple):
    """The part of a collection's text that belongs to one entry. Each extent starts at the previous one's tail."""

    entry: MappingEntry
    # The start of the leading blank lines.
    start: int
    # The start of detached comments, such as banners and commented-out entries.
    notes: int
    # The range of the entry itself, with the comments directly above it and inside it.
    head: int
    tail: int


class Comment(NamedTuple):
    # The offset of the spaces before the `#`, which `text` includes.
    start: int
    text: str


def extents(document: Document, collection: Collection) -> list[Extent]:
    return (_flow_extents if collection.is_flow else _block_extents)(document, collection)


def flow_tail(document: Document, offset: int) -> int:
    """Return the offset past the comma and comment that follow `offset` in a flow collection."""
    return _skipped(_FLOW_TAIL, document, offset)


def comments(document: Document, start: int, end: int) -> list[Comment]:
    """Return the comments in a range, which must not start or end inside a scalar."""
    text, scalars = document.text, document.tree.scalars
    if text.find("#", start, end) < 0:
        return []
    first, last = (bisect_left(scalars, offset, key=lambda scalar: scalar.start) for offset in (start, end))
    ranges = []
    for scalar in scalars[first:last]:
        ranges.append((start, document.next_line(block_header(text, scalar)[0]) if scalar.is_block else scalar.start))
        start = scalar.end
    ranges.append((start, end))
    return [Comment(found.start(), found[0]) for span in ranges for found in _COMMENT.finditer(text, *span)]


def comments_of(document: Document, location: Location) -> list[Comment]:
    """Return the comments that belong to a key or item, or an empty list if the location does not exist."""
    path = document.path(location)
    if len(path) < len(location):
        return []
    extent = next(extent for extent in extents(document, path[-1].parent) if extent.entry == path[-1])
    return comments(document, extent.head, extent.tail)


def shifted(lines: str, columns: int) -> str:
    return _INDENT.sub(lambda indent: " " * (len(indent[0]) + columns), lines) if columns else lines


def _skipped(pattern: re.Pattern[str], document: Document, offset: int) -> int:
    found = pattern.match(document.text, offset)
    return found.end() if found else offset


def _flow_extents(document: Document, collection: Collection) -> list[Extent]:
    result = []
    start = flow_tail(document, collection.opening + 1)
    for entry in document.entries(collection):
        result.append(Extent(entry, start, entry.start, entry.start, flow_tail(document, entry.node.end)))
        start = result[-1].tail
    return result


def _block_extents(document: Document, collection: Collection) -> list[Extent]:
    result: list[Extent] = []
    column = document.column(collection.opening)
    for entry in document.entries(collection):
        if result:
            start = result[-1].tail
            if entry.start < start:
                line = document.text.count("\n", 0, entry.start) + 1
                raise OsmoError(f"{document.name}:{line}: a line here ends in neither LF nor CRLF. Use one of them.")
            notes, head = _skipped(_BLANK_LINES, document, start), _head(document, entry, start)
        else:
            start = notes = head = _first_head(document, entry)
        result.append(Extent(entry, start, notes, head, _tail(document, entry, column)))
    return result


def _first_head(document: Document, entry: MappingEntry) -> int:
    opening = entry.parent.opening
    line_start = opening - document.column(opening)
    if document.text[line_start:opening].strip():
        return opening
    # Comments above the file's first key are its header.
    return line_start if entry.parent is document.tree.root else _head(document, entry, 0)


def _head(document: Document, entry: MappingEntry, floor: int) -> int:
    head = entry.start - document.column(entry.start)
    while head > floor:
        above = head - 1 - document.column(head - 1)
        if not _COMMENT.match(document.text, above):
            break
        head = above
    return head


def _tail(document: Document, entry: MappingEntry, column: int) -> int:
    tail = offset = document.next_line(entry.node.end)
    while line := _BLANK_OR_COMMENT_LINE.match(document.text, offset):
        offset = line.end()
        if line[2] is not None:
            # Some editors comment a line out at column 0, which leaves its indentation after the `#`.
            if (len(line[1]) or len(line[2]) - 1) <= column:
                break
            tail = offset
    return tail
