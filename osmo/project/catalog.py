"""The tables that the warehouse has, with their columns and types."""

from collections.abc import Sequence
from functools import cached_property

from msgspec import Struct, field

from osmo.project.manifest import Node, RelationKey
from osmo.project.spelling import name_key

# The name and the type of each column.
Columns = Sequence[tuple[str, str]]


class Table(Struct, frozen=True, array_like=True, dict=True):
    name: str
    comment: str
    # Types by column name, in the table's order.
    types: dict[str, str]
    comments: dict[str, str]
    # The columns that have policy tags on BigQuery. This is None if the warehouse was not asked.
    policy_tagged: tuple[str, ...] | None = None

    def stored_name(self, column: str) -> str:
        """Return the column name as the warehouse spells it, or as given if the table has no such column."""
        return column if column in self.types else self._names.get(name_key(column), column)

    def type_of(self, column: str) -> str:
        return self.types.get(self.stored_name(column), "")

    @cached_property
    def _names(self) -> dict[str, str]:
        return {name_key(name): name for name in reversed(self.types)}


class Catalog(Struct, frozen=True):
    tables: dict[RelationKey, Table] = field(default_factory=dict)
    # Whether this shows the warehouse as it is now. An older catalog may add to the YAML, but never remove from it.
    current: bool = False
    taken_at: float = 0
    # The default database of the profile.
    database: str = ""
    # Why some or all of the warehouse could not be read.
    failure: str = ""

    def table(self, node: Node) -> Table | None:
        return None if node.ephemeral else self.tables.get(node.key)
