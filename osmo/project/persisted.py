"""What dbt's adapters take from a node's YAML to the warehouse, where a value that osmo adds could change a build."""

from osmo.project.config import mapping
from osmo.project.manifest import Node
from osmo.project.project import Project

_LONGEST_COMMENTS = {"bigquery": 1024}


def builds_with_yaml_types(project: Project, node: Node) -> bool:
    """Return whether a `data_type` goes into the DDL even with no contract, and so would freeze the column's type."""
    if project.manifest.adapter != "databricks":
        return False
    creates_first = mapping(project.config.data.get("flags")).get("use_materialization_v2")
    kinds = ("materialized_view", "streaming_table", *(("table", "incremental") if creates_first else ()))
    return node.materialized in kinds


def longest_description(project: Project, node: Node) -> int | None:
    """Return how many characters a column's description may have before the build fails."""
    return _LONGEST_COMMENTS.get(project.manifest.adapter) if _persists_columns(node) else None


def resets_policy_tags(project: Project, node: Node) -> bool:
    """BigQuery's adapter gives each listed column the YAML's policy tags. A table that is rebuilt has no others."""
    is_kept = node.materialized in ("incremental", "snapshot")
    return is_kept and project.manifest.adapter == "bigquery" and _persists_columns(node)


def _persists_columns(node: Node) -> bool:
    return bool(mapping(node.config.get("persist_docs")).get("columns"))
