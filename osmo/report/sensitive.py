from collections.abc import Sequence

from osmo.queries.sensitive import SensitiveRow
from osmo.report.markup import as_csv, code, table
from osmo.text import aligned, counted

_HEADINGS = SensitiveRow.__struct_fields__


def sensitive_csv(rows: Sequence[SensitiveRow]) -> str:
    return as_csv(_HEADINGS, map(_cells, rows))


def sensitive_markdown(rows: Sequence[SensitiveRow]) -> str:
    cells = [[code(cell) for cell in _cells(row)] for row in rows]
    return f"{table([name.capitalize() for name in _HEADINGS], cells)}\n{_totals(rows)}".lstrip()


def sensitive_text(rows: Sequence[SensitiveRow]) -> str:
    known = [
        (
            ".".join(filter(None, (row.model, row.column))),
            row.tag,
            "" if row.status == "tagged" else row.status,
            f"from {row.origin}" if len(row.path) > 1 else "",
            f"in {', '.join(row.exposures)}" if row.exposures else "",
        )
        for row in rows
        if row.status != "unknown"
    ]
    unknown = [(row.model, row.tag, f"reads {row.origin}", row.note) for row in rows if row.status == "unknown"]
    lines = [_totals(rows), *aligned(known)]
    return "\n".join([*lines, "", "osmo cannot tell where the data goes in:", *aligned(unknown)] if unknown else lines)


def _totals(rows: Sequence[SensitiveRow]) -> str:
    columns = {(row.project, row.model, row.column) for row in rows if row.column and row.status != "waived"}
    if not rows:
        return "No column is marked as sensitive. osmo follows only the tags and meta that you have written."
    models = {(project, model) for project, model, _ in columns}
    return f"Sensitive data is in {counted(len(columns), 'column')} of {counted(len(models), 'node')}."


def _cells(row: SensitiveRow) -> list[str]:
    path, exposures = " > ".join(row.path), ", ".join(row.exposures)
    return [row.model, row.column, row.tag, row.status, row.origin, path, exposures, row.note, row.project]
