"""Find the models that depend on a column, though no edge leads from it to one of their columns."""

from functools import cache

from osmo.project.spelling import name_key
from osmo.queries.consumers import column_words, words_in
from osmo.queries.lineage_graph import ColumnRef, LineageGraph, overlaps


class OtherReaders:
    def __init__(self, dag: LineageGraph) -> None:
        self._dag = dag
        self._filters, self._doubtful = cache(self._find_filters), cache(self._find_doubtful)
        self._words = cache(lambda node: words_in(dag.lineage.sql.get(node, "")))

    def filtering(self, ref: ColumnRef) -> list[tuple[str, ColumnRef]]:
        """Return each child that filters, joins, groups or sorts on a column, and the column or field that it reads."""
        name = name_key(ref.column)
        found = self._filters(ref.node).get(name.partition(".")[0], ())
        return [(child, read) for child, read in found if overlaps(name_key(read.column), name)]

    def untraced(self, ref: ColumnRef) -> dict[str, str]:
        """Return the children that may read a column where osmo cannot trace them, each with the cause."""
        return {
            child: cause
            for child, cause in self._doubtful(ref.node).items()
            if self._dag.lineage.traces[child].problem or column_words(ref.column) <= self._words(child)
        }

    def _find_filters(self, node: str) -> dict[str, list[tuple[str, ColumnRef]]]:
        filters: dict[str, list[tuple[str, ColumnRef]]] = {}
        for child in self._dag.graph.children[node]:
            for edge in (edge for edge in self._dag.lineage.traces[child].row_dependencies if edge.node == node):
                holder = name_key(edge.column).partition(".")[0]
                filters.setdefault(holder, []).append((child, ColumnRef(node, edge.column)))
        return filters

    def _find_doubtful(self, node: str) -> dict[str, str]:
        causes = {}
        for child in self._dag.graph.children[node]:
            trace = self._dag.lineage.traces[child]
            if cause := trace.problem or next((column.problem for column in trace.columns if column.problem), ""):
                causes[child] = "dbt cannot parse its project" if self._dag.is_static(child) else cause
        return causes
