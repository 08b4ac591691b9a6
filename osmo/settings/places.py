"""Read the settings from one place: a settings file, vars, a config or a meta."""

import re
from collections.abc import Mapping
from difflib import get_close_matches
from functools import cache
from typing import Any, NamedTuple, get_args

import msgspec

from osmo.errors import OsmoError, suggestion
from osmo.settings.declarations import Declaration, Level, Words, declarations

Given = dict[str, Any]
OWN_KEY = "osmo"
OSMOSIS_KEYS = ("dbt-osmosis", "dbt_osmosis")
_OPTION_KEYS = ("dbt-osmosis-options", "dbt_osmosis_options")
_LEVELS = get_args(Level)
# A setting's first two spellings have a dbt-osmosis prefix, and the other two are bare. The lowest rank wins.
_SPELLINGS_EACH = 4
_BARE_RANKS = (2, 3)


class _Hit(NamedTuple):
    rank: int
    declaration: Declaration
    value: object


def own_settings(place: object, where: str, level: Level) -> Given:
    """Read `osmo.yml` or a `meta.osmo`, where every key must be a setting."""
    if place is None:
        return {}
    if not isinstance(place, dict):
        raise OsmoError(f"{where}: osmo's settings must be a mapping of names to values.")
    given = {}
    for key, value in place.items():
        declaration = declarations().get(str(key).lower().replace("-", "_"))
        if declaration is None:
            hint = suggestion(str(key), (known.key for known in declarations().values()))
            raise OsmoError(f"{where}: '{key}' is not a setting.{hint}")
        if not _is_allowed_at(declaration, level):
            proper = "in osmo.yml" if declaration.about.level == "project" else "on a model or a folder"
            raise OsmoError(f"{where}: '{key}' cannot be set on a {level}. Set it {proper}.")
        if value is not None:
            given[declaration.name] = _converted(declaration, value, where)
    return given


def osmosis_settings(place: Mapping[str, Any], where: str, level: Level, *, bare: bool) -> Given:
    """Read settings from a place that dbt-osmosis reads, which may also hold other tools' keys."""
    found = [hit for hit in _hits(place, 0) if bare or hit.rank not in _BARE_RANKS]
    for depth, key in enumerate(_OPTION_KEYS, start=1):
        if isinstance(options := place.get(key), dict):
            found += _hits(options, depth * _SPELLINGS_EACH)
    given = {}
    for rank, declaration, value in sorted(found, key=lambda hit: -hit.rank):
        if value is None or not _is_allowed_at(declaration, level):
            continue
        try:
            given[declaration.name] = _converted(declaration, value, where)
        except OsmoError:
            # Assume that a bare key belongs to another tool, unless its value looks like a misspelt choice.
            if rank not in _BARE_RANKS or get_close_matches(str(value).lower(), _choices(declaration), cutoff=0.7):
                raise
    return given


def _hits(place: Mapping[str, Any], first_rank: int) -> list[_Hit]:
    spellings = _spellings()
    known = ((*spellings[key], value) for key, value in place.items() if key in spellings)
    return [_Hit(first_rank + rank, declaration, value) for rank, declaration, value in known]


def misspellings(options: object, where: str, allowed: tuple[str, ...] = ()) -> list[str]:
    """Return a notice for each key that dbt-osmosis would ignore, in a place that holds only its settings."""
    return [
        f"{where}: '{key}' {_why_ignored(str(key))}"
        for key in (options if isinstance(options, dict) else ())
        if key not in _spellings() and key not in (*_OPTION_KEYS, *OSMOSIS_KEYS, *allowed)
    ]


def _why_ignored(key: str) -> str:
    if key.replace("-", "_") in declarations():
        return "has no effect there. Set it in osmo.yml or under meta.osmo."
    known = (*_spellings(), *_OPTION_KEYS, *OSMOSIS_KEYS)
    return f"is not a setting and has no effect.{suggestion(key, known)}"


def misspelt_options(place: Mapping[str, Any], where: str) -> list[str]:
    prefixed = {key: None for key in place if str(key).startswith(OSMOSIS_KEYS)}
    found = (prefixed, *(place.get(key) for key in _OPTION_KEYS))
    return [
        notice for options in found if options for notice in misspellings(options, where, ("dbt_osmosis_default_path",))
    ]


def may_hold_settings(place: Mapping[str, Any]) -> bool:
    """Rule out most configs and metas with a quick test."""
    return any(map(_may_be_setting, place))


@cache
def _may_be_setting(key: object) -> bool:
    return key == OWN_KEY or key in _spellings() or str(key).startswith(OSMOSIS_KEYS)


def is_setting(key: object) -> bool:
    """Return whether a key of a column's meta is meant for osmo."""
    if key in _spellings():
        return _spellings()[str(key)][1].about.level == "column"
    return key == OWN_KEY or str(key).startswith((*OSMOSIS_KEYS, "osmosis_"))


@cache
def _spellings() -> dict[Any, tuple[int, Declaration]]:
    return {
        spelling: (order, declaration)
        for name, declaration in declarations().items()
        if declaration.about.osmosis
        for order, spelling in enumerate(
            (f"dbt-osmosis-{declaration.key}", f"dbt_osmosis_{name}", declaration.key, name)
        )
    }


def _is_allowed_at(declaration: Declaration, level: Level) -> bool:
    return _LEVELS.index(declaration.about.level) >= _LEVELS.index(level)


def _choices(declaration: Declaration) -> list[str]:
    hint = declaration.type.__origin__
    return [choice for part in (hint, *get_args(hint)) for choice in get_args(part) if isinstance(choice, str)]


def _converted(declaration: Declaration, value: object, where: str) -> Any:
    hint = declaration.type.__origin__
    if hint == Words and isinstance(value, str):
        value = [value]
    if str(value).lower() in _choices(declaration):
        value = str(value).lower()
    try:
        converted = msgspec.convert(value, declaration.type, strict=False)
        if declaration.name == "column_ignore_patterns":
            for pattern in converted:
                re.compile(pattern)
    except (msgspec.ValidationError, re.error) as error:
        choices = _choices(declaration)
        remedy = f"Use one of: {', '.join(choices)}" if choices else str(error).replace("`", "")
        raise OsmoError(f"{where}: {value!r} is not a valid value for '{declaration.key}'. {remedy}.") from None
    return converted
