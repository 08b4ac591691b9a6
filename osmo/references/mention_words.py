"""Find the column names inside the text of a mention."""

import re
from collections.abc import Callable, Iterator, Sequence

from osmo.lineage.trace import Relation, Trace
from osmo.project.manifest import Node
from osmo.project.spelling import name_key
from osmo.project.yaml_columns import unquoted
from osmo.references.entries import LIGHTDASH
from osmo.references.following import Change, Following
from osmo.references.jinja_text import Word, find_words, word_pattern
from osmo.references.mention import MASK, QUERY_START, Mention, as_query, header_of, masked

_NAME = re.compile(r"\s*[^\W\d][\w$]*\s*")
_INTERVAL = re.compile(r"_(?:raw|second|minute|hour|day|week|month|quarter|year)(?:_of_\w+|_name|_num)?$")
_SQL_MARK = re.compile(r"[{(|+:']|\s[-*/]\s")
_KEYWORD = re.compile(r"true|false|null|current_\w+|local\w*time\w*|sysdate", re.IGNORECASE)
_FIRST_LINE = re.compile(r"\s*[^\r\n]*")


def names_in(mention: Mention, node: Node, trace: Callable[[str, Sequence[Relation]], Trace]) -> list[str]:
    """Return the names in the text that must be columns of the node."""
    text = mention.text
    if mention.form == "expression" and not _is_name(text):
        traced = trace(*as_query(text, Relation(mention.node, (), (), False)))
        return [name for _, name in traced.unlisted if not MASK.fullmatch(name)]
    if mention.form == "header":
        return header_of(text)
    if mention.form == "lightdash":
        # A field may also be a metric or an additional dimension, which the entry defines as a key.
        entry = mention.project.entry(node)
        keys = set(re.findall(r"'(\w+)': ", repr(entry.data))) if entry else set()
        fields = (text[start:end] for start, end in _lightdash_spans(mention, node.name))
        return [field for field in fields if field not in keys and _without_interval(field) == name_key(field)]
    # A column's name may be any expression, for the sake of its tests.
    is_name = mention.form not in ("query", "hook", "origin") and not _SQL_MARK.search(text)
    return [unquoted(text.strip())] if is_name else []


def changes_in(mention: Mention, model: str, name: str, new: str, adapter: str) -> dict[Word, Change] | None:
    """Return each word that stands for the column, with what a new name does to it, or None if that is not known."""
    text, pattern = mention.text, word_pattern(name)
    if not pattern.search(text):
        return {}
    if mention.form == "hook" or (mention.form == "expression" and _is_in_jinja(text, pattern)):
        return None
    if mention.form == "query" or (mention.form == "expression" and not _is_name(text)):
        return _sql_changes(mention, name, new, adapter)
    spans = [found.span() for found in pattern.finditer(text)]
    if mention.form == "lightdash":
        spans = [
            (start, start + len(name))
            for start, end in _lightdash_spans(mention, model)
            if _is_of(text[start:end], name)
        ]
    elif mention.form == "header":
        line = _FIRST_LINE.match(text)
        cells = (found for found in re.finditer(r"[^,]+", line[0] if line else ""))
        starts = [cell.span() for cell in cells if name_key(cell[0].strip('\ufeff \r\n"')) == name_key(name)]
        spans = [span for span in spans if any(start <= span[0] < end for start, end in starts)]
    elif mention.form == "origin":
        spans = spans[-1:] if name_key(text).endswith(f".{name_key(name)}") else []
    else:
        # The rest of a dotted name is a struct's field.
        spans = spans[:1] if f"{name_key(unquoted(text.strip()))}.".startswith(f"{name_key(name)}.") else []
    return {Word(*span): Change("rename") for span in spans}


def _is_name(text: str) -> bool:
    return bool(_NAME.fullmatch(text)) and not _KEYWORD.fullmatch(text.strip())


def _is_in_jinja(text: str, pattern: re.Pattern[str]) -> bool:
    return any(word.tag_end for word in find_words(text, pattern))


def _sql_changes(mention: Mention, name: str, new: str, adapter: str) -> dict[Word, Change] | None:
    from osmo.lineage.sql.names import find_names

    is_query = mention.form == "query"
    sql, relations = (
        (masked(mention.text), []) if is_query else as_query(mention.text, Relation(mention.node, (), (), False))
    )
    names = find_names(sql, adapter, relations, name)
    if not names or any(read.is_unclear for read in names.reads):
        return None
    following, shift = Following(names, {mention.node}, range(len(sql) + 1)), 0 if is_query else len(QUERY_START)
    following.force(names.output, True, at_origin=True)
    following.align_unions(may_spread=False)
    changes = following.changes(new)
    if any(change.action != "rename" for change in changes.values()):
        return None
    return {Word(place - shift - len(name), place - shift): change for place, change in changes.items()}


def _lightdash_spans(mention: Mention, model: str) -> Iterator[tuple[int, int]]:
    for found in LIGHTDASH.finditer(mention.text):
        if found[1] == model or (not found[1] and mention.owner.node == mention.node):
            yield found.span(2 if found[2] else 3)


def _is_of(field: str, column: str) -> bool:
    return name_key(column) in (name_key(field), _without_interval(field))


def _without_interval(field: str) -> str:
    """Lightdash gives a date column a field for each interval, such as `created_at_month`."""
    return _INTERVAL.sub("", name_key(field))
