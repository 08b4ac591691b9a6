"""Tell the SQL of a model's source text from its Jinja tags, strings and comments."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_OPENING = re.compile(
    r"\{#.*?#\}|\{%[-+]?\s*raw\s*[-+]?%\}(?P<raw>.*?)\{%[-+]?\s*endraw\s*[-+]?%\}|(?P<tag>\{[{%])", re.DOTALL
)
_IN_TAG = re.compile(r"""(?P<string>'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")|%\}|[{}]""", re.DOTALL)
_SQL_COMMENT = re.compile(r"('(?:[^'\n]|'')*')|--[^\n]*|/\*.*?\*/", re.DOTALL)
# A string after this names a node or a variable, and never a column.
_NAMING_CALL = re.compile(r"""(?:\b(?:env_)?var\s*\(|\b(?:ref|source)\s*\((?:\s*['"][^'"]*['"]\s*,)?)\s*\Z""")


class Tag(NamedTuple):
    start: int
    end: int
    # The range of each string, with its quotes.
    strings: list[tuple[int, int]]


class Word(NamedTuple):
    """An occurrence of a word in the source text."""

    start: int
    end: int
    # The end of its tag, if it is in a Jinja string.
    tag_end: int = 0


def word_pattern(*words: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w$])(?:{'|'.join(map(re.escape, words))})(?![\w$])", re.IGNORECASE)


def split(code: str) -> tuple[str, list[Tag]]:
    """Return the code with spaces in place of its Jinja, and its tags. Comments are not tags."""
    parts, tags, done = [], [], 0
    while found := _OPENING.search(code, done):
        end = found.end()
        if found["tag"]:
            tags.append(_tag(code, found.start()))
            end = tags[-1].end
        inside = " " * (found.start("raw") - found.start()) + found["raw"] if found["raw"] else ""
        parts += [code[done : found.start()], inside.ljust(end - found.start())]
        done = end
    return "".join(parts) + code[done:], tags


def find_words(code: str, pattern: re.Pattern[str]) -> Iterator[Word]:
    """Yield the matches in the SQL and in Jinja's strings. Those in SQL's comments and strings are included."""
    sql, tags = split(code)
    yield from (Word(*found.span()) for found in pattern.finditer(sql))
    for tag in tags:
        for start, end in tag.strings:
            matches = list(pattern.finditer(code, start + 1, end - 1))
            if matches and not _NAMING_CALL.search(code, tag.start, start):
                yield from (Word(*found.span(), tag.end) for found in matches)


def without_prose(sql: str) -> str:
    """Put spaces in place of comments and strings."""
    return _SQL_COMMENT.sub(lambda found: " " * len(found[0]), sql)


def without_quoted_tags(code: str) -> str:
    """Put spaces in place of each `{{ }}` that stands inside a SQL string."""
    sql, tags = split(code)
    strings = [found.span() for found in _SQL_COMMENT.finditer(sql) if found[1]]
    for start, end, _ in tags:
        if code.startswith("{{", start) and any(opening < start and end < closing for opening, closing in strings):
            code = code[:start] + sql[start:end] + code[end:]
    return code


def strings_in(sql: str) -> list[str]:
    return [text for text in _SQL_COMMENT.findall(sql) if text]


def _tag(code: str, start: int) -> Tag:
    strings, depth = [], 0
    for found in _IN_TAG.finditer(code, start + 2):
        if found["string"]:
            strings.append(found.span())
        elif not depth and found[0] != "{":
            return Tag(start, min(found.start() + 2, len(code)), strings)
        else:
            depth += 1 if found[0] == "{" else -1
    return Tag(start, len(code), strings)
