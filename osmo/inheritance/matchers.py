"""Decide which column names count as the same name, using the built-in matchers first and then those of plugins."""

import re
from collections.abc import Iterator
from itertools import chain, product

from osmo.knowledge.names import Names
from osmo.plugins import Plugins
from osmo.project.spelling import name_key, words
from osmo.settings.declarations import Settings


def _without_affixes(name: str, names: Names, settings: Settings) -> Iterator[str]:
    prefixes, suffixes = ("", *settings.prefix), ("", *settings.suffix)
    for prefix, suffix in product(prefixes, suffixes) if settings.prefix or settings.suffix else ():
        if name_key(name).startswith(name_key(prefix)) and name_key(name).endswith(name_key(suffix)):
            stem = name[len(prefix) : len(name) - len(suffix)].strip("_")
            yield from _in_any_case(stem, names) if stem else ()
        yield from _in_any_case(f"{prefix}{name}{suffix}", names)


def _similar(name: str, names: Names, cutoff: int) -> list[str]:
    from rapidfuzz import fuzz, process

    near = process.extract(name, names.all, scorer=fuzz.ratio, processor=_joined, score_cutoff=cutoff, limit=None)
    # Numbers must match: `address_line_1` and `address_line_2` are very similar, but never the same column.
    return [other for other, _, _ in near if re.findall(r"\d+", other) == re.findall(r"\d+", name)]


def _joined(name: str) -> str:
    return "_".join(words(name))


def _cased(name: str) -> object:
    # Symbols such as the `%` in `margin %`, or the dot in a struct field, make two names different.
    return words(name), re.sub(r"[\w -]", "", name), name.startswith("_")


def _in_any_case(name: str, names: Names) -> list[str]:
    return names.alike(name, name_key) + names.alike(name, _cased)


class Matcher:
    def __init__(self, names: Names, plugins: Plugins) -> None:
        self._names, self._plugins = names, plugins
        self._found: dict[object, tuple[str, ...]] = {}

    def matches(self, name: str, settings: Settings) -> tuple[str, ...]:
        """Return the names that mean the same as this one, best match first."""
        key = name, settings.prefix, settings.suffix, settings.fuzzy_match
        if key not in self._found:
            names = self._names
            found = [name, *_in_any_case(name, names), *_without_affixes(name, names, settings)]
            found += _similar(name, names, settings.fuzzy_match) if settings.fuzzy_match else ()
            answers = self._plugins.call("osmo_match", list, name=name, names=names, settings=settings)
            self._found[key] = tuple(dict.fromkeys(chain(found, *answers)))
        return self._found[key]

    def same(self, name: str, other: str, settings: Settings) -> bool:
        return name == other or other in self.matches(name, settings)
