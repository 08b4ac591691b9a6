"""Find the nodes whose columns an uncommitted change can reach, which are often few of those downstream."""

import re
from collections.abc import Collection, Iterable
from functools import cached_property

from osmo.lineage.build import CurrentLineage
from osmo.lineage.lineage import Lineage
from osmo.lineage.trace import Column, Kind
from osmo.project.orphans import code_lines
from osmo.project.spelling import name_key, words
from osmo.project.tool_keys import marks_sensitive
from osmo.settings.places import is_setting

_CONFIG_CALL = re.compile(r"\bconfig\s*\(.*?\}\}", re.DOTALL)


def reached_columns(
    lineage: CurrentLineage, touched: Collection[str], *, any_name: bool = False
) -> dict[str, set[str]]:
    """Return the columns that may now inherit something else, for each traced node below the touched ones.

    With `any_name`, any two names may count as the same, as a plugin may decide.
    """
    graph, reach = lineage.graph, _Reach(lineage, any_name)
    below = graph.descendants(touched)
    for node in lineage.order:
        if node in touched:
            reach.add(node, _changed_since_commit(lineage, node, reach.has_sensitive_data))
        if node in below:
            reach.follow(node)
    # In a cycle, a change also arrives from a parent that comes later.
    has_cycle = any(graph.rank[parent] > graph.rank[node] for node in below for parent in graph.parents[node])
    for node in below if has_cycle else ():
        reach.add(node, _columns(lineage, node))
    return {node: names for node, names in reach.changed.items() if node not in touched}


class _Reach:
    def __init__(self, lineage: CurrentLineage, any_name: bool) -> None:
        self._lineage, self._graph, self._any_name = lineage, lineage.graph, any_name
        # The changed columns of each node that is reached, without the fields of structs.
        self.changed: dict[str, set[str]] = {}
        self._names: set[str] = set()

    def add(self, node: str, names: Iterable[str]) -> None:
        if keys := set(map(_key, names)):
            self.changed.setdefault(node, set()).update(keys)
            self._names.update(map(_likeness, keys))

    def follow(self, node: str) -> None:
        lineage, trace = self._lineage, self._lineage.traces[node]
        settings = self._graph.project_of[node].settings_of(self._graph.nodes[node])
        read = {name for parent in self._graph.parents[node] for name in self.changed.get(parent, ())}
        is_by_name = bool(trace.problem) or settings.inherit_by == "name" or settings.glossary or settings.names_origin
        is_loose = self._any_name or bool(settings.prefix or settings.suffix or settings.fuzzy_match)
        # A constant or picked column may inherit from an ancestor's column of the same name.
        named = [column.name for column in trace.columns if is_by_name or not _inherits_only_from_inputs(column)]
        named += [column.name for column in lineage.listed[node] if name_key(column.name) not in lineage.columns(node)]
        found = [name for name in named if _likeness(_key(name)) in self._names or (is_loose and self._names)]
        found += [column.name for column in lineage.listed[node] if self._names and any(map(is_setting, column.meta))]
        if read:
            others = lineage.branches.reading(node, read, self._untraced(node))[0] if self.has_sensitive_data else []
            found += [column.name for one in (trace, *others) for column in one.columns if self._reads_changed(column)]
            # The summary must tell of sensitive data that reaches SQL which could not be traced.
            if trace.problem or trace.unnamed or any(column.problem for column in trace.columns):
                found += read
        self.add(node, found)

    def _untraced(self, node: str) -> dict[str, list[str]]:
        """Return each parent's changed columns that this run's SQL does not give, though another branch may."""
        parents = (parent for parent in self._graph.parents[node] if parent in self.changed)
        more = {parent: sorted(self.changed[parent] - self._lineage.columns(parent).keys()) for parent in parents}
        return {parent: names for parent, names in more.items() if names}

    def _reads_changed(self, column: Column) -> bool:
        return any(
            _key(edge.column) in self.changed.get(edge.node, ()) for edge in (*column.inputs, *column.conditions)
        )

    @cached_property
    def has_sensitive_data(self) -> bool:
        """Only sensitive tags and meta follow the Jinja branches that this run does not take."""
        return any(
            project.settings.dictionary
            or any(map(project.settings.is_sensitive, column.tags))
            or any(marks_sensitive(*pair, project.settings) for pair in column.meta.items())
            for node in self._lineage.order
            if (project := self._graph.project_of[node])
            for column in self._lineage.listed[node]
        )


def _changed_since_commit(lineage: CurrentLineage, node: str, has_sensitive_data: bool) -> set[str]:
    """Return the names of a node's columns that differ from the last commit's, or all if that cannot be told."""
    project, now = lineage.graph.project_of[node], _columns(lineage, node)
    revision = lineage.past.at(project, project.history.head) if project.history.steps else None
    if not revision or node not in revision.graph.nodes:
        return set(now)
    revision.trace(node)
    then, is_edited = _columns(revision.lineage, node), revision.is_edited(node)
    changed = {name for name in then.keys() | now.keys() if then.get(name) != now.get(name)}
    shared = [[name for name in one if name in other] for one, other in ((then, now), (now, then))]
    old, new = revision.graph.nodes[node], lineage.graph.nodes[node]
    # Only sensitive tags follow a branch that is not taken, and a comment changes no branch.
    is_unsure = is_edited and (node in revision.inexact or (new.may_branch and has_sensitive_data))
    is_unsure &= code_lines(old.raw_code) != code_lines(new.raw_code) or old.raw_code == new.raw_code
    # A file with no change was passed on purpose, as by `pre-commit run --all-files`.
    is_unchanged = not changed and not is_edited
    # A union takes columns by their position.
    if is_unsure or is_unchanged or shared[0] != shared[1] or _rest(revision.lineage, node) != _rest(lineage, node):
        changed |= then.keys() | now.keys()
        return changed | {column.name for one in lineage.branches.other_traces(node) for column in one.columns}
    return changed


def _columns(lineage: Lineage, node_id: str) -> dict[str, list[object]]:
    """Return all that a node's SQL and YAML say about each of its columns."""
    node, project = lineage.graph.nodes[node_id], lineage.graph.project_of[node_id]
    columns: dict[str, list[object]] = {column.name: [column] for column in lineage.traces[node_id].columns}
    for listed in lineage.listed[node_id]:
        text = project.blocks.rendered(listed.description, node.package) if "{" in listed.description else ""
        columns.setdefault(listed.written_name, []).append((listed.data, [one.data for one in listed.duplicates], text))
    return columns


def _rest(lineage: Lineage, node_id: str) -> object:
    """Return what else decides how a node's columns are resolved, such as the settings in its meta."""
    node, trace = lineage.graph.nodes[node_id], lineage.traces[node_id]
    entry = lineage.graph.project_of[node_id].entry(node)
    settings = [entry.data.get(key) for key in ("meta", "config")] if entry else [None, None]
    return settings, _CONFIG_CALL.findall(node.raw_code), node.macros, node.parents, trace.complete, trace.problem


def _inherits_only_from_inputs(column: Column) -> bool:
    return bool(column.inputs) and max(edge.kind for edge in column.inputs) != Kind.PICKED


def _key(name: str) -> str:
    return name_key(name).partition(".")[0]


def _likeness(key: str) -> str:
    return "".join(words(key))
