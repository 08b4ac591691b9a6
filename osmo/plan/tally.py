"""What a plan does and what it leaves, for the summary."""

from collections import Counter
from typing import Literal

from msgspec import Struct, field

from osmo.knowledge.values import Known

Count = Literal["entries", "columns", "types", "descriptions", "updated", "tags", "meta", "dropped", "moved", "sorted"]
Topic = Literal[
    "untraceable", "unresolved", "disputed", "gone", "held", "removed", "renamed", "stranded", "withheld", "repaired"
]


class Note(Struct, frozen=True):
    topic: Topic
    node: str
    column: str = ""
    detail: str = ""


class Tally(Struct):
    counts: Counter[Count] = field(default_factory=Counter)
    notes: list[Note] = []
    # The columns that gain a description or have theirs replaced, and those that gain tags.
    described: list[Known] = []
    tagged: list[tuple[Known, tuple[str, ...]]] = []
    # Among the columns that the planned nodes have.
    columns: int = 0
    documented_before: int = 0
    documented_after: int = 0
    # Those that had no description before the plan.
    undocumented: list[Known] = []

    @property
    def left_blank(self) -> list[Known]:
        described = set(self.described)
        return [known for known in self.undocumented if known not in described]
