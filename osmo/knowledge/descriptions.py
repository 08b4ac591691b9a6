"""The rules that offer a column a description, in their order."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from msgspec import Struct

from osmo.knowledge.computed import Computed
from osmo.knowledge.dictionary import DICTIONARY, Dictionary, Row
from osmo.knowledge.glossary import Glossary
from osmo.knowledge.history import History
from osmo.knowledge.inputs import Input
from osmo.knowledge.matchers import Matcher
from osmo.knowledge.names import is_specific
from osmo.knowledge.namesakes import Namesakes
from osmo.knowledge.statements import text_fact
from osmo.knowledge.values import WAYS, Known, Value, Way, is_draft
from osmo.knowledge.wording import Wording
from osmo.lineage.trace import Column, Kind
from osmo.project.blocks import escaped, has_jinja

Candidates = Sequence[tuple[Value, Way]]


class Offer(NamedTuple):
    # Texts that agree, the one to copy first.
    texts: Candidates = ()
    rivals: tuple[Value, ...] = ()


class Describer(Struct, frozen=True):
    wording: Wording
    matcher: Matcher
    namesakes: Namesakes
    history: History
    dictionary: Dictionary
    glossary: Glossary | None
    computed: Computed | None
    # The (node, column) of texts that give way to what the rules offer.
    disowned: Collection[tuple[str, str]]

    def describe(self, known: Known, inputs: Sequence[Input], named: Known | None, *, by_name: bool) -> None:
        offer = self._by_name(known) if by_name else self._by_lineage(known, inputs)
        offer = self._with_dictionary(known, offer) if self.dictionary.rows else offer
        overruled: Candidates = ()
        if named and named.description:
            offer, overruled = Offer([(named.description, "named")]), offer.texts
        known.rivals = offer.rivals
        own = known.listed.description if known.listed else ""
        if not own:
            known.description = self._taken(known, offer.texts)
            return
        copy = offer.texts and self._copy(own, known, offer.texts, overruled)
        if not copy and offer.texts and offer.texts[0][1] in ("namesake", "glossary") and not by_name:
            # A copy made through a rename stays one when a namesake turns up later.
            copy = self._copy(own, known, self._through_rename(known, inputs).texts, ())
        known.passed_over = None if copy else self._taken(known, offer.texts)
        if known.passed_over and (known.node, known.name) in self.disowned:
            copy, known.outdated, known.passed_over = known.passed_over, True, None
        known.description = copy or Value(own, known.node, known.name)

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
        kept = [
            (source.description, WAYS[kind])
            for source, kind, keeps_name in inputs
            if source.description and keeps_name and kind <= Kind.PICKED
        ]
        if kept:
            return self._agreed(kept)
        if not traced.problem and is_specific(known.name):
            names = self.matcher.namesakes(known.name, known.settings)
            if not any(edge.column in names for edge in traced.edges):
                offer = self._from_namesakes(known, names)
                is_drafted = offer.texts and is_draft(offer.texts[0][0].value)
                if offer.texts and not (is_drafted and self._through_rename(known, inputs).texts):
                    return offer
            if self.glossary and (texts := self.glossary.texts(known)) and not self._is_computed(known):
                return Offer([(text, "glossary") for text in texts if text.node != known.node])
        return self._through_rename(known, inputs)

    def _from_namesakes(self, known: Known, names: Sequence[str]) -> Offer:
        def texts(most: int | None) -> Candidates:
            found = self.namesakes.described(known.node, names, most)
            return [(other.description, "namesake") for other in found if other.description]

        nearest = texts(most=2)
        offer = self._agreed(nearest)
        # Two authors who disagree settle it, however many more texts lie above them.
        if len(nearest) < 2 or (offer.rivals and not is_draft(offer.rivals[0].value)):
            return offer
        return self._agreed(texts(most=None))

    def _through_rename(self, known: Known, inputs: Sequence[Input]) -> Offer:
        sources = _renamed(known.traced, inputs) if known.traced else []
        return self._agreed([(source.description, "same") for source in sources if source.description])

    def _by_name(self, known: Known) -> Offer:
        for generation in self.namesakes.by_generation(known.node, self.matcher.namesakes(known.name, known.settings)):
            if any(other.description for other in generation):
                return self._agreed([(other.description, "name") for other in generation if other.description])
        texts = self.glossary.texts(known) if self.glossary and not self._is_computed(known) else ()
        return Offer([(text, "glossary") for text in texts if text.node != known.node])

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

    def _copy(self, own: str, known: Known, texts: Candidates, overruled: Candidates) -> Value | None:
        """The column's text as a copy of one of these, brought up to date. None if it is its author's."""
        if copied := self._saying(own, known, texts):
            return copied[0].passed(own, known.node, known.name, copied[1])
        if not texts:
            return None
        # A draft gives way to an author's text, and never takes the place of one.
        gives_way = not is_draft(texts[0][0].value) and (is_draft(own) or _is_forced(known, own))
        if not gives_way and not self._is_stale(own, known, texts, overruled):
            return None
        fresh = self._taken(known, texts)
        known.outdated = bool(fresh)
        return fresh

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

    def _is_stale(self, own: str, known: Known, texts: Candidates, overruled: Candidates) -> bool:
        if overruled and self._saying(own, known, overruled):
            return True
        fact = text_fact(self.wording.meaning(own, known.node))
        links = [text.origin for text, _ in texts]
        links += [link for text, _ in texts for link in self.history.worth_asking(text.chain(), known.node, fact)]
        places = [(link.node, link.column) for link in links]
        if known.listed and known.listed.is_renamed:
            # The origin may have been renamed and reworded in one go.
            places += [(link.node, known.listed.written_name) for link in links]
        return any(fact in self.history.facts(node, column) for node, column in dict.fromkeys(places))


def _renamed(traced: Column, inputs: Sequence[Input]) -> list[Known]:
    """The inputs whose text fits a new name. In a union with another kind of value, it would fit only some rows."""
    if traced.problem or any(Kind.SAME < edge.kind < Kind.INDIRECT for edge in traced.edges):
        return []
    sources = [source for source, kind, _ in inputs if kind == Kind.SAME]
    described = {source.name.lower() for source in sources if source.description}
    accounted = described | {traced.name.lower()}
    passed = (edge.column.lower() for edge in traced.edges if edge.kind == Kind.SAME)
    return sources if accounted.issuperset(passed) else []


def _is_forced(known: Known, own: str) -> bool:
    settings = known.settings
    is_kept = (settings.use_unrendered_descriptions and "doc(" in own) or (
        settings.prefer_yaml_values and has_jinja(own)
    )
    return settings.force_inherit_descriptions and not settings.skip_inherit_descriptions and not is_kept
