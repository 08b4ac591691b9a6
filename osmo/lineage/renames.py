"""Columns that the SQL has renamed while their YAML entries still have the old name."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from functools import cache

from msgspec.structs import replace

from osmo.graph.graph import Graph
from osmo.lineage.trace import Column, Kind, Relation, Trace
from osmo.project import git
from osmo.project.compiler import Compiler
from osmo.project.listed import ListedColumn
from osmo.project.project import Project
from osmo.project.spelling import words

_ENDINGS = ("s", "es", "d", "ed", "ing")
_NO_VALUE = re.compile(r"(cast\s*\()?null\b.*", re.IGNORECASE)
Columns = dict[str, Column]


class Renames:
    def __init__(
        self,
        graph: Graph,
        traces: Mapping[str, Trace],
        compilers: Mapping[Project, Compiler],
        readable: Callable[[str], tuple[Relation, ...]],
    ) -> None:
        self._graph, self._traces, self._compilers, self._readable = graph, traces, compilers, readable
        self._since_commit = cache(self._then_and_now)
        self._columns = cache(lambda node: _by_name(traces[node]))
        self._vanished = cache(self._find_vanished)

    def applied(self, node: str, listed: list[ListedColumn]) -> list[ListedColumn]:
        """The same entries, each renamed one under its new name. Its `data` keeps the old."""
        trace = self._traces[node]
        if not listed or not trace.complete:
            return listed
        present, named = self._columns(node), {column.name.lower() for column in listed}
        gone = {name for name in named - present.keys() if "{" not in name and "." not in name}
        new = [name for name in present if name not in named and "." not in name]
        if not gone or not new:
            return listed
        renamed = one_to_one([(old, name) for name in new for old in self._former_names(node, name) & gone])
        then = self._since_commit(node)[0]
        candidates = defaultdict(list)
        for name in set(new).difference(renamed.values()):
            candidates[_outline(name)].append(name)
        alike = [
            (old, name)
            for old in gone - renamed.keys()
            for name in candidates[_outline(old)]
            if _is_reworded(old, name)
            # Two columns that stood side by side, here or in a parent, are not one.
            if not (old in then and name in then) and not self._stands_beside(old, present[name])
        ]
        renamed |= one_to_one(alike)
        return [_renamed(column, renamed, present) for column in listed]

    def _stands_beside(self, old: str, column: Column) -> bool:
        """Whether the column now reads another column of a parent that still has one of the old name."""
        edges = [edge for edge in column.edges if edge.kind != Kind.INDIRECT and edge.node in self._traces]
        parents = (self._columns(edge.node) for edge in edges)
        return all(edge.column.lower() != old for edge in edges) and any(old in columns for columns in parents)

    def _former_names(self, node: str, name: str) -> set[str]:
        """What a column was called at the last commit, here or where it is passed on from."""
        olds: set[str] = set()
        holders = [node]
        for holder in holders:
            then, now = self._since_commit(holder)
            if name in now and name not in then and (definition := definition_of(now[name])):
                found = self._vanished(holder).get(definition, set())
                olds |= found
                if found:
                    continue
            column = self._columns(holder).get(name) if holder in self._traces else None
            edges = [edge for edge in column.edges if edge.kind != Kind.INDIRECT] if column else []
            if all(edge.kind == Kind.SAME and edge.column.lower() == name for edge in edges):
                holders += {edge.node for edge in edges}.difference(holders)
        return olds

    def _find_vanished(self, node: str) -> dict[object, set[str]]:
        """The names that a model has lost since the last commit, by their definition."""
        then, now = self._since_commit(node)
        vanished = defaultdict(set)
        for name in then.keys() - now.keys():
            vanished[definition_of(then[name])].add(name)
        return vanished

    def _then_and_now(self, node_id: str) -> tuple[Columns, Columns]:
        """A model's columns at the last commit and now, both sketched without dbt; nothing if it is unchanged."""
        node, project = self._graph.nodes[node_id], self._graph.homes[node_id]
        path = project.file(node)
        if node.language != "sql" or not path.endswith(".sql") or path not in project.uncommitted_code:
            return {}, {}
        from osmo.lineage.sql.tracer import trace_sql

        renderer, relations = self._compilers[project].renderer, self._readable(node_id)
        then, now = (
            _by_name(trace_sql(renderer.sketch(node, code), project.manifest.adapter, relations))
            for code in (git.committed_text(project.root, path) or "", node.raw_code)
        )
        return then, now


def _by_name(trace: Trace) -> Columns:
    return {column.name.lower(): column for column in trace.columns}


def definition_of(column: Column) -> object:
    """What must be equal for two names to stand for one column. None where it could be anything."""
    if column.problem or (not column.edges and _NO_VALUE.fullmatch(column.expression)):
        return None
    is_bare = bool(column.edges) and re.fullmatch(r'[\w"`]*', column.expression)
    return frozenset(column.edges), "" if is_bare else column.expression.lower()


def one_to_one(pairs: list[tuple[str, str]]) -> dict[str, str]:
    olds, news = Counter(old for old, _ in pairs), Counter(new for _, new in pairs)
    return {old: new for old, new in pairs if olds[old] == news[new] == 1}


def _renamed(column: ListedColumn, renamed: dict[str, str], present: Columns) -> ListedColumn:
    holder, dot, field = column.name.partition(".")
    return (
        replace(column, name=present[renamed[holder.lower()]].name + dot + field)
        if holder.lower() in renamed
        else column
    )


def _outline(name: str) -> tuple[str, ...]:
    """What a rewording keeps: each word's first letter, and any word with a digit."""
    return tuple(sorted(word[0] if word.isalpha() else word for word in words(name)))


def _is_reworded(old: str, new: str) -> bool:
    """Nearly the same words, in any order."""
    left = list(words(new))
    if len(words(old)) != len(left):
        return False
    for word in sorted(words(old), key=lambda word: word not in left):
        partner = word if word in left else next((other for other in left if _is_variant(word, other)), None)
        if partner is None:
            return False
        left.remove(partner)
    return True


def _is_variant(first: str, second: str) -> bool:
    """Another ending, or a slip of the hand."""
    short, long = sorted((first, second), key=len)
    if len(short) < 3 or not (short + long).isalpha() or short[0] != long[0]:
        return False
    if long.startswith(short):
        return long[len(short) :] in _ENDINGS
    return len(short) > 4 and _is_slip(short, long)


def _is_slip(short: str, long: str) -> bool:
    """Swapped neighbours, or a lost vowel or double. `payer` is not `payee`, nor is `county` `country`."""
    place = next(place for place, (one, other) in enumerate(zip(short, long, strict=False)) if one != other)
    if len(short) == len(long):
        return short[place : place + 2] == long[place : place + 2][::-1] and short[place + 2 :] == long[place + 2 :]
    is_light = long[place] in "aeiou" or long[place] == long[place - 1] or len(short) > 7
    return is_light and short[place:] == long[place + 1 :]
