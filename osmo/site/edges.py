"""Give each column on the site its edges and readers, from the same sources as `osmo lineage` and `osmo impact`."""

from collections.abc import Mapping
from typing import get_args

from osmo.lineage.trace import Kind
from osmo.project.spelling import name_key
from osmo.queries.consumers import affected_consumers, tested_columns
from osmo.queries.lineage_graph import ColumnRef, LineageGraph
from osmo.queries.other_readers import OtherReaders
from osmo.site.shapes import EdgeKind, Filter, Link, Page, PageColumn

_KINDS: dict[str, EdgeKind] = {name: name for name in get_args(EdgeKind)}
_ORDER = {str(kind): kind for kind in Kind}


def add_edges(dag: LineageGraph, pages: Mapping[str, Page], test_numbers: Mapping[str, int]) -> None:
    """Also add the columns that are known only because something reads them."""
    columns = {node: {name_key(one.name): one for one in reversed(page.columns)} for node, page in pages.items()}
    waiting = [(node, column) for node, page in pages.items() for column in page.columns]
    others = OtherReaders(dag)

    def include(ref: ColumnRef) -> ColumnRef:
        if (key := name_key(ref.column)) not in columns[ref.node]:
            column = columns[ref.node][key] = PageColumn(ref.column)
            (pages[ref.node].fields if "." in key else pages[ref.node].columns).append(column)
            waiting.append((ref.node, column))
        return ref

    for node, page in pages.items():
        edges = dag.lineage.traces[node].row_dependencies
        page.filters = [Filter(*include(dag.spelt(edge.node, edge.column))) for edge in edges]
    for node, column in waiting:
        ref = ColumnRef(node, column.name)
        if inputs := dag.upstream(ref):
            inputs.sort(key=lambda step: _ORDER[step.kind])
            column.inputs = [Link(*include(to), _KINDS[kind]) for to, kind in inputs]
        if dag.graph.children[node]:
            column.readers = [Link(*include(to), _KINDS[kind]) for to, kind in dag.downstream(ref)]
            column.filters_of = sorted({child for child, _ in others.filtering(ref)})
            column.untraced = sorted(others.untraced(ref))
    for node, page in pages.items():
        _add_consumers(dag, page, {column.name: column for column in columns[node].values()}, test_numbers)


def _add_consumers(
    dag: LineageGraph, page: Page, columns: Mapping[str, PageColumn], test_numbers: Mapping[str, int]
) -> None:
    readers = dag.consumers_by_parent.get(page.id, ())
    for test in sorted((one for one in readers if one.is_test), key=lambda one: one.id):
        for name in tested_columns(test, page.id, list(columns)):
            columns[name].tests.append(test_numbers[test.id])
    if not all(one.is_test for one in readers):
        page.consumers = [one.id for one in affected_consumers(dag, {page.id}, {}, {})]
        for name, column in columns.items():
            column.consumers = [one.id for one in affected_consumers(dag, set(), {page.id: [name]}, {})]
