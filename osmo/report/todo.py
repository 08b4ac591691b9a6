"""The blank columns whose description would fill the most others, as a dictionary to fill in."""

import csv
import io
import json
from collections import Counter
from collections.abc import Collection

from msgspec import Struct, to_builtins

from osmo.knowledge.names import is_specific
from osmo.knowledge.resolver import Resolver
from osmo.knowledge.values import Knowledge, Known
from osmo.lineage.trace import Kind


class Row(Struct, frozen=True):
    column: str
    model: str
    description: str
    tags: str
    # The blank columns that the description would reach, this one included. Each is counted under one row.
    fills: int
    expression: str


def blank_origins(resolver: Resolver, knowledge: Knowledge, selected: Collection[str]) -> list[Row]:
    graph = resolver.graph
    roots: dict[Known, Known] = {}
    coined: dict[str, list[Known]] = {}
    fills: Counter[Known] = Counter()
    for node in resolver.order:
        is_listed = node in selected and not graph.nodes[node].ephemeral
        for known in knowledge[node].values():
            if known.traced and not known.description and not known.settings.ignores(known.name):
                feeder = _feeder(known, resolver, coined) if known.settings.inherit and not known.rivals else None
                roots[known] = roots.get(feeder, known) if feeder else known
                fills[roots[known]] += is_listed
                if roots[known] is known or (feeder and feeder.name != known.name):
                    coined.setdefault(known.name, []).append(known)
    labels = Counter(node.label for node in graph.nodes.values())
    rows = [
        Row(known.name, label if labels[label] == 1 else known.node, "", "", count, known.traced.expression[:200])
        for known, count in fills.items()
        if count and known.traced and (label := graph.label(known.node))
    ]
    return sorted(rows, key=lambda row: (-row.fills, row.model, row.column))


def _feeder(known: Known, resolver: Resolver, coined: dict[str, list[Known]]) -> Known | None:
    """The blank column that would give this one its text, by the same rules in the same order."""
    blank = [carrier for carrier in known.carriers if not carrier.description]
    names = resolver.matcher.namesakes(known.name, known.settings)
    if kept := [carrier for carrier in blank if carrier.name in names]:
        return kept[0]
    edges = known.traced.edges if known.traced else ()
    if not blank and is_specific(known.name) and not any(edge.column in names for edge in edges):
        above, rank = resolver.graph.ancestry[known.node], resolver.graph.rank
        return next((other for other in coined.get(known.name, ()) if above >> rank[other.node] & 1), None)
    return blank[0] if blank and any(edge.kind == Kind.SAME for edge in edges) else None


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
