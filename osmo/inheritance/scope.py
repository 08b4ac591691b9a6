"""Find the columns that a few nodes inherit from, which are often a small part of their ancestors' columns."""

from collections.abc import Collection, Sequence

from osmo.inheritance.matchers import Matcher
from osmo.inheritance.values import ResolvedColumn
from osmo.lineage.lineage import Lineage
from osmo.project.spelling import name_key
from osmo.project.tool_keys import marks_sensitive
from osmo.settings.places import is_setting


class OutOfScope(Exception):
    """A column that was left unresolved is needed after all."""


class Scope:
    def __init__(self, lineage: Lineage, order: Sequence[str], nodes: Collection[str], matcher: Matcher) -> None:
        """`order` holds `nodes` and their ancestors, parents first."""
        self._lineage, self._rank = lineage, lineage.graph.rank
        # For each name, the rank of the last node that needs it. Any earlier node may supply it.
        self._last: dict[str, int] = {}
        for node in reversed(order):
            settings = lineage.graph.project_of[node].settings_of(lineage.graph.nodes[node])
            names = [column.name for column in lineage.listed[node]] if node in nodes else []
            for column in lineage.traces[node].columns:
                if node in nodes or _key(column.name) in self._last:
                    names += [column.name, *(edge.column for edge in column.inputs)]
            for match in {match for name in names for match in matcher.matches(name, settings)}:
                self._last.setdefault(_key(match), self._rank[node])

    def includes(self, column: ResolvedColumn) -> bool:
        """Sensitive data is followed along more edges than these, so any column that may hold it is included."""
        if self._last.get(_key(column.name), -1) >= self._rank[column.node] or column.sensitive_inputs:
            return True
        settings, listed = column.settings, column.listed
        if self._lineage.traces[column.node].problem or settings.inherit_by == "name" or settings.names_origin:
            return True
        return bool(
            listed
            and (
                listed.tags
                or listed.duplicates
                or any(marks_sensitive(*pair, settings) for pair in listed.meta.items())
            )
        )


def has_column_settings(lineage: Lineage, nodes: Sequence[str]) -> bool:
    """Such a setting may make a column inherit from any other, so a scope cannot be found."""
    keys = {key for node in nodes for column in lineage.listed[node] for key in column.meta}
    return any(map(is_setting, keys))


def _key(name: str) -> str:
    return name_key(name).partition(".")[0]
