from collections import Counter
from collections.abc import Collection

from msgspec import Struct

from osmo.inheritance.resolver import Inheritance
from osmo.inheritance.values import ResolvedColumn


class TodoItem(Struct, frozen=True):
    column: str
    model: str
    description: str
    tags: str
    # The number of blank columns that the description would fill, including this one. Each counts in one row only.
    fills: int
    expression: str


def blank_columns(inheritance: Inheritance, selected: Collection[str]) -> list[TodoItem]:
    """Give each blank column a unique fallback description, rerun inheritance, and count where each one ends up."""
    graph = inheritance.graph
    blanks = [
        column for columns in inheritance.columns.values() for column in columns.values() if not column.description
    ]
    placeholders = {
        (column.node, column.name): str(number)
        for number, column in enumerate(blanks)
        if column.traced and column.settings.inherit and not column.settings.ignores(column.name)
    }
    trial = inheritance.resolved_with(drafts=placeholders).columns
    fills: Counter[ResolvedColumn] = Counter()
    for column in blanks:
        text = trial[column.node][column.name].description
        is_wanted = column.node in selected and not column.settings.skip_inherit_descriptions
        if text and text.origin.rule == "draft" and is_wanted and inheritance.status.can_write(column):
            fills[inheritance.columns[text.origin.node][text.origin.column]] += 1
    labels = Counter(node.label for node in graph.nodes.values())
    rows = [
        TodoItem(
            column.name, label if labels[label] == 1 else column.node, "", "", count, column.traced.expression[:200]
        )
        for column, count in fills.items()
        if column.traced and (label := graph.label(column.node))
    ]
    return sorted(rows, key=lambda row: (-row.fills, row.model, row.column))
