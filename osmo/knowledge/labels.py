"""How tags, meta and other keys travel."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import Any

from msgspec import Struct

from osmo.graph.graph import Graph
from osmo.graph.selection import names_of
from osmo.knowledge.dictionary import DICTIONARY, Row
from osmo.knowledge.history import History
from osmo.knowledge.inputs import Input
from osmo.knowledge.statements import meta_fact, tag_fact
from osmo.knowledge.values import WAYS, Known, Value, Way
from osmo.knowledge.wording import Wording, holds_jinja
from osmo.project.blocks import escaped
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
    history: History

    def label(self, known: Known, carriers: Carriers, inputs: Sequence[Input], row: Row | None) -> None:
        if carriers:
            known.carriers = tuple([carrier for carrier, _ in carriers])
            known.progenitor = known.carriers[0].progenitor
        listed = known.listed
        is_offered = any(carrier.tags for carrier in known.carriers) or any(one.column.tags for one in inputs)
        if row or is_offered or (listed and listed.tags):
            self._tag(known, carriers, inputs, row)
        if (listed and listed.meta) or any(carrier.meta for carrier in known.carriers):
            self._merge_meta(known, carriers)
        for key in known.settings.add_inheritance_for_specified_keys:
            if key in _OWN_BUSINESS or (known.settings.prefer_yaml_values and holds_jinja(_extra(known, key))):
                continue
            offered = (_extra(upstream, key) for upstream in _upstream(known))
            if (value := next((value for value in offered if value is not None), None)) is not None:
                known.extras[key] = value

    def _tag(self, known: Known, carriers: Carriers, inputs: Sequence[Input], row: Row | None) -> None:
        sensitive = {tag.lower() for tag in known.settings.sensitive_tags}
        dropped = {tag.lower() for tag in known.settings.drop_tags}
        offers = [(tag, way) for carrier, way in carriers for tag in carrier.tags.values()]
        for source, kind, _ in inputs:
            offers += [(tag, WAYS[kind]) for tag in source.tags.values() if tag.value.lower() in sensitive]
        if row:
            offers += [(Value(escaped(tag), DICTIONARY, row.key), "dictionary") for tag in row.tags]
        offered = {tag.value.lower(): (tag, way) for tag, way in reversed(offers) if tag.value.lower() not in dropped}
        for tag in known.listed.tags if known.listed else ():
            if tag.lower() in offered:
                source_tag, way = offered.pop(tag.lower())
                known.tags[tag] = source_tag.passed(tag, known.node, known.name, way)
                continue
            is_sensitive = tag.lower() in sensitive
            was_copied = self._was_tagged(known, tag, [source for source, *_ in inputs] if is_sensitive else [])
            if was_copied and not is_sensitive:
                known.retired_tags += (tag,)
                continue
            if was_copied:
                known.stranded_tags += (tag,)
            if tag.lower() not in dropped:
                known.tags[tag] = Value(tag, known.node, known.name)
        for folded in dict.fromkeys(tag.value.lower() for tag, _ in offers):
            if folded in offered:
                source_tag, way = offered[folded]
                known.tags[source_tag.value] = source_tag.passed(source_tag.value, known.node, known.name, way)

    def _was_tagged(self, known: Known, tag: str, others: list[Known]) -> bool:
        if not known.settings.inherit:
            return False
        rows = (known.name, *(f"{name}.{known.name}" for name in names_of(self.graph.nodes[known.node])))
        fact = tag_fact(tag)
        if any(fact in self.history.facts(DICTIONARY, row) for row in rows):
            return True
        # Beyond a column that drops the tag, nothing can have passed it on.
        upstream = _upstream(known, lambda column: tag.lower() in map(str.lower, column.settings.drop_tags))
        return any(
            tag in column.retired_tags or fact in self.history.facts(column.node, column.name)
            for column in (*self.history.worth_asking(upstream, known.node, fact), *others)
        )

    def _merge_meta(self, known: Known, carriers: Carriers) -> None:
        offers: dict[Any, list[tuple[Value, Way]]] = {}
        for carrier, way in carriers:
            for key, value in carrier.meta.items():
                offers.setdefault(key, []).append((value, way))
        own = {key: value for key, value in known.listed.meta.items() if travels(key)} if known.listed else {}
        for key in own | offers:
            offer = self._nearest(known, key, offers.get(key, []))
            if key not in own or (offer and (offer.value == own[key] or self._was_meta(offer, key, own[key]))):
                if offer:
                    known.meta[key] = offer
            elif key not in offers and self._was_dropped(known, key, own[key]):
                known.retired_meta += (key,)
            else:
                known.meta[key] = Value(own[key], known.node, known.name)

    def _nearest(self, known: Known, key: Any, offers: list[tuple[Value, Way]]) -> Value | None:
        """None where equally near values differ."""
        distance = min((value.distance for value, _ in offers), default=0)
        nearest = [offer for offer in offers if offer[0].distance == distance]
        if not nearest or any(value.value != nearest[0][0].value for value, _ in nearest):
            return None
        value, way = nearest[0]
        carried = self.wording.carried(value, known.node, key)
        return value.passed(carried, known.node, known.name, way) if carried is not None else None

    def _was_meta(self, offer: Value, key: Any, own: object) -> bool:
        fact = meta_fact(key, own)
        links = self.history.worth_asking(islice(offer.chain(), 1, None), offer.node, fact)
        return any(fact in self.history.facts(link.node, link.column) for link in links)

    def _was_dropped(self, known: Known, key: Any, own: object) -> bool:
        fact = meta_fact(key, own)
        upstream = self.history.worth_asking(_upstream(known), known.node, fact)
        # A column that still has the key has not dropped it: its value was lost to a tie on the way.
        return any(
            key not in column.meta and fact in self.history.facts(column.node, column.name) for column in upstream
        )


def _upstream(known: Known, is_last: Callable[[Known], bool] | None = None) -> Iterator[Known]:
    """The columns that carry to this one, nearest first."""
    queue, seen = list(known.carriers), set(known.carriers)
    for column in queue:
        yield column
        if not (is_last and is_last(column)):
            queue += [carrier for carrier in column.carriers if carrier not in seen]
            seen.update(column.carriers)


def _extra(known: Known, key: str) -> Any:
    return known.extras.get(key, known.listed.data.get(key) if known.listed else None)
