from collections.abc import Iterator, Sequence
from typing import Any

from msgspec import Struct

from osmo.graph.graph import Graph
from osmo.inheritance.copies import Copies
from osmo.inheritance.dictionary import DICTIONARY, DictionaryRow
from osmo.inheritance.values import InheritanceRule, ResolvedColumn, Value
from osmo.inheritance.wording import Wording, holds_jinja
from osmo.lineage.lineage import Lineage
from osmo.project.data_types import is_same_type
from osmo.project.doc_blocks import escaped
from osmo.project.tool_keys import (
    MASKING_INPUTS,
    MASKING_POLICY,
    inherited_value,
    is_stated,
    marks_sensitive,
    propagates,
    sensitive_label,
    tag_propagates,
)
from osmo.project.yaml_columns import meta_fact, tag_fact

Upstream = Sequence[tuple[ResolvedColumn, InheritanceRule]]
_NOT_EXTRAS = {"name", "description", "tags", "meta", "config"}


class TagsAndMeta(Struct, frozen=True):
    lineage: Lineage
    wording: Wording
    copies: Copies | None

    @property
    def graph(self) -> Graph:
        return self.lineage.graph

    def label(self, column: ResolvedColumn, inherits_from: Upstream, row: DictionaryRow | None) -> None:
        if inherits_from:
            column.inherits_from = tuple([upstream_column for upstream_column, _ in inherits_from])
            column.progenitor = column.inherits_from[0].progenitor
        listed, sensitive = column.listed, column.sensitive_inputs if column.settings.inherit else ()
        if (
            row
            or sensitive
            or (listed and (listed.tags or listed.duplicates))
            or any(one.tags for one in column.inherits_from)
        ):
            self._tag(column, inherits_from, sensitive, row)
        if (
            sensitive
            or (listed and listed.meta)
            or any(upstream_column.meta for upstream_column in column.inherits_from)
        ):
            self._merge_meta(column, inherits_from, sensitive)
        for key in column.settings.add_inheritance_for_specified_keys:
            if key in _NOT_EXTRAS or (column.settings.prefer_yaml_values and holds_jinja(_extra(column, key))):
                continue
            offered = (_extra(upstream, key) for upstream in _upstream(column))
            if (value := next((value for value in offered if value is not None), None)) is not None:
                column.extras[key] = value

    def _tag(
        self, column: ResolvedColumn, inherits_from: Upstream, sensitive_inputs: Upstream, row: DictionaryRow | None
    ) -> None:
        listed, is_sensitive = column.listed, column.settings.is_sensitive
        dropped = {tag.lower() for tag in column.settings.drop_tags}
        offers = [(tag, rule) for upstream_column, rule in inherits_from for tag in upstream_column.tags.values()]
        offers = [offer for offer in offers if tag_propagates(offer[0].value)]
        offers += [(tag, rule) for source, rule in sensitive_inputs for tag in source.sensitive_tags]
        if row:
            offers += [(Value(escaped(tag), DICTIONARY, row.key), "dictionary") for tag in row.tags]
        offered: dict[str, Value] = {}
        for held, rule in offers:
            if (
                written := self.wording.adapted(held, column.node, is_description=False)
            ) and written.lower() not in dropped:
                offered.setdefault(written.lower(), held.passed(written, column.node, column.name, rule))
        # dbt ignores an earlier item of the same name, but its author knew that the column is sensitive.
        hidden = (tag for item in (listed.duplicates if listed else ()) for tag in item.tags if is_sensitive(tag))
        for tag in (*(listed.tags if listed else ()), *hidden):
            if value := offered.pop(tag.lower(), None):
                column.tags[tag] = (value.parent or value).passed(tag, column.node, column.name, value.rule)
                continue
            if self._is_dropped(column, tag_fact(tag), "tags"):
                if not is_sensitive(tag):
                    column.removed_tags += (tag,)
                    continue
                column.unreached_labels += (tag,)
            if tag.lower() not in dropped:
                column.tags[tag] = Value(tag, column.node, column.name)
        column.tags |= {value.value: value for value in offered.values()}

    def _merge_meta(self, column: ResolvedColumn, inherits_from: Upstream, sensitive_inputs: Upstream) -> None:
        offers: dict[Any, list[tuple[Value, InheritanceRule]]] = {}
        for upstream_column, rule in inherits_from:
            for key, value in upstream_column.meta.items():
                fits = key != MASKING_POLICY or self._takes_policy(column, upstream_column)
                offers.setdefault(key, []).extend([(value, rule)] if fits else ())
        # One sensitive input is enough, even if a nearer input is marked as not sensitive.
        for key in {key: None for source, _ in sensitive_inputs for key in source.sensitive_meta}:
            marks = [(source.meta[key], rule) for source, rule in sensitive_inputs if key in source.sensitive_meta]
            offers[key] = [min(marks, key=lambda mark: mark[0].distance)]
        listed = column.listed.meta if column.listed else {}
        own = {
            key: value
            for key, value in listed.items()
            if propagates(key) or marks_sensitive(key, value, column.settings)
        }
        for key in own | offers:
            if key not in own and is_stated(key, listed):
                continue
            offer = self._nearest(column, key, offers.get(key, []), listed.get(key))
            held = (
                offer
                if key not in own or (offer and offer.value == own[key])
                else self._settled(column, key, offer, key in offers)
            )
            if held:
                column.meta[key] = held

    def _settled(self, column: ResolvedColumn, key: Any, offer: Value | None, is_offered: bool) -> Value | None:
        """Decide the value of a listed meta key that differs from what the inputs offer. None removes the key."""
        assert column.listed
        value = column.listed.meta[key]
        own, fact = Value(value, column.node, column.name), meta_fact(key, value)
        is_stale = (
            bool(self.copies and self.copies.stale(column, fact))
            if offer
            else not is_offered and self._is_dropped(column, fact, "meta")
        )
        if not is_stale:
            return own
        if marks_sensitive(key, value, column.settings) and not (
            offer and marks_sensitive(key, offer.value, column.settings)
        ):
            column.unreached_labels += (sensitive_label(key, value),)
            return own
        if not offer:
            column.removed_meta += (key,)
        return offer

    def _nearest(
        self, column: ResolvedColumn, key: Any, offers: list[tuple[Value, InheritanceRule]], own: object
    ) -> Value | None:
        """Return the nearest value, or None if equally near values differ."""
        distance = min((value.distance for value, _ in offers), default=0)
        nearest = [offer for offer in offers if offer[0].distance == distance]
        if not nearest or any(value.value != nearest[0][0].value for value, _ in nearest):
            return None
        value, rule = nearest[0]
        adapted = self.wording.adapted(value, column.node, is_description=False)
        if adapted is None:
            return None
        return value.passed(inherited_value(key, adapted, own), column.node, column.name, rule)

    def _takes_policy(self, column: ResolvedColumn, source: ResolvedColumn) -> bool:
        """A masking policy is for one type. Where the types are not known, only a plain passthrough surely keeps it."""
        if source.listed and MASKING_INPUTS in source.listed.meta:
            return False
        ours, theirs = (self.lineage.data_type(one.node, one.name) for one in (column, source))
        if ours and theirs:
            return is_same_type(ours, theirs, self.graph.project_of[column.node].manifest.adapter)
        return bool(
            column.traced and not column.traced.expression and not column.traced.problem and column.traced.inputs
        )

    def _is_dropped(self, column: ResolvedColumn, fact: str, key: str) -> bool:
        """Return whether a value that no input offers is a copy that its origin dropped or the SQL disconnected."""
        copy = self.copies and self.copies.stale(column, fact)
        if not self.copies or not copy or not column.listed or not column.traced:
            return False
        project = self.graph.project_of[column.node]
        # Keep the value if this run lacks the dictionary or the other project, or cannot trace the column just now.
        has_origin = project.settings.dictionary if copy.node == DICTIONARY else copy.node in self.graph.nodes
        if not has_origin or bool(copy.route) != bool(self.copies.routes.of(column.node, column.name)):
            return False
        # A YAML comment on the value shows that someone wants to keep it.
        entry, at = project.entry(self.graph.nodes[column.node]), column.listed.at
        return not (
            entry and any(project.has_comment(entry.file, place) for place in ((*at, key), (*at, "config", key)))
        )


def _upstream(resolved: ResolvedColumn) -> Iterator[ResolvedColumn]:
    """Yield the columns that this one inherits from, directly or indirectly, nearest first."""
    queue, seen = list(resolved.inherits_from), set(resolved.inherits_from)
    for column in queue:
        yield column
        queue += [upstream_column for upstream_column in column.inherits_from if upstream_column not in seen]
        seen.update(column.inherits_from)


def _extra(column: ResolvedColumn, key: str) -> Any:
    return column.extras.get(key, column.listed.data.get(key) if column.listed else None)
