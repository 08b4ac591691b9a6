"""What "the same name" means: the built-in matchers, in order, and then those of plugins."""

import re
from collections.abc import Iterable, Iterator

from osmo.knowledge.names import Names
from osmo.plugins import Plugins, hookimpl
from osmo.project.spelling import words
from osmo.settings.declarations import Settings


class _Exact:
    @hookimpl
    def osmo_match(self, name: str) -> Iterable[str]:
        return [name]


class _Case:
    @hookimpl
    def osmo_match(self, name: str, names: Names) -> Iterable[str]:
        return _in_any_case(name, names)


class _Affixes:
    @hookimpl
    def osmo_match(self, name: str, names: Names, settings: Settings) -> Iterator[str]:
        if not settings.prefix and not settings.suffix:
            return
        prefixes, suffixes = ("", *settings.prefix), ("", *settings.suffix)
        for prefix, suffix in ((prefix, suffix) for prefix in prefixes for suffix in suffixes):
            if name.lower().startswith(prefix.lower()) and name.lower().endswith(suffix.lower()):
                stem = name[len(prefix) : len(name) - len(suffix)].strip("_")
                yield from _in_any_case(stem, names) if stem else ()
            yield from _in_any_case(f"{prefix}{name}{suffix}", names)


class _Fuzzy:
    @hookimpl
    def osmo_match(self, name: str, names: Names, settings: Settings) -> Iterable[str]:
        if not settings.fuzzy_match:
            return []
        from rapidfuzz import fuzz, process

        cutoff = settings.fuzzy_match
        near = process.extract(name, names.all, scorer=fuzz.ratio, processor=_joined, score_cutoff=cutoff, limit=None)
        # `address_line_1` and `address_line_2` are as alike as names get, and never the same.
        return [other for other, _, _ in near if re.findall(r"\d+", other) == re.findall(r"\d+", name)]


def _joined(name: str) -> str:
    return "_".join(words(name))


def _cased(name: str) -> object:
    # Marks such as the `%` of `margin %`, or the dot of a field, set names apart.
    return words(name), re.sub(r"[\w -]", "", name), name.startswith("_")


def _in_any_case(name: str, names: Names) -> list[str]:
    return names.alike(name, str.lower) + names.alike(name, _cased)


def builtin_matchers() -> list[object]:
    return [_Exact(), _Case(), _Affixes(), _Fuzzy()]


class Matcher:
    def __init__(self, names: Names, plugins: Plugins) -> None:
        self._names, self._plugins = names, plugins
        self._found: dict[object, tuple[str, ...]] = {}

    def namesakes(self, name: str, settings: Settings) -> tuple[str, ...]:
        """The names that mean the same as this one, best first."""
        key = name, settings.prefix, settings.suffix, settings.fuzzy_match
        if key not in self._found:
            answers = self._plugins.call("osmo_match", list, name=name, names=self._names, settings=settings)
            self._found[key] = tuple(dict.fromkeys(other for answer in answers for other in answer))
        return self._found[key]

    def same(self, name: str, other: str, settings: Settings) -> bool:
        return name == other or other in self.namesakes(name, settings)
