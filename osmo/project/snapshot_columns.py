"""The columns that dbt adds to a snapshot's table."""

from osmo.project.manifest import Node
from osmo.project.spelling import name_key

_TEXTS = {
    "dbt_scd_id": "The key that dbt gives one version of a snapshotted record.",
    "dbt_updated_at": "When the source record had last been updated, at the time that dbt stored this version.",
    "dbt_valid_from": "When this version of the record became valid.",
    "dbt_valid_to": "When this version of the record stopped being valid. The current version has no end yet.",
    "dbt_is_deleted": "Whether this version marks the record as deleted from the source.",
}


def added_columns(node: Node) -> dict[str, str]:
    """Map the name of each column that dbt adds to its description."""
    if node.kind != "snapshot":
        return {}
    renamed, keeps_deletes = node.config.get("snapshot_meta_column_names", {}), node.config.get("hard_deletes")
    added = (name for name in _TEXTS if name != "dbt_is_deleted" or keeps_deletes == "new_record")
    return {renamed.get(name) or name: _TEXTS[name] for name in added}


def stock_texts(node: Node) -> dict[str, str]:
    return {name_key(name): text for name, text in added_columns(node).items()}
