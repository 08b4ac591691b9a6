"""The tags and meta keys that other tools act on. Some must stay on their own table, and some must follow the data."""

from typing import Any

from osmo.project.config import mapping
from osmo.project.spelling import words
from osmo.settings.declarations import Settings
from osmo.settings.places import is_setting

MASKING_POLICY, MASKING_INPUTS = "masking_policy", "masking_policy_inputs"
# A copy of one of these would create or enforce the same thing on a second table.
_LOCAL_KEYS = {
    # Lightdash, and dbt's semantic layer.
    *("metrics", "dimension", "additional_dimensions", "entity", "granularity"),
    # dbt2looker and its forks, Superset and Metabase.
    *("measures", "measure", "metric", "looker", "looker.com", "looker_measures", "superset", "metabase"),
    # dbt-databricks, Cube and Datafold.
    *("constraint", "constraints", "primary_key", "is_primary_key", "pk"),
    # dbt-snow-mask names other columns of the table here.
    MASKING_INPUTS,
}
_KEY_TAGS = {("primary", "key"), ("primarykey",), ("pk",)}
# The settings that restrict who sees a column, by the BI tool's key that they stand under.
_RESTRICTIONS = {"dimension": ("required_attributes", "any_attributes"), "metabase": ("visibility_type",)}
_VISIBILITY = "metabase.visibility_type"


def propagates(key: object) -> bool:
    return key not in _LOCAL_KEYS and not str(key).startswith("metabase.") and not is_setting(key)


def tag_propagates(tag: str) -> bool:
    return words(tag) not in _KEY_TAGS


def marks_sensitive(key: object, value: object, settings: Settings) -> bool:
    if key in _RESTRICTIONS:
        stated = _restrictions_in(key, value)
        return stated.get("visibility_type") == "sensitive" if key == "metabase" else any(stated.values())
    if key == _VISIBILITY:
        return value == "sensitive"
    return key in settings.sensitive_meta and bool(value) and str(value).lower() not in ("false", "no", "none")


def sensitive_label(key: object, value: object) -> str:
    return ".".join([str(key), *_restrictions_in(key, value)][:2])


def is_stated(key: object, meta: dict[Any, Any]) -> bool:
    """Return whether a column's meta has its own say on a key, and not only other settings under it."""
    return bool(_restrictions_in(key, meta.get(key))) if key in _RESTRICTIONS else key in meta


def inherited_value(key: object, offered: Any, own: object) -> Any:
    """Of a BI tool's settings, a column inherits only the restrictions, and keeps its other ones."""
    if key not in _RESTRICTIONS:
        return offered
    kept = {name: value for name, value in mapping(own).items() if name not in _restrictions_in(key, own)}
    return kept | _restrictions_in(key, offered)


def _restrictions_in(key: Any, value: object) -> dict[str, Any]:
    return {name: one for name, one in mapping(value).items() if name in _RESTRICTIONS.get(key, ())}
