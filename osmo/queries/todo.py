"""The blank columns whose description would fill the most others."""

from collections import Counter
from collections.abc import Collection

from msgspec import Struct

from osmo.inheritance.resolver import Resolver
from osmo.inheritance.values import Knowledge, ResolvedColumn


class Row(Struct, frozen=True):
    column: str
    model: str
    description: str
    tags: str
    # The blank columns that the description would reach, this one included. Each is counted under one row.
    fills: int
    expression: str


def blank_origins(resolver: Resolver, knowledge: Knowledge, selected: Collection[str]) -> list[Row]:
    """Found by a rehearsal: each blank is offered a text like no other, and takes it only if no rule brings one."""
    graph = resolver.graph
    blanks = [column for columns in knowledge.values() for column in columns.values() if not column.description]
    stand_ins = {
        (column.node, column.name): str(number)
        for number, column in enumerate(blanks)
        if column.traced and column.settings.inherit and not column.settings.ignores(column.name)
    }
    rehearsal = resolver.resolve(drafts=stand_ins)
    fills: Counter[ResolvedColumn] = Counter()
    for column in blanks:
        text = rehearsal[column.node][column.name].description
        if text and text.origin.rule == "draft" and column.node in selected and _would_be_written(resolver, column):
            fills[knowledge[text.origin.node][text.origin.column]] += 1
    labels = Counter(node.label for node in graph.nodes.values())
    rows = [
        Row(column.name, label if labels[label] == 1 else column.node, "", "", count, column.traced.expression[:200])
        for column, count in fills.items()
        if column.traced and (label := graph.label(column.node))
    ]
    return sorted(rows, key=lambda row: (-row.fills, row.model, row.column))


def _would_be_written(resolver: Resolver, column: ResolvedColumn) -> bool:
    return resolver.can_hold_text(column) and not column.settings.skip_inherit_descriptions
