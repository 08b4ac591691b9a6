"""The rules that need column lineage."""

import re
from collections.abc import Iterator

from osmo.checks.rule import Flaw, Flaws, rule
from osmo.checks.survey import Survey, columns, exposed_nodes, models, nodes, public_models, sources
from osmo.knowledge.inputs import inputs_of
from osmo.knowledge.strays import Stray, find_strays, is_repairable
from osmo.knowledge.values import Known
from osmo.lineage.trace import NO_SUCH_COLUMN
from osmo.project.manifest import Node
from osmo.questions.seams import drift
from osmo.questions.web import Point
from osmo.report.words import listing, shortened

# Warehouses give these to a table without listing them.
_PSEUDO_COLUMN = re.compile(
    r"_(partition\w*|table_suffix|file_name|metadata|part|path|file)(\..*)?|.*\$.*|rowid|rownum|ctid|xm(in|ax)|(table)?oid",
    re.IGNORECASE,
)


def _sensitive_columns(survey: Survey, node: Node) -> Iterator[tuple[Known, str]]:
    for known in survey.columns_of(node):
        if tags := known.sensitive_tags:
            yield known, ", ".join(tag.value for tag in tags)


def _described_columns(survey: Survey) -> list[Known]:
    return [known for known in survey.columns if known.listed and known.listed.description]


def _strays(survey: Survey) -> dict[Known, Stray]:
    return find_strays(survey.resolver, survey.knowledge)


def _stitched_sources(survey: Survey) -> list[Node]:
    return [node for node in sources(survey) if survey.graph.parents[node.id]]


@rule("lineage", "error", columns)
def untagged_sensitive_column(survey: Survey, known: Known) -> Flaws:
    """Masking and access rules that go by tags miss a copy of the data that has no tag."""
    tags = known.sensitive_tags
    if not known.settings.inherit:
        # Refusing to inherit does not stop the data.
        inputs = inputs_of(known, survey.knowledge, survey.lineage, survey.resolver.matcher)
        tags = [tag for one in inputs for tag in one.column.sensitive_tags]
    if not tags:
        return
    settled = {tag.lower() for tag in (*(known.listed.tags if known.listed else ()), *known.settings.drop_tags)}
    for folded, tag in {tag.value.lower(): tag for tag in reversed(tags)}.items():
        if folded not in settled:
            yield Flaw(f"holds {tag.value} data from {survey.origin(tag)}, but lacks the tag", folded)


@rule("lineage", "warning", public_models)
def sensitive_in_public_model(survey: Survey, node: Node) -> Flaws:
    """Any other project may read a public model."""
    for known, tags in _sensitive_columns(survey, node):
        yield Flaw(f"holds {tags} data, and its model is public", column=known.name)


@rule("lineage", "warning", exposed_nodes)
def sensitive_in_exposure(survey: Survey, node: Node) -> Flaws:
    """What an exposure reads leaves the warehouse."""
    for known, tags in _sensitive_columns(survey, node):
        for exposure in survey.readers(node, "exposure"):
            yield Flaw(f"holds {tags} data, and the exposure {exposure.name} reads its model", exposure.id, known.name)


@rule("lineage", "warning", _described_columns)
def wrong_copy(survey: Survey, known: Known) -> Flaws:
    """A description that was copied by name alone may describe another column."""
    if stray := survey.once(_strays).get(known):
        namesake = survey.web.name(Point(stray.namesake.node, stray.namesake.name))
        remedy = ""
        if known.passed_over and is_repairable(survey.resolver, known):
            remedy = f"; `osmo yaml refactor --repair` takes that of {survey.origin(known.passed_over)}"
        yield f"has the description of {namesake}, which does not feed it{remedy}"


@rule("lineage", "error", nodes)
def missing_column(survey: Survey, node: Node) -> Flaws:
    """An entry for a column that is gone misleads readers, and its tests fail."""
    # Between projects, this is drift at the seam.
    if not survey.lineage.traces[node.id].complete or (node.source and survey.graph.parents[node.id]):
        return
    for known in survey.knowledge[node.id].values():
        if known.listed and known.listed.is_renamed:
            yield Flaw(f"is still listed as {known.listed.written_name}", column=known.name)
        elif not known.traced and "{" not in known.name and not known.settings.ignores(known.name):
            yield Flaw("is in the YAML, but no longer exists", column=known.name)


@rule("lineage", "error", models)
def missing_input(survey: Survey, node: Node) -> Flaws:
    """SQL that reads a column which its parent does not have fails at the next build."""
    lost = {point.column: survey.web.name(point) for point in survey.web.missing_inputs(node.id)}
    for column in survey.lineage.traces[node.id].columns:
        if column.problem.startswith(NO_SUCH_COLUMN):
            name = column.problem.removeprefix(NO_SUCH_COLUMN)
            lost.setdefault(name, name)
    for name, shown in lost.items():
        if not _PSEUDO_COLUMN.fullmatch(name):
            yield Flaw(f"reads {shown}, which does not exist", name.lower())


@rule("lineage", "warning", columns)
def inputs_disagree(survey: Survey, known: Known) -> Flaws:
    """A column whose inputs are described differently inherits nothing until someone describes it."""
    if known.rivals and not known.description:
        meaning = survey.resolver.wording.meaning
        said = [f'"{shortened(meaning(text.value, text.node), 50)}" ({survey.origin(text)})' for text in known.rivals]
        yield f"could be {listing(said, 2, ' or ')}"


@rule("lineage", "error", _stitched_sources)
def seam_drift(survey: Survey, node: Node) -> Flaws:
    """A source that declares what its producer does not give breaks the models that read it."""
    for found in drift(survey.graph, survey.lineage, [node.id]):
        yield Flaw(found.complaint(survey.graph), found.producer, found.column)
