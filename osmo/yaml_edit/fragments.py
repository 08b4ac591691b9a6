"""Write new YAML text in a file's style. Lines end in LF here, whatever the file's own line endings are."""

from typing import Any

from osmo.yaml_edit.scalars import block_indicators, inline_text, inline_value
from osmo.yaml_edit.style import Style, Trait
from osmo.yaml_edit.values import Excerpt, Raw

_FLOW_LIST_WIDTH = 80


def sections(style: Style, mapping: dict[Any, Any]) -> str:
    gap: str = "\n" * style.of(Trait.SECTION_GAP)
    return gap.join(pair(style, key, value, 0) for key, value in mapping.items())


def pair(style: Style, key: Any, value: Any, column: int) -> str:
    name = _key(style, key, in_flow=False)
    if isinstance(value, Excerpt):
        return value.lines(name, column, style)
    return f"{' ' * column}{name}:{after_colon(style, key, value, column)}"


def item(style: Style, key: Any, value: Any, column: int) -> str:
    if isinstance(value, Excerpt):
        return value.lines("-", column, style)
    return f"{' ' * column}-{after_dash(style, key, value, column)}"


def after_colon(style: Style, key: Any, value: Any, column: int, anchor: str = "", quote: str = "") -> str:
    """Return the text that follows the colon of a key at `column`. `anchor` is empty or has the form ` &name`."""
    if isinstance(value, str):
        if indicators := block_indicators(value):
            indent = " " * (column + style.of(Trait.INDENT))
            lines = (f"{indent}{line}\n" if line else "\n" for line in value.removesuffix("\n").split("\n"))
            return f"{anchor} {indicators}\n{''.join(lines)}"
    elif isinstance(value, dict) and value:
        return f"{anchor}\n{_pairs(style, value, column + style.of(Trait.INDENT, key))}"
    elif isinstance(value, list | tuple) and value and not _suits_flow(style, key, value):
        return f"{anchor}\n{_items(style, key, value, column + style.of(Trait.DASH_OFFSET, key))}"
    return f"{anchor} {inline(style, key, value, quote=quote)}\n"


def after_dash(style: Style, key: Any, value: Any, column: int, anchor: str = "", quote: str = "") -> str:
    width = style.of(Trait.DASH_WIDTH, key)
    if isinstance(value, dict) and value:
        lines = _pairs(style, value, column + width)
    elif isinstance(value, list | tuple) and value and not _suits_flow(style, key, value):
        lines = _items(style, key, value, column + width)
    else:
        return f"{' ' * (width - 2)}{anchor} {inline(style, key, value, quote=quote)}\n"
    return f"{' ' * (width - 2)}{anchor}\n{lines}" if anchor else " " * (width - 1) + lines.lstrip(" ")


def inline(style: Style, key: Any, value: Any, in_flow: bool = False, quote: str = "") -> str:
    if isinstance(value, str):
        return inline_text(value, quote or style.of(Trait.QUOTE, key), style.of(Trait.NEEDED_QUOTE, key), in_flow)
    if isinstance(value, Raw):
        return value.text
    if isinstance(value, Excerpt):
        comments = "".join(f" {comment}\n  " for comment in value.comments())
        return comments + inline(style, key, value.value, in_flow)
    if isinstance(value, dict):
        return "{" + ", ".join(inline_pair(style, *member) for member in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(inline(style, key, member, in_flow=True) for member in value) + "]"
    return inline_value(value)


def inline_pair(style: Style, key: Any, value: Any) -> str:
    return f"{_key(style, key, in_flow=True)}: {inline(style, key, value, in_flow=True)}"


def key_gap(style: Style, key: Any, value: Any) -> int:
    """Return the number of blank lines before a new key below the top level."""
    opens_block = isinstance(value, dict) or (isinstance(value, list | tuple) and not _suits_flow(style, key, value))
    return (style.of(Trait.KEY_GAP, key) or 0) if opens_block else 0


def _key(style: Style, key: Any, in_flow: bool) -> str:
    if isinstance(key, str):
        return inline_text(key, None, style.of(Trait.NEEDED_QUOTE), in_flow)
    return inline(style, None, key, in_flow)


def _pairs(style: Style, mapping: dict[Any, Any], column: int) -> str:
    lines = (
        ("" if isinstance(value, str) else "\n" * key_gap(style, key, value)) + pair(style, key, value, column)
        for key, value in mapping.items()
    )
    return "".join(lines).lstrip("\n")


def _items(style: Style, key: Any, values: list[Any] | tuple[Any, ...], column: int) -> str:
    gap = "\n" * (style.of(Trait.ITEM_GAP, key) or 0)
    return gap.join(item(style, key, value, column) for value in values)


def _suits_flow(style: Style, key: Any, values: list[Any] | tuple[Any, ...]) -> bool:
    return (
        not style.of(Trait.BLOCK_LISTS, key)
        and not any(isinstance(value, dict | list | tuple | Excerpt) for value in values)
        and len(inline(style, key, values)) <= _FLOW_LIST_WIDTH
    )
