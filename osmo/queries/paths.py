from collections.abc import Mapping

from msgspec import Struct

from osmo.errors import OsmoError
from osmo.queries.lineage_graph import ColumnRef, LineageGraph, Neighbour


class PathStep(Struct, frozen=True, omit_defaults=True):
    id: str
    name: str
    project: str
    # The kind of the edge that leads to this step.
    kind: str = ""
    seconds: float | None = None


class CriticalPath(Struct, frozen=True):
    by_depth: list[PathStep]
    # Empty if no project has run times.
    by_time: list[PathStep]
    seconds: float
    bottleneck: PathStep | None


def path_between(dag: LineageGraph, first: ColumnRef, second: ColumnRef) -> list[PathStep]:
    """Return the shortest path from whichever of the two is upstream to the other, or an empty list."""
    if bool(first.column) != bool(second.column):
        raise OsmoError("Give two models or two columns.")
    if first == second:
        return [_step(dag, first)]
    return _shortest(dag, first, second) or _shortest(dag, second, first)


def cycles(dag: LineageGraph) -> list[list[PathStep]]:
    """Return the shortest cycle through each edge that goes against the topological order."""
    graph = dag.graph
    found = []
    for node in graph.order:
        for parent in sorted(parent for parent in graph.parents[node] if graph.rank[parent] > graph.rank[node]):
            if path := _shortest(dag, ColumnRef(node), ColumnRef(parent)):
                found.append([*path, _step(dag, ColumnRef(node), graph.edge_kind(parent, node))])
        # The graph holds no edge from a node to itself.
        if node in graph.nodes[node].parents:
            found.append([_step(dag, ColumnRef(node)), _step(dag, ColumnRef(node), "declared")])
    return list({frozenset(step.id for step in cycle): cycle for cycle in found}.values())


def critical_path(dag: LineageGraph, times: Mapping[str, float], through: ColumnRef | None = None) -> CriticalPath:
    """If `through` is a column, only the columns upstream and downstream of it are considered."""
    parents = _parents_in_order(dag, through)
    by_depth = [_step(dag, ref) for ref in _heaviest(parents, dict.fromkeys(dag.graph.nodes, 1), through)]
    timed = _heaviest(parents, times, through) if any(ref.node in times for ref in parents) else []
    by_time = [_step(dag, p, seconds=round(times[p.node], 3) if p.node in times else None) for p in timed]
    slowest = max((step for step in by_time if step.seconds is not None), key=lambda s: s.seconds or 0, default=None)
    return CriticalPath(by_depth, by_time, round(sum(times.get(ref.node, 0) for ref in timed), 3), slowest)


def _shortest(dag: LineageGraph, start: ColumnRef, end: ColumnRef) -> list[PathStep]:
    previous: dict[ColumnRef, Neighbour] = {}
    for ref, step, _ in dag.walk(start, upward=False):
        previous.setdefault(step.to, Neighbour(ref, step.kind))
        if step.to == end:
            steps: list[PathStep] = []
            here = end
            while not steps or here != start:
                steps.append(_step(dag, here, previous[here].kind))
                here = previous[here].to
            return [_step(dag, start), *reversed(steps)]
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
    """Return the path with the greatest total weight. Edges that close a cycle are ignored."""
    # For the best path that ends at each model or column: whether it includes `through`, its weight and its length.
    scores: dict[ColumnRef, tuple[bool, float, int]] = {}
    previous: dict[ColumnRef, ColumnRef | None] = {}
    for ref, above in parents.items():
        previous[ref] = best = max(sorted(one for one in above if one in scores), key=scores.__getitem__, default=None)
        passed, weight, length = scores[best] if best else (False, 0, 0)
        scores[ref] = passed or ref == through, weight + weights.get(ref.node, 0), length + 1
    path, last = [], max(scores, key=scores.__getitem__, default=None)
    while last:
        path.append(last)
        last = previous[last]
    return path[::-1]


def _step(dag: LineageGraph, ref: ColumnRef, kind: str = "", seconds: float | None = None) -> PathStep:
    return PathStep(ref.id, dag.name(ref), dag.graph.project_name(ref.node), kind, seconds)
