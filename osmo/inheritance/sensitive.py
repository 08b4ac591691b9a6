"""Follow sensitive data along every edge that passes on or tests a value, in every Jinja branch."""

import re
from collections.abc import Iterator, Mapping, Sequence

from osmo.graph.graph import Graph
from osmo.inheritance.values import EDGE_RULES, Columns, ColumnsByNode, InheritanceRule, ResolvedColumn, UntracedData
from osmo.lineage.branches import Branches, may_read
from osmo.lineage.lineage import Lineage
from osmo.lineage.trace import ALIAS_OR_COLUMN, NO_SUCH_COLUMN, NOT_FROM_MACRO, Column, Edge, Kind, Trace
from osmo.project.spelling import name_key

# These problems concern a name that no table lists, so they cannot hide a sensitive column, which is always listed.
_HARMLESS = re.compile(f"^{NO_SUCH_COLUMN}|{NOT_FROM_MACRO}$|{ALIAS_OR_COLUMN}$")

# For each source at which a cycle is entered, the sensitive columns of the node that builds its table.
CyclicInputs = Mapping[str, Sequence[ResolvedColumn]]


class SensitiveData:
    def __init__(
        self, graph: Graph, lineage: Lineage, branches: Branches | None, by_node: ColumnsByNode, cyclic: CyclicInputs
    ) -> None:
        self._cyclic_inputs = cyclic
        self._graph, self._lineage, self._branches, self._by_node = graph, lineage, branches, by_node
        self._held: dict[str, list[ResolvedColumn]] = {}

    def note(self, node: str) -> None:
        """Remember a node's sensitive columns. Call this after the node is resolved."""
        labelled = (column for column in self._by_node[node].values() if column.tags or column.meta)
        self._held[node] = [column for column in labelled if column.sensitive_labels]

    def follow(self, node: str, columns: Columns) -> None:
        """Set the sensitive inputs of a node's columns, and add sensitive columns that only another branch has."""
        for source in self._cyclic_inputs.get(node, ()):
            resolved = columns.find(source.name) or self._added(node, source.name, columns)
            resolved.sensitive_inputs += ((source, "same"),)
        reads = [resolved for parent in self._graph.parents[node] for resolved in self._held.get(parent, ())]
        if not reads:
            return
        trace, names = self._lineage.traces[node], {resolved.name for resolved in reads}
        more: dict[str, list[str]] = {}
        for resolved in (resolved for resolved in reads if resolved.in_other_branch):
            more.setdefault(resolved.node, []).append(resolved.name)
        others, is_complete = self._branches.reading(node, names, more) if self._branches else ([], True)
        for column in (column for one in (trace, *others) for column in one.columns):
            if inputs := list(self._inputs(column)):
                resolved = columns.find(column.name) or self._added(node, column.name, columns)
                resolved.sensitive_inputs += tuple(one for one in inputs if one not in resolved.sensitive_inputs)
                resolved.in_other_branch = not resolved.traced
        if reason := self._problem(node, trace, others, is_complete, names):
            columns.untraced_data = UntracedData(reason, reads)

    def _added(self, node: str, name: str, columns: Columns) -> ResolvedColumn:
        settings = self._graph.project_of[node].settings_of(self._graph.nodes[node])
        columns.add(column := ResolvedColumn(node, name, settings, None, None, progenitor=node))
        return column

    def _inputs(self, column: Column) -> Iterator[tuple[ResolvedColumn, InheritanceRule]]:
        for edge in (*column.inputs, *column.conditions):
            if held := self._held.get(edge.node):
                source = self._by_node[edge.node].find(edge.column)
                if source and source.sensitive_labels:
                    yield source, EDGE_RULES.get(edge.kind, "derived")
                if "." in edge.column or edge.node in self._lineage.fields:
                    yield from ((resolved, "derived") for resolved in held if _overlaps(edge, resolved.name))

    def _problem(self, node: str, trace: Trace, others: Sequence[Trace], is_complete: bool, names: set[str]) -> str:
        if trace.problem:
            return trace.problem
        if not is_complete:
            return "some of its Jinja branches cannot be rendered"
        # A query that runs while the model compiles may read a column that the model's own SQL does not name.
        is_read = node in self._lineage.sampled or may_read(self._lineage.sql.get(node, ""), names)
        if is_read and (reason := _tracing_problem(trace)):
            return reason
        # The branch's own error is not shown, because it could quote environment variables.
        return "one of its Jinja branches cannot be traced" if any(map(_tracing_problem, others)) else ""


def cyclic_inputs_of(graph: Graph, by_node: ColumnsByNode) -> CyclicInputs:
    """Return the sensitive columns that the next pass starts with, since a cycle resolves them after their source."""
    sources = (node for node in by_node if graph.nodes[node].source)
    source_links = [(node, p) for node in sources for p in graph.parents[node] if graph.rank[p] > graph.rank[node]]
    return {
        node: held
        for node, producer in source_links
        if (held := [column for column in by_node.get(producer, {}).values() if column.sensitive_labels])
    }


def _overlaps(edge: Edge, name: str) -> bool:
    """A struct's tag applies to each of its fields, and a field's tag to anything computed from the whole struct."""
    read, name = name_key(edge.column), name_key(name)
    return read.startswith(f"{name}.") or (edge.kind >= Kind.DERIVED and name.startswith(f"{read}."))


def _tracing_problem(trace: Trace) -> str:
    problems = (trace.problem, trace.unnamed, *(column.problem for column in trace.columns))
    return next((problem for problem in problems if problem and not _HARMLESS.search(problem)), "")
