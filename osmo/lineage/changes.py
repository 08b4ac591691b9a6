"""Find the columns that were renamed or redefined between an earlier lineage and the current one."""

from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING

from osmo.lineage.lineage import Lineage
from osmo.lineage.trace import Column, Route
from osmo.project.orphans import one_to_one, renamed_nodes
from osmo.project.spelling import name_key

if TYPE_CHECKING:
    from osmo.lineage.sql.definitions import Definitions


class Changes:
    """Column names here are in lower case. The earlier lineage must include the ancestors of each node asked about."""

    def __init__(self, then: Lineage, now: Lineage) -> None:
        self._then, self._now = then, now
        by_name = {project.name: project for project in now.graph.projects}
        pairs = ((old, by_name[old.name]) for old in then.graph.projects if old.name in by_name)
        # `successors` maps each renamed node to its new id. `former` maps each current node to its earlier id, if any.
        self.successors = {old: new for pair in pairs for old, new in renamed_nodes(*pair).items()}
        self.former = {node: node for node in now.graph.nodes if node in then.graph.nodes}
        self.former |= {new: old for old, new in self.successors.items()}
        self._renamed: dict[str, dict[str, str]] = {}
        self._kept = set(self.former.values())
        self._compared, self._definitions = cache(self._compare), cache(self._define)

    def renamed(self, node: str) -> dict[str, str]:
        """Map old column names to new ones, where the expression, its inputs and the rows are unchanged."""
        graph = self._now.graph
        if node not in self._renamed and self._candidates(node):
            waiting = sorted(graph.ancestors([node]) - self._renamed.keys(), key=graph.rank.__getitem__)
            self._renamed |= {one: {} for one in (*waiting, node)}
            for one in (*waiting, node):
                self._renamed[one] = self._find_renamed(one)
        return self._renamed.get(node, {})

    def is_redefined(self, node: str, name: str, *, any_model: bool = False) -> bool:
        """Compare a column's two definitions. With `any_model`, only the names of inputs count, not their models."""
        then, now = self._compared(node, self._column_label if any_model else self._label)
        return name in then.columns and name in now.columns and then.columns[name] != now.columns[name]

    def has_other_rows(self, node: str) -> bool:
        """Return whether the node's filters, joins or limit have changed."""
        then, now = self._compared(node, self._label)
        return then.rows != now.rows

    def has_moved_sql(self, node: str) -> bool:
        """Return whether the node reads a new model, or read one that is gone."""
        return bool(self._own_parents(self._now, node) or self._own_parents(self._then, self.former[node]))

    def _candidates(self, node: str) -> tuple[dict[str, Column], set[str]] | None:
        """Return the columns that a node has lost and the names that it has gained, or None unless it has both."""
        then, now = self._then.traces.get(self.former.get(node, "")), self._now.traces.get(node)
        if not then or not now or then is now or not now.complete or node not in self._now.sql:
            return None
        old = {name_key(column.name): column for column in then.columns if "." not in column.name}
        new = {name_key(column.name) for column in now.columns if "." not in column.name}
        gone = {name: column for name, column in old.items() if name not in new and _can_show_rename(column)}
        return (gone, new - old.keys()) if gone and new - old.keys() else None

    def _find_renamed(self, node: str) -> dict[str, str]:
        if not (candidates := self._candidates(node)):
            return {}
        then, now = self._compared(node, self._label)
        if (then.rows, then.groups) != (now.rows, now.groups):
            return {}
        defined: dict[str | None, list[str]] = {}
        for name in candidates[1] & now.columns.keys():
            defined.setdefault(now.columns[name], []).append(name)
        return one_to_one([(old, new) for old in candidates[0] for new in defined.get(then.columns.get(old), ())])

    def _compare(self, node: str, label: Callable[[str, str], str]) -> "tuple[Definitions, Definitions]":
        for parent in self._now.graph.parents[node]:
            self.renamed(parent)
        return self._definitions(self._then, self.former[node], label), self._definitions(self._now, node, label)

    def _define(self, lineage: Lineage, node: str, label: Callable[[str, str], str]) -> "Definitions":
        """A parent that only one side has is inlined, so that moving a CTE into a model changes nothing."""
        from osmo.lineage.sql.definitions import definitions_of

        inlined = {parent: self._definitions(lineage, parent, label) for parent in self._own_parents(lineage, node)}

        def inlining(parent: str, column: str) -> str:
            return (parent in inlined and inlined[parent].columns.get(name_key(column))) or label(parent, column)

        adapter = lineage.graph.project_of[node].manifest.adapter
        own = definitions_of(lineage.sql.get(node, ""), adapter, lineage.readable(node), inlining)
        rows = sorted(clause for one in (own, *inlined.values()) for clause in one.rows)
        groups = sorted(clause for one in (own, *inlined.values()) for clause in one.groups)
        return own._replace(rows=tuple(rows), groups=tuple(groups))

    def _own_parents(self, lineage: Lineage, node: str) -> list[str]:
        shared = self.former if lineage is self._now else self._kept
        parents = (one for one in lineage.graph.parents[node] if lineage.graph.rank[one] < lineage.graph.rank[node])
        return [one for one in parents if one not in shared and one in lineage.sql]

    def _label(self, node: str, column: str) -> str:
        return f"{self.successors.get(node, node)}.{self._column_label(node, column)}"

    def _column_label(self, node: str, column: str) -> str:
        struct, dot, path = name_key(column).partition(".")
        return self._renamed.get(self.successors.get(node, node), {}).get(struct, struct) + dot + path


def _can_show_rename(column: Column) -> bool:
    """A constant is no evidence of a rename, because two unrelated columns may both be `true`."""
    return not column.problem and (bool(column.edges) or Route.COUNT in column.route)
