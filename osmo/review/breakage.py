"""What still counts on a column or a table that the branch took away."""

from collections.abc import Iterable, Iterator

from msgspec import Struct

from osmo.queries.impact import is_tested_by, mentions
from osmo.queries.lineage_graph import ColumnRef
from osmo.review.matching import Matching


class Break(Struct, frozen=True):
    id: str
    # "model", "source" or "test".
    type: str
    name: str
    project: str


def broken_by_columns(matching: Matching, lost: Iterable[ColumnRef]) -> list[Break]:
    """`lost` are columns of the branch's nodes, under the names that they no longer have."""
    web, found = matching.now, {}
    points = list(dict.fromkeys(lost))
    seen = set(points)

    def follow(point: ColumnRef) -> None:
        if point not in seen:
            seen.add(point)
            points.append(point)

    for point in points:
        for child in web.graph.children[point.node]:
            passed = ColumnRef(child, point.column)
            if web.graph.nodes[child].source:
                follow(passed)
                if any(column.name.lower() == point.column.lower() for column in web.lineage.listed[child]):
                    found[child] = _node_break(matching, child)
            elif _still_reads(matching, child, point):
                if mentions(web.lineage.sql.get(child, ""), [point.column]):
                    found[child] = _node_break(matching, child)
                else:
                    # A star over a source shows the warehouse's columns, which lag behind the producer's code.
                    follow(passed)
    tests = {test.id: test for point in points for test in _tests(matching, point)}
    return [*found.values(), *tests.values()]


def broken_by_table(matching: Matching, former: str) -> list[Break]:
    """dbt refuses a `ref` to a model that is gone, but not a source or a bare table name."""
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


def _still_reads(matching: Matching, child: str, point: ColumnRef) -> bool:
    now, name = matching.now, point.column.lower()
    trace = now.lineage.traces[child]
    edges = (*trace.row_dependencies, *(edge for column in trace.columns for edge in column.edges))
    if any(edge.node == point.node and edge.column.lower() == name for edge in edges):
        return True
    if child not in matching.former or point.node not in matching.former:
        return False
    # In a join, a bare name that no table has leaves no edge. The base tells whose it was.
    then, old_child, old_parent = matching.then, matching.former[child], matching.former[point.node]
    readers = then.readers(old_parent).get(name, ())
    columns = (now.column(ColumnRef(child, reader.column)) for reader in readers if reader.node == old_child)
    if any(column and mentions(column.problem, [name]) for column in columns):
        return True
    steered = any(
        (e.node, e.column.lower()) == (old_parent, name) for e in then.lineage.traces[old_child].row_dependencies
    )
    return (
        steered
        and not any(name in now.columns(parent) for parent in now.graph.parents[child])
        and name not in now.columns(child)
    )


def _tests(matching: Matching, point: ColumnRef) -> Iterator[Break]:
    web = matching.now
    for test in web.consumers_by_parent.get(point.node, ()):
        if test.kind == "test" and is_tested_by(test, point.node, [point.column]):
            name = test.name
            if test.attached and test.test:
                name = f"{test.test} on {web.name(ColumnRef(test.attached, test.column))}"
            yield Break(test.id, "test", name, test.package)


def _node_break(matching: Matching, node: str) -> Break:
    web = matching.now
    return Break(node, web.graph.nodes[node].kind, web.graph.label(node), web.project(node))
