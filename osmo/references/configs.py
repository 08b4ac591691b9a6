"""Find the columns that a node's configs name, wherever those are set."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from osmo.project.config import PROJECT_FILE, mapping
from osmo.project.manifest import Node
from osmo.project.project import Project
from osmo.project.yaml_columns import version_of
from osmo.references.mention import Form, Mention, strings_at
from osmo.references.owners import Owner
from osmo.yaml_edit.edits import Location

# dbt ignores these unless it merges rows into a table.
_OF_MERGES = (
    *("unique_key", "check_cols", "updated_at", "merge_update_columns", "merge_exclude_columns"),
    *("incremental_predicates", "predicates", "event_time"),
)
_OF_TABLES = (
    *("partition_by", "partitioned_by", "cluster_by", "clustered_by", "liquid_clustered_by", "bucketed_by", "zorder"),
    *("sort", "dist", "indexes", "order_by", "primary_key"),
)
_HOOKS = ("pre_hook", "post_hook", "pre-hook", "post-hook")
_KEYWORDS = ("all", "even", "auto")


def column_strings(config: Mapping[Any, Any]) -> Iterator[tuple[Location, str, Form]]:
    """Yield the strings of a config that name columns. A key may start with a plus sign."""
    for written, value in config.items():
        key = str(written).removeprefix("+")
        if key in _HOOKS:
            yield from ((at, text, "hook") for at, text in strings_at(value, (written,)))
        elif key in _OF_MERGES or key in _OF_TABLES:
            for at, text in strings_at(value, (written,)):
                # A mapping also has keys such as `data_type` and `granularity`.
                inner = {part for part in at[1:] if isinstance(part, str)}
                if inner <= {"field", "columns"} and not (len(at) == 1 and text.lower() in _KEYWORDS):
                    yield at, text, "expression"


def config_mentions(project: Project, node: Node) -> Iterator[Mention]:
    """Yield the configs that apply to the node, each at the place where it is set."""

    def mention(text: str, form: Form, key: str, file: str, at: Location) -> Mention:
        merges = node.materialized in ("incremental", "snapshot")
        is_used = merges if key in _OF_MERGES else node.materialized not in ("view", "ephemeral")
        is_required = is_used and form != "hook" and (key != "event_time" or "batch_size" in node.config)
        return Mention(node.id, text, form, key, Owner.of(node), project, file, at, is_required)

    settled = {
        key for key in node.config if key in node.raw_code and re.search(rf"\b{key}['\"]?\s*[=:]", node.raw_code)
    }
    for at, text, form in column_strings({key: node.config[key] for key in sorted(settled)}):
        yield mention(text, form, at[0], project.file(node), ())
    for file, start, config in _levels(project, node):
        found = [(at[0].removeprefix("+"), at, text, form) for at, text, form in column_strings(config)]
        # Hooks add up. For any other key, the nearest value wins.
        yield from (
            mention(text, form, key, file, (*start, *at)) for key, at, text, form in found if key not in settled
        )
        settled |= {str(key).removeprefix("+") for key in config}.difference(_HOOKS)


def _levels(project: Project, node: Node) -> Iterator[tuple[str, Location, dict[Any, Any]]]:
    """Yield the file, location and content of each config in YAML that applies to a node, the nearest first."""
    if entry := project.entry(node):
        for start, holder in filter(None, (version_of(entry, node), (entry.at, entry.data))):
            yield entry.file, (*start, "config"), mapping(holder.get("config"))
    at: Location = (f"{node.kind}s",)
    levels = [(at, mapping(project.config.data.get(at[0])))]
    for part in node.fqn:
        at, level = levels[-1]
        levels.append(((*at, part), mapping(level.get(part))))
    yield from ((PROJECT_FILE, at, level) for at, level in reversed(levels) if level)
