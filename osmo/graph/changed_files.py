"""Find the nodes whose code or YAML is in a set of changed files."""

import re
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import Any, TypeVar

from osmo.graph.graph import Graph
from osmo.project.doc_blocks import blocks_in
from osmo.project.listing import is_settings_file
from osmo.project.macros import TABLE, macros_in
from osmo.project.manifest import Node
from osmo.project.project import Project
from osmo.project.schemas import entries_of
from osmo.yaml_edit.edits import Location
from osmo.yaml_edit.reading import load_if_valid

_AFTER_DOT = re.compile(r"""\.["`\[]?(\w+)""")
K = TypeVar("K")


def affected(graph: Graph, changed: Collection[Path]) -> set[str]:
    touched: set[str] = set()
    for project in graph.projects:
        paths = own_paths(project, changed)
        dictionary = project.settings.dictionary and (project.root / project.settings.dictionary).resolve()
        is_everything = dictionary in changed or any(map(is_settings_file, paths))
        nodes = project.manifest.nodes.values() if is_everything else _touched(project, paths)
        touched.update(node.id for node in nodes)
    return touched


def hard_coded_readers(graph: Graph, nodes: Collection[str]) -> set[str]:
    """Return the nodes whose code or macros may read one of `nodes` by table name, without `ref` or `source`."""
    tables = {graph.nodes[node].key[2] for node in nodes}

    def names_one(code: str) -> bool:
        # The first search is several times faster than the second, and rules out most code.
        text = code.lower()
        return not tables.isdisjoint(_AFTER_DOT.findall(text)) and not tables.isdisjoint(TABLE.findall(text))

    everyone = graph.nodes.values()
    return {node.id for node in everyone if names_one(node.raw_code) or not tables.isdisjoint(node.macro_tables)}


def own_paths(project: Project, files: Collection[Path]) -> set[str]:
    """Return the files that are in a project or in a package linked into it, as paths from the project root."""
    folders = ((prefix, (project.root / prefix).resolve()) for prefix in project.listing.prefixes.values())
    return {
        prefix + file.relative_to(real).as_posix()
        for prefix, real in folders
        for file in files
        if file.is_relative_to(real)
    }


def _touched(project: Project, paths: set[str]) -> Iterator[Node]:
    names: set[tuple[str, ...]] = set()
    blocks: set[str] = set()
    macros: set[str] = set()
    committed, listing = project.history.changes(project.history.head), project.listing
    for path in paths:
        role = listing.role_of(path)
        now = project.text(path) if path in listing.files and role in ("docs", "code") else ""
        then = committed.get(path) or ""
        if role == "docs":
            blocks |= _differing(blocks_in(then), blocks_in(now))
        elif role == "schema":
            names |= _differing(_entries(load_if_valid(then)), _entries(project.schemas.data.get(path)))
        elif role == "code":
            macros |= {*macros_in(then), *macros_in(now)}
    is_calling = re.compile("|".join(rf"['\"]{name}\\?['\"]" for name in blocks)).search
    callers = project.macros.callers(project.manifest.nodes.values(), macros) if macros else ()
    for node in project.manifest.nodes.values():
        entry = project.entry(node) if blocks else None
        is_own_file = not node.source and project.file(node) in paths and not node.path.endswith((".yml", ".yaml"))
        if is_own_file or node.entry_names in names or node.id in callers or (entry and is_calling(repr(entry.data))):
            yield node


def _differing(then: Mapping[K, object], now: Mapping[K, object]) -> set[K]:
    """Return the keys that changed, or all keys for an unchanged file, as `pre-commit run --all-files` passes."""
    return {key for key in then.keys() | now.keys() if then.get(key) != now.get(key)} or set(now)


def _entries(data: Any) -> dict[tuple[str, ...], object]:
    def source_of(at: Location) -> object:
        return (
            {key: value for key, value in data["sources"][at[1]].items() if key != "tables"}
            if at[0] == "sources"
            else None
        )

    return {names: (entry, source_of(at)) for names, at, entry in entries_of(data)}
