"""Decide, for every command, whether a column exists, whether it counts for coverage and whether osmo may write it."""

import re
from collections.abc import Iterable
from functools import cache
from typing import Literal

from msgspec import Struct

from osmo.graph.graph import UpstreamIndex
from osmo.inheritance.values import ColumnsByNode, ResolvedColumn
from osmo.inheritance.wording import Wording
from osmo.lineage.build import CurrentLineage
from osmo.project.manifest import Node
from osmo.project.persisted import longest_description, resets_policy_tags
from osmo.project.spelling import name_key
from osmo.project.yaml_columns import SEMANTIC_KEYS

# "unknown" means that the YAML lists the column and the SQL may produce it, in another Jinja branch or through a star.
Status = Literal["present", "unlisted", "renamed", "gone", "unknown"]
# This stands for an obstacle that is not reported, because the user asked for it or it is not worth mentioning.
UNWANTED = "unwanted"


class Coverage(Struct, frozen=True):
    columns: int = 0
    documented: int = 0


class ColumnStatus:
    def __init__(self, lineage: CurrentLineage, by_node: ColumnsByNode, wording: Wording) -> None:
        self._lineage, self._graph, self._by_node = lineage, lineage.graph, by_node
        graph, self._wording = lineage.graph, wording
        self._longest_description = cache(lambda node: longest_description(graph.project_of[node], graph.nodes[node]))
        self._listed_by_sources = UpstreamIndex(lineage.graph, self._only_in_yaml)
        self._node_obstacle = cache(self._find_node_obstacle)
        self._listed_names = cache(lambda node: {column.name for column in lineage.listed[node]})
        self.managed, self.is_gone = cache(self._find_managed), cache(self._find_is_gone)

    def of(self, column: ResolvedColumn) -> Status:
        if not column.listed:
            return "unlisted"
        if column.traced:
            return "renamed" if column.listed.is_renamed else "present"
        return "gone" if self.is_gone(column) else "unknown"

    def exists(self, column: ResolvedColumn) -> bool:
        """Return False if only the YAML lists the column and all of the node's columns are known."""
        return bool(column.traced or column.in_other_branch or not self._lineage.traces[column.node].complete)

    def existing(self, node: str) -> list[ResolvedColumn]:
        return list(filter(self.exists, self.managed(node)))

    def counted(self, nodes: Iterable[str]) -> list[ResolvedColumn]:
        """Return the columns that count for coverage. Those of packages do not, as the project does not own them."""
        own = (node for node in nodes if self._graph.project_of[node].owns(self._graph.nodes[node]))
        return [column for node in own for column in self.existing(node)]

    def coverage(self, nodes: Iterable[str]) -> Coverage:
        """Count the descriptions that are in the schema files now, and not those that could be inherited."""
        columns = self.counted(nodes)
        return Coverage(len(columns), sum(column.is_documented for column in columns))

    def can_write(self, column: ResolvedColumn) -> bool:
        """Return whether `osmo yaml refactor` would write a description or tag that this column inherits."""
        node, listed = self._graph.nodes[column.node], column.listed
        if not self.exists(column) or _is_ignored(column) or self.entry_obstacle(node):
            return False
        return not (listed.is_renamed and self.removal_obstacle(column) if listed else self.adding_obstacle(column))

    def entry_obstacle(self, node: Node) -> str:
        """Return why a node's entry cannot be created or edited, or "" if it can."""
        project = self._graph.project_of[node.id]
        if not project.owns(node):
            return UNWANTED
        if entry := project.entry(node):
            return "" if project.is_writable(entry.file) else f"{entry.file} is a link to a file outside the project"
        # dbt ignores an entry under the first of two equal keys, and adding a second entry would hide it for good.
        files = (file for file, keys in project.schemas.repeated.items() if any(len(key.at) == 1 for key in keys))
        is_hidden = any(re.search(rf"name:\s*['\"]?{re.escape(node.name)}(?!\w)", project.text(f)) for f in files)
        return UNWANTED if node.ephemeral or is_hidden or not project.is_readable(node) else ""

    def adding_obstacle(self, column: ResolvedColumn) -> str:
        """Return why an unlisted column is not added to the schema file, or "" if it is."""
        node, settings = self._graph.nodes[column.node], column.settings
        if settings.skip_add_columns or (node.source and settings.skip_add_source_columns) or self._is_presumed(column):
            return UNWANTED
        if reason := self._node_obstacle(node.id):
            return reason
        if column.name in self._listed_names(node.id):
            return "another column is listed under this name"
        if "policy_tags" in settings.add_inheritance_for_specified_keys:
            return ""
        return self._policy_tag_obstacle(node, column.name)

    def description_obstacle(self, column: ResolvedColumn) -> str:
        """Return why the description that a column inherits is not written, or "" if it is."""
        longest, text = self._longest_description(column.node), column.description
        if longest and text and text.parent and len(self._wording.rendered(text.value, column.node)) > longest:
            return f"its description has over {longest:,} characters, which would make persist_docs fail"
        return ""

    def removal_obstacle(self, column: ResolvedColumn) -> str:
        """Return why a listed column cannot be removed or renamed, even with --prune, or "" if it can."""
        node, project, listed = self._graph.nodes[column.node], self._graph.project_of[column.node], column.listed
        entry = project.entry(node)
        assert entry and listed
        if node.has_fixed_columns:
            return _why_fixed(node)
        if project.schemas.repeats_key(entry.file, listed.at):
            return "a repeated YAML key could hide part of it"
        # dbt rejects a time spine or semantic model whose column is missing, and a test that is declared twice.
        if listed.written_name in _texts_in(entry.data, "time_spine", "derived_semantics"):
            return "another key of its entry refers to it"
        if not listed.is_renamed and not listed.data.keys().isdisjoint(SEMANTIC_KEYS):
            return "it defines a dimension or entity of the semantic layer"
        is_tested = listed.is_renamed and column.name in _texts_in(entry.data, "tests", "data_tests")
        return "the model has a test on its new name" if is_tested else ""

    def _find_managed(self, node_id: str) -> list[ResolvedColumn]:
        """Return the columns that osmo manages, including gone ones. An ephemeral model without an entry has none."""
        node, fields, table = (
            self._graph.nodes[node_id],
            self._lineage.fields.get(node_id, ()),
            self._lineage.table(node_id),
        )
        if node.ephemeral and not self._graph.project_of[node_id].entry(node):
            return []
        # A field that is known only from an upstream struct is listed only if it has a description or tags.
        return [
            column
            for column in self._by_node[node_id].values()
            if not _is_ignored(column)
            if column.listed
            or column.name not in fields
            or column.description
            or column.tags
            or (table and column.name in table.types)
        ]

    def _find_is_gone(self, column: ResolvedColumn) -> bool:
        """A column is gone only if all of its node's columns are known and no Jinja branch here or upstream has it."""
        if self.exists(column):
            return False
        # Offline, a star may still pass through a column that a source's YAML lists and an old catalog lacks.
        is_offline = not self._lineage.catalogs[self._graph.project_of[column.node]].current
        if is_offline and self._listed_by_sources.has(column.node, name_key(column.name)):
            return False
        return not self._lineage.branches.may_produce(column.node, column.name)

    def _only_in_yaml(self, node: str) -> set[str]:
        listed = self._lineage.listed[node] if self._graph.nodes[node].source else ()
        return {key for column in listed if (key := name_key(column.name)) not in self._lineage.columns(node)}

    def _find_node_obstacle(self, node_id: str) -> str:
        node, project = self._graph.nodes[node_id], self._graph.project_of[node_id]
        if node.has_fixed_columns:
            return _why_fixed(node)
        if any("{" in name for name in self._listed_names(node_id)):
            return "some of its column names use Jinja"
        entry = project.entry(node)
        is_twice = entry and any(
            key.at == (*entry.at, "columns") for key in project.schemas.repeated.get(entry.file, ())
        )
        return "its entry has `columns` twice" if is_twice else ""

    def _policy_tag_obstacle(self, node: Node, column: str) -> str:
        if not resets_policy_tags(self._graph.project_of[node.id], node):
            return ""
        table = self._lineage.table(node.id)
        if not table or table.policy_tagged is None:
            return "persist_docs would clear any policy tags, and the warehouse has not said whether it has some"
        return "persist_docs would clear its policy tags" if table.stored_name(column) in table.policy_tagged else ""

    def _is_presumed(self, column: ResolvedColumn) -> bool:
        """Return whether a column that an online run left out is known only through a star and upstream YAML."""
        lineage, node, origin = self._lineage, self._graph.nodes[column.node], self._graph.nodes[column.progenitor]
        if lineage.traces[node.id].complete or lineage.table(origin.id) or origin is node:
            return False
        return (
            bool(origin.source or lineage.traces[origin.id].problem)
            and any("data_type" in listed.data for listed in lineage.listed[node.id])
            and not re.search(rf"(?i)\b{re.escape(column.name)}\b", node.raw_code)
        )


def _is_ignored(column: ResolvedColumn) -> bool:
    settings = column.settings
    if not settings.column_ignore_patterns:
        return "{" in column.name
    return (
        "{" in column.name
        or settings.ignores(column.name)
        or bool(column.listed and settings.ignores(column.listed.name))
    )


def _why_fixed(node: Node) -> str:
    return "its contract is enforced" if node.contracted else "its YAML defines an external table"


def _texts_in(data: dict[str, object], *keys: str) -> set[str]:
    """Return every string under these keys, at any depth."""
    waiting = list(map(data.get, keys))
    for value in waiting:
        waiting += value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return {value for value in waiting if isinstance(value, str)}
