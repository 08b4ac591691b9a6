"""The rules that offer a column a description, in their order, and what becomes of a copy."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from msgspec import Struct

from osmo.graph.graph import Graph
from osmo.knowledge.computed import Computed
from osmo.knowledge.copies import Copies, origin_text
from osmo.knowledge.dictionary import DICTIONARY, Dictionary, Row
from osmo.knowledge.glossary import Glossary
from osmo.knowledge.inputs import Input
from osmo.knowledge.limits import is_about_rows, stops_text
from osmo.knowledge.matchers import Matcher
from osmo.knowledge.names import is_specific
from osmo.knowledge.namesakes import Namesakes
from osmo.knowledge.values import WAYS, Knowledge, Known, Value, Way, is_draft
from osmo.knowledge.wording import Wording
from osmo.lineage.lineage import Lineage
from osmo.lineage.trace import Column, Kind, Route
from osmo.project.blocks import escaped, has_jinja
from osmo.project.listed import text_fact
from osmo.project.record import Copy

Candidates = Sequence[tuple[Value, Way]]


class Offer(NamedTuple):
    # Texts that agree, the one to copy first.
    texts: Candidates = ()
    rivals: tuple[Value, ...] = ()
    # Why an input's text does not reach the column.
    obstacle: str = ""


class Describer(Struct, frozen=True):
    graph: Graph
    lineage: Lineage
    knowledge: Knowledge
    wording: Wording
    matcher: Matcher
    namesakes: Namesakes
    dictionary: Dictionary
    glossary: Glossary | None
    computed: Computed | None
    # None where only the rules count, and no copy is brought up to date.
    copies: Copies | None
    # The (node, column) of texts that give way to what the rules offer.
    disowned: Collection[tuple[str, str]]

    def describe(self, known: Known, inputs: Sequence[Input], named: Known | None, *, by_name: bool) -> None:
        offer = self._by_name(known) if by_name else self._by_lineage(known, inputs)
        offer = self._with_dictionary(known, offer) if self.dictionary.rows else offer
        if named and named.description:
            offer = Offer([(named.description, "named")])
        known.rivals, known.obstacle = offer.rivals, offer.obstacle
        own = known.listed.description if known.listed else ""
        if not own:
            # An inherited text would hide the one in an earlier item of the same name.
            is_hiding = known.listed and any(twin.description for twin in known.listed.twins)
            known.description = None if is_hiding else self._taken(known, offer.texts)
        elif copied := self._saying(own, known, offer.texts):
            known.description = copied[0].passed(own, known.node, known.name, copied[1])
        else:
            offered = self._taken(known, offer.texts)
            known.outdated = self._gives_way(own, known, offered, by_name)
            known.description = offered if known.outdated else Value(own, known.node, known.name)
            known.passed_over = None if known.outdated else offered

    def row(self, known: Known) -> Row | None:
        """The dictionary's row for a column. One for any model does not fit what is computed from its namesake."""
        names = self.matcher.namesakes(known.name, known.settings)
        return self.dictionary.find(known.node, names) or (
            None if self._is_computed(known) else self.dictionary.find("", names)
        )

    def _by_lineage(self, known: Known, inputs: Sequence[Input]) -> Offer:
        traced = known.traced
        if traced is None:
            return Offer()
        offer = self._from_inputs(traced, inputs)
        if offer.texts or offer.rivals or offer.obstacle or traced.problem or not is_specific(known.name):
            return offer
        names = self.matcher.namesakes(known.name, known.settings)
        is_coined = _is_constant_or_picked(traced) and not any(edge.column in names for edge in traced.edges)
        if is_coined and (offer := self._from_namesakes(known, names)).texts:
            return offer
        return self._from_glossary(known)

    def _from_inputs(self, traced: Column, inputs: Sequence[Input]) -> Offer:
        """An input that keeps its name passes its text on even where it is picked. One that is renamed must be same."""
        edges = traced.inputs
        is_same = all(edge.kind == Kind.SAME for edge in edges)
        described = [one for one in inputs if one.kind <= Kind.PICKED and one.column.passed_text]
        if not any(is_same or one.keeps_name for one in described):
            return Offer()
        true = [one for one in described if not (traced.route and self._stops(traced, one))]
        offer = self._agreed([(text, WAYS[one.kind]) for one in true if (text := one.column.passed_text)])
        if not true:
            return Offer(obstacle="its input's description would not be true of it")
        if len(edges) == 1 and not traced.problem:
            return offer
        # All that is computed, and all that is not known, count as one more input each.
        count = len({(edge.node, edge.column.lower()) for edge in edges if edge.kind <= Kind.PICKED})
        count += any(edge.kind == Kind.DERIVED for edge in edges) + bool(traced.problem)
        is_most = 2 * len({one.column for one in true}) > count
        return offer if is_most or offer.rivals else Offer(obstacle="no more than half of its inputs are described")

    def _stops(self, traced: Column, one: Input) -> bool:
        text = one.column.passed_text
        meaning = self.wording.meaning(text.value, text.node) if text else ""
        return stops_text(traced, one.column, one.keeps_name, meaning, self.graph, self.lineage)

    def _from_namesakes(self, known: Known, names: Sequence[str]) -> Offer:
        def texts(most: int | None) -> Candidates:
            found = self.namesakes.described(known.node, names, most)
            return [(other.description, "namesake") for other in found if other.description]

        nearest = texts(most=2)
        offer = self._agreed(nearest)
        # Two authors who disagree settle it, however many more texts lie above them.
        if len(nearest) == 2 and not (offer.rivals and not is_draft(offer.rivals[0].value)):
            offer = self._agreed(texts(most=None))
        return Offer(self._true_elsewhere(offer.texts))

    def _from_glossary(self, known: Known) -> Offer:
        texts = self.glossary.texts(known) if self.glossary else ()
        if not texts or self._is_computed(known):
            return Offer()
        return Offer(self._true_elsewhere([(text, "glossary") for text in texts if text.node != known.node]))

    def _true_elsewhere(self, texts: Candidates) -> Candidates:
        return [one for one in texts if not is_about_rows(self.wording.meaning(one[0].value, one[0].node))]

    def _by_name(self, known: Known) -> Offer:
        for generation in self.namesakes.by_generation(known.node, self.matcher.namesakes(known.name, known.settings)):
            if any(other.description for other in generation):
                return self._agreed([(other.description, "name") for other in generation if other.description])
        return self._from_glossary(known)

    def _with_dictionary(self, known: Known, offer: Offer) -> Offer:
        row = self.row(known)
        if not row or not row.description:
            return offer
        if offer.texts:
            # Any author's text comes first; of two rows, the one that names this column more closely.
            text = offer.texts[0][0]
            is_closer = row.model or not self.matcher.same(
                known.name, text.origin.column.rpartition(".")[2], known.settings
            )
            if text.origin.node != DICTIONARY or not is_closer:
                return offer
        elif offer.rivals and not row.model:
            return offer
        return Offer([(Value(escaped(row.description), DICTIONARY, row.key), "dictionary")])

    def _is_computed(self, known: Known) -> bool:
        names = self.matcher.namesakes(known.name, known.settings)
        return bool(self.computed and self.computed.is_from(known.node, known.name, names))

    def _agreed(self, candidates: Candidates) -> Offer:
        if len(candidates) < 2:
            return Offer(candidates)
        candidates = [candidate for candidate in candidates if not is_draft(candidate[0].value)] or candidates
        ways = dict(reversed(candidates))
        texts = list(dict(candidates))
        agreed = self.wording.agreed(texts)
        return Offer([(text, ways[text]) for text in agreed]) if agreed else Offer(rivals=tuple(texts))

    def _gives_way(self, own: str, known: Known, offered: Value | None, by_name: bool) -> bool:
        """Whether a text that the rules do not offer is replaced by what they do, or else removed."""
        # A draft gives way to an author's text, and never takes the place of one.
        is_authors = offered and not is_draft(offered.value)
        if is_authors and (is_draft(own) or _is_forced(known, own) or (known.node, known.name) in self.disowned):
            return True
        if not self.copies or (offered and not is_authors and not is_draft(own)):
            return False
        copy = self.copies.stale(known, text_fact(own))
        if not copy or self._lacks_its_rule(copy, by_name):
            return False
        origin, is_rerouted = origin_text(copy, self.knowledge), self.copies.has_other_route(known, copy)
        if not offered:
            # While its origin has a text, removing a copy loses no words.
            return is_rerouted and bool(origin or copy.node == DICTIONARY)
        # Where the origin's text was erased, only another input's takes its place.
        return is_rerouted or bool(origin) or copy.node == DICTIONARY or offered.way in (*WAYS.values(), "named")

    def _lacks_its_rule(self, copy: Copy, by_name: bool) -> bool:
        """Whether this run is without the flag or the dictionary that made the copy."""
        if copy.node == DICTIONARY:
            return not self.dictionary.file
        if copy.way == "name":
            # With no route, it was matched by name because its model could not be traced, and not on request.
            return not by_name and bool(copy.route)
        return copy.way == "glossary" and not self.graph.projects[0].settings.glossary

    def _taken(self, known: Known, texts: Candidates) -> Value | None:
        if not texts:
            return None
        text, way = texts[0]
        written = self.wording.carried(text, known.node)
        return text.passed(written, known.node, known.name, way) if written else None

    def _saying(self, own: str, known: Known, texts: Candidates) -> tuple[Value, Way] | None:
        for text, way in texts:
            if "{" not in own and own == text.value:
                return text, way
            meaning = self.wording.meaning(own, known.node)
            if meaning == self.wording.meaning(text.value, text.node) or own == self.wording.carried(text, known.node):
                return text, way
        return None


def _is_constant_or_picked(traced: Column) -> bool:
    kinds = {edge.kind for edge in traced.inputs}
    return Route.COUNT not in traced.route and (not kinds or max(kinds) == Kind.PICKED)


def _is_forced(known: Known, own: str) -> bool:
    settings = known.settings
    is_kept = (settings.use_unrendered_descriptions and "doc(" in own) or (
        settings.prefer_yaml_values and has_jinja(own)
    )
    return settings.force_inherit_descriptions and not settings.skip_inherit_descriptions and not is_kept
