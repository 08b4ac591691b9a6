"""Rewrite the text of a collection whose entries are added, removed, reordered or edited."""

import re
from typing import Literal, NamedTuple

from osmo.yaml_edit import fragments
from osmo.yaml_edit.changes import Addition, Slot
from osmo.yaml_edit.document import Document, Splice
from osmo.yaml_edit.layout import Extent, comments, extents
from osmo.yaml_edit.nodes import Collection
from osmo.yaml_edit.style import Style, Trait, item_gap

# What remains of a removed entry: all its comments, only the detached comments above it ("notes"), or nothing.
# The last two are for an entry that moves and takes its comments along.
Keeps = Literal["comments", "notes", "nothing"]
_COMMA_OUTSIDE_COMMENTS = re.compile(r"(#.*)|,")


class Contents(NamedTuple):
    collection: Collection
    slots: list[Slot]
    # The edits inside existing entries, by index.
    splices: dict[int, list[Splice]]


def collection_splice(document: Document, style: Style, contents: Contents, keeps: Keeps) -> Splice:
    parts = extents(document, contents.collection)
    if contents.collection.is_flow:
        return _flow(document, style, contents, parts, keeps)
    return _block(document, style, contents, parts, keeps)


def _block(document: Document, style: Style, contents: Contents, parts: list[Extent], keeps: Keeps) -> Splice:
    text, (collection, slots, splices) = document.text, contents
    column, newline = document.column(collection.opening), style.of(Trait.NEWLINE)
    kept = {slot for slot in slots if isinstance(slot, int)}
    notes, pending = {}, ""
    for index, part in enumerate(parts):
        if index in kept or keeps != "nothing":
            pending += text[part.notes : part.head]
        if index not in kept and keeps == "comments":
            pending += "".join(
                f"{' ' * column}{one.text.strip()}{newline}" for one in comments(document, part.head, part.tail)
            )
        if index in kept:
            notes[index], pending = pending, ""
    # Blank lines stay in position when entries are reordered.
    places = iter(sorted(kept))
    usual_gap = _usual_gap(document, style, contents)
    shares_line = document.column(parts[0].head) > 0
    pieces: list[str] = []
    for slot in slots:
        gap = newline * usual_gap
        if isinstance(slot, Addition):
            write = fragments.pair if collection.is_mapping else fragments.item
            lines = style.with_line_ends(write(style, slot.key, slot.value, column))
            if collection.is_mapping and collection is not document.tree.root:
                gap = newline * fragments.key_gap(style, slot.key, slot.value)
        else:
            lines = notes[slot] + document.spliced(splices.get(slot, ()), parts[slot].head, parts[slot].tail)
            if slot == 0 and shares_line:
                lines = " " * column + lines
            if place := next(places):
                gap = text[parts[place].start : parts[place].notes]
        pieces += [gap, lines] if pieces else [lines]
    if pending:
        pieces += [newline * usual_gap, pending.rstrip() + newline]
    body = "".join(pieces)
    return Splice(parts[0].head, parts[-1].tail, body.lstrip() if shares_line else body)


def _usual_gap(document: Document, style: Style, contents: Contents) -> int:
    if contents.collection.is_mapping:
        return style.of(Trait.SECTION_GAP) if contents.collection is document.tree.root else 0
    gap = item_gap(document, contents.collection)
    if gap is None:
        gap = next((style.of(Trait.ITEM_GAP, slot.key) for slot in contents.slots if isinstance(slot, Addition)), 0)
    return gap or 0


def _flow(document: Document, style: Style, contents: Contents, parts: list[Extent], keeps: Keeps) -> Splice:
    text, (collection, slots, splices) = document.text, contents
    leads = [_without_comma(text[part.start : part.head]) for part in parts]
    tails = [text[part.entry.node.end : part.tail].partition("#") for part in parts]
    line_break = style.of(Trait.NEWLINE) + " " * document.column(parts[-1].head)
    first_lead = line_break if "#" in leads[0] else leads[0]
    usual_lead = leads[-1] if len(parts) > 1 else " "
    if "\n" in leads[-1]:
        usual_lead = line_break
    body = ""
    in_comment = parts[0].start > collection.opening + 1
    for place, slot in enumerate(slots):
        lead = usual_lead if place else first_lead
        if isinstance(slot, Addition):
            entry = _inline_entry(style, collection, slot).replace("\n", line_break)
            spacing, comment = "", ""
        else:
            entry = document.spliced(splices.get(slot, ()), parts[slot].head, parts[slot].entry.node.end)
            spacing, comment = tails[slot][0], "".join(tails[slot][1:])
            if "#" in leads[slot] or (place and slot):
                lead = leads[slot]
        if place == len(slots) - 1 and "," not in tails[-1][0]:
            spacing = spacing.replace(",", "") if comment else ""
        elif "," not in spacing:
            spacing = "," + spacing
        body += (line_break if in_comment and not _starts_new_line(lead) else "") + lead + entry + spacing + comment
        in_comment = bool(comment)
    for index, part in enumerate(parts) if keeps == "comments" else ():
        for found in comments(document, part.start, part.tail) if index not in slots else ():
            body, in_comment = f"{body}{line_break}{found.text.strip()}", True
    closing = _without_comma(text[parts[-1].tail : collection.end])
    body += (line_break if in_comment and not _starts_new_line(closing) else "") + closing
    return Splice(parts[0].start, collection.end, body)


def _inline_entry(style: Style, collection: Collection, addition: Addition) -> str:
    if collection.is_mapping:
        return fragments.inline_pair(style, *addition)
    return fragments.inline(style, *addition, in_flow=True)


def _without_comma(gap: str) -> str:
    return _COMMA_OUTSIDE_COMMENTS.sub(lambda found: found[1] or "", gap)


def _starts_new_line(gap: str) -> bool:
    return gap.startswith(("\n", "\r\n"))
