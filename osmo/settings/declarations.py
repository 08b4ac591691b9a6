"""Every setting, declared once. Flags, config keys, validation and docs/settings.md all derive from here."""

import re
from functools import cache
from typing import Annotated, Any, Literal, NamedTuple

from msgspec import Meta, Struct, field

Level = Literal["project", "node", "column"]
Words = tuple[str, ...]
_SENSITIVE_TAGS = ("pii", "phi", "pci", "gdpr", "sensitive", "confidential")
_SENSITIVE_META = ("contains_pii", "contains_phi", "pii", "phi", "sensitive", "required_attributes")


class About(NamedTuple):
    # The finest place where the setting can be given.
    level: Level
    help: str
    # Whether `osmo yaml refactor` and `document` take it as a flag, and the flag's letter.
    flag: bool = False
    short: str = ""
    hidden: bool = False
    # Whether dbt-osmosis has it too, so that its places and spellings are read.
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
    inherit: Annotated[bool, About("column", "Set to false to inherit nothing, and to keep copies as they are.")] = True
    origin: Annotated[str, About("column", "Inherit from this `MODEL.COLUMN` upstream, whatever the SQL says.")] = ""
    drop_tags: Annotated[Words, About("column", "Tags that stop here, such as `pii` on a hashed column.")] = ()
    inherit_by: Annotated[
        Literal["lineage", "name"],
        About("node", "Follow the SQL, or match names against the ancestors.", flag=True),
    ] = "lineage"
    glossary: Annotated[
        bool,
        About("project", "Also fill a column from namesakes anywhere in the project, if they agree.", flag=True),
    ] = False
    dictionary: Annotated[
        str,
        About("project", "A CSV or JSON data dictionary that acts as the farthest ancestor.", flag=True),
    ] = ""
    base: Annotated[
        str,
        About(
            "project",
            "The commit from which git shows copies. Default: where this branch left the default one.",
            flag=True,
        ),
    ] = ""
    sensitive_tags: Annotated[Words, About("project", "Tags that also follow data into computed columns.")] = (
        _SENSITIVE_TAGS
    )
    sensitive_meta: Annotated[Words, About("project", "Meta keys that do the same, unless false.")] = _SENSITIVE_META
    prefix: Annotated[Words, About("column", "Prefixes that do not change what a name means.", osmosis=True)] = ()
    suffix: Annotated[Words, About("column", "Suffixes that do not change what a name means.")] = ()
    fuzzy_match: Annotated[
        int,
        Meta(ge=0, le=100),
        About("column", "Take names this alike (1 to 100; try 90) as the same. 0 is off.", flag=True),
    ] = 0
    prune: Annotated[
        bool,
        About("node", "Remove the entries of columns and models that are gone, even with text or tests.", flag=True),
    ] = False
    path: Annotated[str, About("node", "The template for the file that holds a node's entry.")] = ""
    sort_by: Annotated[
        Literal["database", "alphabetical"] | None,
        About("node", "Keep columns in this order. Unset, existing order stays.", osmosis=True),
    ] = None
    force_inherit_descriptions: Annotated[bool, _shared("column", "Replace own text with upstream text.", "F")] = False
    skip_inherit_descriptions: Annotated[bool, _shared("column", "Inherit no descriptions.")] = False
    use_unrendered_descriptions: Annotated[
        bool, _shared("column", "Keep own text that calls `doc()`, even under `-F`.", hidden=True)
    ] = False
    prefer_yaml_values: Annotated[
        bool, _shared("column", "Keep own values that hold Jinja, even under `-F`.", hidden=True)
    ] = False
    skip_add_columns: Annotated[bool, _shared("node", "Add no columns.")] = False
    skip_add_source_columns: Annotated[bool, _shared("node", "Add no columns to sources.")] = False
    skip_add_tags: Annotated[bool, _shared("column", "Inherit no tags.")] = False
    skip_merge_meta: Annotated[bool, _shared("column", "Inherit no meta.")] = False
    skip_inheritance_for_meta_keys: Annotated[Words, _shared("column", "Meta keys that are not inherited.")] = ()
    add_inheritance_for_specified_keys: Annotated[
        Words, _shared("column", "Further column keys to inherit, such as `policy_tags`.")
    ] = ()
    add_progenitor_to_meta: Annotated[
        bool, _shared("column", "Write the farthest node that a column comes from as meta `osmosis_progenitor`.")
    ] = False
    default_progenitor: Annotated[
        str, About("node", "The unique id of the ancestor whose namesakes come first.", osmosis=True)
    ] = ""
    column_default_progenitor: Annotated[
        str, About("column", "The same as `default-progenitor`, for one column.", osmosis=True)
    ] = ""
    skip_add_data_types: Annotated[bool, _shared("column", "Neither add nor update `data_type`.")] = False
    numeric_precision_and_scale: Annotated[
        bool, _shared("column", "Write numeric types with their size, even where a bare one holds it.")
    ] = False
    string_length: Annotated[bool, _shared("column", "Write string types with their length.")] = False
    output_to_lower: Annotated[bool, _shared("column", "Write column names and types in lower case.")] = False
    output_to_upper: Annotated[bool, _shared("column", "Write column names and types in upper case.")] = False
    scaffold_empty_configs: Annotated[bool, _shared("column", "Write `description: ''` on blank columns.")] = False
    column_ignore_patterns: Annotated[
        Words, About("node", "Regular expressions for the start of column names to leave alone.", osmosis=True)
    ] = ()
    sources: Annotated[
        dict[str, str | ManagedSource],
        About("project", "Sources to create from the warehouse and keep in a file.", osmosis=True),
    ] = field(default_factory=dict)
    formatter: Annotated[str, About("project", "A command to run on the written files.", osmosis=True, flag=True)] = ""
    yaml_settings: Annotated[
        dict[str, Any], About("project", "The indentation of new files, as ruamel.yaml names it.", osmosis=True)
    ] = field(default_factory=dict)
    projects: Annotated[
        tuple[str | OtherProject, ...], About("project", "Other projects to read: folders, targets or manifests.")
    ] = ()
    search_roots: Annotated[Words, About("project", "Folders to search for other projects.")] = ()
    stitch: Annotated[bool, About("project", "Link each source to the node that builds its table.")] = True
    stitch_scope: Annotated[
        Literal["all", "cross"], About("project", "Link within a project too, or only across projects.")
    ] = "all"
    links: Annotated[
        tuple[Link, ...], About("project", "Edges to add, or with `remove: true` to take away, after stitching.")
    ] = ()
    title: Annotated[str, About("project", "The title of the docs site.")] = ""
    out: Annotated[str, About("project", "The folder for the docs site.")] = ""
    layers: Annotated[Words, About("project", "Regular expressions on project names that order the site's lanes.")] = ()
    skip_rules: Annotated[Words, About("column", "Rules, or groups of rules, that `osmo check` leaves out.")] = ()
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
    max_fanout: Annotated[int, Meta(ge=0), About("node", "The most leaf models that may read one model.")] = 3
    max_parents: Annotated[int, Meta(ge=0), About("node", "The most nodes that one model may read.")] = 6
    max_view_chain: Annotated[
        int, Meta(ge=0), About("node", "The most views and ephemeral models in a row that a model may rest on.")
    ] = 3
    min_tested_models: Annotated[
        float, Meta(ge=0, le=100), About("project", "The percentage of models that should have a test.")
    ] = 100
    min_documented_models: Annotated[
        float, Meta(ge=0, le=100), About("project", "The percentage of models that should have a description.")
    ] = 100

    def is_sensitive(self, tag: str) -> bool:
        return tag.lower() in map(str.lower, self.sensitive_tags)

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
