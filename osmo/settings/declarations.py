"""Declare every setting once. The flags, config keys, validation and docs/settings.md are derived from this module."""

import re
from functools import cache
from typing import Annotated, Any, Literal, NamedTuple

from msgspec import Meta, Struct, field

Level = Literal["project", "node", "column"]
Words = tuple[str, ...]
_SENSITIVE_TAGS = ("pii", "phi", "pci", "gdpr", "sensitive", "confidential")
_SENSITIVE_META = ("contains_pii", "contains_phi", "pii", "phi", "sensitive", "required_attributes")


class About(NamedTuple):
    # The most specific level at which the setting can be given.
    level: Level
    help: str
    # Whether `osmo yaml refactor` and `document` accept it as a flag, and the flag's short form.
    flag: bool = False
    short: str = ""
    hidden: bool = False
    # Whether dbt-osmosis has this setting too. If so, osmo also reads it where and how dbt-osmosis does.
    osmosis: bool = False


def _shared(level: Level, help: str, short: str = "", hidden: bool = False) -> About:
    return About(level, help, flag=True, short=short, hidden=hidden, osmosis=True)


class ManagedSource(Struct, frozen=True, forbid_unknown_fields=True):
    path: str
    schema: str | None = None
    database: str | None = None
    include: Words | str = ()
    exclude: Words | str = ()


class OtherProject(Struct, frozen=True, forbid_unknown_fields=True):
    path: str
    label: str = ""
    id: str = ""


class Link(Struct, frozen=True, forbid_unknown_fields=True):
    parent: str = field(name="from")
    child: str = field(name="to")
    remove: bool = False
    suppress: bool = False


class Settings(Struct, frozen=True, kw_only=True, rename="kebab"):
    inherit: Annotated[bool, About("column", "Set to false to inherit nothing and keep copied values as is.")] = True
    origin: Annotated[str, About("column", "Inherit from this upstream `MODEL.COLUMN`, whatever the SQL says.")] = ""
    drop_tags: Annotated[Words, About("column", "Stop propagating these tags here, such as `pii` on a hash.")] = ()
    inherit_by: Annotated[
        Literal["lineage", "name"],
        About("node", "Follow column-level lineage, or match column names against upstream models.", flag=True),
    ] = "lineage"
    glossary: Annotated[
        bool,
        About("project", "Also inherit from same-named columns anywhere in the project, if they agree.", flag=True),
    ] = False
    upstream: Annotated[
        bool,
        About(
            "project", "Also carry descriptions and sensitive tags up to the columns that they come from.", flag=True
        ),
    ] = False
    doc_blocks: Annotated[
        bool, About("project", "Store each description that several columns share as one doc block.", flag=True)
    ] = False
    include: Annotated[Words, About("project", "Selectors for the only nodes that osmo writes and checks.")] = ()
    exclude: Annotated[Words, About("project", "Selectors for nodes that osmo reads, but never writes or checks.")] = ()
    add_columns: Annotated[
        Literal["all", "described"],
        About("node", "Add every missing column and entry, or only those with something to inherit.", flag=True),
    ] = "all"
    dictionary: Annotated[
        str,
        About("project", "A CSV or JSON data dictionary to inherit from when no upstream column applies.", flag=True),
    ] = ""
    base: Annotated[
        str,
        About(
            "project",
            "Detect copied values in git history since this commit. Default: the merge base with the default branch.",
            flag=True,
        ),
    ] = ""
    sensitive_tags: Annotated[Words, About("project", "Tags that also propagate into derived columns.")] = (
        _SENSITIVE_TAGS
    )
    sensitive_meta: Annotated[
        Words, About("project", "Meta keys that also propagate into derived columns, unless their value is false.")
    ] = _SENSITIVE_META
    prefix: Annotated[Words, About("column", "Prefixes to ignore when matching column names.", osmosis=True)] = ()
    suffix: Annotated[Words, About("column", "Suffixes to ignore when matching column names.")] = ()
    fuzzy_match: Annotated[
        int,
        Meta(ge=0, le=100),
        About("column", "Match column names with at least this similarity (1 to 100; try 90). 0 is off.", flag=True),
    ] = 0
    prune: Annotated[
        bool,
        About("node", "Remove entries of deleted columns and models, even with descriptions or tests.", flag=True),
    ] = False
    path: Annotated[str, About("node", "The path template for the schema file that holds a node's entry.")] = ""
    sort_by: Annotated[
        Literal["database", "alphabetical"] | None,
        About("node", "Sort columns in this order. If unset, the existing order is kept.", osmosis=True),
    ] = None
    force_inherit_descriptions: Annotated[
        bool, _shared("column", "Overwrite existing descriptions with upstream ones.", "F")
    ] = False
    skip_inherit_descriptions: Annotated[bool, _shared("column", "Do not inherit descriptions.")] = False
    use_unrendered_descriptions: Annotated[
        bool, _shared("column", "Keep descriptions that call `doc()`, even under `-F`.", hidden=True)
    ] = False
    prefer_yaml_values: Annotated[
        bool, _shared("column", "Keep values that contain Jinja, even under `-F`.", hidden=True)
    ] = False
    skip_add_columns: Annotated[bool, _shared("node", "Do not add missing columns.")] = False
    skip_add_source_columns: Annotated[bool, _shared("node", "Do not add missing columns to sources.")] = False
    skip_add_tags: Annotated[bool, _shared("column", "Do not inherit tags.")] = False
    skip_merge_meta: Annotated[bool, _shared("column", "Do not inherit meta.")] = False
    skip_inheritance_for_meta_keys: Annotated[Words, _shared("column", "Meta keys that are not inherited.")] = ()
    add_inheritance_for_specified_keys: Annotated[
        Words, _shared("column", "Additional column keys to inherit, such as `policy_tags`.")
    ] = ()
    add_progenitor_to_meta: Annotated[
        bool, _shared("column", "Write a column's farthest upstream node to the meta key `osmosis_progenitor`.")
    ] = False
    default_progenitor: Annotated[
        str, About("node", "The unique id of the upstream node whose same-named columns take precedence.", osmosis=True)
    ] = ""
    column_default_progenitor: Annotated[
        str, About("column", "The same as `default-progenitor`, for one column.", osmosis=True)
    ] = ""
    skip_add_data_types: Annotated[bool, _shared("column", "Do not add or update `data_type`.")] = False
    numeric_precision_and_scale: Annotated[
        bool, _shared("column", "Write numeric types with precision and scale, even where the bare type would do.")
    ] = False
    string_length: Annotated[bool, _shared("column", "Write string types with their length.")] = False
    output_to_lower: Annotated[bool, _shared("column", "Write column names and types in lower case.")] = False
    output_to_upper: Annotated[bool, _shared("column", "Write column names and types in upper case.")] = False
    scaffold_empty_configs: Annotated[bool, _shared("column", "Write `description: ''` on blank columns.")] = False
    column_ignore_patterns: Annotated[
        Words, About("node", "Ignore columns whose names match these regular expressions at the start.", osmosis=True)
    ] = ()
    sources: Annotated[
        dict[str, str | ManagedSource],
        About("project", "Sources to generate from the warehouse and keep up to date in a schema file.", osmosis=True),
    ] = field(default_factory=dict)
    formatter: Annotated[str, About("project", "A command to run on the written files.", osmosis=True, flag=True)] = ""
    yaml_settings: Annotated[
        dict[str, Any], About("project", "The indentation of new files, as ruamel.yaml options.", osmosis=True)
    ] = field(default_factory=dict)
    projects: Annotated[
        tuple[str | OtherProject, ...], About("project", "Other projects to read: folders, targets or manifests.")
    ] = ()
    search_roots: Annotated[Words, About("project", "Folders to search for other projects.")] = ()
    stitch: Annotated[bool, About("project", "Link each source to the node that builds its table.")] = True
    stitch_scope: Annotated[
        Literal["all", "cross"], About("project", "Link sources within a project too, or only across projects.")
    ] = "all"
    links: Annotated[
        tuple[Link, ...], About("project", "Edges to add after sources are linked, or to remove with `remove: true`.")
    ] = ()
    title: Annotated[str, About("project", "The title of the docs site.")] = ""
    out: Annotated[str, About("project", "The folder for the docs site.")] = ""
    file_url: Annotated[
        str,
        Meta(pattern=r"^(|none|https?://.*\{path\}.*)$"),
        About("project", "The address of a file on the web, with `{path}` and `{line}`, or `none` for no links."),
    ] = ""
    layers: Annotated[Words, About("project", "Regular expressions on project names that order the site's lanes.")] = ()
    skip_rules: Annotated[Words, About("column", "Rules, or groups of rules, that `osmo check` skips.")] = ()
    severity: Annotated[
        dict[str, Literal["error", "warning", "advice"]],
        About("project", "The severity of rules, or groups of rules, of `osmo check`."),
    ] = field(default_factory=dict)
    required_meta: Annotated[Words, About("node", "Meta keys that `osmo check` expects on every model.")] = ()
    layer_prefixes: Annotated[
        dict[str, Words], About("node", "Each layer's folder name, and the prefixes of its models' names.")
    ] = field(
        default_factory=lambda: {
            "base": ("base_",),
            "staging": ("stg_",),
            "intermediate": ("int_",),
            "marts": ("fct_", "dim_"),
            "reports": ("rpt_",),
        }
    )
    max_fanout: Annotated[int, Meta(ge=0), About("node", "The maximum number of leaf models reading a model.")] = 3
    max_parents: Annotated[int, Meta(ge=0), About("node", "The maximum number of parents of one model.")] = 6
    max_view_chain: Annotated[
        int, Meta(ge=0), About("node", "The maximum chain of views and ephemeral models upstream of a model.")
    ] = 3
    min_tested_models: Annotated[
        float, Meta(ge=0, le=100), About("project", "The percentage of models that should have a test.")
    ] = 100
    min_documented_models: Annotated[
        float, Meta(ge=0, le=100), About("project", "The percentage of models that should have a description.")
    ] = 100

    def is_sensitive(self, tag: str) -> bool:
        return tag.lower() in map(str.lower, self.sensitive_tags)

    @property
    def names_origin(self) -> bool:
        return bool(self.origin or self.default_progenitor or self.column_default_progenitor)

    def ignores(self, column: str) -> bool:
        return any(re.match(pattern, column) for pattern in self.column_ignore_patterns)


class Declaration(NamedTuple):
    name: str
    type: Any
    default: Any
    about: About

    @property
    def key(self) -> str:
        return self.name.replace("_", "-")


@cache
def declarations() -> dict[str, Declaration]:
    defaults = Settings()
    return {
        name: Declaration(name, hint, getattr(defaults, name), hint.__metadata__[-1])
        for name, hint in Settings.__annotations__.items()
    }
