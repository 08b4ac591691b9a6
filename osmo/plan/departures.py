"""Whether the entry of a column that is gone holds anything that a person wrote."""

import re
from functools import cache

from osmo.graph.upstream import UpstreamIndex
from osmo.knowledge.dictionary import DICTIONARY
from osmo.knowledge.resolver import Resolver
from osmo.knowledge.statements import meta_fact, tag_fact, text_fact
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
        self._lines = cache(_lines_if_commented)
        self._said_now = UpstreamIndex(resolver.graph, self._facts_now)

    def own_work(self, known: Known, listed: ListedColumn) -> str:
        """What would be lost with the entry, in a word or two; empty if nothing."""
        config = {key: value for key, value in mapping(listed.data.get("config")).items() if key not in _INHERITABLE}
        others = {key: value for key, value in listed.data.items() if key not in _INHERITABLE} | config
        keys = {key for key, value in others.items() if value not in _EMPTY and not self._has_key(known, key, value)}
        if keys:
            return "tests" if keys & {"tests", "data_tests"} else str(min(keys, key=str))
        meaning = self._resolver.wording.meaning(listed.description, known.node)
        if listed.description and not self._is_copy(known, text_fact(meaning)):
            return "description"
        if not all(self._is_copy(known, tag_fact(tag)) for tag in listed.tags):
            return "tags"
        meta = (meta_fact(key, value) for key, value in listed.meta.items() if key != PROGENITOR)
        if not all(self._is_copy(known, fact) for fact in meta):
            return "meta"
        return "comment" if self._has_comment(known, listed) else ""

    def _is_copy(self, known: Known, fact: str) -> bool:
        history = self._resolver.history
        return (
            self._said_now.has(known.node, fact)
            or history.said_upstream(known.node, fact)
            or fact in history.facts(DICTIONARY, None)
        )

    def _has_key(self, known: Known, key: object, value: object) -> bool:
        if key not in known.settings.add_inheritance_for_specified_keys:
            return False
        ancestors = self._resolver.graph.ancestors([known.node])
        columns = (column for node in ancestors for column in self._knowledge[node].values())
        return any(column.listed and column.listed.data.get(str(key)) == value for column in columns)

    def _facts_now(self, node: str) -> set[str]:
        columns, meaning = self._knowledge[node].values(), self._resolver.wording.meaning
        return {
            *(text_fact(meaning(known.description.value, node)) for known in columns if known.description),
            *(tag_fact(tag) for known in columns for tag in known.tags),
            *(meta_fact(key, held.value) for known in columns for key, held in known.meta.items()),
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
