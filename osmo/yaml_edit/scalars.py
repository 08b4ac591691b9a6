"""Write a scalar so that YAML 1.1 and 1.2 both read back the same value."""

import json
import re
import sys
from datetime import date
from functools import lru_cache
from typing import Any

import yaml
from ruamel.yaml.resolver import implicit_resolvers
from yaml.representer import SafeRepresenter

# The characters that need an escape, apart from line feed and tab.
_SPECIAL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufeff\ufffe\uffff]")
_PLAIN_START = re.compile(r"""[^-?:,\[\]{}#&*!|>'"%@`\s.]|\.(?!\.\.)""")
_NOT_PLAIN = (": ", " #", "\n", "\t")
_NOT_PLAIN_IN_FLOW = re.compile(r"[,\[\]{}?:]")
_FOLDED_FROM = 40


@lru_cache(maxsize=65536)
def can_be_plain(text: str) -> bool:
    return not (
        not _PLAIN_START.match(text)
        or text.endswith((" ", ":"))
        or any(part in text for part in _NOT_PLAIN)
        or _SPECIAL.search(text)
        or any(pattern.match(text) for pattern in _typed_patterns(text[0]))
    )


@lru_cache(maxsize=65536)
def inline_text(text: str, quote: str | None, needed_quote: str, in_flow: bool = False) -> str:
    """Write a string on one line: in `quote` if given, or else plain if that is safe, or else in `needed_quote`."""
    if not quote and can_be_plain(text) and not (in_flow and _NOT_PLAIN_IN_FLOW.search(text)):
        return text
    if _SPECIAL.search(text):
        return _dumped(text, '"')
    suits_single = "'" not in text
    suits_double = '"' not in text and "\\" not in text
    prefers_single = (quote or needed_quote) == "'" if suits_single == suits_double else suits_single
    if prefers_single and "\n" not in text and "\t" not in text:
        return "'" + text.replace("'", "''") + "'"
    # JSON strings are valid YAML, and unlike the YAML emitters, `json` does not escape emoji.
    return json.dumps(text, ensure_ascii=False)


def inline_value(value: Any) -> str:
    """Write a value from PyYAML's safe loader that is not a string, a list or a mapping."""
    if value is None or isinstance(value, int | float | date):
        return str(SafeRepresenter().represent_data(value).value)
    return _dumped(value, None)


def block_indicators(text: str) -> str | None:
    """Return the header of a block scalar that holds `text` unchanged, or None if no block style suits it."""
    if "\n" not in text or text[0].isspace() or _SPECIAL.search(text):
        return None
    body = text.removesuffix("\n")
    if not body.rpartition("\n")[2].strip():
        return None
    if body == text:
        return "|-"
    return ">" if "\n" not in body and len(body) >= _FOLDED_FROM else "|"


@lru_cache(maxsize=256)
def _typed_patterns(initial: str) -> list[Any]:
    return [
        *(pattern for _, pattern in yaml.SafeLoader.yaml_implicit_resolvers.get(initial, ())),
        *(pattern for _, _, pattern, initials in implicit_resolvers if initial in initials),
    ]


def _dumped(value: Any, quote: str | None) -> str:
    text = yaml.safe_dump([value], default_style=quote, default_flow_style=True, allow_unicode=True, width=sys.maxsize)
    return text.strip()[1:-1]
