"""Blank columns, as a dictionary to fill in."""

import csv
import io
import json

from msgspec import to_builtins

from osmo.queries.todo import Row


def as_csv(rows: list[Row]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(Row.__struct_fields__)
    writer.writerows([_inert(getattr(row, field)) for field in Row.__struct_fields__] for row in rows)
    return text.getvalue()


def as_json(rows: list[Row]) -> str:
    return json.dumps([fields | {"tags": []} for fields in to_builtins(rows)], indent=2, ensure_ascii=False) + "\n"


def _inert(cell: object) -> object:
    """A spreadsheet would run a cell that opens like a formula. The dictionary's reader strips the space again."""
    return f" {cell}" if str(cell).startswith(("=", "+", "-", "@")) else cell
