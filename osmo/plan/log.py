"""Collect the planner's decisions, from which the summary and the record of written values are made."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from osmo.inheritance.resolver import Inheritance
from osmo.inheritance.values import ResolvedColumn
from osmo.lineage.source_drift import source_drift
from osmo.plan.column_changes import ColumnChange, only_adds
from osmo.plan.result import Count, NewDescription, Note, PlanSummary, Redefinition, Replacement, Steps, Topic
from osmo.project.spelling import name_key
from osmo.project.yaml_columns import text_fact

# For each setting that is off, the (node, column) of each blank column that it would describe.
Gains = dict[str, set[tuple[str, str]]]


class PlanLog:
    def __init__(self, inheritance: Inheritance) -> None:
        self._inheritance, self._label = inheritance, inheritance.graph.label
        self.counts: Counter[Count] = Counter()
        self._notes: list[Note] = []
        self._replaced: list[Replacement] = []
        self._redefined: list[Redefinition] = []
        # The nodes whose entries are planned, and those of them whose entry or one of whose columns is renamed.
        self.nodes: list[str] = []
        self.renamed: set[str] = set()
        self.written: dict[ResolvedColumn, ColumnChange] = {}
        # The columns that get a version-specific item, which repeats the shared item.
        self.split: list[ResolvedColumn] = []

    def note(self, topic: Topic, node: str, column: str = "", detail: str = "") -> None:
        self._notes.append(Note(topic, ".".join(filter(None, (self._label(node), column))), detail))
        if topic == "renamed":
            self.renamed.add(node)

    def note_problems(self, node: str, columns: Sequence[ResolvedColumn]) -> None:
        inheritance = self._inheritance
        if problem := inheritance.lineage.traces[node].problem:
            self.note("untraced_model", node, detail=problem)
        if untraced := inheritance.columns[node].untraced_data:
            self.note("untraced_sensitive", node, detail=untraced.reason)
        for column in columns:
            if column.conflicts and not column.description:
                texts = tuple(
                    (inheritance.wording.meaning(t.value, t.node), self._label(t.origin.node)) for t in column.conflicts
                )
                self._notes.append(Note("conflict", f"{self._label(node)}.{column.name}", candidates=texts))
            if not column.is_documented and (reason := inheritance.status.description_obstacle(column)):
                self.note("not_added", node, column.name, reason)
            if column.traced and column.traced.problem:
                self.note("untraced_column", node, column.name, column.traced.problem)
            if column.listed and column.listed.duplicates:
                self.note("duplicate", node, column.name, "listed twice")
            if column.unreached_labels:
                self.note("unreached_tag", node, column.name, ", ".join(column.unreached_labels))
        self._redefined += _redefinitions(inheritance, node, columns)

    def count(self, versions: Sequence[ResolvedColumn], change: ColumnChange) -> None:
        """Count a change to the item that these columns share. Each belongs to a different version of one model."""
        column, counts = versions[0], self.counts
        self.written |= dict.fromkeys(versions, change)
        data, meta = (column.listed.data, column.listed.meta) if column.listed else ({}, {})
        if change.is_folded:
            counts["descriptions_folded"] += 1
        elif change.description:
            counts["descriptions_replaced" if column.outdated else "descriptions_inherited"] += 1
        elif change.drops_description:
            counts["descriptions_removed"] += 1
        if change.data_type:
            counts["types_replaced" if data.get("data_type") else "types_added"] += 1
        if change.meta:
            meta = {key: value for key, value in meta.items() if not only_adds(value, change.meta.get(key))}
        replaced_meta = len(change.meta.keys() & meta.keys())
        counts["tags_inherited"] += len(change.tags)
        counts["meta_inherited"] += len(change.meta) - replaced_meta + len(change.extras)
        counts["meta_replaced"] += replaced_meta
        counts["tags_or_meta_removed"] += len(change.dropped_tags) + len(change.dropped_meta)
        if data:
            self._replaced += [
                Replacement(self._label(column.node), column.name, *one) for one in _replaced(data, meta, change)
            ]

    def descriptions(self) -> Iterator[NewDescription]:
        """Yield the descriptions that the plan writes, parents first."""
        inheritance, meaning = self._inheritance, self._inheritance.wording.meaning
        for column in sorted(self.written, key=lambda column: inheritance.graph.rank[column.node]):
            change = self.written[column]
            if change.description and not change.is_folded and (text := column.description):
                origin = (
                    inheritance.origin_name(text)
                    if text.parent
                    else "a stock text"
                    if text.rule == "stock"
                    else f"a {text.rule}"
                )
                replaces = meaning(column.listed.description, column.node) if column.listed else ""
                yield NewDescription(
                    column.node,
                    self._label(column.node),
                    column.name,
                    meaning(text.value, column.node),
                    origin,
                    replaces,
                )

    def summary(self, steps: Steps, gains: Callable[[], Gains] | None, *, is_whole: bool) -> PlanSummary:
        inheritance, unchanged = self._inheritance, ColumnChange()
        counted = inheritance.status.counted(self.nodes) if steps.document else []
        blank = [c for c in counted if not c.is_documented and not self.written.get(c, unchanged).description]
        erased = sum(change.drops_description for change in self.written.values())
        gained = {
            setting: sum(inheritance.status.can_write(one) for one in blank if (one.node, one.name) in columns)
            for setting, columns in (gains() if gains else {}).items()
        }
        return PlanSummary(
            counts=dict(+self.counts),
            notes=self._notes,
            replaced=self._replaced,
            redefined=self._redefined,
            source_drift=[f"{one.name} {one.message}" for one in source_drift(inheritance.lineage, self.nodes)],
            columns=len(counted),
            documented_before=sum(column.is_documented for column in counted),
            documented_after=len(counted) - len(blank) - erased,
            without_text=[f"{self._label(c.node)}.{c.name}" for c in blank if not c.description and not c.conflicts],
            conflicting=sum(bool(column.conflicts and not column.description) for column in blank),
            not_written=sum(bool(column.description) for column in blank),
            glossary_gain=gained.get("glossary", 0),
            upstream_gain=gained.get("upstream", 0),
            is_whole=is_whole,
        )


def _replaced(
    data: dict[str, Any], meta: dict[Any, Any], change: ColumnChange
) -> Iterator[tuple[str, str, str | None]]:
    is_changed = (change.description and not change.is_folded) or change.drops_description
    if is_changed and (old := str(data.get("description") or "").strip()):
        yield "description", old, change.description
    if change.data_type and data.get("data_type"):
        yield "type", str(data["data_type"]), change.data_type
    yield from (("tag", tag, None) for tag in change.dropped_tags)
    yield from ((f"meta {key}", str(meta[key]), None) for key in change.dropped_meta)
    yield from ((f"meta {key}", str(meta[key]), str(value)) for key, value in change.meta.items() if key in meta)
    yield from ((key, str(data[key]), str(value)) for key, value in change.extras.items() if data.get(key))


def _redefinitions(inheritance: Inheritance, node: str, columns: Sequence[ResolvedColumn]) -> Iterator[Redefinition]:
    graph, past = inheritance.graph, inheritance.lineage.past
    project = graph.project_of[node]
    if (
        node not in inheritance.lineage.sql
        or not past.may_be_edited(node)
        or not (key := project.entry_key(graph.nodes[node]))
    ):
        return
    for column in columns:
        if not (column.traced and column.listed and column.description and column.description.rule == "own"):
            continue
        first = past.entries(project).since(key, column.listed.written_name, text_fact(column.listed.description))
        revision = None if first is None else past.at(project, first)
        former = revision and revision.changes.former.get(node)
        if not revision or not former or not revision.is_edited(former):
            continue
        revision.trace(former)
        if former not in revision.inexact and revision.changes.is_redefined(
            node, name_key(column.name), any_model=True
        ):
            inputs = ", ".join(dict.fromkeys(edge.column for edge in column.traced.inputs))
            text = inheritance.wording.meaning(column.listed.description, node)
            yield Redefinition(graph.label(node), column.name, text, column.traced.expression or inputs)
