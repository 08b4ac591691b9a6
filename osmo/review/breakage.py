"""Find what a branch breaks, and which of its changes each break comes from."""

from collections.abc import Collection, Iterator

from osmo.graph.traversal import reachable
from osmo.project.spelling import name_key
from osmo.queries.lineage_graph import ColumnRef, LineageGraph
from osmo.references.breaks import Break, break_of
from osmo.review.differences import Matching


def new_breaks(matching: Matching | None, now: LineageGraph) -> list[Break]:
    """Return the breaks that the base did not have. `matching` is None if no project existed then."""
    if not matching:
        return now.breaks

    def key(one: Break, node: str) -> object:
        # A generic test's name has that of its model, which may have been renamed.
        name = one.name.partition(" on ")[0] if one.id != one.node else ""
        return one.rule, one.type, name, node, name_key(one.missing)

    old = {key(one, matching.node(one.node)) for one in matching.then.breaks} if now.breaks else set()
    return [one for one in now.breaks if key(one, one.node) not in old] + list(_of_lost_tables(matching))


def of_columns(dag: LineageGraph, breaks: Collection[Break], lost: Collection[ColumnRef]) -> list[Break]:
    """Return the breaks that these columns cause. `lost` holds their old names, on the branch's nodes."""
    graph, nodes, name = dag.graph, {ref.node for ref in lost}, name_key(next(iter(lost)).column)

    def passing_on(node: str) -> Iterator[str]:
        """A linked source, and a star over it, may still have the warehouse's column."""
        children = graph.children[node]
        return (one for one in children if graph.nodes[one].source or dag.broken.is_stale(one, name))

    found = [one for one in breaks if name_key(one.missing).partition(".")[0] == name]
    nodes |= reachable(nodes, passing_on) if found else set()
    return [
        one
        for one in found
        if one.missing_from in nodes
        or (one.node in graph.nodes and not nodes.isdisjoint((one.node, *graph.parents[one.node])))
    ]


def _of_lost_tables(matching: Matching) -> Iterator[Break]:
    """Yield what still reads a removed table through a source or a hard-coded name. dbt itself rejects a `ref`."""
    then, now = matching.then.graph, matching.now.graph
    for former in then.order:
        successor = now.nodes.get(matching.node(former))
        for old in then.children[former] if not successor or successor.key != then.nodes[former].key else ():
            child = now.nodes.get(matching.node(old))
            if not child or matching.node(former) in now.parents[child.id]:
                continue
            if child.source:
                is_broken = child.key == then.nodes[old].key and not now.parents[child.id]
            else:
                has_fewer_parents = len(now.parents[child.id]) < len(then.parents[old])
                is_broken = has_fewer_parents and child.raw_code == then.nodes[old].raw_code
            if is_broken:
                query, name = matching.now.references.query(child.id), then.label(former)
                message = f"reads the table of {name}, which is no longer built"
                yield break_of(query.owner, query.project, "broken-reference", message, query.place(), name, former)
