"""Find the models, sources and tests that still depend on a column or table that the branch removed."""

from collections.abc import Iterable, Iterator

from msgspec import Struct

from osmo.project.spelling import name_key
from osmo.queries.impact import is_tested_by, mentions
from osmo.queries.lineage_graph import ColumnRef
from osmo.review.differences import Matching


class Break(Struct, frozen=True):
    id: str
    # "model", "source" or "test".
    type: str
    name: str
    project: str


def broken_by_columns(matching: Matching, lost: Iterable[ColumnRef]) -> list[Break]:
    """Return what breaks when the `lost` columns, given by their old names on the branch's nodes, disappear."""
    dag, found = matching.now, {}
    refs = list(dict.fromkeys(lost))
    seen = set(refs)

    def follow(ref: ColumnRef) -> None:
        if ref not in seen:
            seen.add(ref)
            refs.append(ref)

    for ref in refs:
        for child in dag.graph.children[ref.node]:
            passed = ColumnRef(child, ref.column)
            if dag.graph.nodes[child].source:
                follow(passed)
                if any(name_key(column.name) == name_key(ref.column) for column in dag.lineage.listed[child]):
                    found[child] = _node_break(matching, child)
            elif _still_reads(matching, child, ref):
                if mentions(dag.lineage.sql.get(child, ""), [ref.column]):
                    found[child] = _node_break(matching, child)
                else:
                    # `select *` on a source gives the warehouse's columns, which lag behind the upstream model's SQL.
                    follow(passed)
    tests = {test.id: test for ref in refs for test in _tests(matching, ref)}
    return [*found.values(), *tests.values()]


def broken_by_table(matching: Matching, former: str) -> list[Break]:
    """Return what still reads a removed table through a source or a hard-coded name. dbt itself rejects a `ref`."""
    then, now = matching.then.graph, matching.now.graph
    found = []
    for old in then.children[former]:
        child = now.nodes.get(matching.node(old))
        if not child or matching.node(former) in now.parents[child.id]:
            continue
        if child.source:
            is_broken = child.key == then.nodes[old].key and not now.parents[child.id]
        else:
            has_fewer_parents = len(now.parents[child.id]) < len(then.parents[old])
            is_broken = has_fewer_parents and child.raw_code == then.nodes[old].raw_code
        if is_broken:
            found.append(_node_break(matching, child.id))
    return found


def _still_reads(matching: Matching, child: str, ref: ColumnRef) -> bool:
    now, name = matching.now, name_key(ref.column)
    trace = now.lineage.traces[child]
    edges = (*trace.row_dependencies, *(edge for column in trace.columns for edge in column.edges))
    if any(edge.node == ref.node and name_key(edge.column) == name for edge in edges):
        return True
    if child not in matching.former or ref.node not in matching.former:
        return False
    # In a join, an unqualified name that no table has gives no edge. The base commit shows which table had it.
    then, old_child, old_parent = matching.then, matching.former[child], matching.former[ref.node]
    readers = then.readers(old_parent).get(name, ())
    columns = (now.column(ColumnRef(child, reader.column)) for reader in readers if reader.node == old_child)
    if any(column and mentions(column.problem, [name]) for column in columns):
        return True
    was_filtered_on = any(
        (e.node, name_key(e.column)) == (old_parent, name) for e in then.lineage.traces[old_child].row_dependencies
    )
    return (
        was_filtered_on
        and not any(name in now.columns(parent) for parent in now.graph.parents[child])
        and name not in now.columns(child)
    )


def _tests(matching: Matching, ref: ColumnRef) -> Iterator[Break]:
    dag = matching.now
    for test in dag.consumers_by_parent.get(ref.node, ()):
        if test.kind == "test" and is_tested_by(test, ref.node, [ref.column]):
            name = test.name
            if test.attached and test.test:
                name = f"{test.test} on {dag.name(ColumnRef(test.attached, test.column))}"
            yield Break(test.id, "test", name, test.package)


def _node_break(matching: Matching, node: str) -> Break:
    dag = matching.now
    return Break(node, dag.graph.nodes[node].kind, dag.graph.label(node), dag.graph.project_name(node))
