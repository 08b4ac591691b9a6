"""Ways through the graph: between two points, in a circle, and the longest."""

from collections.abc import Mapping

from msgspec import Struct

from osmo.errors import OsmoError
from osmo.queries.lineage_graph import ColumnRef, LineageGraph, Neighbour


class PathStep(Struct, frozen=True, omit_defaults=True):
    id: str
    name: str
    project: str
    # The kind of edge that leads here.
    kind: str = ""
    seconds: float | None = None


class CriticalPath(Struct, frozen=True):
    by_depth: list[PathStep]
    # Empty where no project has times from a run.
    by_time: list[PathStep]
    seconds: float
    bottleneck: PathStep | None


def path_between(dag: LineageGraph, first: ColumnRef, second: ColumnRef) -> list[PathStep]:
    """The shortest way along which data flows from one to the other, whichever is upstream; empty if there is none."""
    if bool(first.column) != bool(second.column):
        raise OsmoError("Give two models or two columns.")
    if first == second:
        return [_stop(dag, first)]
    return _shortest(dag, first, second) or _shortest(dag, second, first)


def cycles(dag: LineageGraph) -> list[list[PathStep]]:
    """A shortest circle through each edge that runs against the order of the nodes."""
    graph = dag.graph
    circles = []
    for node in graph.order:
        for parent in sorted(parent for parent in graph.parents[node] if graph.rank[parent] > graph.rank[node]):
            if way := _shortest(dag, ColumnRef(node), ColumnRef(parent)):
                circles.append([*way, _stop(dag, ColumnRef(node), graph.edge_kind(parent, node))])
        # The graph holds no edge from a node to itself.
        if node in graph.nodes[node].parents:
            circles.append([_stop(dag, ColumnRef(node)), _stop(dag, ColumnRef(node), "declared")])
    return list({frozenset(stop.id for stop in circle): circle for circle in circles}.values())


def critical_path(dag: LineageGraph, times: Mapping[str, float], through: ColumnRef | None = None) -> CriticalPath:
    """Through a column, the chains are those of the columns that it comes from and leads to."""
    parents = _parents_in_order(dag, through)
    by_depth = [_stop(dag, ref) for ref in _heaviest(parents, dict.fromkeys(dag.graph.nodes, 1), through)]
    timed = _heaviest(parents, times, through) if any(ref.node in times for ref in parents) else []
    by_time = [_stop(dag, p, seconds=round(times[p.node], 3) if p.node in times else None) for p in timed]
    slowest = max((stop for stop in by_time if stop.seconds is not None), key=lambda s: s.seconds or 0, default=None)
    return CriticalPath(by_depth, by_time, round(sum(times.get(ref.node, 0) for ref in timed), 3), slowest)


def _shortest(dag: LineageGraph, start: ColumnRef, end: ColumnRef) -> list[PathStep]:
    came: dict[ColumnRef, Neighbour] = {}
    for ref, step, _ in dag.walk(start, upward=False):
        came.setdefault(step.to, Neighbour(ref, step.kind))
        if step.to == end:
            stops: list[PathStep] = []
            here = end
            while not stops or here != start:
                stops.append(_stop(dag, here, came[here].kind))
                here = came[here].to
            return [_stop(dag, start), *reversed(stops)]
    return []


def _parents_in_order(dag: LineageGraph, through: ColumnRef | None) -> dict[ColumnRef, list[ColumnRef]]:
    graph = dag.graph
    if through is None:
        return {ColumnRef(node): [ColumnRef(parent) for parent in graph.parents[node]] for node in graph.order}
    parents: dict[ColumnRef, list[ColumnRef]] = {through: []}
    for upward in (True, False):
        for start, step, _ in dag.walk(through, upward=upward):
            parent, child = (step.to, start) if upward else (start, step.to)
            parents.setdefault(parent, [])
            parents.setdefault(child, []).append(parent)
    return dict(sorted(parents.items(), key=lambda item: (graph.rank[item[0].node], item[0])))


def _heaviest(
    parents: dict[ColumnRef, list[ColumnRef]], weights: Mapping[str, float], through: ColumnRef | None
) -> list[ColumnRef]:
    """Edges that close a cycle are left out, since they run against the order."""
    # For the best chain that ends at a point: whether it passes `through`, its weight and its length.
    scores: dict[ColumnRef, tuple[bool, float, int]] = {}
    came: dict[ColumnRef, ColumnRef | None] = {}
    for ref, above in parents.items():
        came[ref] = best = max(sorted(one for one in above if one in scores), key=scores.__getitem__, default=None)
        passed, weight, length = scores[best] if best else (False, 0, 0)
        scores[ref] = passed or ref == through, weight + weights.get(ref.node, 0), length + 1
    path, last = [], max(scores, key=scores.__getitem__, default=None)
    while last:
        path.append(last)
        last = came[last]
    return path[::-1]


def _stop(dag: LineageGraph, ref: ColumnRef, kind: str = "", seconds: float | None = None) -> PathStep:
    return PathStep(ref.id, dag.name(ref), dag.graph.project_name(ref.node), kind, seconds)
