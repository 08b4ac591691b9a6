"""What a plan does and what it leaves, for the summary."""

from collections import Counter
from typing import Literal

from msgspec import Struct, field

from osmo.inheritance.values import ResolvedColumn
from osmo.plan.column_changes import ColumnChange

Count = Literal[
    "entries",
    "columns",
    "types",
    "retyped",
    "descriptions",
    "updated",
    "erased",
    "tags",
    "meta",
    "followed",
    "dropped",
    "moved",
    "sorted",
]
Topic = Literal[
    "untraceable",
    "unchecked",
    "unresolved",
    "disputed",
    "repeated",
    "gone",
    "held",
    "removed",
    "renamed",
    "stranded",
    "withheld",
    "repaired",
]


class Note(Struct, frozen=True):
    topic: Topic
    # A node's id or, for a model that is gone, its name.
    node: str
    column: str = ""
    detail: str = ""


class Replacement(Struct, frozen=True):
    """A value that the plan replaces or removes."""

    node: str
    column: str
    # "description", "type", "tag", or a meta key after "meta ".
    what: str
    old: str
    # None where it is removed.
    new: str | None


class Redefinition(Struct, frozen=True):
    """A column whose expression has changed since the base while its own description has not."""

    node: str
    column: str
    description: str
    expression: str


class PlanLog(Struct):
    counts: Counter[Count] = field(default_factory=Counter)
    notes: list[Note] = []
    replaced: list[Replacement] = []
    redefined: list[Redefinition] = []
    # Each column whose item is added or changed.
    written: list[tuple[ResolvedColumn, ColumnChange]] = []
    # Each column that gets an item of its version's own, which repeats the shared one.
    split: list[ResolvedColumn] = []
    # Among the columns that the planned nodes have.
    columns: int = 0
    documented_before: int = 0
    documented_after: int = 0
    # Those that had no description before the plan.
    undocumented: list[ResolvedColumn] = []

    @property
    def described(self) -> list[ResolvedColumn]:
        """The columns that gain a description or have theirs replaced."""
        return [column for column, wish in self.written if wish.description]

    @property
    def left_blank(self) -> list[ResolvedColumn]:
        described = set(self.described)
        return [column for column in self.undocumented if column not in described]
