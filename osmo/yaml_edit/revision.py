from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from osmo.errors import OsmoError
from osmo.yaml_edit.changes import Change
from osmo.yaml_edit.collection_text import Keeps
from osmo.yaml_edit.document import Document, Splice
from osmo.yaml_edit.fixups import with_anchors_first, with_blocks_closed
from osmo.yaml_edit.nodes import block_header
from osmo.yaml_edit.reading import BOM, read
from osmo.yaml_edit.rewriting import Rewriter
from osmo.yaml_edit.style import Style, Trait
from osmo.yaml_edit.values import same

# A text that was just read back is often the start of the next step. No step changes the data in place.
recently_read = lru_cache(maxsize=64)(read)


class Revision:
    def __init__(self, text: str, name: str, like: Style | str = "") -> None:
        self.data = recently_read(text, name)[0]
        if not isinstance(self.data, dict | None):
            raise OsmoError(f"{name}:1: the top level is not a mapping. Start the file with a key such as `models:`.")
        self._bom = BOM if text.startswith(BOM) else ""
        document = Document(text, name)
        self.style = Style(document, like)
        # Splicing works on whole lines, so the last line gets a temporary line ending.
        self._ending = _ending(document, self.style.of(Trait.NEWLINE))
        self._old_ending = document.text[self._ending.start :] if self._ending else ""
        self.document = Document(document.spliced([self._ending]), name) if self._ending else document

    def text(self, change: Change, anchors: Mapping[str, Any] | None = None, keeps: Keeps = "comments") -> str:
        """Return the changed text. `anchors` holds the values of aliases in text that comes from another file."""
        name, expected = self.document.name, None if change.removes else change.new
        rewriter = Rewriter(self.document, self.style, change, keeps)
        text = rewriter.text()

        def anchor_value(anchor: str) -> Any:
            return anchors[anchor] if anchors and anchor in anchors else rewriter.anchor_value(anchor)

        try:
            if anchors or self.document.tree.anchors:
                text = with_anchors_first(Document(text, name), self.style, rewriter.released, anchor_value)
            if self._reads_as(result := self._finished(text), expected):
                return result
            text = with_blocks_closed(Document(text, name), self.style, expected)
            if self._reads_as(result := self._finished(text), expected):
                return result
        except OsmoError as error:
            raise self._mismatch_error() from error
        raise self._mismatch_error()

    def _finished(self, text: str) -> str:
        if self._ending and text.endswith(self._ending.text):
            text = text.removesuffix(self._ending.text) + self._old_ending
        return self._bom + text

    def _reads_as(self, text: str, expected: Any) -> bool:
        return same(recently_read(text, self.document.name)[0] or None, expected or None)

    def _mismatch_error(self) -> OsmoError:
        return OsmoError(
            f"{self.document.name}: the edited text would not read back as planned, so the file was left alone. "
            "Make this change by hand, and please report it as a bug."
        )


def _ending(document: Document, newline: str) -> Splice | None:
    """Return the splice that adds a line ending to the last line without changing any value."""
    text, scalars = document.text, document.tree.scalars
    if not text or text.endswith("\n"):
        return None
    last_line = len(text) - document.column(len(text))
    if scalars and (last := scalars[-1]).is_block:
        start, end = block_header(text, last)
        indicators = text[start:end]
        if last.end == len(text) and "-" not in indicators:
            return Splice(start, len(text), indicators.replace("+", "") + "-" + text[end:] + newline)
        if "+" in indicators and text[last.end :].isspace():
            return Splice(start, len(text), text[start:last_line])
    return Splice(last_line, len(text), text[last_line:] + newline)
