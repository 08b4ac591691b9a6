from collections.abc import Callable
from typing import Any

from msgspec import Struct

from osmo.yaml_edit.style import Style


class Raw(Struct, frozen=True):
    """YAML text that is written as it is, such as an alias."""

    text: str


class Excerpt(Struct, frozen=True):
    """A value along with the original text of its key or item."""

    value: Any
    # Returns the entry's lines, given a key (or a dash), a column and a style.
    lines: Callable[[str, int, Style], str]
    # A flow collection cannot hold those lines, so it gets the value and these comments instead.
    comments: Callable[[], list[str]]


def same(left: Any, right: Any) -> bool:
    """Compare strictly: `True`, `1` and `1.0` all differ, and NaN equals NaN."""
    if left is right:
        return True
    if isinstance(left, str) and isinstance(right, str):
        return left == right
    if isinstance(left, Excerpt):
        return same(left.value, right)
    if isinstance(right, Excerpt):
        return same(left, right.value)
    if isinstance(left, dict):
        return (
            isinstance(right, dict)
            and left.keys() == right.keys()
            and all(map(same, left.values(), map(right.__getitem__, left)))
        )
    if isinstance(left, list | tuple):
        return isinstance(right, list | tuple) and len(left) == len(right) and all(map(same, left, right))
    return type(left) is type(right) and bool(left == right or (left != left and right != right))
