"""Define each column's resolved description, tags and meta, and where each value came from."""

from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from msgspec import Struct

from osmo.errors import OsmoError, suggestion
from osmo.lineage.trace import Column, Kind
from osmo.project.manifest import Node
from osmo.project.spelling import name_key
from osmo.project.tool_keys import marks_sensitive, sensitive_label
from osmo.project.yaml_columns import YamlColumn, unquoted
from osmo.settings.declarations import Settings

# How a value was inherited: along an edge of that kind, or by one of the rules that need no edge.
InheritanceRule = Literal[
    "own",
    "same",
    "picked",
    "derived",
    "upstream",
    "namesake",
    "glossary",
    "name",
    "named",
    "dictionary",
    "comment",
    "stock",
    "draft",
]
EDGE_RULES: dict[Kind, InheritanceRule] = {Kind.SAME: "same", Kind.PICKED: "picked", Kind.DERIVED: "derived"}
# The mark is part of the description, so that every copy shows it until someone has reviewed the origin.
DRAFT_MARK = "(drafted, not reviewed)"


def is_draft(text: str) -> bool:
    return DRAFT_MARK in text


class Value(Struct, frozen=True, eq=False):
    """A description, tag or meta value on one column."""

    value: Any
    node: str
    column: str
    rule: InheritanceRule = "own"
    # The value that this one was inherited from, and the one at the end of that chain.
    parent: "Value | None" = None
    first: "Value | None" = None
    distance: int = 0

    @property
    def origin(self) -> "Value":
        return self.first or self

    @property
    def author(self) -> "Value":
        """Return where the value is written now. That is its origin, unless it has yet to be written upstream."""
        origin = self.origin
        return origin.parent.author if origin.parent else origin

    def passed(self, value: Any, node: str, column: str, rule: InheritanceRule) -> "Value":
        return Value(value, node, column, rule, self, self.first or self, self.distance + 1)

    def chain(self) -> Iterator["Value"]:
        link: Value | None = self
        while link:
            yield link
            link = link.parent


class ResolvedColumn(Struct, eq=False):
    """A column with everything that it inherits. Only the resolver changes it."""

    node: str
    name: str
    settings: Settings
    # This is None for a column that exists only in the YAML or in another Jinja branch.
    traced: Column | None
    listed: YamlColumn | None
    # The columns whose tags and meta this one inherits.
    inherits_from: "tuple[ResolvedColumn, ...]" = ()
    description: Value | None = None
    tags: dict[str, Value] = {}
    meta: dict[Any, Value] = {}
    # Other keys of the column's YAML item, which are inherited only on request.
    extras: dict[str, Any] = {}
    # The upstream descriptions that disagree, if that left the column blank or would have.
    conflicts: tuple[Value, ...] = ()
    # Why an input's description, if there is one, does not propagate to this column.
    obstacle: str = ""
    # The description that the column would inherit if it did not have its own.
    offered: Value | None = None
    # Whether the description in the YAML is a copy to be replaced by `description`, or removed if that is None.
    outdated: bool = False
    # Copies of tags and meta keys that their origin has dropped.
    removed_tags: tuple[str, ...] = ()
    removed_meta: tuple[Any, ...] = ()
    # Sensitive tags and meta keys that no longer propagate to the column. Only a person may remove them.
    unreached_labels: tuple[str, ...] = ()
    # The sensitive columns whose data reaches this one, in any Jinja branch.
    sensitive_inputs: "tuple[tuple[ResolvedColumn, InheritanceRule], ...]" = ()
    # Whether the column exists only in a Jinja branch that this run does not take. It is set only if it is sensitive.
    in_other_branch: bool = False
    # The furthest upstream node that the column comes from.
    progenitor: str = ""
    # This is False for a column that nothing in a plan for a few nodes inherits from.
    is_resolved: bool = True

    @property
    def is_documented(self) -> bool:
        """Return whether the schema file describes the column now, whatever it could inherit."""
        return bool(self.listed and self.listed.description)

    @property
    def passed_text(self) -> Value | None:
        """Return the description that propagates, or None if the column is listed twice with different ones."""
        listed = self.listed
        is_unclear = (
            listed
            and listed.duplicates
            and any(twin.description not in ("", listed.description) for twin in listed.duplicates)
        )
        return None if is_unclear else self.description

    @property
    def sensitive_tags(self) -> list[Value]:
        return [held for tag, held in self.tags.items() if self.settings.is_sensitive(tag)]

    @property
    def sensitive_meta(self) -> dict[Any, Value]:
        return {key: held for key, held in self.meta.items() if marks_sensitive(key, held.value, self.settings)}

    @property
    def sensitive_labels(self) -> list[str]:
        keys = (sensitive_label(key, held.value) for key, held in self.sensitive_meta.items())
        return [*(tag.value for tag in self.sensitive_tags), *keys]


class UntracedData(NamedTuple):
    """A report that a node reads sensitive data and osmo cannot tell which of its columns contain it."""

    reason: str
    reads: list[ResolvedColumn]


class Columns(dict[str, ResolvedColumn]):
    """A node's columns by name: first the traced ones in order, then those that only the YAML lists."""

    _folded: dict[str, ResolvedColumn] | None = None
    untraced_data: UntracedData | None = None

    def add(self, column: ResolvedColumn) -> None:
        self[column.name], self._folded = column, None

    def find(self, name: str) -> ResolvedColumn | None:
        if found := self.get(name):
            return found
        if self._folded is None:
            self._folded = {name_key(spelt): column for spelt, column in reversed(self.items())}
        return self._folded.get(name_key(name))


ColumnsByNode = dict[str, Columns]


def find_column(columns: Columns, node: Node, name: str) -> ResolvedColumn:
    if not name:
        raise OsmoError(f"Name a column, as in {node.label}.{next(iter(columns), 'COLUMN')}.")
    if found := columns.find(unquoted(name)):
        return found
    raise OsmoError(f"{node.label} has no column '{name}'.{suggestion(name, columns)}")
