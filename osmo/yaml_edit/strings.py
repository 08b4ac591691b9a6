"""Change words inside strings and keys, and keep their quotes, folding and escapes."""

import re
from collections.abc import Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from typing import Any

from osmo.yaml_edit.document import Document, Splice
from osmo.yaml_edit.editor import edit
from osmo.yaml_edit.edits import Location, Relocate, Set
from osmo.yaml_edit.nodes import Scalar, block_header, resolved
from osmo.yaml_edit.reading import BOM, load, load_if_valid

Strings = Mapping[Location, str]
_TOKEN = re.compile(r"\w+|\W")


def with_strings(text: str, values: Strings, keys: Strings, additions: Sequence[Set], name: str) -> str:
    """Give these strings and keys new texts, and add keys. All locations are those before the change."""
    text = edit(text, additions, name)
    data, document = load(text, name), Document(text, name)
    splices = {splice for at, value in values.items() for splice in _value_splices(document, at, value)}
    splices |= {splice for at, key in keys.items() for splice in _key_splices(document, at, key)}
    spliced = BOM * text.startswith(BOM) + document.spliced(splices)
    # `repr` also compares the order of keys, and takes NaN as equal to itself.
    if repr(load_if_valid(spliced)) == repr(_changed(data, (), values, keys)):
        return spliced
    # The word needs quotes, or an anchor would carry it into another entry.
    moves = [Relocate(at, (*at[:-1], key)) for at, key in keys.items()]
    return edit(text, [*moves, *(Set(at, value) for at, value in values.items())], name)


def _changed(data: Any, at: Location, values: Strings, keys: Strings) -> Any:
    if isinstance(data, dict):
        return {keys.get((*at, key), key): _changed(value, (*at, key), values, keys) for key, value in data.items()}
    if isinstance(data, list):
        return [_changed(value, (*at, index), values, keys) for index, value in enumerate(data)]
    return values.get(at, data)


def _value_splices(document: Document, at: Location, value: str) -> Iterator[Splice]:
    node = resolved(document.path(at)[-1].node)
    if isinstance(node, Scalar):
        start = node.start + (len(node.anchor) + 1 if node.anchor else 0)
        start = document.next_line(block_header(document.text, node)[1]) if node.is_block else start
        yield from _splices(document.text, start, node.end, node.text, value)


def _key_splices(document: Document, at: Location, key: str) -> Iterator[Splice]:
    entry = document.path(at)[-1]
    return _splices(document.text, entry.start, entry.mark, str(entry.key), key)


def _splices(text: str, start: int, end: int, old: str, new: str) -> Iterator[Splice]:
    """Find each changed word by counting its occurrences, which are the same in a string and in its YAML."""
    before, after = _TOKEN.findall(old), _TOKEN.findall(new)
    for tag, first, last, new_first, new_last in SequenceMatcher(None, before, after, autojunk=False).get_opcodes():
        if tag == "equal":
            continue
        if first == last and first:
            first, new_first = first - 1, new_first - 1
        part = re.compile(re.escape("".join(before[first:last])))
        found = list(part.finditer(text, start, end))
        if (count := len(part.findall("".join(before[:first])))) < len(found):
            yield Splice(*found[count].span(), "".join(after[new_first:new_last]))
