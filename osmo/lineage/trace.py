"""Define the inputs and results of tracing one model's SQL. Importing this module does not load sqlglot."""

import re
from enum import IntEnum, IntFlag, auto

from msgspec import Struct

# Followed by a name, this is the problem of a column that reads a name which none of its tables has.
NO_SUCH_COLUMN = "no table has a column "

# After a name, this replaces the problem above if a macro may produce the column in a real dbt run.
NOT_FROM_MACRO = " may come from a macro whose columns are not all known"
# After a name, these are the problems of a column that reads a name which could mean several things.
SEVERAL_TABLES = " could come from several tables"
ALIAS_OR_COLUMN = " could be an alias or a column"
# After a table's name, this is the problem of a column that is read from it.
NOT_A_NODE = " is not a ref or source"
# The problem of a model starts with this if its SQL is not valid, as far as sqlglot knows.
UNPARSED = "SQL does not parse"
# Followed by a node id, this explains why a star over that node expands to only some of its columns.
PARTLY_KNOWN = "not all columns of "

# This is used as the node id of the model's own table, `{{ this }}`.
ITSELF = ""

_START_TIME = re.compile(r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d\.\d+")


def without_start_time(sql: str) -> str:
    """Remove the timestamps that `run_started_at` renders, which differ in every compilation."""
    return _START_TIME.sub("", sql)


class Kind(IntEnum):
    """How an output column relates to an input. A chain of steps has the greatest kind among them."""

    SAME = 0
    PICKED = 1
    DERIVED = 2
    # This exists only during tracing. In the result the edge is indirect, and is also in its column's `conditions`.
    CONDITION = 3
    INDIRECT = 4

    def __str__(self) -> str:
        return self.name.lower()


class Route(IntFlag):
    """The things that can happen to a value in a query and make its input's description false."""

    DIRECT = 0
    CAST_TO_DATE = auto()
    CAST_TO_TIME = auto()
    CAST_TO_BOOLEAN = auto()
    # The value comes from a joined table, and not from the query's driving table.
    JOIN = auto()
    # That table is also read elsewhere in the same join.
    SELF_JOIN = auto()
    # Its rows were repeated, as by a cross join or an unnest.
    FAN_OUT = auto()
    # The value has no input column, but counts or numbers rows.
    COUNT = auto()


class Relation(Struct, frozen=True, array_like=True):
    """A node that the SQL may read."""

    node: str
    # The unquoted (database, schema, identifier), without any part that the warehouse lacks. For an ephemeral model,
    # this is the name of the CTE that dbt inlines.
    name: tuple[str, ...]
    columns: tuple[str, ...]
    complete: bool
    ephemeral: bool = False


class Edge(Struct, frozen=True, array_like=True, gc=False):
    node: str
    # A struct field has a dotted name, such as `address.city`.
    column: str
    kind: Kind


class Column(Struct, frozen=True, array_like=True, gc=False):
    # The name as the warehouse would store it: case-folded if it folds unquoted names, and otherwise as written.
    name: str
    edges: tuple[Edge, ...] = ()
    # The SQL that defines the value, without its alias. It is empty for a passthrough.
    expression: str = ""
    # Why some of the inputs are not known. With no edges and no problem, the column is a constant.
    problem: str = ""
    # If the SQL builds a struct, these are its fields at any depth, with names such as `address.city`.
    fields: "tuple[Column, ...]" = ()
    route: Route = Route.DIRECT
    # The indirect edges that a `case` or `if` tests. The column's value reveals something about these inputs.
    conditions: tuple[Edge, ...] = ()

    @property
    def inputs(self) -> list[Edge]:
        """Return the edges that supply the column's value."""
        return [edge for edge in self.edges if edge.kind != Kind.INDIRECT]


class Trace(Struct, frozen=True, array_like=True):
    columns: tuple[Column, ...] = ()
    # Whether the model has no columns beyond these.
    complete: bool = False
    # The indirect edges that affect the rows as a whole: filters, joins, grouping and ordering.
    row_dependencies: tuple[Edge, ...] = ()
    # Why the model as a whole could not be traced.
    problem: str = ""
    # The tables that the SQL reads and that match no relation, each as the parts of its name.
    unresolved_tables: tuple[tuple[str, ...], ...] = ()
    # Why the query itself leaves some columns unnamed. It is empty if the only cause is a parent's partial column list.
    unnamed: str = ""
    # The (node, column) of each name that the SQL reads, anywhere, from a relation that does not list it.
    unlisted: tuple[tuple[str, str], ...] = ()
    # The problems of all the names that the SQL reads, also of those in a filter or in a column that it drops.
    unresolved: tuple[str, ...] = ()
    # What the warehouse would refuse, each as a word of the SQL and the rest of a sentence about the model.
    invalid: tuple[tuple[str, str], ...] = ()
