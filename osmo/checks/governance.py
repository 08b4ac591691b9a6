from osmo.checks.rule import Flaw, Flaws, rule
from osmo.checks.survey import Survey, exposed_nodes, public_models
from osmo.project.manifest import Node
from osmo.text import counted, listing


@rule("governance", "warning", public_models)
def public_without_contract(survey: Survey, node: Node) -> Flaws:
    """Other teams rely on a public model's columns and types, and only a contract holds them still."""
    if not node.contracted:
        yield "is public, but has no enforced contract"


@rule("governance", "warning", public_models)
def public_undocumented(survey: Survey, node: Node) -> Flaws:
    """Other teams know a public model by its docs alone."""
    if not survey.is_described(node):
        yield "is public, but has no description"
    if blank := [
        column.name for column in survey.columns_of(node) if not (column.listed and column.listed.description)
    ]:
        yield Flaw(f"is public, but has {counted(len(blank), 'blank column')}: {listing(blank, 3)}", "columns")


@rule("governance", "advice", exposed_nodes)
def exposure_on_private_model(survey: Survey, node: Node) -> Flaws:
    """A model that is not public may change without notice to those who read it."""
    if node.kind == "model" and node.access != "public":
        for exposure in survey.readers(node, "exposure"):
            yield Flaw(f"is {node.access or 'protected'}, but the exposure {exposure.name} reads it", exposure.id)
