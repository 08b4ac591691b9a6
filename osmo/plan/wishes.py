"""How one column's entry should differ from what it is."""

from collections.abc import Iterable
from typing import Any

from msgspec import Struct

from osmo.knowledge.values import Columns, Known
from osmo.plan import datatypes
from osmo.plan.steps import Steps
from osmo.project.catalog import Table
from osmo.project.listed import unquoted
from osmo.project.manifest import Node
from osmo.project.project import Project
from osmo.project.schemas import entries_of, items
from osmo.project.spelling import folds_upward, needs_quotes

PROGENITOR = "osmosis_progenitor"
_NOTHING: dict[Any, Any] = {}


class Wish(Struct, frozen=True, gc=False):
    """None, or nothing, where the entry is right as it is."""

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


class Habits(Struct, frozen=True):
    """The letter case in which people write names and types; None where they have not shown it."""

    upper_names: bool | None = None
    upper_types: bool | None = None

    def over(self, wider: "Habits") -> "Habits":
        names = wider.upper_names if self.upper_names is None else self.upper_names
        return Habits(names, wider.upper_types if self.upper_types is None else self.upper_types)


def habits_of(columns: Iterable[dict[str, Any]]) -> Habits:
    names = types = 0
    for column in columns:
        name, data_type = str(column.get("name", "")), str(column.get("data_type", ""))
        names += name.isupper() - name.islower()
        types += data_type.isupper() - data_type.islower()
    return Habits(names > 0 if names else None, types > 0 if types else None)


def project_habits(project: Project) -> Habits:
    own = (data for path, data in project.schemas.data.items() if project.listing.files[path].package == project.name)
    return habits_of(
        column for data in own for _, _, entry in entries_of(data) for _, column in items(entry, "columns")
    )


class Wisher:
    def __init__(
        self, node: Node, columns: Columns, adapter: str, table: Table | None, habits: Habits, steps: Steps
    ) -> None:
        self._columns, self._adapter, self._habits, self._steps = columns, adapter, habits, steps
        self._types = table.types if table else {}
        self._stored = {name.lower(): name for name in self._types}
        self._is_fixed, self._is_versioned = node.has_fixed_columns, bool(node.version)

    def wish(self, known: Known) -> Wish:
        listed, settings = known.listed, known.settings
        name = self._name(known)
        description = None
        if not (listed and listed.description) or known.outdated:
            said = known.description
            if said and not (settings.skip_inherit_descriptions and said.parent):
                description = said.value
            elif settings.scaffold_empty_configs and not (listed and "description" in listed.data):
                description = ""
        tags: tuple[str, ...] = ()
        dropped_tags = tags
        if (known.tags or known.retired_tags) and not settings.skip_add_tags:
            tags = tuple(tag for tag in known.tags if not (listed and tag in listed.tags))
            dropped_tags = known.retired_tags
        data = listed.data if listed else _NOTHING
        return Wish(
            name,
            bool(name) and not data.get("quote") and self._needs_quote(known),
            description,
            self._data_type(known),
            tags,
            dropped_tags,
            self._meta(known) if known.meta or settings.add_progenitor_to_meta else _NOTHING,
            tuple(key for key in known.retired_meta if _merges(known, key)) if known.retired_meta else (),
            {key: value for key, value in known.extras.items() if data.get(key) != value} if known.extras else _NOTHING,
            known.outdated and not known.description and not settings.skip_inherit_descriptions,
        )

    def _stored_name(self, known: Known) -> str:
        """Where a warehouse ignores case, it may spell a name as the parent does rather than as the SQL does."""
        return known.name if known.name in self._types else self._stored.get(known.name.lower(), known.name)

    def _needs_quote(self, known: Known) -> bool:
        is_field = "." in known.name and " " not in known.name
        return not is_field and needs_quotes(known.name, self._adapter)

    def _name(self, known: Known) -> str | None:
        listed, settings, name = known.listed, known.settings, known.name
        # Versions include, exclude and replace a shared column by its exact spelling.
        if listed and (self._is_fixed or self._is_versioned):
            return None
        written = listed and listed.data["name"]
        is_renamed = listed and listed.is_renamed
        if listed and not is_renamed:
            name = str(written)
        if (settings.output_to_upper or settings.output_to_lower) and name == unquoted(name):
            if not self._needs_quote(known) and not (listed and listed.data.get("quote")):
                name = name.upper() if settings.output_to_upper else name.lower()
        elif listed and not is_renamed:
            return None
        elif folds_upward(self._adapter) and not self._habits.upper_names and not self._needs_quote(known):
            name = name.lower()
        elif not needs_quotes(stored := self._stored_name(known), self._adapter):
            name = stored
        # To dbt, `ID` in lower case and a quoted `id` beside it would be one entry.
        if (twin := self._columns.get(name, known)) is not known and (twin.traced or not listed):
            name = str(written) if listed and not is_renamed else known.name
        return None if name == written else name

    def _data_type(self, known: Known) -> str | None:
        settings = known.settings
        written = known.listed.data.get("data_type") if known.listed else None
        if (
            settings.skip_add_data_types
            or self._is_fixed
            or (written and (not isinstance(written, str) or "{" in written))
        ):
            return None
        actual = self._types.get(self._stored_name(known))
        wanted, upper = written, self._habits.upper_types
        if actual and (not written or self._steps.retype):
            was_sized = datatypes.has_size(written or "")
            numeric, string = settings.numeric_precision_and_scale or was_sized, settings.string_length or was_sized
            fresh = datatypes.spelt(actual, numeric_size=numeric, string_size=string)
            gains_size = (
                written and not was_sized and fresh != datatypes.spelt(actual, numeric_size=False, string_size=False)
            )
            if not gains_size and self._adapter in datatypes.SIZED_DECIMALS:
                fresh = datatypes.spelt(actual, numeric_size=True, string_size=string)
            if not written or gains_size or not datatypes.is_same_type(written, actual, self._adapter):
                if written:
                    is_one_case = written.isupper() or written.islower()
                    upper = written.isupper() if is_one_case else None
                wanted = fresh if upper is None or fresh.isupper() == upper else datatypes.recased(fresh, upper=upper)
        if wanted and (settings.output_to_upper or settings.output_to_lower):
            wanted = datatypes.recased(wanted, upper=settings.output_to_upper)
        return None if wanted == written else wanted

    def _meta(self, known: Known) -> dict[Any, Any]:
        own = known.listed.meta if known.listed else _NOTHING
        meta = {
            key: held.value
            for key, held in known.meta.items()
            if (key not in own or own[key] != held.value) and _merges(known, key)
        }
        if known.settings.add_progenitor_to_meta and PROGENITOR not in own:
            meta[PROGENITOR] = known.progenitor
        return meta


def _merges(known: Known, key: object) -> bool:
    return not known.settings.skip_merge_meta and key not in known.settings.skip_inheritance_for_meta_keys
