"""What one version of a file says about its columns.

A long history holds tens of megabytes that differ in a few lines. Splitting text finds the columns that are new in a
version far faster than a parser would, so only those are parsed.
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from osmo.errors import OsmoError
from osmo.project.blocks import blocks_in
from osmo.project.listed import read_column
from osmo.project.schemas import SECTIONS, entries_of, items
from osmo.schema.reading import load

# An entry's name, a column's name in lower case, and one thing that the column says.
Statement = tuple[str, str, str]
BLOCKS = "blocks"
TEXT = "text:"
_SILENT_KEYS = {"name", "data_type"}
_ALIAS = re.compile(r"[:,\[-] *\*\w")


def text_fact(description: str) -> str:
    return TEXT + " ".join(description.split())


def tag_fact(tag: str) -> str:
    return f"tag:{tag}"


def meta_fact(key: object, value: object) -> str:
    return f"meta:{key!r}={value!r}"


def schema_statements(text: str, seen: set[int]) -> Iterator[Statement]:
    """`seen` collects the items already read, which later versions then skip."""
    text = "\n" + text.removeprefix("\ufeff").replace("\r\n", "\n") + "\n"
    lists = [(section, listed) for section in (*SECTIONS, "sources") for listed in _lists(text, f"\n{section}:")]
    # An alias needs its anchor, and a list in flow style has no lines to split at.
    if not lists or ("&" in text and _ALIAS.search(text)):
        yield from _parsed(text)
        return
    for section, listed in lists:
        keys = (" tables:", " columns:") if section == "sources" else (" columns:",)
        if entries := _new_items(listed, keys, 0, seen):
            yield from _parsed(f"{section}:{entries}\n")


def block_statements(text: str, seen: set[int]) -> Iterator[Statement]:
    return ((BLOCKS, name, block) for name, block in blocks_in(text).items())


def _new_items(listed: list[str], keys: tuple[str, ...], holder: int, seen: set[int]) -> str:
    """The items not seen before under this holder, each with only the new items of its own list."""
    kept = []
    for item in listed:
        if (mark := hash((holder, item))) in seen:
            continue
        seen.add(mark)
        inner = next(_lists(item, keys[0]), None) if keys else None
        if inner:
            before, _, after = item.partition("".join(inner))
            item = before + _new_items(inner, keys[1:], hash((holder, before, after)), seen) + after
        kept.append(item)
    return "".join(kept)


def _parsed(text: str) -> Iterator[Statement]:
    try:
        data = load(text, "")
    except OsmoError:
        return
    yield from data_statements(data)


def data_statements(data: object) -> Iterator[Statement]:
    for names, _, entry in entries_of(data):
        name = ".".join(names[1:])
        for holder in (entry, *(version for _, version in items(entry, "versions"))):
            for _, column in items(holder, "columns"):
                if not column.keys() <= _SILENT_KEYS:
                    yield from _column_statements(name, column)


def _column_statements(entry: str, data: dict[str, Any]) -> Iterator[Statement]:
    column = read_column(data)
    name = column.name.lower()
    if column.description:
        yield entry, name, text_fact(column.description)
    for tag in column.tags:
        yield entry, name, tag_fact(tag)
    for key, value in column.meta.items():
        yield entry, name, meta_fact(key, value)


def _lists(text: str, key: str) -> Iterator[list[str]]:
    """The items of the block list under each occurrence of a key, each with the line end before it."""
    for opening in _opening(key).finditer(text):
        start, marker = opening.start(1) - 1, f"\n{opening[1]}- "
        end = _ending(len(opening[1])).search(text, start)
        yield [marker + item for item in text[start : end.start() if end else None].split(marker)[1:]]


@cache
def _opening(key: str) -> re.Pattern[str]:
    return re.compile(key + r" *(?:#.*)?\n(?: *(?:#.*)?\n)*( *)- ")


@cache
def _ending(indent: int) -> re.Pattern[str]:
    return re.compile(rf"\n(?! {{{indent}}}[ -]| *[#\n])")
