"""The parts of a dbt manifest that osmo keeps."""

import re
from typing import Any, Literal

import msgspec
from msgspec import Raw, Struct, field

NodeKind = Literal["model", "seed", "snapshot", "source"]
RelationKey = tuple[str, str, str]
# What a node's Jinja may read or do, directly or through its macros.
Use = Literal[
    "columns",  # A relation's columns.
    "graph",  # Other nodes.
    "yaml",  # Columns, descriptions or meta as the YAML gives them.
    "warehouse",  # Anything that needs the warehouse.
    "data",  # Its own query, so the data may decide its columns.
    "condition",
    "var",
    "environment",
    "target",  # Any part of the target except its type, which the manifest records.
    "profile",  # A field of the target that reveals more than a table name does.
    "clock",
    "adapter_type",
    "command",  # Which dbt command is running.
    "incremental",
    "parents",  # `ref` or `source`.
]
# The path and source of each macro, including dbt's own, by package and then by name.
MacroSources = dict[str, dict[str, tuple[str, str]]]
# Hooks are long and may hold credentials.
UNREAD_CONFIG = frozenset(("pre-hook", "post-hook", "pre_hook", "post_hook", "column_types", "tags"))
_RUN_DEPENDENT = frozenset(("var", "environment", "target", "adapter_type", "command", "incremental", "warehouse"))
_PARENT_ADAPTERS = {"redshift": "postgres", "databricks": "spark", "sqlserver": "fabric", "synapse": "fabric"}
# dbt adds this prefix to an ephemeral model's name when it inlines the model.
CTE_PREFIX = "__dbt__cte__"
_NAME_PART = re.compile(r'"((?:[^"]|"")*)"|`([^`]*)`|\[([^\]]*)\]|([^."`\[\]]+)')


class Node(Struct, frozen=True, kw_only=True, omit_defaults=True):
    id: str
    kind: NodeKind
    name: str
    package: str
    # The path is relative to the root of the node's own package.
    path: str = ""
    parsed_at: float = 0
    fqn: tuple[str, ...] = ()
    source: str = ""
    version: str = ""
    latest: bool = True
    database: str = ""
    schema: str = ""
    identifier: str = ""
    relation_name: str = ""
    key: RelationKey = ("", "", "")
    parents: tuple[str, ...] = ()
    language: str = "sql"
    raw_code: str = ""
    compiled_code: str = ""
    # A digest of the macros that the code may call.
    macros: str = ""
    uses: frozenset[Use] = frozenset()
    # The names that its macros may use as hard-coded tables.
    macro_tables: tuple[str, ...] = ()
    # The calls in its pre-hooks and post-hooks, as Jinja without their arguments. A `ref` there adds a parent.
    hook_calls: str = ""
    # The (source, name) of each literal `ref` or `source` call, in any branch of the code or its macros.
    references: frozenset[tuple[str, str]] = frozenset()
    tags: tuple[str, ...] = ()
    meta: dict[str, Any] = field(default_factory=dict)
    config: dict[str, Any] = field(default_factory=dict)
    quoting: dict[str, Any] = field(default_factory=dict)
    access: str = ""
    has_freshness: bool = False
    loaded_at: str = ""
    is_external: bool = False
    # The description and columns as dbt rendered them at its last parse. The schema files, if any, are newer.
    description: str = ""
    packed_columns: Raw = Raw(b"\x90")
    patch_path: str = ""

    @property
    def label(self) -> str:
        if self.source:
            return f"{self.source}.{self.name}"
        return f"{self.name}.v{self.version}" if self.version else self.name

    @property
    def materialized(self) -> str:
        return str(self.config.get("materialized", self.kind))

    @property
    def ephemeral(self) -> bool:
        return self.config.get("materialized") == "ephemeral"

    @property
    def may_branch(self) -> bool:
        """Return whether other vars, another target or an incremental run could produce different SQL."""
        return "condition" in self.uses and not _RUN_DEPENDENT.isdisjoint(self.uses)

    @property
    def table_name(self) -> str:
        """Return the relation name, or "" for a source that reads files, whose URL may contain credentials."""
        return "" if any(mark in self.relation_name for mark in "('") else self.relation_name

    @property
    def cte(self) -> str:
        return CTE_PREFIX + self.identifier

    @property
    def contracted(self) -> bool:
        return bool(self.config.get("contract", {}).get("enforced"))

    @property
    def has_fixed_columns(self) -> bool:
        """Return whether the column names, order and types in the YAML decide how the table is built."""
        return self.contracted or self.is_external

    @property
    def columns(self) -> list[dict[str, Any]]:
        return msgspec.msgpack.decode(self.packed_columns, type=list[dict[str, Any]])

    @property
    def entry_names(self) -> tuple[str, ...]:
        return ("sources", self.source, self.name) if self.source else (f"{self.kind}s", self.name)


class Consumer(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A resource that reads nodes but builds no table: a test, exposure, metric, semantic model or analysis."""

    id: str
    kind: str
    name: str
    package: str
    path: str = ""
    fqn: tuple[str, ...] = ()
    parents: tuple[str, ...] = ()
    description: str = ""
    tags: tuple[str, ...] = ()
    raw_code: str = ""
    # For a generic test: its name, its arguments, and the node and column that it is declared on.
    test: str = ""
    arguments: dict[str, Any] = field(default_factory=dict)
    attached: str = ""
    column: str = ""
    # Whether a `where` limits the test to some of the rows.
    is_filtered: bool = False
    # Other properties of this kind of resource, such as an exposure's type, owner and url.
    facts: dict[str, Any] = field(default_factory=dict)
    # For a metric or saved query: the words that may name a measure, dimension, entity or column, in lower case.
    # For a semantic model: its default time dimension.
    semantic_names: list[str] = []

    @property
    def is_test(self) -> bool:
        return self.kind in ("test", "unit_test")

    @property
    def tested_column(self) -> str:
        """Return the tested column. A model-level test names it in an argument, which may be an expression."""
        return self.column or str(self.arguments.get("column_name") or "")


class Macro(Struct, frozen=True, kw_only=True, omit_defaults=True):
    id: str
    name: str
    package: str
    path: str = ""
    sql: str = ""
    description: str = ""
    arguments: list[dict[str, Any]] = field(default_factory=list)


class Details(Struct, frozen=True):
    consumers: dict[str, Consumer] = field(default_factory=dict)
    # The macros of the root project and its packages, without dbt's own.
    macros: dict[str, Macro] = field(default_factory=dict)
    macro_calls: dict[str, tuple[str, ...]] = field(default_factory=dict)
    # Model-level constraints, by node.
    constraints: dict[str, list[dict[str, Any]]] = field(default_factory=dict)
    # Doc blocks by "package.name".
    blocks: dict[str, str] = field(default_factory=dict)
    saved_queries: list[Consumer] = []
    # The tests and other consumers that dbt does not run.
    disabled: list[Consumer] = []


class Manifest(Struct, frozen=True, kw_only=True):
    project: str
    adapter: str
    dbt_version: str
    generated_at: float = 0
    nodes: dict[str, Node] = field(default_factory=dict)
    # The names of the models, seeds and snapshots that are disabled.
    disabled: frozenset[str] = frozenset()
    # Whether dbt disabled a test whose nodes exist. Partial parsing does so after a node is removed and restored.
    has_lost_tests: bool = False
    # Whether it was built from the `ref` and `source` calls in the files, because dbt could not parse the project.
    is_static: bool = False
    # Whether dbt Cloud parsed it, with a target and an environment that are not those of this machine.
    is_from_cloud: bool = False
    # These stay serialized, since most runs never read them.
    packed_details: Raw = Raw(b"\x80")
    packed_macros: Raw = Raw(b"\x80")
    packed_ids: Raw = Raw(b"\x90")

    def macro_sources(self) -> MacroSources:
        return msgspec.msgpack.decode(self.packed_macros, type=MacroSources)

    def node_ids(self) -> list[str]:
        """Return the keys of Jinja's `graph.nodes`, which has tests and the like too."""
        return msgspec.msgpack.decode(self.packed_ids, type=list[str])

    def details(self) -> Details:
        return msgspec.msgpack.decode(self.packed_details, type=Details)

    @property
    def reads_column_config(self) -> bool:
        """Before 1.10, dbt ignores tags and meta under a column's `config`."""
        return release_line(self.dbt_version) >= (1, 10)


def internal_packages(adapter: str) -> tuple[str, ...]:
    """Return the packages that hold dbt's own macros, the most specific first."""
    return (*(f"dbt_{name}" for name in (adapter, _PARENT_ADAPTERS.get(adapter)) if name), "dbt")


def release_line(version: str) -> tuple[int, ...]:
    return tuple(int(part) for part in re.findall(r"\d+", version)[:2])


def name_parts(relation_name: str) -> list[str]:
    """Split a relation name into unquoted parts. BigQuery may put several parts in one pair of backticks."""
    parts: list[str] = []
    for quoted, ticked, bracketed, bare in _NAME_PART.findall(relation_name):
        parts += ticked.split(".") if ticked else [quoted.replace('""', '"') or bracketed or bare.strip()]
    return parts


def relation_key(database: str | None, schema: str | None, identifier: str | None) -> RelationKey:
    first, second, third = ((part or "").strip('"`[]').lower() for part in (database, schema, identifier))
    return first, second, third
