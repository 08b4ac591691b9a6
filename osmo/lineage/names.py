"""Where one query reads and declares the columns of one name. Importing this module does not load sqlglot.

A place in the query is the offset just past a name, inside any quotes. A column is known by an id: that of its node
if it is a parent's, or else the key of its declaration.
"""

from typing import Literal

from msgspec import Struct

# The id of the column in the model's own table.
THIS = "{{ this }}"


class Declaration(Struct, frozen=True):
    """A part of the query that gives a column the name."""

    # A "bare" column has no alias, and takes the name of the column that it reads. So does a "star".
    kind: Literal["alias", "bare", "star", "union", "union by name"]
    place: int
    # The columns of the same name whose value it passes on. For a union, that of each branch, the first one first.
    inputs: tuple[str, ...]
    # Whether it names a struct's field, which is part of a value.
    is_field: bool = False
    # The name of the column before `as`, if that is all there is.
    aliased: str = ""


class Read(Struct, frozen=True):
    place: int
    # There are two for a name that a full join's USING has merged.
    columns: tuple[str, ...]
    # The name that the query gives the value, if the read is all there is before `as`.
    alias: str = ""
    is_unclear: bool = False


class Using(Struct, frozen=True):
    """A join whose USING lists the name."""

    place: int
    left: tuple[str, ...]
    right: tuple[str, ...]
    # For each name in the list, its SQL and the qualifiers of its two sides. A qualifier is empty if there is none.
    names: tuple[tuple[str, str, str], ...]
    # Where the query reads the list's other names without a qualifier, each with the one that it would need.
    unqualified: tuple[tuple[int, str], ...]
    is_full: bool


class Names(Struct, frozen=True):
    declarations: dict[str, Declaration]
    reads: list[Read]
    usings: list[Using]
    # The column that the query returns under the name, or "" if it returns none.
    output: str
    # Where the query reads the rival name without a qualifier, and the column that would be read if it had that name.
    rivals: list[Read]
    # The columns whose name becomes a value, as in an unpivot, and those that are in a whole row that is a value.
    labels: set[str]
    in_rows: set[str]
