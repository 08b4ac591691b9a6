"""The rules that need column-level lineage."""

from typing import Any

from osmo.checks.rule import Flaw, Flaws, rule
from osmo.checks.survey import Survey, columns, nodes, projects, sources
from osmo.inheritance.miscopied import Miscopy, find_miscopies, is_repairable
from osmo.inheritance.values import ResolvedColumn
from osmo.lineage.source_drift import source_drift
from osmo.project.config import mapping
from osmo.project.manifest import Node
from osmo.project.orphans import orphans
from osmo.project.project import Project
from osmo.project.tool_keys import is_stated
from osmo.queries.lineage_graph import ColumnRef
from osmo.text import listing, shortened
from osmo.yaml_edit.edits import Location


def _described_columns(survey: Survey) -> list[ResolvedColumn]:
    return [column for column in survey.columns if column.is_documented]


def _miscopies(survey: Survey) -> dict[ResolvedColumn, Miscopy]:
    return find_miscopies(survey.inheritance)


def _stitched_sources(survey: Survey) -> list[Node]:
    return [node for node in sources(survey) if survey.graph.parents[node.id]]


@rule("lineage", "warning", _described_columns)
def wrong_copy(survey: Survey, column: ResolvedColumn) -> Flaws:
    """A description that was copied by name alone may describe another column."""
    if miscopy := survey.once(_miscopies).get(column):
        copied_from = survey.dag.name(ColumnRef(miscopy.copied_from.node, miscopy.copied_from.name))
        remedy = ""
        if column.offered and is_repairable(survey.inheritance, column):
            remedy = f"; `osmo yaml refactor --repair` takes that of {survey.inheritance.origin_name(column.offered)}"
        yield f"has the description of {copied_from}, which does not feed it{remedy}"


@rule("lineage", "error", nodes)
def missing_column(survey: Survey, node: Node) -> Flaws:
    """An entry for a column that is gone misleads readers, and its tests fail."""
    # For a source that is linked to a model, the seam-drift rule reports this.
    if not survey.lineage.traces[node.id].complete or (node.source and survey.graph.parents[node.id]):
        return
    for column in survey.inheritance.status.managed(node.id):
        status = survey.inheritance.status.of(column)
        if status == "renamed" and column.listed:
            yield Flaw(f"is still listed as {column.listed.written_name}", column=column.name)
        elif status == "gone":
            yield Flaw("is in the YAML, but no longer exists", column=column.name)


@rule("lineage", "error", projects)
def missing_model(survey: Survey, project: Project) -> Flaws:
    """dbt ignores the entry of a deleted or renamed model, so its tests do not run and its tags are lost."""
    found = [(entry, "no longer exists") for entry in orphans(project) if survey.is_whole(project)]
    for node in (node for node in survey.nodes if survey.home(node) is project):
        if (own := project.entry(node)) and own.data["name"] != node.name:
            found.append((own, f"is now called {node.name}"))
    for entry, problem in found:
        place = entry.file, project.document(entry.file).line(entry.at)
        yield Flaw(f"is in the YAML, but {problem}", str(entry.data["name"]), at=place)


@rule("lineage", "error", nodes)
def duplicate_column(survey: Survey, node: Node) -> Flaws:
    """If a column is listed twice, dbt silently uses only the last entry."""
    for column in survey.lineage.listed[node.id]:
        if column.duplicates:
            yield Flaw("is listed twice", column=column.name)


@rule("lineage", "error", projects)
def duplicate_key(survey: Survey, project: Project) -> Flaws:
    """If a YAML key is repeated, dbt reads only the last one, so everything under the first has no effect."""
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
    """Return " in model.column" for the named items that enclose a YAML location."""
    names = []
    for key in at[:-1]:
        data = (
            data[key] if isinstance(data, list) and isinstance(key, int) and key < len(data) else mapping(data).get(key)
        )
        names += [str(data["name"])] if isinstance(key, int) and "name" in mapping(data) else []
    return f" in {'.'.join(names)}" if names else ""


@rule("lineage", "warning", columns)
def stale_copy(survey: Survey, column: ResolvedColumn) -> Flaws:
    """A copied value is out of date if its origin or the SQL has changed since it was copied."""
    listed = column.listed
    if not listed or not survey.inheritance.status.can_write(column):
        return
    if column.outdated and column.description:
        yield Flaw(
            f"has an earlier description than {survey.inheritance.origin_name(column.description)}", "description"
        )
    elif column.outdated:
        yield Flaw("has a copied description that its SQL has made false", "description")
    changed = [
        key for key, held in column.meta.items() if is_stated(key, listed.meta) and listed.meta[key] != held.value
    ]
    if labels := [*column.removed_tags, *map(str, (*column.removed_meta, *changed))]:
        yield Flaw(f"has copies of {listing(labels, 3)} that no input gives any more", "labels")


@rule("lineage", "warning", columns)
def inputs_disagree(survey: Survey, column: ResolvedColumn) -> Flaws:
    """A column whose inputs have different descriptions inherits none of them, so it needs its own."""
    if column.conflicts and not column.description:
        meaning = survey.inheritance.wording.meaning
        candidates = [
            f'"{shortened(meaning(text.value, text.node), 50)}" ({survey.inheritance.origin_name(text)})'
            for text in column.conflicts
        ]
        yield f"could be {listing(candidates, 2, ' or ')}"


@rule("lineage", "error", _stitched_sources)
def seam_drift(survey: Survey, node: Node) -> Flaws:
    """If a source declares a column or type that the model behind it lacks, the models that read it break."""
    for found in source_drift(survey.lineage, [node.id]):
        yield Flaw(found.message, found.producer, found.column)
