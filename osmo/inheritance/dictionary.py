"""Read a data dictionary: a CSV or JSON file whose rows have a column, an optional model, a description and tags."""

import csv
import io
import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from msgspec import Struct

from osmo.errors import OsmoError, suggestion
from osmo.files import MAX_BYTES
from osmo.graph.graph import Graph
from osmo.graph.selection import names_of
from osmo.progress import Warn
from osmo.project.doc_blocks import DOC_CALL, escaped
from osmo.project.project import Project
from osmo.project.spelling import name_key, words
from osmo.project.yaml_columns import is_placeholder, tag_fact, text_fact
from osmo.text import counted

# This is used as the node id of values that come from the dictionary.
DICTIONARY = "dictionary"
_SURROGATE = re.compile("[\ud800-\udfff]")
_HEADINGS = {
    "column": ("column", "columnname", "field", "fieldname", "name"),
    "model": ("model", "modelname", "table", "tablename"),
    "description": ("description", "columndescription", "definition", "comment"),
    "tags": ("tags", "tag"),
}


class DictionaryRow(Struct, frozen=True):
    column: str
    model: str
    description: str
    tags: tuple[str, ...]
    line: int

    @property
    def key(self) -> str:
        return ".".join(filter(None, (self.model, self.column)))


class Dictionary(Struct, frozen=True):
    # The path is relative to the root of the first project.
    file: str = ""
    # The key is the node id ("" for any node) and the column name in lower case.
    rows: dict[tuple[str, str], DictionaryRow] = {}
    # The rows that have no column, and so describe a model, by its id.
    models: dict[str, DictionaryRow] = {}
    # The line of each row, by its key.
    lines: dict[str, int] = {}

    def find(self, node: str, names: Sequence[str]) -> DictionaryRow | None:
        return next((self.rows[node, name_key(name)] for name in names if (node, name_key(name)) in self.rows), None)


def read_dictionary(graph: Graph, project: Project, warn: Warn) -> Dictionary:
    file, tree = project.dictionary_path, project.listing.tree
    if not file:
        return Dictionary()
    if tree.stamp(file)[-1:] > (MAX_BYTES,):
        raise OsmoError(f"{file}: the dictionary is larger than {MAX_BYTES // 10**6} MB.")
    text = tree.text(file)
    named = _nodes_by_name(graph)
    listed = read_rows(text, file)
    unmatched = [row for row in listed if row.model.lower() not in named]
    rows: dict[tuple[str, str], DictionaryRow] = {}
    # A row for one version of a model wins over a row for the whole model.
    for row in sorted(listed, key=lambda row: len(named.get(row.model.lower(), ()))):
        for node_id in named.get(row.model.lower(), ()):
            first = rows.setdefault((node_id, name_key(row.column)), row)
            if first.key.lower() == row.key.lower() and (first.description, first.tags) != (row.description, row.tags):
                raise OsmoError(
                    f"{file}:{row.line}: line {first.line} has a different text or tags for '{row.key}'. Keep one."
                )
    if unmatched:
        line, model = unmatched[0].line, unmatched[0].model
        more = f" The same goes for {counted(len(unmatched) - 1, 'more row')}." if len(unmatched) > 1 else ""
        warn(f"{file}:{line}: there is no model '{model}'.{suggestion(model, named)}{more}")
    models = {node: rows.pop((node, column)) for node, column in list(rows) if not column}
    return Dictionary(file, rows, models, {row.key: row.line for row in rows.values()})


def as_jinja(description: str, project: Project) -> str:
    """Escape a row's description, apart from its `doc()` calls of blocks that exist."""
    parts, done = [], 0
    for call in DOC_CALL.finditer(description):
        if project.blocks.text(call[2], project.name, call[1]) is not None:
            parts += [escaped(description[done : call.start()]), call[0]]
            done = call.end()
    return "".join(parts) + escaped(description[done:])


def former_facts(project: Project) -> set[str]:
    """Return every description and tag that the dictionary has had since the base, if it has changed."""
    path, facts = project.dictionary_path, set()
    for blob in (step[path] for step in project.history.steps if step.get(path)):
        with suppress(OsmoError):
            for row in read_rows(project.history.text(blob), path):
                facts |= {text_fact(as_jinja(row.description, project)), *(tag_fact(escaped(tag)) for tag in row.tags)}
    return facts


def _nodes_by_name(graph: Graph) -> dict[str, list[str]]:
    """A bare name means a source table only if no model has that name. An empty name means any node."""
    named: dict[str, list[str]] = {"": [""]}
    tables: dict[str, list[str]] = {}
    for node in graph.nodes.values():
        for name in names_of(node):
            (tables if node.source else named).setdefault(name.lower(), []).append(node.id)
    return tables | named


def read_rows(text: str, file: str) -> list[DictionaryRow]:
    text = text.removeprefix("\ufeff")
    rows = []
    for line, record in _json_records(text, file) if file.lower().endswith(".json") else _csv_records(text, file):
        tags = record.get("tags") or ()
        column, model, description = (
            _cell(record.get(name), file, line) for name in ("column", "model", "description")
        )
        listed = [
            _cell(tag, file, line)
            for tag in (tags if isinstance(tags, list | tuple) else re.split(r"[,;|\n]", str(tags)))
        ]
        row = DictionaryRow(
            column, model, "" if is_placeholder(description) else description, tuple(filter(None, listed)), line
        )
        if row.description or row.tags:
            if not column and not model:
                raise OsmoError(f"{file}:{line}: the row has no column name.")
            rows.append(row)
    return rows


def _cell(value: object, file: str, line: int) -> str:
    if isinstance(value, dict | list):
        raise OsmoError(f"{file}:{line}: a column, model, description or tag must be text.")
    if _SURROGATE.search(str(value)):
        raise OsmoError(f"{file}:{line}: a \\u escape gives only half of a character. Complete or remove it.")
    return "" if value is None else str(value).replace("\r\n", "\n").replace("\r", "\n").strip()


def _fields(headings: Sequence[str]) -> dict[str, int]:
    plain = ["".join(words(heading)) for heading in headings]
    return {field: plain.index(name) for field, names in _HEADINGS.items() for name in reversed(names) if name in plain}


def _is_header(fields: dict[str, int]) -> bool:
    return "column" in fields and ("description" in fields or "tags" in fields)


def _csv_records(text: str, file: str) -> Iterator[tuple[int, dict[str, Any]]]:
    lines = io.StringIO(text, newline="").readlines()
    # The header row reveals the separator. It may not be first, because a spreadsheet may have a title above it.
    for start, candidate in enumerate(lines[:50]):
        for separator in ",;\t|":
            headings = next(csv.reader([candidate[:10_000]], delimiter=separator, skipinitialspace=True), [])
            if _is_header(fields := _fields(headings)):
                yield from _rows_below(lines, start + 1, separator, fields, len(headings), file)
                return
    raise OsmoError(f"{file}: no header row names a 'column' and a 'description'. Add one.")


def _rows_below(
    lines: list[str], start: int, separator: str, fields: dict[str, int], width: int, file: str
) -> Iterator[tuple[int, dict[str, Any]]]:
    reader = csv.reader(lines[start:], delimiter=separator, skipinitialspace=True, strict=True)
    line = start + 1
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells[width:]):
                raise OsmoError(
                    f"{file}:{line}: more cells than headings. Put text that contains '{separator}' in quotes."
                )
            if _fields(cells) != fields:
                yield line, {field: cells[position] for field, position in fields.items() if position < len(cells)}
            line = start + reader.line_num + 1
    except csv.Error as error:
        raise OsmoError(f"{file}:{line}: {error}. Check the quotes in this row.") from None


def _json_records(text: str, file: str) -> Iterator[tuple[int, dict[str, Any]]]:
    """Yield each record with its position in the list, which serves as its line number."""
    try:
        records = json.loads(text)
    except json.JSONDecodeError as error:
        raise OsmoError(
            f"{file}:{error.lineno}: this is not valid JSON ({error.msg} at character {error.colno})."
        ) from None
    except RecursionError:
        raise OsmoError(f"{file}: the JSON is nested too deeply.") from None
    for position, record in enumerate(records if isinstance(records, list) else [None], start=1):
        if not isinstance(record, dict) or "column" not in (fields := _fields(list(record))):
            raise OsmoError(
                f"{file}: the dictionary must be a list of objects, each with a 'column'; item {position} is not."
            )
        values = list(record.values())
        yield position, {field: values[place] for field, place in fields.items()}
