"""Define the steps that a refactor is asked to take and the resulting plan. Both are plain data."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Literal

from msgspec import Struct, field

from osmo.project.catalog import Catalog
from osmo.project.record import Record

Count = Literal[
    "entries_added",
    "columns_added",
    "types_added",
    "descriptions_inherited",
    "tags_inherited",
    "meta_inherited",
    "descriptions_replaced",
    "meta_replaced",
    "types_replaced",
    "descriptions_removed",
    "tags_or_meta_removed",
    "descriptions_folded",
    "models_described",
    "entries_moved",
    "lists_sorted",
]
Topic = Literal[
    "renamed",
    "repaired",
    "removed",
    "kept",
    "not_removable",
    "unreached_tag",
    "duplicate",
    "untraced_sensitive",
    "not_added",
    "conflict",
    "untraced_model",
    "untraced_column",
]


class Steps(Struct, frozen=True, kw_only=True):
    """What a plan may do. The defaults are those of `osmo yaml refactor`."""

    # Move entries to the files that their path rules name.
    move: bool = True
    # Add columns, and propagate descriptions, tags and meta.
    document: bool = True
    # Remove and rename columns and entries.
    sync: bool = True
    retype: bool = True
    # Move existing tags and meta under `config` (True) or out of it (False).
    under_config: bool | None = None
    strip_final_blank_lines: bool = False
    # Replace descriptions that were copied from the wrong column of the same name.
    repair: bool = False
    # Have a plugin draft the descriptions that are still blank.
    synthesize: bool = False


class FileChange(Struct, frozen=True):
    # The path is relative to the project root.
    path: str
    # The text is None if the file does not exist.
    old: str | None
    new: str | None


class EntryMove(Struct, frozen=True):
    name: str
    old_file: str
    new_file: str


# A callback that is shown the moves before they are planned, and may decline them.
ConfirmMoves = Callable[[Sequence[EntryMove]], bool] | None


class Note(Struct, frozen=True):
    """Something about a model or column that a person should know."""

    topic: Topic
    name: str
    detail: str = ""
    # For a conflict, these are the competing descriptions, each with the model that it comes from.
    candidates: tuple[tuple[str, str], ...] = ()


class NewDescription(Struct, frozen=True):
    id: str
    model: str
    column: str
    description: str
    origin: str
    replaces: str


class Replacement(Struct, frozen=True):
    """A value that the plan replaces or removes."""

    model: str
    column: str
    # "description", "type", "tag", or a meta key after "meta ".
    what: str
    old: str
    # This is None if the value is removed.
    new: str | None


class Redefinition(Struct, frozen=True):
    """A column whose expression has changed since the base while its own description has not."""

    model: str
    column: str
    description: str
    expression: str


class PlanSummary(Struct, frozen=True):
    counts: dict[Count, int] = {}
    notes: list[Note] = []
    replaced: list[Replacement] = []
    redefined: list[Redefinition] = []
    # A sentence for each source column that differs from the model that builds its table.
    source_drift: list[str] = []
    # The columns that count for coverage, and how many of them have a description.
    columns: int = 0
    documented_before: int = 0
    documented_after: int = 0
    # The columns that stay blank: the names of those with nothing to inherit, and counts for the other two causes.
    without_text: list[str] = []
    conflicting: int = 0
    not_written: int = 0
    # How many more columns `--glossary` and `--upstream` would describe.
    glossary_gain: int = 0
    upstream_gain: int = 0
    # Whether these figures cover the whole project, and not only the planned nodes.
    is_whole: bool = True


class ProjectPlan(Struct, frozen=True):
    name: str
    root: Path
    # The unique ids of the planned nodes.
    nodes: list[str] = []
    summary: PlanSummary = field(default_factory=PlanSummary)
    files: list[FileChange] = []
    descriptions: list[NewDescription] = []
    # The columns that gain a tag, as (node, name).
    tagged: list[tuple[str, str]] = []
    are_moves_declined: bool = False
    # Applying the plan also records the copies, saves the warehouse's catalog and runs the formatter.
    record: Record | None = None
    catalog: Catalog | None = None
    formatter: str = ""


class Plan(Struct, frozen=True):
    """The changes to all projects, upstream first. They are written together or not at all."""

    projects: list[ProjectPlan]
    # In the hook's plan, a sentence for each thing that dbt would refuse.
    broken: list[str] = []

    @property
    def has_changes(self) -> bool:
        return any(project.files for project in self.projects)

    def diff(self) -> str:
        """Return a unified diff that `git apply` accepts."""
        from osmo.plan.diff import file_diff

        return "".join(
            file_diff(one.root, file.path, file.old, file.new) for one in self.projects for file in one.files
        )
