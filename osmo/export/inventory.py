from collections import Counter
from collections.abc import Mapping
from pathlib import Path

from msgspec import Struct

from osmo.files import relative_path
from osmo.graph.groups import layer_label
from osmo.queries.lineage_graph import LineageGraph
from osmo.site.shapes import NodePage


class Item(Struct, frozen=True, kw_only=True):
    id: str
    # The label is unique among the items, ignoring case.
    label: str
    type: str
    project: str
    # Empty for a node that is known only from a manifest.
    file: str
    description: str
    tags: tuple[str, ...]
    parents: list[str]
    # These are empty for exposures, metrics and other consumers.
    layer: str = ""
    materialized: str = ""
    community: str = ""


def inventory(dag: LineageGraph, node_pages: Mapping[str, NodePage], base: Path) -> dict[str, Item]:
    """Return the nodes and their consumers, keyed and sorted by id. Paths are relative to `base`.

    Descriptions and tags come from the site's pages, where the values of environment variables are redacted.
    """
    graph = dag.graph
    consumers = {key: one for key, one in dag.consumers.items() if not one.is_test}
    names = {node.id: (node.label, node.package) for node in graph.nodes.values()}
    names |= {one.id: (one.name, one.package) for one in consumers.values()}
    labels = _labels(names)
    projects = {name: project for project in reversed(graph.projects) for name in project.listing.packages}
    projects |= {project.name: project for project in graph.projects}

    def file(package: str, path: str) -> str:
        project = projects.get(package)
        if not project or path not in project.listing.files:
            return ""
        return relative_path(project.root / path, base)

    items = {}
    for key in sorted(names):
        summary, node = node_pages[key].entry, graph.nodes.get(key)
        items[key] = Item(
            id=key,
            label=labels[key],
            type=summary.kind,
            project=dag.graph.project_name(key) if node else summary.package,
            file=file(graph.project_of[key].name, graph.project_of[key].file(node))
            if node
            else file(summary.package, summary.path),
            description=node_pages[key].page.text,
            tags=summary.tags,
            parents=list(summary.parents),
            layer=layer_label(node, graph.project_of[key].settings_of(node)) if node else "",
            materialized=summary.materialized,
            community=summary.community,
        )
    return items


def _labels(names: Mapping[str, tuple[str, str]]) -> dict[str, str]:
    """Make the labels unique. A shared name gets its package as a prefix or, if that is not enough, its full id."""
    labels = {key: name for key, (name, _) in names.items()}
    for longer in ({key: f"{package}.{name}" for key, (name, package) in names.items()}, {key: key for key in names}):
        # If a metric or an exposure has the name of a model, the model keeps the short label.
        nodes = {key for key in labels if key.startswith(("model.", "seed.", "snapshot.", "source."))}
        all_uses, node_uses = (Counter(labels[key].lower() for key in keys) for keys in (labels, nodes))
        for key, label in labels.items():
            if (node_uses if key in nodes else all_uses)[label.lower()] > 1:
                labels[key] = longer[key] if key in nodes else key
    return labels
