from collections.abc import Iterable, Mapping
from itertools import islice
from typing import Any

from msgspec import Struct

from osmo.inheritance.resolver import Inheritance
from osmo.inheritance.values import ResolvedColumn
from osmo.plan.result import Steps
from osmo.project import data_types
from osmo.project.catalog import Table
from osmo.project.manifest import Node
from osmo.project.persisted import builds_with_yaml_types
from osmo.project.project import Project
from osmo.project.schemas import entries_of, items
from osmo.project.spelling import name_key, needs_quotes, uppercases_names
from osmo.project.yaml_columns import unquoted
from osmo.settings.declarations import Settings

# This many columns are enough to show a project's letter case.
_SAMPLE_SIZE = 20_000
PROGENITOR = "osmosis_progenitor"
_NOTHING: dict[Any, Any] = {}
# The `doc()` call that takes the place of each column's description.
Calls = Mapping[ResolvedColumn, str]


class ColumnChange(Struct, frozen=True, gc=False):
    """The changes to one column's item. A field is None or empty if that part is already right."""

    name: str | None = None
    quote: bool = False
    description: str | None = None
    data_type: str | None = None
    tags: tuple[str, ...] = ()
    dropped_tags: tuple[str, ...] = ()
    meta: dict[Any, Any] = {}
    dropped_meta: tuple[Any, ...] = ()
    extras: dict[str, Any] = {}
    drops_description: bool = False
    # Whether the description only becomes a call of a doc block with the same text.
    is_folded: bool = False


class LetterCase(Struct, frozen=True):
    """The letter case in which a team writes names and types. A field is None if the YAML shows no preference."""

    upper_names: bool | None = None
    upper_types: bool | None = None

    def over(self, wider: "LetterCase") -> "LetterCase":
        names = wider.upper_names if self.upper_names is None else self.upper_names
        return LetterCase(names, wider.upper_types if self.upper_types is None else self.upper_types)


def letter_case_of(columns: Iterable[dict[str, Any]]) -> LetterCase:
    names = types = 0
    for column in columns:
        name, data_type = str(column.get("name", "")), str(column.get("data_type", ""))
        names += name.isupper() - name.islower()
        types += data_type.isupper() - data_type.islower()
    return LetterCase(names > 0 if names else None, types > 0 if types else None)


def project_letter_case(project: Project) -> LetterCase:
    own = (data for path, data in project.schemas.data.items() if project.listing.files[path].package == project.name)
    columns = (column for data in own for _, _, entry in entries_of(data) for _, column in items(entry, "columns"))
    return letter_case_of(islice(columns, _SAMPLE_SIZE))


class ColumnComparer:
    def __init__(
        self, node: Node, inheritance: Inheritance, letter_case: LetterCase, steps: Steps, calls: Calls
    ) -> None:
        self._calls = calls
        project = inheritance.graph.project_of[node.id]
        self._columns, self._status = inheritance.columns[node.id], inheritance.status
        self._adapter, self._letter_case, self._steps = project.manifest.adapter, letter_case, steps
        self._table = inheritance.lineage.table(node.id) or Table("", "", {}, {})
        self._are_types_fixed = node.has_fixed_columns or builds_with_yaml_types(project, node)
        self._is_fixed, self._is_versioned = node.has_fixed_columns, bool(node.version)

    def change(self, column: ResolvedColumn) -> ColumnChange:
        listed, settings = column.listed, column.settings
        name = self._name(column)
        description = None
        if not (listed and listed.description) or column.outdated:
            text = column.description
            if text and not (settings.skip_inherit_descriptions and text.parent):
                description = None if self._status.description_obstacle(column) else text.value
            elif settings.scaffold_empty_configs and not (listed and "description" in listed.data):
                description = ""
        is_folded = description is None and column in self._calls and column.is_documented and not column.outdated
        if is_folded or description:
            description = self._calls.get(column, description)
        tags: tuple[str, ...] = ()
        dropped_tags = tags
        if (column.tags or column.removed_tags) and not settings.skip_add_tags:
            tags = tuple(tag for tag in column.tags if not (listed and tag in listed.tags))
            dropped_tags = column.removed_tags
        data = listed.data if listed else _NOTHING
        return ColumnChange(
            name,
            bool(name) and not data.get("quote") and self._needs_quote(column),
            description,
            self._data_type(column),
            tags,
            dropped_tags,
            self._meta(column) if column.meta or settings.add_progenitor_to_meta else _NOTHING,
            tuple(key for key in column.removed_meta if _merges(column, key)) if column.removed_meta else (),
            {key: value for key, value in column.extras.items() if data.get(key) != value}
            if column.extras
            else _NOTHING,
            column.outdated and not column.description and not settings.skip_inherit_descriptions,
            is_folded,
        )

    def _needs_quote(self, column: ResolvedColumn) -> bool:
        is_field = "." in column.name and " " not in column.name
        return not is_field and needs_quotes(column.name, self._adapter)

    def _name(self, column: ResolvedColumn) -> str | None:
        listed, settings, name = column.listed, column.settings, column.name
        # Versions include, exclude and replace a shared column by its exact spelling.
        if listed and (self._is_fixed or self._is_versioned):
            return None
        written = listed and listed.data["name"]
        is_renamed = listed and listed.is_renamed
        if listed and not is_renamed:
            name = str(written)
        if (settings.output_to_upper or settings.output_to_lower) and name == unquoted(name):
            if not self._needs_quote(column) and not (listed and listed.data.get("quote")):
                name = name.upper() if settings.output_to_upper else name_key(name)
        elif listed and not is_renamed:
            return None
        elif uppercases_names(self._adapter) and not self._letter_case.upper_names and not self._needs_quote(column):
            name = name_key(name)
        elif not needs_quotes(stored := self._table.stored_name(column.name), self._adapter):
            # A warehouse that ignores case may spell a name as the parent does, and not as the SQL does.
            name = stored
        # If `ID` were written in lower case, dbt would take it and a quoted `id` beside it for one column.
        if (twin := self._columns.get(name, column)) is not column and (twin.traced or not listed):
            name = str(written) if listed and not is_renamed else column.name
        return None if name == written else name

    def _data_type(self, column: ResolvedColumn) -> str | None:
        settings = column.settings
        written = column.listed.data.get("data_type") if column.listed else None
        if (
            settings.skip_add_data_types
            or self._are_types_fixed
            or (written and (not isinstance(written, str) or "{" in written))
        ):
            return None
        actual, wanted = self._table.type_of(column.name), written
        if written and self._steps.retype and self._differs(written, actual, settings):
            is_one_case = written.isupper() or written.islower()
            wanted = self._spelt(actual, settings, written.isupper() if is_one_case else None, written) or written
        elif not written:
            wanted = self._spelt(actual, settings, self._letter_case.upper_types) or written
        if wanted and (settings.output_to_upper or settings.output_to_lower):
            wanted = data_types.recased(wanted, self._adapter, upper=settings.output_to_upper)
        return None if wanted == written else wanted

    def _differs(self, written: str, actual: str, settings: Settings) -> bool:
        wants_size = data_types.is_size_wanted(actual, settings.numeric_precision_and_scale, settings.string_length)
        gains_size = wants_size and data_types.has_size(actual) and not data_types.has_size(written)
        return gains_size or not data_types.is_same_type(written, actual, self._adapter)

    def _spelt(self, actual: str, settings: Settings, upper: bool | None, written: str = "") -> str:
        """Return the warehouse's type in the team's style, or "" if it must not be written."""
        if not actual or not data_types.is_whole(actual, self._adapter):
            return ""
        was_sized = data_types.has_size(written)
        numeric, string = settings.numeric_precision_and_scale or was_sized, settings.string_length or was_sized
        fresh = data_types.spelt(actual, self._adapter, numeric_size=numeric, string_size=string)
        is_as_wanted = upper is None or fresh.isupper() == upper
        return fresh if is_as_wanted else data_types.recased(fresh, self._adapter, upper=bool(upper))

    def _meta(self, column: ResolvedColumn) -> dict[Any, Any]:
        own = column.listed.meta if column.listed else _NOTHING
        meta = {
            key: held.value
            for key, held in column.meta.items()
            if (key not in own or own[key] != held.value) and _merges(column, key)
        }
        if column.settings.add_progenitor_to_meta and PROGENITOR not in own:
            meta[PROGENITOR] = column.progenitor
        return meta


def only_adds(old: object, new: object) -> bool:
    """Return whether a meta value is a mapping that keeps all that it had."""
    return isinstance(old, dict) and isinstance(new, dict) and all(new.get(key, ...) == old[key] for key in old)


def _merges(column: ResolvedColumn, key: object) -> bool:
    return not column.settings.skip_merge_meta and key not in column.settings.skip_inheritance_for_meta_keys
