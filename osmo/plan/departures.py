"""Whether the entry of a column that is gone holds anything that a person wrote."""

import re
from collections.abc import Callable
from functools import cache

from osmo.knowledge.dictionary import DICTIONARY
from osmo.knowledge.resolver import Resolver
from osmo.knowledge.values import Knowledge, Known
from osmo.plan.wishes import PROGENITOR
from osmo.project.folder import mapping
from osmo.project.listed import ListedColumn
from osmo.project.project import Project

_INHERITABLE = {"name", "data_type", "quote", "description", "tags", "meta", "config"}
_EMPTY: tuple[object, ...] = (None, "", [], {})


class Departures:
    def __init__(self, resolver: Resolver, knowledge: Knowledge) -> None:
        self._resolver, self._knowledge = resolver, knowledge
        self._lines, self._values = cache(_lines_if_commented), cache(self._find_values)
        self._ancestors = cache(lambda node: resolver.graph.ancestors([node]))

    def own_work(self, known: Known, listed: ListedColumn) -> str:
        """What would be lost with the entry, in a word or two; empty if nothing."""
        config = {key: value for key, value in mapping(listed.data.get("config")).items() if key not in _INHERITABLE}
        others = {key: value for key, value in listed.data.items() if key not in _INHERITABLE} | config
        if keys := {
            key for key, value in others.items() if value not in _EMPTY and not self._has_key(known, key, value)
        }:
            return "tests" if keys & {"tests", "data_tests"} else str(min(keys, key=str))
        if listed.description and not self._has_text(known, listed.description):
            return "description"
        if not all(self._has_tag(known, tag) for tag in listed.tags):
            return "tags"
        if not all(self._has_meta(known, key, value) for key, value in listed.meta.items() if key != PROGENITOR):
            return "meta"
        return "comment" if self._has_comment(known, listed) else ""

    def _has_text(self, known: Known, text: str) -> bool:
        history, meaning = self._resolver.history, self._resolver.wording.meaning(text, known.node)
        return self._upstream(known, ("text", meaning), lambda node: history.said_text(node, None, text, known.node))

    def _has_tag(self, known: Known, tag: str) -> bool:
        return self._upstream(known, ("tag", tag), lambda node: self._resolver.history.said_tag(node, None, tag))

    def _has_meta(self, known: Known, key: object, value: object) -> bool:
        history = self._resolver.history
        return self._upstream(known, (key, repr(value)), lambda node: history.said_meta(node, None, key, value))

    def _has_key(self, known: Known, key: object, value: object) -> bool:
        if key not in known.settings.add_inheritance_for_specified_keys:
            return False
        columns = (column for node in self._ancestors(known.node) for column in self._knowledge[node].values())
        return any(column.listed and column.listed.data.get(str(key)) == value for column in columns)

    def _upstream(self, known: Known, value: tuple[object, str], had: Callable[[str], bool]) -> bool:
        ancestors = self._ancestors(known.node)
        return any(value in self._values(node) for node in ancestors) or any(map(had, (*ancestors, DICTIONARY)))

    def _find_values(self, node: str) -> set[tuple[object, str]]:
        columns, meaning = self._knowledge[node].values(), self._resolver.wording.meaning
        return {
            *(("text", meaning(known.description.value, node)) for known in columns if known.description),
            *(("tag", tag) for known in columns for tag in known.tags),
            *((key, repr(held.value)) for known in columns for key, held in known.meta.items()),
        }

    def _has_comment(self, known: Known, listed: ListedColumn) -> bool:
        project = self._resolver.graph.homes[known.node]
        entry = project.entry(self._resolver.graph.nodes[known.node])
        assert entry
        lines = self._lines(project, entry.file)
        if not lines:
            return False
        first, last = project.document(entry.file).span(listed.at)
        text = "\n".join(lines[first - 1 : last])
        above, below = lines[first - 2] if first > 1 else "", lines[last] if last < len(lines) else ""
        is_nested_below = re.match(r" *#", below) and below.index("#") > len(text) - len(text.lstrip(" "))
        return text.count("#") > repr(listed.data).count("#") or above.lstrip().startswith("#") or bool(is_nested_below)


def _lines_if_commented(project: Project, file: str) -> list[str]:
    text = project.text(file)
    return text.split("\n") if "#" in text else []
