"""Stop a description from propagating where it would become false."""

import re
from collections.abc import Set
from functools import lru_cache

from osmo.inheritance.values import ResolvedColumn
from osmo.lineage.lineage import Lineage
from osmo.lineage.trace import Column, Route

_CAST_TYPES = {
    Route.CAST_TO_DATE: ("date", "date32"),
    Route.CAST_TO_TIME: ("time", "timetz", "time without time zone", "time with time zone"),
    Route.CAST_TO_BOOLEAN: ("boolean", "bool", "bit"),
}
_ROW = r"(?:row|record|entry|entries)s?"
_ABOUT_ROWS = re.compile(
    r"\b(?:primary[ _-]?key|(?:surrogate|unique|synthetic|composite) key|pk|grain"
    rf"|(?:each|every|per|one|this) (?:\w+ )?{_ROW}"
    r"|(?:this|current) (?:table|model|view|dimension|mart)"
    rf"|(?:{_ROW}|id|identifier|key) (?:in|of|for) the (?:table|model))\b",
    re.IGNORECASE,
)
_ABOUT_ROLE = re.compile(
    r"\b(?:foreign[ _-]?key|fk|(?:joined|looked up|carried) (?:in )?from"
    r"|from (?:the |a )?(?:dimension|lookup) table)\b",
    re.IGNORECASE,
)
_SNAKE_CASE = re.compile(r"\b[^\W_]*_\w+")


@lru_cache(maxsize=1 << 14)
def is_about_rows(meaning: str) -> bool:
    """Return whether a description is about the rows of its own table, as "the primary key" and "each row" are."""
    return bool(_ABOUT_ROWS.search(meaning))


def stays_below(meaning: str, model: str, models: Set[str]) -> bool:
    """Return whether a description is true only of its own model, and so not of the column that it comes from.

    A text that names any of the `models` tells where its own model takes the value from, or what it is joined to.
    """
    lowered, model = meaning.lower(), model.lower()
    # A name of one word, such as `orders`, is mostly just that word.
    is_named = model in lowered and re.search(rf"\b{re.escape(model)}`? (?:model|table|mart|view)\b", lowered)
    return bool(is_named) or _is_about_table(meaning) or not models.isdisjoint(_SNAKE_CASE.findall(lowered))


@lru_cache(maxsize=1 << 14)
def _is_about_table(meaning: str) -> bool:
    return is_about_rows(meaning) or bool(_ABOUT_ROLE.search(meaning))


def stops_text(traced: Column, source: ResolvedColumn, keeps_name: bool, meaning: str, lineage: Lineage) -> bool:
    route = traced.route
    if is_about_rows(meaning) and route & (Route.JOIN | Route.FAN_OUT):
        return True
    if keeps_name:
        return False
    return Route.SELF_JOIN in route or any(
        cast in route and not _has_type(source, cast, lineage) for cast in _CAST_TYPES
    )


def _has_type(column: ResolvedColumn, cast: Route, lineage: Lineage) -> bool:
    """Check a column's type by a cast, its table or its YAML, or else check the column that it passes through."""
    while not (column.traced and cast in column.traced.route):
        declared = column.listed.data_type if column.listed else ""
        if data_type := lineage.data_type(column.node, column.name) or declared:
            return str(data_type).lower() in _CAST_TYPES[cast]
        if len(column.inherits_from) != 1 or not column.traced or column.traced.expression.partition("(")[1]:
            return False
        column = column.inherits_from[0]
    return True
