"""Move tags and meta under `config`, the only place where dbt 2 accepts them."""

from collections.abc import Iterator, Sequence
from typing import Any

from osmo.plan.column_changes import ColumnChange
from osmo.plan.column_edits import item_edits
from osmo.project.config import mapping
from osmo.project.project import Project
from osmo.project.schemas import Entry, items
from osmo.project.yaml_columns import read_column
from osmo.yaml_edit.edits import Edit, Location, Relocate, Remove

# The keys of the lists whose items may have tags and meta.
_LISTS = ("models", "seeds", "snapshots", "analyses", "sources", "exposures", "tables", "versions", "columns")


def edits_into_config(data: object) -> list[Edit]:
    """Return the edits for a schema file's entries, sources, exposures and columns."""
    return [edit for at, holder in outside_config(data) for edit in _edits(at, holder)]


def add_remaining_edits(project: Project, edits: dict[str, list[Edit]], entries: Sequence[Entry] | None) -> None:
    """Add what a plan's column edits leave outside `config`, in these entries and their sources, or everywhere."""
    chosen = {(entry.file, at) for entry in entries or () for at in (entry.at, entry.at[:2])}
    for file, data in project.schemas.data.items():
        if project.listing.files[file].package != project.name or not project.is_writable(file):
            continue
        planned = {edit.at for edit in edits.get(file, ()) if isinstance(edit, Remove | Relocate)}
        for at, holder in outside_config(data):
            places = (*(at[:length] for length in range(len(at) + 1)), (*at, "tags"), (*at, "meta"))
            entry = at[:4] if at[2:3] == ("tables",) else at[:2]
            if planned.isdisjoint(places) and (entries is None or (file, entry) in chosen):
                edits.setdefault(file, []).extend(_edits(at, holder))


def _edits(at: Location, holder: dict[str, Any]) -> list[Edit]:
    return item_edits(ColumnChange(), read_column(holder, at), in_config=True, relocate=True)


def outside_config(data: object, at: Location = ()) -> Iterator[tuple[Location, dict[str, Any]]]:
    for key in (key for key in mapping(data) if key in _LISTS):
        for index, item in items(data, key):
            if "tags" in item or "meta" in item:
                yield (*at, key, index), item
            yield from outside_config(item, (*at, key, index))
