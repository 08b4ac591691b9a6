from functools import lru_cache
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from osmo.project.config import mapping
from osmo.project.doc_blocks import escaped
from osmo.project.manifest import Node
from osmo.project.project import Project
from osmo.project.schemas import Entry, items
from osmo.project.spelling import name_key
from osmo.yaml_edit.edits import Location

_PLACEHOLDERS = frozenset(
    ("", "Pending further documentation", "No description for this column", "Not documented", "Undefined")
)
# Under these keys, a column defines an object of the semantic layer, which has its name unless it states another.
SEMANTIC_KEYS = ("dimension", "entity")
_NOTHING: dict[str, Any] = {}


class YamlColumn(Struct, frozen=True, gc=False):
    name: str
    # This is empty if the YAML has only a placeholder.
    description: str
    tags: tuple[str, ...]
    meta: dict[Any, Any]
    data: dict[str, Any]
    # This is empty if the column is known only from the manifest.
    at: Location
    # Earlier items with the same name in the same list, which dbt ignores.
    duplicates: "tuple[YamlColumn, ...]" = ()
    # For a column of one model version, the shared column that it overrides.
    shared: "YamlColumn | None" = None

    @property
    def facts(self) -> set[str]:
        """Return the description, tags and meta as strings that can be compared with another revision's."""
        labels = {*map(tag_fact, self.tags), *(meta_fact(*pair) for pair in self.meta.items())}
        return labels | {text_fact(self.description)} if self.description else labels

    @property
    def data_type(self) -> str:
        return str(self.data.get("data_type") or "")

    @property
    def written_name(self) -> str:
        return unquoted(str(self.data["name"]))

    @property
    def is_renamed(self) -> bool:
        """Return whether the SQL has renamed this column while the YAML still has the old name."""
        return self.name != self.data["name"] and self.name != self.written_name


@lru_cache(maxsize=1 << 14)
def is_placeholder(description: str) -> bool:
    text = description.strip()
    return text in _PLACEHOLDERS or (len(text) < 6 and text.rstrip(".:").upper() in ("TODO", "TBD"))


def text_fact(description: str) -> str:
    return "text:" + " ".join(description.split())


def tag_fact(tag: str) -> str:
    return f"tag:{tag}"


def meta_fact(key: object, value: object) -> str:
    return f"meta:{key!r}={value!r}"


def read_column(data: dict[str, Any], at: Location = ()) -> YamlColumn:
    description = data.get("description")
    if not isinstance(description, str) or is_placeholder(description):
        description = ""
    config = mapping(data["config"]) if "config" in data else _NOTHING
    has_tags, has_meta = "tags" in data or "tags" in config, "meta" in data or "meta" in config
    tags = tuple(dict.fromkeys((*as_list(data.get("tags")), *as_list(config.get("tags"))))) if has_tags else ()
    meta = mapping(data.get("meta")) | mapping(config.get("meta")) if has_meta else _NOTHING
    return YamlColumn(unquoted(str(data.get("name"))), description, tags, meta, data, at)


def as_list(value: object) -> list[str]:
    if value is None:
        return []
    return [str(word) for word in value] if isinstance(value, list) else [str(value)]


@lru_cache(maxsize=1 << 14)
def unquoted(name: str) -> str:
    return name[1:-1] if len(name) > 2 and name[0] + name[-1] in ('""', "``", "[]") else name


def listed_columns(project: Project, node: Node) -> list[YamlColumn]:
    """Return a node's columns as dbt reads them: the last duplicate wins, and a version's own override shared ones."""
    entry = project.entry(node)
    if entry is None:
        return [] if project.is_readable(node) else [read_column(escaped_data(column)) for column in node.columns]
    columns = columns_at(entry.data, entry.at)
    if not (version := version_of(entry, node)):
        return columns
    at, data = version
    shared = {column.name: column for column in columns if is_included(column, data)}
    return list(
        (shared | {one.name: replace(one, shared=shared.get(one.name)) for one in columns_at(data, at)}).values()
    )


def columns_at(holder: dict[str, Any], at: Location) -> list[YamlColumn]:
    columns: dict[str, YamlColumn] = {}
    for index, data in items(holder, "columns"):
        if "name" in data:
            column = read_column(data, (*at, "columns", index))
            earlier = columns.get(column.name)
            columns[column.name] = replace(column, duplicates=(*earlier.duplicates, earlier)) if earlier else column
    return list(columns.values())


def item_name(column: str, version: str) -> str:
    """Return a key for a column's item in one model version. An empty version means the shared item."""
    return name_key(f"{column}@{version}")


def version_of(entry: Entry, node: Node) -> tuple[Location, dict[str, Any]] | None:
    versions = items(entry.data, "versions") if node.version else ()
    return next(
        (((*entry.at, "versions", index), data) for index, data in versions if str(data.get("v")) == node.version), None
    )


def inclusion(version: dict[str, Any]) -> tuple[int | None, dict[str, Any]]:
    """Return the index and data of the include/exclude item that selects a version's shared columns."""
    return next((item for item in items(version, "columns") if "name" not in item[1]), (None, {}))


def includes_all(version: dict[str, Any]) -> bool:
    return str(inclusion(version)[1].get("include", "all")).lower() in ("all", "*")


def is_included(column: YamlColumn, version: dict[str, Any]) -> bool:
    rule, name = inclusion(version)[1], column.data["name"]
    return (includes_all(version) or name in as_list(rule.get("include"))) and name not in as_list(rule.get("exclude"))


def escaped_data(value: Any) -> Any:
    """Escape rendered data, so that it is safe to write into YAML that dbt will render."""
    if isinstance(value, dict):
        return {key: item if key == "name" else escaped_data(item) for key, item in value.items()}
    if isinstance(value, list):
        return [escaped_data(item) for item in value]
    return escaped(value) if isinstance(value, str) else value
