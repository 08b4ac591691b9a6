"""Build GRAPH_REPORT.md, an overview of the graph that stays short however large the graph is."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

from osmo.export.inventory import Item
from osmo.graph.traversal import reach_counts
from osmo.queries.lineage_graph import LineageGraph
from osmo.queries.paths import cycles
from osmo.report.markup import code, table
from osmo.text import counted, listing, shortened

_ROWS = 20
_EXAMPLES = 4


def graph_report(dag: LineageGraph, items: dict[str, Item]) -> str:
    graph = dag.graph
    radius = reach_counts(graph.order[::-1], graph.children)
    nodes = sorted((items[node] for node in graph.nodes), key=lambda item: (-radius[item.id], item.id))
    layers, groups = _grouped(nodes, lambda item: item.layer), _grouped(nodes, lambda item: item.community)
    order = ("source", "seed", "snapshot", *(name for one in graph.projects for name in one.settings.layer_prefixes))
    blast = [
        (code(item.label), item.layer, f"{len(graph.children[item.id]):,}", f"{radius[item.id]:,}", _about(item))
        for item in nodes
        if radius[item.id] and item.type not in ("seed", "source")
    ]
    crossings = Counter((items[p].project, item.project) for item in nodes for p in item.parents)
    sections = {
        "Projects": _table(
            ("From", "To", "Edges"),
            [
                (code(one), code(other), f"{count:,}")
                for (one, other), count in sorted(crossings.items())
                if one != other
            ],
        ),
        "Layers": _groups(
            "Layer", [(layer, layers[layer]) for layer in dict.fromkeys((*order, *layers)) if layer in layers]
        ),
        "Blast radius": _table(("Model", "Layer", "Direct readers", "All downstream", "Description"), blast),
        "Communities": _groups(
            "Community", [(code(name), groups[name]) for name in sorted(groups, key=lambda g: (-len(groups[g]), g))]
        ),
        "Exposures": _table(
            ("Exposure", "Reads", "Description"),
            [
                (code(item.label), _names([items[parent] for parent in item.parents]), _about(item))
                for item in items.values()
                if item.type == "exposure"
            ],
        ),
        "Cycles": _table(
            ("Nodes", "Through"),
            [(f"{len(cycle) - 1:,}", _names([items[step.id] for step in cycle[1:]])) for cycle in cycles(dag)],
        ),
    }
    body = (f"## {title}\n\n{text}" for title, text in sections.items() if text)
    return "\n".join([_opening(dag, nodes), *body])


def _opening(dag: LineageGraph, nodes: list[Item]) -> str:
    names = listing(sorted(code(project.name) for project in dag.graph.projects), _ROWS)
    kinds = [counted(count, kind) for kind, count in sorted(Counter(item.type for item in nodes).items())]
    edges = counted(sum(len(item.parents) for item in nodes), "edge")
    text = (
        f"# The dbt graph of {names}\n\n{', '.join([*kinds, edges])}. `graph.json` has every node, and `lineage.json` "
        "what lies upstream and downstream of each. In each list here, the nodes with the most downstream come first.\n"
    )
    if unparsed := sorted(code(project.name) for project in dag.graph.projects if project.manifest.is_static):
        text += f"\ndbt could not parse {', '.join(unparsed)}, so only the `ref` and `source` calls were read there.\n"
    return text


def _grouped(nodes: list[Item], key: Callable[[Item], str]) -> dict[str, list[Item]]:
    groups = defaultdict(list)
    for item in nodes:
        groups[key(item)].append(item)
    return groups


def _groups(heading: str, groups: list[tuple[str, list[Item]]]) -> str:
    return _table((heading, "Nodes", "Members"), [(name, f"{len(own):,}", _names(own)) for name, own in groups])


def _table(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    return table(headings, rows[:_ROWS]) + (f"\nAnd {len(rows) - _ROWS:,} more.\n" if len(rows) > _ROWS else "")


def _names(items: list[Item]) -> str:
    return listing([code(item.label) for item in items], _EXAMPLES)


def _about(item: Item) -> str:
    return code(shortened(item.description, 80))
