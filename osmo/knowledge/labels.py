"""How tags, meta and other keys travel."""

from collections.abc import Iterator, Sequence
from typing import Any

from msgspec import Struct

from osmo.graph.graph import Graph
from osmo.knowledge.copies import Copies
from osmo.knowledge.dictionary import DICTIONARY, Row
from osmo.knowledge.values import Known, Value, Way, marks_sensitive
from osmo.knowledge.wording import Wording, holds_jinja
from osmo.project.blocks import escaped
from osmo.project.listed import meta_fact, tag_fact
from osmo.settings.places import is_setting

Carriers = Sequence[tuple[Known, Way]]
# These define objects in a BI tool or the semantic layer, so a copy would define a second one.
_DEFINING_KEYS = {"metrics", "dimension", "additional_dimensions", "metabase", "entity", "granularity"}
# A key is a constraint on one table.
_DEFINING_KEYS |= {"primary_key", "is_primary_key"}
_OWN_BUSINESS = {"name", "description", "tags", "meta", "config"}


def travels(key: object) -> bool:
    return key not in _DEFINING_KEYS and not str(key).startswith("metabase.") and not is_setting(key)


class Labeller(Struct, frozen=True):
    graph: Graph
    wording: Wording
    copies: Copies | None

    def label(self, known: Known, carriers: Carriers, row: Row | None) -> None:
        if carriers:
            known.carriers = tuple([carrier for carrier, _ in carriers])
            known.progenitor = known.carriers[0].progenitor
        listed, sensitive = known.listed, known.sensitive_inputs if known.settings.inherit else ()
        if row or sensitive or (listed and (listed.tags or listed.twins)) or any(one.tags for one in known.carriers):
            self._tag(known, carriers, sensitive, row)
        if sensitive or (listed and listed.meta) or any(carrier.meta for carrier in known.carriers):
            self._merge_meta(known, carriers, sensitive)
        for key in known.settings.add_inheritance_for_specified_keys:
            if key in _OWN_BUSINESS or (known.settings.prefer_yaml_values and holds_jinja(_extra(known, key))):
                continue
            offered = (_extra(upstream, key) for upstream in _upstream(known))
            if (value := next((value for value in offered if value is not None), None)) is not None:
                known.extras[key] = value

    def _tag(self, known: Known, carriers: Carriers, sensitive_inputs: Carriers, row: Row | None) -> None:
        listed, sensitive = known.listed, {tag.lower() for tag in known.settings.sensitive_tags}
        dropped = {tag.lower() for tag in known.settings.drop_tags}
        offers = [(tag, way) for carrier, way in carriers for tag in carrier.tags.values()]
        offers += [(tag, way) for source, way in sensitive_inputs for tag in source.sensitive_tags]
        if row:
            offers += [(Value(escaped(tag), DICTIONARY, row.key), "dictionary") for tag in row.tags]
        offered: dict[str, Value] = {}
        for held, way in offers:
            if (
                written := self.wording.carried(held, known.node, is_description=False)
            ) and written.lower() not in dropped:
                offered.setdefault(written.lower(), held.passed(written, known.node, known.name, way))
        # dbt passes over an earlier item of the same name, but its author knew what the column holds.
        hidden = (tag for twin in (listed.twins if listed else ()) for tag in twin.tags if tag.lower() in sensitive)
        for tag in (*(listed.tags if listed else ()), *hidden):
            if value := offered.pop(tag.lower(), None):
                known.tags[tag] = (value.parent or value).passed(tag, known.node, known.name, value.way)
                continue
            if self._is_dropped(known, tag_fact(tag), "tags"):
                if tag.lower() not in sensitive:
                    known.retired_tags += (tag,)
                    continue
                known.stranded_tags += (tag,)
            if tag.lower() not in dropped:
                known.tags[tag] = Value(tag, known.node, known.name)
        known.tags |= {value.value: value for value in offered.values()}

    def _merge_meta(self, known: Known, carriers: Carriers, sensitive_inputs: Carriers) -> None:
        offers: dict[Any, list[tuple[Value, Way]]] = {}
        for carrier, way in carriers:
            for key, value in carrier.meta.items():
                offers.setdefault(key, []).append((value, way))
        # One sensitive input is enough, however near another is that says it is not.
        for key in {key: None for source, _ in sensitive_inputs for key in source.sensitive_meta}:
            marks = [(source.meta[key], way) for source, way in sensitive_inputs if key in source.sensitive_meta]
            offers[key] = [min(marks, key=lambda mark: mark[0].distance)]
        listed = known.listed.meta if known.listed else {}
        own = {
            key: value for key, value in listed.items() if travels(key) or marks_sensitive(key, value, known.settings)
        }
        for key in own | offers:
            offer = self._nearest(known, key, offers.get(key, []))
            held = (
                offer
                if key not in own or (offer and offer.value == own[key])
                else self._settled(known, key, offer, key in offers)
            )
            if held:
                known.meta[key] = held

    def _settled(self, known: Known, key: Any, offer: Value | None, is_offered: bool) -> Value | None:
        """The value of a listed meta key that differs from what the inputs give. None if the key is to go."""
        assert known.listed
        value = known.listed.meta[key]
        own, fact = Value(value, known.node, known.name), meta_fact(key, value)
        is_stale = (
            bool(self.copies and self.copies.stale(known, fact))
            if offer
            else not is_offered and self._is_dropped(known, fact, "meta")
        )
        if not is_stale:
            return own
        if marks_sensitive(key, value, known.settings) and not (
            offer and marks_sensitive(key, offer.value, known.settings)
        ):
            known.stranded_tags += (str(key),)
            return own
        if not offer:
            known.retired_meta += (key,)
        return offer

    def _nearest(self, known: Known, key: Any, offers: list[tuple[Value, Way]]) -> Value | None:
        """None where equally near values differ."""
        distance = min((value.distance for value, _ in offers), default=0)
        nearest = [offer for offer in offers if offer[0].distance == distance]
        if not nearest or any(value.value != nearest[0][0].value for value, _ in nearest):
            return None
        value, way = nearest[0]
        carried = self.wording.carried(value, known.node, is_description=False)
        return value.passed(carried, known.node, known.name, way) if carried is not None else None

    def _is_dropped(self, known: Known, fact: str, key: str) -> bool:
        """Whether a value that no input gives is a copy, which its origin has dropped or the SQL has cut off."""
        copy = self.copies and self.copies.stale(known, fact)
        if not self.copies or not copy or not known.listed or not known.traced:
            return False
        project = self.graph.homes[known.node]
        # The run may be without the dictionary or the other project, or unable to trace the column just now.
        has_origin = project.settings.dictionary if copy.node == DICTIONARY else copy.node in self.graph.nodes
        if not has_origin or bool(copy.route) != bool(self.copies.routes.of(known.node, known.name)):
            return False
        # A comment shows that a person has a use for it.
        entry, at = project.entry(self.graph.nodes[known.node]), known.listed.at
        return not (
            entry and any(project.has_comment(entry.file, place) for place in ((*at, key), (*at, "config", key)))
        )


def _upstream(known: Known) -> Iterator[Known]:
    """The columns that carry to this one, nearest first."""
    queue, seen = list(known.carriers), set(known.carriers)
    for column in queue:
        yield column
        queue += [carrier for carrier in column.carriers if carrier not in seen]
        seen.update(column.carriers)


def _extra(known: Known, key: str) -> Any:
    return known.extras.get(key, known.listed.data.get(key) if known.listed else None)
