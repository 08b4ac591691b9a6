"""The blank columns whose description would fill the most others."""

from collections import Counter
from collections.abc import Collection

from msgspec import Struct

from osmo.knowledge.resolver import Resolver
from osmo.knowledge.values import Knowledge, Known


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
    blanks = [known for columns in knowledge.values() for known in columns.values() if not known.description]
    stand_ins = {
        (known.node, known.name): str(number)
        for number, known in enumerate(blanks)
        if known.traced and known.settings.inherit and not known.settings.ignores(known.name)
    }
    rehearsal = resolver.resolve(drafts=stand_ins)
    fills: Counter[Known] = Counter()
    for known in blanks:
        text = rehearsal[known.node][known.name].description
        if text and text.origin.way == "draft" and known.node in selected and _would_be_written(resolver, known):
            fills[knowledge[text.origin.node][text.origin.column]] += 1
    labels = Counter(node.label for node in graph.nodes.values())
    rows = [
        Row(known.name, label if labels[label] == 1 else known.node, "", "", count, known.traced.expression[:200])
        for known, count in fills.items()
        if known.traced and (label := graph.label(known.node))
    ]
    return sorted(rows, key=lambda row: (-row.fills, row.model, row.column))


def _would_be_written(resolver: Resolver, known: Known) -> bool:
    return resolver.can_hold_text(known) and not known.settings.skip_inherit_descriptions
