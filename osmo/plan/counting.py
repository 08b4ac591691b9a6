"""Enter a column's changes in the tally, and name each value that goes."""

from collections.abc import Iterator, Sequence

from osmo.inheritance.resolver import Resolver
from osmo.inheritance.values import ResolvedColumn
from osmo.plan.column_changes import ColumnChange
from osmo.plan.tally import PlanLog, Redefinition, Replacement
from osmo.project.yaml_columns import text_fact


def count(log: PlanLog, sharers: Sequence[ResolvedColumn], wish: ColumnChange) -> None:
    """`sharers` are the columns, each of another version, that have the item in common."""
    column, counts = sharers[0], log.counts
    log.written += [(sharer, wish) for sharer in sharers]
    data, meta = (column.listed.data, column.listed.meta) if column.listed else ({}, {})
    if wish.description:
        counts["updated" if column.outdated else "descriptions"] += 1
        log.documented_after += 0 if column.outdated else len(sharers)
    elif wish.drops_description:
        counts["erased"] += 1
        log.documented_after -= len(sharers)
    if wish.data_type:
        counts["retyped" if data.get("data_type") else "types"] += 1
    followed = len(wish.meta.keys() & meta.keys())
    counts["tags"] += len(wish.tags)
    counts["meta"] += len(wish.meta) - followed + len(wish.extras)
    counts["followed"] += followed
    counts["dropped"] += len(wish.dropped_tags) + len(wish.dropped_meta)
    if data:
        log.replaced += [Replacement(column.node, column.name, *change) for change in _replaced(data, meta, wish)]


def _replaced(
    data: dict[str, object], meta: dict[object, object], wish: ColumnChange
) -> Iterator[tuple[str, str, str | None]]:
    if (wish.description or wish.drops_description) and (old := str(data.get("description") or "").strip()):
        yield "description", old, wish.description
    if wish.data_type and data.get("data_type"):
        yield "type", str(data["data_type"]), wish.data_type
    yield from (("tag", tag, None) for tag in wish.dropped_tags)
    yield from ((f"meta {key}", str(meta[key]), None) for key in wish.dropped_meta)
    yield from ((f"meta {key}", str(meta[key]), str(value)) for key, value in wish.meta.items() if key in meta)
    yield from ((key, str(data[key]), str(value)) for key, value in wish.extras.items() if data.get(key))


def redefinitions(resolver: Resolver, node_id: str, columns: Sequence[ResolvedColumn]) -> Iterator[Redefinition]:
    project, past = resolver.graph.project_of[node_id], resolver.lineage.past
    key = project.entry_key(resolver.graph.nodes[node_id])
    own = [column for column in columns if column.traced and column.description and column.description.rule == "own"]
    if not own or not key or node_id not in resolver.lineage.sql or not past.may_be_edited(node_id):
        return
    for column in own:
        assert column.listed and column.traced
        first = past.entries(project).since(key, column.listed.written_name, text_fact(column.listed.description))
        revision = None if first is None else past.at(project, first)
        former = revision and revision.changes.former.get(node_id)
        if not revision or not former or not revision.is_edited(former):
            continue
        revision.trace(former)
        if former not in revision.inexact and revision.changes.is_redefined(node_id, column.name.lower()):
            inputs = ", ".join(dict.fromkeys(edge.column for edge in column.traced.inputs))
            text = resolver.wording.meaning(column.listed.description, node_id)
            yield Redefinition(node_id, column.name, text, column.traced.expression or inputs)
