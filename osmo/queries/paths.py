"""Ways through the graph: between two points, in a circle, and the longest."""

import os
from collections.abc import Mapping
from pathlib import Path

from msgspec import Struct

from osmo.errors import OsmoError
from osmo.graph.graph import Graph
from osmo.project.run_results import BUILDING_COMMANDS, last_results, read_run
from osmo.queries.lineage import point_id
from osmo.queries.lineage_graph import ColumnRef, LineageGraph, Step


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


def path_between(web: LineageGraph, first: ColumnRef, second: ColumnRef) -> list[PathStep]:
    """The shortest way along which data flows from one to the other, whichever is upstream; empty if there is none."""
    if first == second:
        return [_stop(web, first)]
    return _shortest(web, first, second) or _shortest(web, second, first)


def cycles(web: LineageGraph) -> list[list[PathStep]]:
    """A shortest circle through each edge that runs against the order of the nodes."""
    graph = web.graph
    circles = []
    for node in graph.order:
        for parent in sorted(parent for parent in graph.parents[node] if graph.rank[parent] > graph.rank[node]):
            if way := _shortest(web, ColumnRef(node), ColumnRef(parent)):
                circles.append([*way, _stop(web, ColumnRef(node), graph.undeclared.get((parent, node), "declared"))])
        # The graph holds no edge from a node to itself.
        if node in graph.nodes[node].parents:
            circles.append([_stop(web, ColumnRef(node)), _stop(web, ColumnRef(node), "declared")])
    return list({frozenset(stop.id for stop in circle): circle for circle in circles}.values())


def critical_path(web: LineageGraph, times: Mapping[str, float], through: ColumnRef | None = None) -> CriticalPath:
    """Through a column, the chains are those of the columns that it comes from and leads to."""
    parents = _parents_in_order(web, through)
    by_depth = [_stop(web, point) for point in _heaviest(parents, dict.fromkeys(web.graph.nodes, 1), through)]
    timed = _heaviest(parents, times, through) if any(point.node in times for point in parents) else []
    by_time = [_stop(web, p, seconds=round(times[p.node], 3) if p.node in times else None) for p in timed]
    slowest = max((stop for stop in by_time if stop.seconds is not None), key=lambda s: s.seconds or 0, default=None)
    return CriticalPath(by_depth, by_time, round(sum(times.get(point.node, 0) for point in timed), 3), slowest)


def run_times(graph: Graph, named: Path | None) -> dict[str, float]:
    """Seconds by node, from the named run_results.json or from each project's last run."""
    runs = [read_run(named).results] if named else [last_results(p, BUILDING_COMMANDS) for p in graph.projects]
    times = {result.unique_id: result.execution_time or 0 for results in runs for result in results}
    if named and not times.keys() & graph.nodes.keys():
        raise OsmoError(f"{os.path.relpath(named)} has no time for any model, seed or snapshot here.")
    return times


def _shortest(web: LineageGraph, start: ColumnRef, end: ColumnRef) -> list[PathStep]:
    came: dict[ColumnRef, Step] = {}
    for point, step, _ in web.walk(start, upward=False):
        came.setdefault(step.to, Step(point, step.kind))
        if step.to == end:
            stops: list[PathStep] = []
            here = end
            while not stops or here != start:
                stops.append(_stop(web, here, came[here].kind))
                here = came[here].to
            return [_stop(web, start), *reversed(stops)]
    return []


def _parents_in_order(web: LineageGraph, through: ColumnRef | None) -> dict[ColumnRef, list[ColumnRef]]:
    graph = web.graph
    if through is None:
        return {ColumnRef(node): [ColumnRef(parent) for parent in graph.parents[node]] for node in graph.order}
    parents: dict[ColumnRef, list[ColumnRef]] = {through: []}
    for upward in (True, False):
        for start, step, _ in web.walk(through, upward=upward):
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
    for point, above in parents.items():
        came[point] = best = max(sorted(one for one in above if one in scores), key=scores.__getitem__, default=None)
        passed, weight, length = scores[best] if best else (False, 0, 0)
        scores[point] = passed or point == through, weight + weights.get(point.node, 0), length + 1
    path, last = [], max(scores, key=scores.__getitem__, default=None)
    while last:
        path.append(last)
        last = came[last]
    return path[::-1]


def _stop(web: LineageGraph, point: ColumnRef, kind: str = "", seconds: float | None = None) -> PathStep:
    return PathStep(point_id(point), web.name(point), web.project(point.node), kind, seconds)
