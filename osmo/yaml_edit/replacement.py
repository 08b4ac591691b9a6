from typing import Any

from osmo.yaml_edit import fragments
from osmo.yaml_edit.document import Document, MappingEntry, Splice
from osmo.yaml_edit.layout import comments, extents
from osmo.yaml_edit.nodes import Collection, Scalar
from osmo.yaml_edit.style import Style
from osmo.yaml_edit.values import Excerpt


def replacement(document: Document, style: Style, entry: MappingEntry, value: Any, anchor: str | None = None) -> Splice:
    """Return the splice that replaces an entry's value. The old value's comments go on the new value's first line."""
    node, parent, text = entry.node, entry.parent, document.text
    key = entry.key if parent.is_mapping else None
    label = f" &{anchor}" if anchor else ""
    quote = node.style if isinstance(node, Scalar) and not node.is_block else ""
    if parent.is_flow:
        written = f"{label} {fragments.inline(style, key, value, in_flow=True, quote=quote)}"
        if parent.is_mapping and text[entry.mark - 1] != ":":
            written = ":" + written
        return Splice(
            node.start, node.end, style.with_line_ends(written.lstrip() if node.end > node.start else written)
        )
    write = fragments.after_colon if parent.is_mapping else fragments.after_dash
    value = value.value if isinstance(value, Excerpt) else value
    first, _, rest = write(style, key, value, document.column(parent.opening), label, quote).partition("\n")
    if isinstance(node, Collection) and not node.is_flow:
        end = extents(document, node)[-1].tail
    elif rest or (isinstance(node, Scalar) and node.is_block) or comments(document, node.start, node.end):
        end = document.next_line(node.end)
    else:
        return Splice(node.start, node.end, first.lstrip() if node.end > node.start else first)
    old_comments = (comment.text for comment in comments(document, entry.mark, end))
    remarks = "".join(comment for comment in old_comments if comment.strip() not in first + rest)
    first += " " + remarks if remarks.startswith("#") else remarks
    old_line = text[entry.mark : document.next_line(entry.mark)]
    line_end = "\r\n" if old_line.endswith("\r\n") else "\n"
    # When a key without a value is filled in below, its own line stays byte for byte.
    line = old_line if first.split() == old_line.split() else first + line_end
    return Splice(entry.mark, end, line + style.with_line_ends(rest))
