"""Ways through the graph: between two points, in a circle, and the longest."""

from collections.abc import Mapping
from pathlib import Path

from msgspec import Struct

from osmo.graph.graph import Graph
from osmo.project.artifact import read_json
from osmo.questions.lineage import point_id
from osmo.questions.web import Point, Step, Web

_BUILDING_COMMANDS = ("build", "run", "seed", "snapshot", "retry")


class Stop(Struct, frozen=True, omit_defaults=True):
    id: str
    name: str
    project: str
    # The kind of edge that leads here.
    kind: str = ""
    seconds: float | None = None


class CriticalPath(Struct, frozen=True):
    by_depth: list[Stop]
    # Empty where no project has times from a run.
    by_time: list[Stop]
    seconds: float
    bottleneck: Stop | None


class _Result(Struct):
    unique_id: str
    execution_time: float = 0


class _RunResults(Struct):
    results: list[_Result]
    args: dict[str, object] = {}


def path_between(web: Web, first: Point, second: Point) -> list[Stop]:
    """The shortest way along which data flows from one to the other, whichever is upstream; empty if there is none."""
    return _shortest(web, first, second) or _shortest(web, second, first)


def cycles(web: Web) -> list[list[Stop]]:
    """A shortest circle through each edge that runs against the order of the nodes."""
    graph = web.graph
    backward = (
        Point(child) for child in graph.order if any(graph.rank[p] > graph.rank[child] for p in graph.parents[child])
    )
    circles = {
        frozenset(stop.id for stop in circle): circle for start in backward if (circle := _shortest(web, start, start))
    }
    return list(circles.values())


def critical_path(web: Web, times: Mapping[str, float], through: Point | None = None) -> CriticalPath:
    by_depth = [_stop(web, Point(node)) for node in _heaviest(web.graph, dict.fromkeys(web.graph.nodes, 1), through)]
    timed = _heaviest(web.graph, times, through) if times.keys() & web.graph.nodes.keys() else []
    by_time = [_stop(web, Point(node), seconds=round(times[node], 3) if node in times else None) for node in timed]
    slowest = max(by_time, key=lambda stop: stop.seconds or 0, default=None)
    return CriticalPath(by_depth, by_time, round(sum(times.get(node, 0) for node in timed), 3), slowest)


def run_times(graph: Graph, named: Path | None) -> dict[str, float]:
    """Seconds by node, from the named run_results.json or from each project's last run."""
    folders = (p.invocation.manifest.parent if p.invocation.manifest else p.folder.target for p in graph.projects)
    times: dict[str, float] = {}
    for path in [named] if named else (path for folder in folders if (path := folder / "run_results.json").is_file()):
        run = read_json(path, _RunResults, "Run `dbt build` to write run_results.json.")
        # `dbt compile` and `dbt docs generate` write this file too, with the time that compiling took.
        if named or run.args.get("which", "run") in _BUILDING_COMMANDS:
            times |= {result.unique_id: result.execution_time for result in run.results}
    return times


def _shortest(web: Web, start: Point, end: Point) -> list[Stop]:
    came: dict[Point, Step] = {}
    for point, step, _ in web.walk(start, upward=False):
        came.setdefault(step.to, Step(point, step.kind))
        if step.to == end:
            stops: list[Stop] = []
            here = end
            while not stops or here != start:
                stops.append(_stop(web, here, came[here].kind))
                here = came[here].to
            return [_stop(web, start), *reversed(stops)]
    return []


def _heaviest(graph: Graph, weights: Mapping[str, float], through: Point | None) -> list[str]:
    """Edges that close a cycle are left out, since they run against the order."""
    nodes = graph.order
    if through:
        above, below = graph.ancestors([through.node]), graph.descendants([through.node])
        nodes = [node for node in nodes if node in above or node in below or node == through.node]
    best: dict[str, tuple[bool, float, int, str]] = {}
    for node in nodes:
        ways = ((*best[parent][:3], parent) for parent in graph.parents[node] if parent in best)
        passed, weight, length, parent = max(ways, default=(False, 0, 0, ""))
        best[node] = (
            passed or Point(node) == (through and Point(through.node)),
            weight + weights.get(node, 0),
            length + 1,
            parent,
        )
    path = [max(best, key=lambda node: best[node][:3])] if best else []
    while path and best[path[-1]][3]:
        path.append(best[path[-1]][3])
    return path[::-1]


def _stop(web: Web, point: Point, kind: str = "", seconds: float | None = None) -> Stop:
    return Stop(point_id(point), web.name(point), web.project(point.node), kind, seconds)
