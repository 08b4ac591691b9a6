"""What tracing one model's SQL takes and gives. Importing this does not load sqlglot."""

import re
from enum import IntEnum, IntFlag, auto

from msgspec import Struct

# With the name after it, the problem of a column that reads what none of its tables has.
NO_SUCH_COLUMN = "no table has a column "

# With the name before it, the same where a macro may give the column in a real run.
NOT_FROM_MACRO = " may come from a macro whose columns are not all known"
# With the node after it, why a star over that node gives only some of its columns.
PARTLY_KNOWN = "not all columns of "

# In place of a node: the model's own table, as `{{ this }}` names it.
ITSELF = ""

_START_TIME = re.compile(r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d\.\d+")


def without_start_time(sql: str) -> str:
    """`run_started_at` makes each compilation differ from the last."""
    return _START_TIME.sub("", sql)


class Kind(IntEnum):
    """How an output relates to an input. Along a chain of steps, the greatest kind holds."""

    SAME = 0
    PICKED = 1
    DERIVED = 2
    # Only while a query is traced. In the result such an edge is indirect, and is among its column's `conditions`.
    CONDITION = 3
    INDIRECT = 4

    def __str__(self) -> str:
        return self.name.lower()


class Route(IntFlag):
    """What happened to a value on its way through a query that can make its input's description false."""

    DIRECT = 0
    CAST_TO_DATE = auto()
    CAST_TO_TIME = auto()
    CAST_TO_BOOLEAN = auto()
    # It comes from another table than the one that drives the query.
    JOIN = auto()
    # That table is also read elsewhere in the same join.
    SELF_JOIN = auto()
    # Its rows were repeated, as by a cross join or an unnest.
    FAN_OUT = auto()
    # It has no input, but counts or numbers rows.
    COUNT = auto()


class Relation(Struct, frozen=True, array_like=True):
    """A node that the SQL may read."""

    node: str
    # Unquoted (database, schema, identifier), less any part that the warehouse lacks. For an ephemeral model, the
    # name of the CTE that dbt inlines it as.
    name: tuple[str, ...]
    columns: tuple[str, ...]
    complete: bool
    ephemeral: bool = False


class Edge(Struct, frozen=True, array_like=True, gc=False):
    node: str
    # A struct's field is dotted: `address.city`.
    column: str
    kind: Kind


class Column(Struct, frozen=True, array_like=True, gc=False):
    # As the warehouse would store it: folded where it folds unquoted names, otherwise as written.
    name: str
    edges: tuple[Edge, ...] = ()
    # The SQL that defines the value, without its alias; empty where the column is only passed on.
    expression: str = ""
    # Why some of the inputs are not known. With no edges and no problem, the column is a constant.
    problem: str = ""
    # Where the SQL builds a struct, its fields at any depth, named as in `address.city`.
    fields: tuple["Column", ...] = ()
    route: Route = Route.DIRECT
    # Those of the indirect edges that a `case` or `if` tests, so that the value tells something about them.
    conditions: tuple[Edge, ...] = ()

    @property
    def inputs(self) -> list[Edge]:
        """The edges along which values arrive."""
        return [edge for edge in self.edges if edge.kind != Kind.INDIRECT]


class Trace(Struct, frozen=True, array_like=True):
    columns: tuple[Column, ...] = ()
    # Whether the model has no columns beyond these.
    complete: bool = False
    # Indirect edges that steer the rows as a whole: filters, joins, grouping and ordering.
    row_dependencies: tuple[Edge, ...] = ()
    # Why the model as a whole could not be traced.
    problem: str = ""
    # The names, in parts, of the tables that the SQL reads and no relation accounts for.
    unresolved_tables: tuple[tuple[str, ...], ...] = ()
    # Why the query itself leaves some columns unnamed. Empty where only a parent's list of columns is partial.
    unnamed: str = ""
