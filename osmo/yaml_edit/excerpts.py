"""Extract an entry's text, so that it can be written somewhere else."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from osmo.yaml_edit.document import Document, MappingEntry, Splice
from osmo.yaml_edit.layout import Comment, Extent, comments, extents, shifted
from osmo.yaml_edit.nodes import Collection
from osmo.yaml_edit.style import Style, Trait
from osmo.yaml_edit.values import Excerpt


@dataclass
class EntryText:
    document: Document
    style: Style
    entry: MappingEntry
    start: int
    end: int
    # Comments outside the range that move with the entry.
    above: list[Comment] = field(default_factory=list)
    below: list[Comment] = field(default_factory=list)
    # Sorted splices that rename anchors and aliases.
    renames: Sequence[Splice] = ()

    def excerpt(self, value: Any) -> Excerpt:
        return Excerpt(value, self._lines, self._comments)

    def _comments(self) -> list[str]:
        return [
            found.text.strip() for found in (*self.above, *comments(self.document, self.start, self.end), *self.below)
        ]

    def _lines(self, key: str, column: int, style: Style) -> str:
        entry, node = self.entry, self.entry.node
        above = self.above
        if entry.parent.is_flow:
            above = (
                above + comments(self.document, self.start, node.start) + comments(self.document, node.end, self.end)
            )
            label = f"{key}:" if entry.parent.is_mapping else "-".ljust(style.of(Trait.DASH_WIDTH) - 1)
            body = f"{' ' * column}{label} {self._text(node.start, node.end)}\n"
        else:
            renamed = entry.parent.is_mapping and key != str(entry.key)
            rename = [Splice(entry.start, entry.mark, f"{key}:")] if renamed else []
            body = self._indented(entry, self.start, self.end, column, style, rename)
        below = "\n" + self._comment_lines(self.below, column) if self.below else ""
        return (self._comment_lines(above, column) + body + below).replace("\r\n", "\n")

    def _comment_lines(self, found: list[Comment], column: int) -> str:
        """Indent comments to `column`, except those that start at column 0."""
        return "".join(f"{'' if text[0] == '#' else ' ' * column}{text.lstrip()}\n" for _, text in found)

    def _indented(
        self, entry: MappingEntry, start: int, end: int, column: int, style: Style, rename: list[Splice]
    ) -> str:
        """Return an entry's lines, with its key or dash at `column` and its contents indented in `style`."""
        document, node = self.document, entry.node
        shift = column - document.column(entry.parent.opening)
        margin = " " * document.column(start)
        if not isinstance(node, Collection) or node.is_flow or style.indents_like(self.style):
            return shifted(margin + self._text(start, end, rename), shift)
        if entry.parent.is_mapping:
            inner = column + style.of(Trait.INDENT if node.is_mapping else Trait.DASH_OFFSET, entry.key)
        else:
            inner = column + style.of(Trait.DASH_WIDTH)
        parts = extents(document, node)
        body = "".join(self._indented(part.entry, part.start, part.tail, inner, style, []) for part in parts)
        opening = parts[0].start
        if document.column(opening):
            opening, body = entry.mark, body[column + 1 :]
        closing = shifted(self._text(parts[-1].tail, end), shift)
        return shifted(margin + self._text(start, opening, rename), shift) + body + closing

    def _text(self, start: int, end: int, rename: Sequence[Splice] = ()) -> str:
        first, last = (bisect_left(self.renames, offset, key=lambda splice: splice.start) for offset in (start, end))
        return self.document.spliced([*rename, *self.renames[first:last]], start, end)


class Extents:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._known: dict[MappingEntry, Extent] = {}

    def of(self, entry: MappingEntry) -> Extent:
        if entry not in self._known:
            self._known |= {extent.entry: extent for extent in extents(self._document, entry.parent)}
        return self._known[entry]
