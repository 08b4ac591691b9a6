"""Resolve node selections: dbt's common selectors, and file paths from a shell or the pre-commit hook."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from fnmatch import fnmatchcase, translate
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct

from osmo.errors import OsmoError, suggestion

if TYPE_CHECKING:
    from osmo.graph.graph import Graph
    from osmo.progress import Warn
from osmo.project.manifest import Node
from osmo.project.project import Project

_OPERATORS = re.compile(r"(?:(\d*)(\+))?(.+?)(?:(\+)(\d*))?")
_METHOD = re.compile(r"([a-z_.]{2,}):(.*)")


class Selection(Struct, frozen=True):
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    # Prefixes of the fqn, without the project name. They narrow what `include` selects.
    fqns: tuple[str, ...] = ()


def select(graph: Graph, selection: Selection, ask_dbt: Callable[[list[str]], set[str]]) -> set[str]:
    """Return the selected node ids. `ask_dbt` resolves selectors that only dbt knows, such as `state:modified`."""
    finder = _Finder(graph, ask_dbt)
    chosen = finder.union(selection.include) if selection.include else set(graph.nodes)
    if selection.fqns:
        chosen &= set().union(*map(finder.by_fqn, selection.fqns))
    return chosen - finder.union(selection.exclude)


def excluded_nodes(graph: Graph, project: Project, ask_dbt: Callable[[list[str]], set[str]], warn: Warn) -> set[str]:
    """A selector that matches nothing any more is only a notice, so that deleting a model does not stop osmo."""
    finder, settings = _Finder(graph, ask_dbt), project.settings

    def matching(key: str, selectors: Sequence[str]) -> Iterator[str]:
        for selector in selectors:
            path = project.root / selector
            try:
                yield from finder.union([str(path) if "/" in selector and os.path.lexists(path) else selector])
            except OsmoError as error:
                warn(f"osmo.yml: {key}: {error}")

    own = {node for node, holder in graph.project_of.items() if holder is project}
    included = set(matching("include", settings.include)) if settings.include else own
    return (own - included) | own.intersection(matching("exclude", settings.exclude))


def names_of(node: Node) -> set[str]:
    names = {node.id, node.id.partition(".")[2], node.name, node.label, f"{node.package}.{node.name}"}
    return names | {f"{node.name}_v{node.version}"} if node.version else names


def find_node(graph: Graph, name: str) -> Node:
    """Return the one node with this name. Prefer a model to a source, and the latest version to older ones."""
    wanted = name.removeprefix("source:").lower()
    found = [node for node in graph.nodes.values() if wanted in map(str.lower, names_of(node))]
    if not found:
        raise _unknown(graph, name)

    def preference(node: Node) -> tuple[bool, ...]:
        is_kind = bool(node.source) == name.startswith("source:")
        is_near = graph.project_of[node.id] is graph.home
        return name in names_of(node), is_kind, node.latest, node.package == graph.project_of[node.id].name, is_near

    best = max(map(preference, found))
    found = [node for node in found if preference(node) == best]
    if len(found) > 1:
        raise OsmoError(f"'{name}' could be {' or '.join(sorted(node.id for node in found)[:5])}. Give the full id.")
    return found[0]


def find_subject(graph: Graph, subject: str) -> tuple[Node, str]:
    """Split `MODEL.COLUMN` into a node and a column name, which may be empty. Either part may contain dots."""
    if name := names_node(graph, subject):
        return find_node(graph, name), subject[len(name) + 1 :]
    raise _unknown(graph, subject.rpartition(".")[0] or subject)


def names_node(graph: Graph, subject: str) -> str:
    """Return the longest start of a dotted name that names a node, or "" if none does."""
    names, parts = {name.lower() for node in graph.nodes.values() for name in names_of(node)}, subject.split(".")
    starts = (".".join(parts[:length]) for length in range(len(parts), 0, -1))
    return next((name for name in starts if name.removeprefix("source:").lower() in names), "")


def _unknown(graph: Graph, name: str) -> OsmoError:
    hint = suggestion(name, {label for node in graph.nodes.values() for label in (node.name, node.label)})
    return OsmoError(f"No enabled model, seed, snapshot or source matches '{name}'.{hint}")


class _Finder:
    def __init__(self, graph: Graph, ask_dbt: Callable[[list[str]], set[str]]) -> None:
        self._graph, self._ask_dbt = graph, ask_dbt

    def union(self, selectors: Sequence[str]) -> set[str]:
        terms = [term for selector in selectors for term in ([selector] if _is_path(selector) else selector.split())]
        for_dbt = [term for term in terms if self._needs_dbt(term)]
        chosen = self._ask_dbt(for_dbt) & self._graph.nodes.keys() if for_dbt else set()
        for term in terms:
            if term not in for_dbt:
                chosen |= set.intersection(*map(self._expanded, [term] if _is_path(term) else term.split(",")))
        return chosen

    def by_fqn(self, prefix: str) -> set[str]:
        parts = tuple(prefix.split("."))
        found = {node.id for node in self._graph.nodes.values() if node.fqn[1 : len(parts) + 1] == parts}
        if not found:
            known = {".".join(node.fqn[1 : len(parts) + 1]) for node in self._graph.nodes.values()}
            raise OsmoError(f"No node's fqn starts with '{prefix}'.{suggestion(prefix, known)}")
        return found

    def _needs_dbt(self, term: str) -> bool:
        methods = (_METHOD.fullmatch(part.lstrip("+0123456789")) for part in term.split(","))
        foreign = "@" in term or any(found and found[1] not in ("tag", "source", "path") for found in methods)
        return foreign and not _is_path(term)

    def _expanded(self, term: str) -> set[str]:
        parsed = _OPERATORS.fullmatch(term)
        if not parsed or _is_path(term):
            return self._matching(term)
        above, upward, core, downward, below = parsed.groups()
        found = self._matching(core)
        ancestors = self._graph.ancestors(found, int(above) if above else None) if upward else set()
        descendants = self._graph.descendants(found, int(below) if below else None) if downward else set()
        return found | ancestors | descendants

    def _matching(self, core: str) -> set[str]:
        if not core:
            raise OsmoError("A selector has an empty part. Put a name on each side of a comma, with no spaces.")
        nodes = self._graph.nodes.values()
        method, _, value = core.partition(":")
        if method == "tag":
            known = {tag for node in nodes for tag in node.tags}
            if not any(fnmatchcase(tag, value) for tag in known):
                raise OsmoError(f"No node has the tag '{value}'.{suggestion(value, known)}")
            return {node.id for node in nodes if any(fnmatchcase(tag, value) for tag in node.tags)}
        if method == "source":
            spelt = {
                node.id: (node.source, node.label, f"{node.package}.{node.label}") for node in nodes if node.source
            }
            if found := {node for node, names in spelt.items() if any(fnmatchcase(name, value) for name in names)}:
                return found
            raise OsmoError(
                f"No source matches '{value}'.{suggestion(value, {n for ns in spelt.values() for n in ns})}"
            )
        path = value if method == "path" else core
        found = self._by_path(path) or (self._by_name(core) if method != "path" else set())
        # The pre-commit hook passes every changed file, and many of them belong to no node.
        if found or _is_path(path):
            return found
        raise _unknown(self._graph, path)

    def _by_name(self, name: str) -> set[str]:
        found = self._named.get(name) or self._named.get(re.sub(r"\.(sql|py|csv)$", "", name))
        if found:
            return set(found)
        pattern = re.compile(f"{translate(name)}|{translate(f'{name}.*')}")
        return {
            node.id
            for node in self._graph.nodes.values()
            if any(pattern.fullmatch(spelt) for spelt in (node.name, ".".join(node.fqn), ".".join(node.fqn[1:])))
        }

    def _by_path(self, path: str) -> set[str]:
        for base in (Path.cwd(), *(project.root for project in self._graph.projects)):
            is_pattern = "*" in path and "/" in path and not Path(path).is_absolute()
            # pathlib rejects ** next to other characters.
            pattern = re.sub(r"(?<=[^/])\*{2,}|\*{2,}(?=[^/])", "*", path)
            places = [
                place for place in (base.glob(pattern) if is_pattern else [base / path]) if os.path.lexists(place)
            ]
            # A symlinked file is indexed under the link's path, and a symlinked project under its real path.
            spelt = {str(real) for place in places for real in (place.resolve(), place.parent.resolve() / place.name)}
            if found := {node for place in spelt for node in self._nodes_by_path.get(place, ())}:
                return found
        return set()

    @cached_property
    def _named(self) -> dict[str, list[str]]:
        named = defaultdict(list)
        for node in self._graph.nodes.values():
            for name in names_of(node):
                named[name].append(node.id)
        return named

    @cached_property
    def _nodes_by_path(self) -> dict[str, set[str]]:
        placed = defaultdict(set)
        for node in self._graph.nodes.values():
            project = self._graph.project_of[node.id]
            entry = project.entry(node)
            for file in (project.file(node), *([entry.file] if entry else [])):
                place = os.path.normpath(f"{project.root}/{file}")
                while os.sep in place:
                    placed[place].add(node.id)
                    place = place.rpartition(os.sep)[0]
        return placed


def _is_path(selector: str) -> bool:
    return os.path.lexists(selector)
