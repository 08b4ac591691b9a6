"""Check what `osmo rename` is asked to do, and plan it."""

import re
from collections.abc import Collection

from osmo.errors import OsmoError, suggestion
from osmo.graph.selection import find_subject
from osmo.project.manifest import Node
from osmo.project.project import Project
from osmo.project.reserved_words import is_reserved
from osmo.project.spelling import name_key
from osmo.project.yaml_columns import unquoted
from osmo.references.index import References
from osmo.rename.columns import rename_column
from osmo.rename.models import rename_model
from osmo.rename.result import Rename


def plan_rename(
    references: References, writable: Collection[Project], subject: str, new: str, *, unions: bool
) -> Rename:
    node, column = find_subject(references.graph, subject)
    project = references.graph.project_of[node.id]
    if node.kind != "model":
        raise OsmoError(f"{node.label} is a {node.kind}. osmo renames models and their columns only.")
    if project not in writable or project.file(node) not in project.listing.files or node.package != project.name:
        raise OsmoError(f"{node.label} belongs to {node.package}, whose files are not being written. Run osmo there.")
    new = new.removeprefix(f"{node.label}.") if column else new
    if not re.fullmatch(r"[A-Za-z_]\w*", new, re.ASCII) or is_reserved(new, project.manifest.adapter):
        raise OsmoError(f"'{new}' would need quotes in SQL. Give a name of letters, digits and _ that is not reserved.")
    if _is_found_by_name(project, node) and name_key(column) in ("", "date_day"):
        raise OsmoError(
            f"dbt finds the time spine by the names {node.name} and date_day. Give it a `time_spine` key first."
        )
    if not column:
        return rename_model(references, writable, node, new)
    columns = references.lineage.columns(node.id)
    if problem := references.lineage.traces[node.id].problem:
        raise OsmoError(f"{references.query(node.id).place().file}: osmo cannot trace {node.label}, as {problem}.")
    if not (found := columns.get(name_key(unquoted(column)))):
        hint = suggestion(column, (one.name for one in columns.values()))
        raise OsmoError(f"{node.label} has no column '{column}'.{hint}")
    return rename_column(references, writable, node, found.name, new, unions=unions)


def _is_found_by_name(project: Project, node: Node) -> bool:
    entry = project.entry(node)
    return node.name == "metricflow_time_spine" and not (entry and "time_spine" in entry.data)
