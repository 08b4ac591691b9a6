from osmo.checks.rule import Flaw, Flaws, rule
from osmo.checks.survey import Survey, models, sources
from osmo.project.manifest import Node, RelationKey
from osmo.text import listing

_LATER_LAYERS = ("intermediate", "marts", "reports")
_SYSTEM_SCHEMAS = {"information_schema", "pg_catalog", "sys"}


def _named(nodes: list[Node]) -> str:
    return listing(sorted(node.label for node in nodes), 3)


def _staging_models(survey: Survey) -> list[Node]:
    return [node for node in models(survey) if survey.layer(node) == "staging"]


def _later_models(survey: Survey) -> list[Node]:
    return [node for node in models(survey) if survey.layer(node) in _LATER_LAYERS]


@rule("modelling", "advice", models)
def direct_join_to_source(survey: Survey, node: Node) -> Flaws:
    """Raw data that is joined to a model skips the cleaning that a staging model would do once."""
    if (raw := survey.parents(node, "source")) and (built := survey.parents(node, "model")):
        yield f"joins {_named(raw)} to {_named(built)}"


@rule("modelling", "advice", _later_models)
def later_layer_reads_source(survey: Survey, node: Node) -> Flaws:
    """Later layers should read a source through its staging model, so that it is cleaned in one place."""
    for source in survey.parents(node, "source"):
        yield Flaw(f"is in {survey.layer(node)}, but reads the source {source.label}", source.id)


@rule("modelling", "warning", sources)
def duplicate_source(survey: Survey, node: Node) -> Flaws:
    """A table that is declared twice splits its lineage, tests and docs in two."""
    if duplicates := [other for other in survey.once(_sources_by_table)[node.package, node.key] if other is not node]:
        yield f"is the same table as {_named(duplicates)}"


def _sources_by_table(survey: Survey) -> dict[tuple[str, RelationKey], list[Node]]:
    tables: dict[tuple[str, RelationKey], list[Node]] = {}
    for node in survey.graph.nodes.values():
        if node.source:
            tables.setdefault((node.package, node.key), []).append(node)
    return tables


@rule("modelling", "warning", models)
def hard_coded_table(survey: Survey, node: Node) -> Flaws:
    """dbt cannot order, select or switch the environment of a table that is read without `ref` or `source`."""
    graph = survey.graph
    for parent in graph.parents[node.id]:
        if graph.undeclared.get((parent, node.id)) == "hard-coded":
            yield Flaw(f"reads {graph.label(parent)} without a ref or source", ".".join(graph.nodes[parent].key[1:]))
    for parts in survey.lineage.traces[node.id].unresolved_tables:
        if _SYSTEM_SCHEMAS.isdisjoint(map(str.lower, parts)):
            shown = survey.redactor(survey.home(node)).text
            yield Flaw(f"reads {shown('.'.join(parts))} without a ref or source", shown(".".join(parts[-2:])).lower())


@rule("modelling", "advice", models)
def model_fanout(survey: Survey, node: Node) -> Flaws:
    """Many leaf models on one parent often repeat logic that belongs in the parent or in the BI tool."""
    leaves = [child for child in survey.children(node, "model") if not survey.graph.children[child.id]]
    if len(leaves) > survey.settings(node).max_fanout:
        yield f"is read by {len(leaves):,} leaf models: {_named(leaves)}"


@rule("modelling", "advice", models)
def multiple_sources(survey: Survey, node: Node) -> Flaws:
    """A model that reads several sources mixes cleaning with joining."""
    if len(raw := survey.parents(node, "source")) > 1:
        yield f"reads {len(raw):,} sources: {_named(raw)}"


@rule("modelling", "advice", models)
def rejoined_upstream(survey: Survey, node: Node) -> Flaws:
    """A model could be a CTE in its only child if that child also reads the model's parent."""
    for between in survey.parents(node, "model"):
        if len(survey.graph.children[between.id]) != 1:
            continue
        if shared := [parent for parent in survey.parents(between) if parent.id in node.parents]:
            yield Flaw(f"reads {_named(shared)} both directly and through {between.label}", between.id)


@rule("modelling", "advice", models)
def no_parents(survey: Survey, node: Node) -> Flaws:
    """A model with no `ref` or `source` has no lineage, and dbt may build it too early."""
    if not node.parents:
        yield "calls no ref or source"


@rule("modelling", "advice", sources)
def source_fanout(survey: Survey, node: Node) -> Flaws:
    """A source that several models read is cleaned several times, and seldom in the same way."""
    if len(readers := survey.children(node, "model")) > 1:
        yield f"is read by {len(readers):,} models: {_named(readers)}"


@rule("modelling", "advice", _staging_models)
def staging_reads_staging(survey: Survey, node: Node) -> Flaws:
    """A staging model represents one source. One that builds on another is an intermediate model."""
    for parent in survey.parents(node, "model"):
        if survey.layer(parent) == "staging":
            yield Flaw(f"reads the staging model {parent.label}", parent.id)


@rule("modelling", "advice", _staging_models)
def staging_reads_later_layer(survey: Survey, node: Node) -> Flaws:
    """Data should flow from staging to the later layers, and not back."""
    for parent in survey.parents(node, "model"):
        if survey.layer(parent) in _LATER_LAYERS and parent.package == node.package:
            yield Flaw(f"reads {parent.label}, which is in {survey.layer(parent)}", parent.id)


@rule("modelling", "advice", sources)
def unused_source(survey: Survey, node: Node) -> Flaws:
    """A source that nothing reads is clutter, or a sign that a model is missing."""
    if not survey.graph.children[node.id] and all(reader.kind == "test" for reader in survey.readers(node)):
        yield "is read by nothing"


@rule("modelling", "advice", models)
def too_many_joins(survey: Survey, node: Node) -> Flaws:
    """A model with many parents is hard to read and to test."""
    if len(parents := survey.parents(node)) > survey.settings(node).max_parents:
        yield f"reads {len(parents):,} nodes"
