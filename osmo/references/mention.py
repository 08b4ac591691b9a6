"""A string outside a model's SQL that names columns: in a schema file, a config or a unit test's fixture."""

import csv
import re
from collections.abc import Iterator
from typing import Any, Literal

from msgspec import Struct

from osmo.lineage.trace import Relation
from osmo.project.project import Project
from osmo.references.jinja_text import split
from osmo.references.owners import Owner, Place, place_in
from osmo.yaml_edit.edits import Location

Form = Literal[
    "entry",  # The `name` of an item in `columns`.
    "name",
    "key",  # A mapping's key, and not its value.
    "own name",  # The name of a semantic object that has no `expr`, and so reads the column of that name.
    "expression",
    "header",  # CSV.
    "query",  # SQL that gives the columns.
    "lightdash",
    "origin",  # `MODEL.COLUMN` in osmo's own setting.
    "hook",  # SQL that is not a query, and so cannot be traced.
]
# A name of this form stands for Jinja.
MASK = re.compile("x___+", re.IGNORECASE)
_MERGE_ALIAS = re.compile(r"\bDBT_INTERNAL_(?:DEST|SOURCE)\.", re.IGNORECASE)
_TABLE = "osmo_table"
QUERY_START = f"select null from {_TABLE} order by   "
_OPERATOR = re.compile(r"\s*(?:[<>=!+*/]|(?:is|between|(?:not\s+)?(?:in|i?like|between))\b)", re.IGNORECASE)


class Mention(Struct, frozen=True):
    # The node whose columns it names.
    node: str
    text: str
    form: Form
    # Its key in the words of dbt, such as "check_cols".
    key: str
    owner: Owner
    project: Project
    file: str
    # This is empty if the file is not YAML. The text is then the whole file, or else a value that Jinja gives.
    at: Location = ()
    # Whether dbt fails if the column does not exist.
    is_required: bool = True

    def place(self, word: str = "") -> Place:
        """Return the first line of the string that has the word."""
        if self.file not in self.project.listing.files:
            return place_in(self.project, self.file)
        lines = self.project.text(self.file).split("\n")
        first, last = self.project.document(self.file).span(self.at) if self.at else (1, len(lines))
        sought = word.lower() if self.at or self.form in ("header", "query") else self.key
        found = (line for line in range(first, last + 1) if sought in lines[line - 1].lower())
        return place_in(self.project, self.file, next(found, first))


def strings_at(value: Any, at: Location) -> Iterator[tuple[Location, str]]:
    """Yield each string at any depth, with its location."""
    if isinstance(value, str):
        yield at, value
    elif isinstance(value, dict | list):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from strings_at(inner, (*at, key))


def as_query(expression: str, relation: Relation) -> tuple[str, list[Relation]]:
    """Return a query that reads a list of expressions from a relation. They keep their offsets after `QUERY_START`."""
    sql = _MERGE_ALIAS.sub(lambda found: " " * len(found[0]), masked(expression))
    # On a column, `expression_is_true` takes the rest of a condition, such as `>= 0`.
    opening = f"{QUERY_START[:-2]}0 " if _OPERATOR.match(sql) else QUERY_START
    return opening + sql, [Relation(relation.node, (_TABLE,), relation.columns, relation.complete)]


def masked(text: str) -> str:
    """Put a name of the same length in place of each Jinja expression, and spaces in place of any other Jinja."""
    sql, tags = split(text)
    for start, end, _ in (tag for tag in tags if text[tag.start + 1] == "{"):
        sql = sql[:start] + "x".ljust(end - start, "_") + sql[end:]
    return sql


def header_of(text: str) -> list[str]:
    return [name.strip() for name in next(csv.reader(text.lstrip("\ufeff \r\n").splitlines()[:1]), [])]
