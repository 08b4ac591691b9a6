from posixpath import dirname

from osmo.checks.rule import Flaws, rule
from osmo.checks.survey import Survey, models, sources
from osmo.project.manifest import Node


def _folders(path: str) -> list[str]:
    return path.lower().split("/")[:-1]


@rule("structure", "advice", models)
def model_name(survey: Survey, node: Node) -> Flaws:
    """A prefix tells a model's layer wherever its name appears."""
    if survey.layer_by_name(node):
        return
    layers, layer = survey.settings(node).layer_prefixes, survey.layer_by_folder(node)
    if not layer:
        yield "has no layer's prefix, and is in no layer's folder"
    elif layers[layer]:
        yield f"is in {layer}/, but does not start with {' or '.join(layers[layer])}"


@rule("structure", "advice", models)
def model_folder(survey: Survey, node: Node) -> Flaws:
    """A model is found, and configured, by the folder of its layer."""
    if (layer := survey.layer_by_name(node)) and layer not in _folders(node.path):
        yield f"is named for {layer}, but is not under {layer}/"


@rule("structure", "advice", sources)
def source_folder(survey: Survey, node: Node) -> Flaws:
    """A source's YAML is easiest to find in a folder of the source's name."""
    if node.source.lower() not in _folders(survey.home(node).file(node)):
        yield f"is not declared under {node.source}/"


@rule("structure", "advice", models)
def test_folder(survey: Survey, node: Node) -> Flaws:
    """Tests that are declared beside their model get changed with it."""
    entry = survey.home(node).entry(node)
    if entry and dirname(entry.file) != dirname(node.path) and any(test.test for test in survey.tests(node)):
        yield f"is in {dirname(node.path)}/, but its tests are declared in {dirname(entry.file)}/"
