"""How the YAML differs from the real columns, as text or Markdown."""

from osmo.queries.schema_diff import Difference
from osmo.report.markup import code, table
from osmo.text import counted


def as_text(found: list[Difference]) -> str:
    lines = [
        f"{difference.severity:<9}{difference.model}.{difference.column} {difference.sentence}" for difference in found
    ]
    return "\n".join([*lines, _total(found)])


def as_markdown(found: list[Difference]) -> str:
    rows = [(code(d.model), code(d.column), d.change, d.severity, code(d.old), code(d.new)) for d in found]
    return f"{_total(found)}\n\n{table(('Model', 'Column', 'Change', 'Severity', 'YAML', 'Real'), rows)}".rstrip()


def _total(found: list[Difference]) -> str:
    if not found:
        return "The YAML matches the real columns."
    return f"{counted(len(found), 'difference')} in {counted(len({difference.node for difference in found}), 'node')}."
