"""Enter a column's changes in the tally, and name each value that goes."""

from collections.abc import Iterator, Sequence

from osmo.knowledge.resolver import Resolver
from osmo.knowledge.values import Known
from osmo.plan.tally import Redefinition, Replacement, Tally
from osmo.plan.wishes import Wish
from osmo.project.listed import text_fact


def count(tally: Tally, sharers: Sequence[Known], wish: Wish) -> None:
    """`sharers` are the columns, each of another version, that have the item in common."""
    known, counts = sharers[0], tally.counts
    tally.written += [(sharer, wish) for sharer in sharers]
    data, meta = (known.listed.data, known.listed.meta) if known.listed else ({}, {})
    if wish.description:
        counts["updated" if known.outdated else "descriptions"] += 1
        tally.documented_after += 0 if known.outdated else len(sharers)
    elif wish.drops_description:
        counts["erased"] += 1
        tally.documented_after -= len(sharers)
    if wish.data_type:
        counts["retyped" if data.get("data_type") else "types"] += 1
    followed = len(wish.meta.keys() & meta.keys())
    counts["tags"] += len(wish.tags)
    counts["meta"] += len(wish.meta) - followed + len(wish.extras)
    counts["followed"] += followed
    counts["dropped"] += len(wish.dropped_tags) + len(wish.dropped_meta)
    if data:
        tally.replaced += [Replacement(known.node, known.name, *change) for change in _replaced(data, meta, wish)]


def _replaced(data: dict[str, object], meta: dict[object, object], wish: Wish) -> Iterator[tuple[str, str, str | None]]:
    if (wish.description or wish.drops_description) and (old := str(data.get("description") or "").strip()):
        yield "description", old, wish.description
    if wish.data_type and data.get("data_type"):
        yield "type", str(data["data_type"]), wish.data_type
    yield from (("tag", tag, None) for tag in wish.dropped_tags)
    yield from ((f"meta {key}", str(meta[key]), None) for key in wish.dropped_meta)
    yield from ((f"meta {key}", str(meta[key]), str(value)) for key, value in wish.meta.items() if key in meta)
    yield from ((key, str(data[key]), str(value)) for key, value in wish.extras.items() if data.get(key))


def redefinitions(resolver: Resolver, node_id: str, columns: Sequence[Known]) -> Iterator[Redefinition]:
    project, past = resolver.graph.homes[node_id], resolver.lineage.past
    key = project.entry_key(resolver.graph.nodes[node_id])
    own = [known for known in columns if known.traced and known.description and known.description.way == "own"]
    if not own or not key or node_id not in resolver.lineage.sql or not past.may_be_edited(node_id):
        return
    for known in own:
        assert known.listed and known.traced
        first = past.entries(project).since(key, known.listed.written_name, text_fact(known.listed.description))
        revision = None if first is None else past.at(project, first)
        former = revision and revision.changes.former.get(node_id)
        if not revision or not former or not revision.is_edited(former):
            continue
        revision.trace(former)
        if former not in revision.inexact and revision.changes.is_redefined(node_id, known.name.lower()):
            inputs = ", ".join(dict.fromkeys(edge.column for edge in known.traced.inputs))
            text = resolver.wording.meaning(known.listed.description, node_id)
            yield Redefinition(node_id, known.name, text, known.traced.expression or inputs)
