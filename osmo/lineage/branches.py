"""Trace the Jinja branches that this run does not take, rendering only as much as each question needs."""

import re
from collections.abc import Collection, Mapping, Sequence
from functools import cache, cached_property, partial

from msgspec.structs import replace

from osmo.cache import Cache
from osmo.compile.compiler import NEEDS_WAREHOUSE, Compiler, KnownColumns
from osmo.lineage.lineage import Lineage
from osmo.lineage.samples import common_trace
from osmo.lineage.trace import Relation, Trace
from osmo.lineage.trace_cache import Job, Tracer
from osmo.project.manifest import RelationKey
from osmo.project.project import Project
from osmo.project.spelling import name_key

_STAR = re.compile(
    r"(?:\b(?:select|distinct|all)|[,.(])\s*(?:(?:--[^\n]*|/\*.*?\*/)\s*)*(?<!count\()\*|\bcolumns\s*\(",
    re.IGNORECASE | re.DOTALL,
)
_PROBE = "osmo_probe_"


class Branches:
    def __init__(self, lineage: Lineage, compilers: Mapping[Project, Compiler], store: Cache) -> None:
        self._graph, self._lineage, self._compilers, self._cache = lineage.graph, lineage, compilers, store
        self._renderings = cache(self._find_renderings)
        self.other_traces = cache(lambda node: self._traced(node, "giving", self._renderings(node)[0], {}))
        self.starred_parents = cache(self._find_starred_parents)

    def may_produce(self, node_id: str, column: str) -> bool:
        """Return whether a branch, here or upstream, may produce a column that this run's SQL does not."""
        name = name_key(column).partition(".")[0]
        queue, seen = [node_id], {node_id}
        for node in queue:
            if name in self._lineage.columns(node):
                continue
            if self._gives(node, name):
                return True
            if self._graph.ancestry[node] & self._branching:
                queue += [parent for parent in self.starred_parents(node) if parent not in seen]
                seen.update(queue)
        return False

    def reading(self, node: str, names: Collection[str], more: Mapping[str, Sequence[str]]) -> tuple[list[Trace], bool]:
        """Trace the other renderings that may read any of these names, and return whether all could be rendered.

        `more` lists, for each parent, the columns that it has only in another branch.
        """
        others, complete = self._renderings(node)
        if more and node in self._lineage.sql:
            others = [self._lineage.sql[node], *others, *self._with_more_columns(node, more)]
        relevant = [sql for sql in dict.fromkeys(others) if may_read(sql, names)]
        return self._traced(node, "reading", relevant, more), complete

    def _gives(self, node: str, name: str) -> bool:
        others, complete = self._renderings(node)
        if not complete:
            return True
        if not any(may_read(sql, [name]) for sql in others):
            return False
        return any(
            _mentions(sql, [name])
            if trace.problem
            else not trace.complete or any(name_key(c.name) == name for c in trace.columns)
            for sql, trace in zip(others, self.other_traces(node), strict=True)
        )

    def _find_renderings(self, node_id: str) -> tuple[list[str], bool]:
        node, project = self._graph.nodes[node_id], self._graph.project_of[node_id]
        if not node.may_branch or node.language != "sql":
            return [], True
        branches = self._compilers[project].branches(node, partial(self._lineage.known_columns, node_id, any_node=True))
        # The first rendering is this run's own SQL, unless that had to come from the manifest or from dbt.
        others = branches.sql[1:] if branches.complete and not project.options.manifest else branches.sql
        return [sql for sql in others if sql.strip() and sql != self._lineage.sql.get(node_id)], branches.complete

    def _with_more_columns(self, node_id: str, more: Mapping[str, Sequence[str]]) -> list[str]:
        """Render the model again with the parents' extra columns, because a star macro lists columns by name."""
        node, project = self._graph.nodes[node_id], self._graph.project_of[node_id]
        added = {self._graph.nodes[parent].key: [(name, "") for name in names] for parent, names in more.items()}

        def columns_of(key: RelationKey) -> list[tuple[str, str]]:
            known: KnownColumns = self._lineage.known_columns(node_id, key, any_node=True)
            return [*known.columns, *added.get(key, ())]

        rendered = "columns" in node.uses and self._compilers[project].renderer.render(node, columns_of)
        return [rendered.sql] if rendered and rendered.sql else []

    def _find_starred_parents(self, node: str) -> list[str]:
        """Return the parents whose columns pass through this node without being named, as with `select *`."""
        parents = [parent for parent in self._graph.parents[node] if parent in self._lineage.traces]
        if node not in self._lineage.sql or "columns" in self._graph.nodes[node].uses:
            return parents
        starred = [sql for sql in (self._lineage.sql[node], *self._renderings(node)[0]) if _STAR.search(sql)]
        probes = {parent: [f"{_PROBE}{place}"] for place, parent in enumerate(parents)}
        passed = {name_key(c.name) for trace in self._traced(node, "probing", starred, probes) for c in trace.columns}
        return [parent for parent in parents if probes[parent][0] in passed]

    def _traced(
        self, node: str, purpose: str, queries: Sequence[str], more: Mapping[str, Sequence[str]]
    ) -> list[Trace]:
        if not queries:
            return []
        relations: tuple[Relation, ...] = tuple(
            replace(relation, columns=(*relation.columns, *more.get(relation.node, ())))
            for relation in self._lineage.readable(node)
        )
        adapter = self._graph.project_of[node].manifest.adapter
        traces = self._tracer.trace_now(
            [Job(f"{node} {purpose} {n}", sql, adapter, relations) for n, sql in enumerate(queries)]
        )
        is_sampled = "data" in self._graph.nodes[node].uses
        return [common_trace([trace], relations, NEEDS_WAREHOUSE) for trace in traces] if is_sampled else traces

    @cached_property
    def _tracer(self) -> Tracer:
        return Tracer(self._cache.table("branch-lineage", Trace))

    @cached_property
    def _branching(self) -> int:
        return self._graph.mask(node.id for node in self._graph.nodes.values() if node.may_branch)


def may_read(sql: str, names: Collection[str]) -> bool:
    """Return False only if the query neither names any of these columns nor has a star."""
    return _mentions(sql, names) or bool(_STAR.search(sql))


def _mentions(sql: str, names: Collection[str]) -> bool:
    folded = sql.lower()
    return any(name_key(name).partition(".")[0] in folded for name in names)
