"""Cut an old version of a file into one piece of YAML per column, mostly without parsing it.

A long history holds tens of megabytes that differ in a few lines. Splitting text finds what is new in a version a
hundred times faster than a parser does, and only the pieces that a question turns on are ever parsed.
"""

import json
import re
from collections.abc import Iterator
from functools import cache
from typing import Any

import yaml

from osmo.errors import OsmoError
from osmo.project.listed import unquoted
from osmo.project.schemas import SECTIONS, entries_of, items
from osmo.schema.reading import load

# An entry's name, a column's name in lower case, and YAML for a list of that one column.
Piece = tuple[str, str, str]
_NEEDS_PARSER = re.compile(r"[:-] +\*\w|- +\{|(?:columns|tables|models|seeds|snapshots|sources|versions): *[\[&]")
_NAME = re.compile(r"""name: +(['"]?)(.*?)\1 *(?: #.*)?$""", re.MULTILINE)


def schema_pieces(text: str, seen: set[int]) -> Iterator[Piece]:
    """`seen` collects the entries already cut, which later versions then skip."""
    text = "\n" + text.removeprefix("\ufeff").replace("\r\n", "\n") + "\n"
    if ("*" in text or "{" in text or "[" in text) and _NEEDS_PARSER.search(text):
        yield from _parsed_pieces(text)
        return
    entries = [(_name(entry), entry) for section in SECTIONS for entry in _listed(text, f"\n{section}:")]
    for source in _listed(text, "\nsources:"):
        entries += [(f"{_name(source)}.{_name(table)}", table) for table in _listed(source, " tables:")]
    for name, entry in entries:
        if (mark := hash((name, entry))) not in seen:
            seen.add(mark)
            for column in _listed(entry, " columns:"):
                yield name, unquoted(_name(column)).lower(), column


def piece_of(data: dict[str, Any]) -> str:
    try:
        text = json.dumps([data], ensure_ascii=False)
    except TypeError:
        text = ""
    # JSON is YAML, and far quicker to write, but has no dates and reads some numbers and characters otherwise.
    simple = text.isprintable() and all(isinstance(value, str) for value in data.values())
    return text if text and simple else yaml.dump([data], Dumper=yaml.CSafeDumper, allow_unicode=True, width=1 << 30)


def read_piece(piece: str) -> dict[str, Any]:
    try:
        data = load(piece + "\n", "")
    except OsmoError:
        return {}
    return data[0] if isinstance(data, list) and data and isinstance(data[0], dict) else {}


def _parsed_pieces(text: str) -> Iterator[Piece]:
    try:
        data = load(text, "")
    except OsmoError:
        return
    for names, _, entry in entries_of(data):
        for holder in (entry, *(version for _, version in items(entry, "versions"))):
            for _, column in items(holder, "columns"):
                said = {key: column[key] for key in ("description", "tags", "meta", "config") if key in column}
                yield ".".join(names[1:]), unquoted(str(column.get("name"))).lower(), piece_of(said)


def _listed(text: str, key: str) -> Iterator[str]:
    """The text of each item under every occurrence of a key."""
    for opening in _opening(key).finditer(text):
        indent = opening[1]
        start = opening.start(1) - 1
        end = _ending(len(indent)).search(text, start)
        marker = f"\n{indent}- "
        for item in text[start : end.start() if end else None].split(marker)[1:]:
            yield marker[1:] + item.rstrip()


def _name(item: str) -> str:
    key_start = len(item) - len(item.lstrip(" -"))
    start = key_start if item.startswith("name:", key_start) else item.find(f"\n{' ' * key_start}name:") + key_start + 1
    found = _NAME.match(item, start)
    return found[2] if found else ""


@cache
def _opening(key: str) -> re.Pattern[str]:
    return re.compile(key + r" *(?:#.*)?\n(?: *(?:#.*)?\n)*( *)- ")


@cache
def _ending(indent: int) -> re.Pattern[str]:
    return re.compile(rf"\n(?! {{{indent}}}[ -]| *[#\n])")
