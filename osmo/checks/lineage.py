"""The rules that need column lineage."""

import re
from collections.abc import Iterator
from typing import Any

from osmo.checks.rule import Flaw, Flaws, rule
from osmo.checks.survey import Survey, columns, exposed_nodes, models, nodes, projects, public_models, sources
from osmo.knowledge.strays import Stray, find_strays, is_repairable
from osmo.knowledge.values import Known
from osmo.lineage.trace import NO_SUCH_COLUMN
from osmo.project.folder import mapping
from osmo.project.manifest import Node
from osmo.project.orphans import orphans
from osmo.project.project import Project
from osmo.questions.seams import drift
from osmo.questions.web import Point
from osmo.report.words import listing, shortened
from osmo.schema.edits import Location

# Warehouses give these to a table without listing them.
_PSEUDO_COLUMN = re.compile(
    r"_(partition\w*|table_suffix|file_name|metadata|part|path|file)(\..*)?|.*\$.*|rowid|rownum|ctid|xm(in|ax)|(table)?oid",
    re.IGNORECASE,
)


def _sensitive_columns(survey: Survey, node: Node) -> Iterator[tuple[Known, str]]:
    for known in survey.columns_of(node):
        if labels := known.sensitive_labels:
            yield known, ", ".join(labels)


def _described_columns(survey: Survey) -> list[Known]:
    return [known for known in survey.columns if known.listed and known.listed.description]


def _strays(survey: Survey) -> dict[Known, Stray]:
    return find_strays(survey.resolver, survey.knowledge)


def _stitched_sources(survey: Survey) -> list[Node]:
    return [node for node in sources(survey) if survey.graph.parents[node.id]]


@rule("lineage", "error", columns)
def untagged_sensitive_column(survey: Survey, known: Known) -> Flaws:
    """Masking and access rules that go by tags miss a copy of the data that has no tag."""
    # Refusing to inherit does not stop the data.
    sources = [known] if known.settings.inherit else [source for source, _ in known.sensitive_inputs]
    labels = {tag.value.lower(): (tag.value, tag, "tag") for one in sources[::-1] for tag in one.sensitive_tags[::-1]}
    labels |= {str(key): (key, held, "meta key") for one in sources[::-1] for key, held in one.sensitive_meta.items()}
    listed = known.listed
    settled = {tag.lower() for tag in (*(listed.tags if listed else ()), *known.settings.drop_tags)}
    for folded, (name, value, what) in labels.items():
        if folded not in settled and not (listed and name in listed.meta):
            yield Flaw(f"holds {name} data from {survey.origin(value)}, but lacks the {what}", folded)


@rule("lineage", "warning", nodes)
def untraced_sensitive_data(survey: Survey, node: Node) -> Flaws:
    """Where sensitive data cannot be followed, a column may hold it and have no tag."""
    if unchecked := survey.knowledge[node.id].unchecked:
        read = [survey.web.name(Point(known.node, known.name)) for known in unchecked.reads]
        labels = ", ".join(sorted({label for known in unchecked.reads for label in known.sensitive_labels}))
        yield f"may read {labels} data from {listing(read, 3)}, and osmo cannot tell where it goes: {unchecked.reason}"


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
        elif "{" not in known.name and not known.settings.ignores(known.name) and survey.resolver.is_gone(known):
            yield Flaw("is in the YAML, but no longer exists", column=known.name)


@rule("lineage", "error", projects)
def missing_model(survey: Survey, project: Project) -> Flaws:
    """dbt passes over the entry of a model that is gone or renamed, so its tests do not run and its tags are lost."""
    found = [(entry, "no longer exists") for entry in orphans(project) if survey.is_whole(project)]
    for node in (node for node in survey.nodes if survey.home(node) is project):
        if (own := project.entry(node)) and own.data["name"] != node.name:
            found.append((own, f"is now called {node.name}"))
    for entry, fate in found:
        place = entry.file, project.document(entry.file).line(entry.at)
        yield Flaw(f"is in the YAML, but {fate}", str(entry.data["name"]), at=place)


@rule("lineage", "error", nodes)
def duplicate_column(survey: Survey, node: Node) -> Flaws:
    """Of two items with one name, dbt reads only the last, and says nothing."""
    for column in survey.lineage.listed[node.id]:
        if column.twins:
            yield Flaw("is listed twice", column=column.name)


@rule("lineage", "error", projects)
def duplicate_key(survey: Survey, project: Project) -> Flaws:
    """Of two equal keys, dbt reads only the last, so whatever stands under the first has no effect."""
    files = {entry.file for node in survey.nodes if survey.home(node) is project and (entry := project.entry(node))}
    for file, keys in project.schemas.repeated.items():
        if project.listing.files[file].package == project.name and (file in files or survey.is_whole(project)):
            for key in keys:
                yield Flaw(
                    f"has the key '{key.at[-1]}' twice{_within(project.schemas.data[file], key.at)}",
                    file,
                    at=(file, key.line),
                )


def _within(data: Any, at: Location) -> str:
    """The names of the entry and the column around a place."""
    names = []
    for key in at[:-1]:
        data = (
            data[key] if isinstance(data, list) and isinstance(key, int) and key < len(data) else mapping(data).get(key)
        )
        names += [str(data["name"])] if isinstance(key, int) and "name" in mapping(data) else []
    return f" in {'.'.join(names)}" if names else ""


@rule("lineage", "warning", columns)
def stale_copy(survey: Survey, known: Known) -> Flaws:
    """A copy that has not followed its origin or the SQL says what is no longer true."""
    listed = known.listed
    if not listed or not survey.resolver.can_hold_text(known):
        return
    if known.outdated and known.description:
        yield Flaw(f"has an earlier description than {survey.origin(known.description)}", "description")
    elif known.outdated:
        yield Flaw("has a copied description that its SQL has made false", "description")
    changed = [key for key, held in known.meta.items() if listed.meta.get(key, held.value) != held.value]
    if labels := [*known.retired_tags, *map(str, (*known.retired_meta, *changed))]:
        yield Flaw(f"has copies of {listing(labels, 3)} that no input gives any more", "labels")


@rule("lineage", "error", models)
def missing_input(survey: Survey, node: Node) -> Flaws:
    """SQL that reads a column which its parent does not have fails at the next build."""
    lost = {point.column: survey.web.name(point) for point in survey.web.missing_inputs(node.id)}
    for column in survey.lineage.traces[node.id].columns:
        if column.problem.startswith(NO_SUCH_COLUMN):
            name = column.problem.removeprefix(NO_SUCH_COLUMN)
            lost.setdefault(name, name)
    for name, shown in lost.items():
        parents = (parent for parent in survey.graph.parents[node.id] if parent in survey.lineage.traces)
        if not _PSEUDO_COLUMN.fullmatch(name) and not any(survey.lineage.branches.may_give(p, name) for p in parents):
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
