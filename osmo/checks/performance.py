from osmo.checks.rule import Flaw, Flaws, rule
from osmo.checks.survey import Survey, exposed_nodes, models
from osmo.project.manifest import Node

_UNBUILT = {"view": "a view", "ephemeral": "ephemeral"}


@rule("performance", "advice", models)
def long_view_chain(survey: Survey, node: Node) -> Flaws:
    """Each query on a chain of views computes the whole chain again."""
    length, start = survey.once(_view_chains)[node.id]
    if length > survey.settings(node).max_view_chain:
        yield f"rests on {length:,} views in a row, from {survey.graph.label(start)}"


def _view_chains(survey: Survey) -> dict[str, tuple[int, str]]:
    """The longest run of views that ends just above each node, and its first."""
    chains: dict[str, tuple[int, str]] = {}
    for node in map(survey.graph.nodes.__getitem__, survey.graph.order):
        views = (parent.id for parent in survey.parents(node) if parent.materialized in _UNBUILT)
        above = ((chains[view][0] + 1, chains[view][1] or view) for view in views if view in chains)
        chains[node.id] = max(above, default=(0, ""))
    return chains


@rule("performance", "advice", exposed_nodes)
def exposure_on_view(survey: Survey, node: Node) -> Flaws:
    """A dashboard on a view or a raw source pays for the computing at each load."""
    if node.source or node.materialized in _UNBUILT:
        what = "a source" if node.source else _UNBUILT[node.materialized]
        for exposure in survey.readers(node, "exposure"):
            yield Flaw(f"is {what}, and the exposure {exposure.name} reads it", exposure.id)
