"""The rules about tests, documentation, structure, performance and governance."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from posixpath import dirname

from osmo.checks.rule import Flaw, Flaws, rule
from osmo.checks.survey import Survey, columns, exposed_nodes, models, projects, public_models, sources
from osmo.graph.groups import layer_by_folder, layer_by_name
from osmo.inheritance.values import ResolvedColumn
from osmo.project.config import mapping
from osmo.project.manifest import Node
from osmo.project.project import Project
from osmo.project.schemas import items
from osmo.project.spelling import name_key
from osmo.project.yaml_columns import as_list, unquoted
from osmo.text import counted, listing, percent

_KEY_TESTS = ("unique_combination_of_columns", "expect_compound_columns_to_be_unique")
_UNBUILT = {"view": "a view", "ephemeral": "ephemeral"}


def _built_models(survey: Survey) -> list[Node]:
    return [node for node in models(survey) if not node.ephemeral]


@rule("testing", "advice", projects)
def low_test_coverage(survey: Survey, project: Project) -> Flaws:
    """A model with no test can go wrong unnoticed."""
    return _shortfall(survey, project, survey.tests, "tests", project.settings.min_tested_models)


@rule("testing", "warning", _built_models)
def no_primary_key_test(survey: Survey, node: Node) -> Flaws:
    """Without a tested key, a join that multiplies rows goes unnoticed."""
    if any(test.test in _KEY_TESTS for test in survey.tests(node)):
        return
    covered: dict[str, list[set[str]]] = defaultdict(list)
    for kind, names in _tests_and_constraints(survey, node):
        covered[kind].append({name_key(unquoted(name)) for name in names})
    never_null = {name for names in covered["not_null"] for name in names}
    if not covered["primary_key"] and not any(key and key <= never_null for key in covered["unique"]):
        yield "has no column that is tested as unique and not null"


def _tests_and_constraints(survey: Survey, node: Node) -> Iterator[tuple[str, list[str]]]:
    """Yield the name of each test and the type of each constraint, with the columns that it covers."""
    for test in survey.tests(node):
        yield test.test, [test.tested_column]
    for constraint in survey.constraints(node):
        yield str(constraint.get("type")), as_list(constraint.get("columns"))
    for column in survey.lineage.listed[node.id]:
        if "constraints" in column.data:
            for _, constraint in items(column.data, "constraints"):
                yield str(constraint.get("type")), [column.name]


@rule("testing", "advice", sources)
def no_source_freshness(survey: Survey, node: Node) -> Flaws:
    """Without a freshness limit, nothing warns you when a table has stopped loading."""
    if not node.has_freshness:
        yield "has no freshness limit"


def _first_tables(survey: Survey) -> list[Node]:
    """Return one table to represent each source whose schema file is available."""
    tables = sorted((node for node in sources(survey) if survey.home(node).entry(node)), key=lambda node: node.id)
    return list({(node.package, node.source): node for node in reversed(tables)}.values())


@rule("documentation", "advice", projects)
def low_documentation_coverage(survey: Survey, project: Project) -> Flaws:
    """People trust and reuse the models that are documented."""
    return _shortfall(survey, project, survey.is_described, "descriptions", project.settings.min_documented_models)


@rule("documentation", "warning", models)
def undocumented_model(survey: Survey, node: Node) -> Flaws:
    """Without a description, a reader must work out from the SQL what one row is."""
    if not survey.is_described(node):
        yield "has no description"


@rule("documentation", "advice", _first_tables)
def undocumented_source(survey: Survey, node: Node) -> Flaws:
    """A source's description tells readers which system the data comes from."""
    project = survey.home(node)
    entry = project.entry(node)
    if entry and not project.schemas.data[entry.file]["sources"][entry.at[1]].get("description"):
        yield Flaw(f"belongs to the source {node.source}, which has no description", node.source)


@rule("documentation", "advice", sources)
def undocumented_source_table(survey: Survey, node: Node) -> Flaws:
    """A raw table has no SQL from which to work out what it holds."""
    if not survey.is_described(node):
        yield "has no description"


@rule("documentation", "advice", columns)
def undocumented_column(survey: Survey, column: ResolvedColumn) -> Flaws:
    """If you describe a column where it first appears, the description propagates downstream."""
    if not column.description and not column.inherits_from:
        yield "starts here and has no description"


def _folders(path: str) -> list[str]:
    return path.lower().split("/")[:-1]


@rule("structure", "advice", models)
def model_name(survey: Survey, node: Node) -> Flaws:
    """A prefix shows a model's layer wherever its name appears."""
    if layer_by_name(node, survey.settings(node)):
        return
    layers, layer = survey.settings(node).layer_prefixes, layer_by_folder(node, survey.settings(node))
    if not layer:
        yield "has no layer's prefix, and is in no layer's folder"
    elif layers[layer]:
        yield f"is in {layer}/, but does not start with {' or '.join(layers[layer])}"


@rule("structure", "advice", models)
def model_folder(survey: Survey, node: Node) -> Flaws:
    """A model in its layer's folder is easy to find, and gets that folder's configs."""
    if (layer := layer_by_name(node, survey.settings(node))) and layer not in _folders(node.path):
        yield f"is named for {layer}, but is not under {layer}/"


@rule("structure", "advice", sources)
def source_folder(survey: Survey, node: Node) -> Flaws:
    """A source's YAML is easiest to find in a folder that is named after the source."""
    if node.source.lower() not in _folders(survey.home(node).file(node)):
        yield f"is not declared under {node.source}/"


@rule("structure", "advice", models)
def test_folder(survey: Survey, node: Node) -> Flaws:
    """Tests that are declared beside their model get changed with it."""
    entry = survey.home(node).entry(node)
    if entry and dirname(entry.file) != dirname(node.path) and any(test.test for test in survey.tests(node)):
        yield f"is in {dirname(node.path)}/, but its tests are declared in {dirname(entry.file)}/"


@rule("performance", "advice", models)
def long_view_chain(survey: Survey, node: Node) -> Flaws:
    """Each query on a chain of views computes the whole chain again."""
    length, start = survey.once(_view_chains)[node.id]
    if length > survey.settings(node).max_view_chain:
        yield f"rests on {length:,} views in a row, from {survey.graph.label(start)}"


def _view_chains(survey: Survey) -> dict[str, tuple[int, str]]:
    """Map each node to the length and the first view of the longest chain of views that ends at one of its parents."""
    chains: dict[str, tuple[int, str]] = {}
    for node in map(survey.graph.nodes.__getitem__, survey.graph.order):
        views = (parent.id for parent in survey.parents(node) if parent.materialized in _UNBUILT)
        above = ((chains[view][0] + 1, chains[view][1] or view) for view in views if view in chains)
        chains[node.id] = max(above, default=(0, ""))
    return chains


@rule("performance", "advice", exposed_nodes)
def exposure_on_view(survey: Survey, node: Node) -> Flaws:
    """A dashboard on a view or a raw source repeats the computation every time it loads."""
    if node.source or node.materialized in _UNBUILT:
        what = "a source" if node.source else _UNBUILT[node.materialized]
        for exposure in survey.readers(node, "exposure"):
            yield Flaw(f"is {what}, and the exposure {exposure.name} reads it", exposure.id)


@rule("governance", "warning", public_models)
def public_without_contract(survey: Survey, node: Node) -> Flaws:
    """Other teams rely on a public model's columns and types, and only a contract keeps them stable."""
    if not node.contracted:
        yield "is public, but has no enforced contract"


@rule("governance", "warning", public_models)
def public_undocumented(survey: Survey, node: Node) -> Flaws:
    """Other teams have only the docs to understand a public model."""
    if not survey.is_described(node):
        yield "is public, but has no description"
    if blank := [column.name for column in survey.columns_of(node) if not column.is_documented]:
        yield Flaw(f"is public, but has {counted(len(blank), 'blank column')}: {listing(blank, 3)}", "columns")


@rule("governance", "advice", exposed_nodes)
def exposure_on_private_model(survey: Survey, node: Node) -> Flaws:
    """A model that is not public may change without notice to those who read it."""
    if node.kind == "model" and node.access != "public":
        for exposure in survey.readers(node, "exposure"):
            yield Flaw(f"is {node.access or 'protected'}, but the exposure {exposure.name} reads it", exposure.id)


def _shortfall(survey: Survey, project: Project, has: Callable[[Node], object], what: str, target: float) -> Flaws:
    """Yield a message if `has` is true for fewer than `target` percent of the project's models."""
    own = [node for node in models(survey) if survey.home(node) is project]
    having = sum(bool(has(node)) for node in own)
    if having * 100 < target * len(own):
        share = f"{having:,} of {counted(len(own), 'model')} ({percent(having, len(own))})"
        yield f"has {what} on {share}; the target is {target:g}%"


def _models_with_required_meta(survey: Survey) -> list[Node]:
    return [node for node in models(survey) if survey.settings(node).required_meta]


@rule("governance", "warning", _models_with_required_meta)
def missing_meta(survey: Survey, node: Node) -> Flaws:
    """The setting `required-meta` lists the meta keys that every model must have."""
    entry = survey.home(node).entry(node)
    written = [entry.data.get("meta"), mapping(entry.data.get("config")).get("meta")] if entry else []
    metas = [node.meta, *map(mapping, (node.config.get("meta"), *written))]
    for key in survey.settings(node).required_meta:
        if all(meta.get(key) in (None, "") for meta in metas):
            yield Flaw(f"has no meta key {key}", key)
