"""The rules that offer a column a description, in their order, and what becomes of a copy."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from msgspec import Struct

from osmo.inheritance.copies import Copies, origin_text
from osmo.inheritance.dictionary import DICTIONARY, Dictionary, DictionaryRow
from osmo.inheritance.glossary import Computed, Glossary
from osmo.inheritance.inputs import Input
from osmo.inheritance.matchers import Matcher
from osmo.inheritance.name_index import NameIndex
from osmo.inheritance.stop_rules import is_about_rows, stops_text
from osmo.inheritance.values import EDGE_RULES, ColumnsByNode, InheritanceRule, ResolvedColumn, Value, is_draft
from osmo.inheritance.wording import Wording
from osmo.lineage.lineage import Lineage
from osmo.lineage.trace import Column, Kind, Route
from osmo.project.doc_blocks import escaped, has_jinja
from osmo.project.record import Copy
from osmo.project.spelling import is_specific, name_key
from osmo.project.yaml_columns import text_fact

Candidates = Sequence[tuple[Value, InheritanceRule]]


class Offer(NamedTuple):
    # Texts that agree, the one to copy first.
    texts: Candidates = ()
    conflicts: tuple[Value, ...] = ()
    # Why an input's text does not reach the column.
    obstacle: str = ""


class DescriptionRules(Struct, frozen=True):
    lineage: Lineage
    by_node: ColumnsByNode
    wording: Wording
    matcher: Matcher
    namesakes: NameIndex
    dictionary: Dictionary
    glossary: Glossary | None
    computed: Computed | None
    has_glossary_setting: bool
    # None where only the rules count, and no copy is brought up to date.
    copies: Copies | None = None
    # The (node, column) of descriptions to treat as copies, so that inherited text may replace them.
    miscopied: Collection[tuple[str, str]] = ()

    def describe(
        self, column: ResolvedColumn, inputs: Sequence[Input], named: ResolvedColumn | None, *, by_name: bool
    ) -> None:
        offer = self._by_name(column) if by_name else self._by_lineage(column, inputs)
        offer = self._with_dictionary(column, offer) if self.dictionary.rows else offer
        if named and named.description:
            offer = Offer([(named.description, "named")])
        column.conflicts, column.obstacle = offer.conflicts, offer.obstacle
        own = column.listed.description if column.listed else ""
        if not own:
            # An inherited text would hide the one in an earlier item of the same name.
            is_hiding = column.listed and any(twin.description for twin in column.listed.duplicates)
            column.description = None if is_hiding else self._taken(column, offer.texts)
        elif copied := self._saying(own, column, offer.texts):
            column.description = copied[0].passed(own, column.node, column.name, copied[1])
        else:
            offered = self._taken(column, offer.texts)
            column.outdated = self._gives_way(own, column, offered, by_name)
            column.description = offered if column.outdated else Value(own, column.node, column.name)
            column.offered = None if column.outdated else offered

    def row(self, column: ResolvedColumn) -> DictionaryRow | None:
        """The dictionary's row for a column. One for any model does not fit what is computed from its namesake."""
        names = self.matcher.namesakes(column.name, column.settings)
        return self.dictionary.find(column.node, names) or (
            None if self._is_computed(column) else self.dictionary.find("", names)
        )

    def _by_lineage(self, column: ResolvedColumn, inputs: Sequence[Input]) -> Offer:
        traced = column.traced
        if traced is None:
            return Offer()
        offer = self._from_inputs(traced, inputs)
        if offer.texts or offer.conflicts or offer.obstacle or traced.problem or not is_specific(column.name):
            return offer
        names = self.matcher.namesakes(column.name, column.settings)
        is_coined = _is_constant_or_picked(traced) and not any(edge.column in names for edge in traced.edges)
        if is_coined and (offer := self._from_namesakes(column, names)).texts:
            return offer
        return self._from_glossary(column)

    def _from_inputs(self, traced: Column, inputs: Sequence[Input]) -> Offer:
        """An input that keeps its name passes its text on even where it is picked. One that is renamed must be same."""
        edges = traced.inputs
        is_same = all(edge.kind == Kind.SAME for edge in edges)
        described = [one for one in inputs if one.kind <= Kind.PICKED and one.column.passed_text]
        if not any(is_same or one.keeps_name for one in described):
            return Offer()
        true = [one for one in described if not (traced.route and self._stops(traced, one))]
        offer = self._agreed([(text, EDGE_RULES[one.kind]) for one in true if (text := one.column.passed_text)])
        if not true:
            return Offer(obstacle="its input's description would not be true of it")
        if len(edges) == 1 and not traced.problem:
            return offer
        # All that is computed, and all that is not known, count as one more input each.
        count = len({(edge.node, name_key(edge.column)) for edge in edges if edge.kind <= Kind.PICKED})
        count += any(edge.kind == Kind.DERIVED for edge in edges) + bool(traced.problem)
        is_most = 2 * len({one.column for one in true}) > count
        return offer if is_most or offer.conflicts else Offer(obstacle="no more than half of its inputs are described")

    def _stops(self, traced: Column, one: Input) -> bool:
        text = one.column.passed_text
        meaning = self.wording.meaning(text.value, text.node) if text else ""
        return stops_text(traced, one.column, one.keeps_name, meaning, self.lineage)

    def _from_namesakes(self, column: ResolvedColumn, names: Sequence[str]) -> Offer:
        def texts(most: int | None) -> Candidates:
            found = self.namesakes.described(column.node, names, most)
            return [(other.description, "namesake") for other in found if other.description]

        nearest = texts(most=2)
        offer = self._agreed(nearest)
        # Two authors who disagree settle it, however many more texts lie above them.
        if len(nearest) == 2 and not (offer.conflicts and not is_draft(offer.conflicts[0].value)):
            offer = self._agreed(texts(most=None))
        return Offer(self._true_elsewhere(offer.texts))

    def _from_glossary(self, column: ResolvedColumn) -> Offer:
        texts = self.glossary.texts(column) if self.glossary else ()
        if not texts or self._is_computed(column):
            return Offer()
        return Offer(self._true_elsewhere([(text, "glossary") for text in texts if text.node != column.node]))

    def _true_elsewhere(self, texts: Candidates) -> Candidates:
        return [one for one in texts if not is_about_rows(self.wording.meaning(one[0].value, one[0].node))]

    def _by_name(self, column: ResolvedColumn) -> Offer:
        for generation in self.namesakes.by_generation(
            column.node, self.matcher.namesakes(column.name, column.settings)
        ):
            if any(other.description for other in generation):
                return self._agreed([(other.description, "name") for other in generation if other.description])
        return self._from_glossary(column)

    def _with_dictionary(self, column: ResolvedColumn, offer: Offer) -> Offer:
        row = self.row(column)
        if not row or not row.description:
            return offer
        if offer.texts:
            # Any author's text comes first; of two rows, the one that names this column more closely.
            text = offer.texts[0][0]
            is_closer = row.model or not self.matcher.same(
                column.name, text.origin.column.rpartition(".")[2], column.settings
            )
            if text.origin.node != DICTIONARY or not is_closer:
                return offer
        elif offer.conflicts and not row.model:
            return offer
        return Offer([(Value(escaped(row.description), DICTIONARY, row.key), "dictionary")])

    def _is_computed(self, column: ResolvedColumn) -> bool:
        names = self.matcher.namesakes(column.name, column.settings)
        return bool(self.computed and self.computed.is_from(column.node, column.name, names))

    def _agreed(self, candidates: Candidates) -> Offer:
        if len(candidates) < 2:
            return Offer(candidates)
        candidates = [candidate for candidate in candidates if not is_draft(candidate[0].value)] or candidates
        ways = dict(reversed(candidates))
        texts = list(dict(candidates))
        agreed = self.wording.agreed(texts)
        return Offer([(text, ways[text]) for text in agreed]) if agreed else Offer(conflicts=tuple(texts))

    def _gives_way(self, own: str, column: ResolvedColumn, offered: Value | None, by_name: bool) -> bool:
        """Whether a text that the rules do not offer is replaced by what they do, or else removed."""
        # A draft gives way to an author's text, and never takes the place of one.
        is_authors = offered and not is_draft(offered.value)
        if is_authors and (is_draft(own) or _is_forced(column, own) or (column.node, column.name) in self.miscopied):
            return True
        if not self.copies or (offered and not is_authors and not is_draft(own)):
            return False
        copy = self.copies.stale(column, text_fact(own))
        if not copy or self._lacks_its_rule(copy, by_name):
            return False
        origin, is_rerouted = origin_text(copy, self.by_node), self.copies.has_other_route(column, copy)
        if not offered:
            # While its origin has a text, removing a copy loses no words.
            return is_rerouted and bool(origin or copy.node == DICTIONARY)
        # Where the origin's text was erased, only another input's takes its place.
        return is_rerouted or bool(origin) or copy.node == DICTIONARY or offered.rule in (*EDGE_RULES.values(), "named")

    def _lacks_its_rule(self, copy: Copy, by_name: bool) -> bool:
        """Whether this run is without the flag or the dictionary that made the copy."""
        if copy.node == DICTIONARY:
            return not self.dictionary.file
        if copy.rule == "name":
            # With no route, it was matched by name because its model could not be traced, and not on request.
            return not by_name and bool(copy.route)
        return copy.rule == "glossary" and not self.has_glossary_setting

    def _taken(self, column: ResolvedColumn, texts: Candidates) -> Value | None:
        if not texts:
            return None
        text, rule = texts[0]
        written = self.wording.carried(text, column.node)
        return text.passed(written, column.node, column.name, rule) if written else None

    def _saying(self, own: str, column: ResolvedColumn, texts: Candidates) -> tuple[Value, InheritanceRule] | None:
        for text, rule in texts:
            if "{" not in own and own == text.value:
                return text, rule
            meaning = self.wording.meaning(own, column.node)
            if meaning == self.wording.meaning(text.value, text.node) or own == self.wording.carried(text, column.node):
                return text, rule
        return None


def _is_constant_or_picked(traced: Column) -> bool:
    kinds = {edge.kind for edge in traced.inputs}
    return Route.COUNT not in traced.route and (not kinds or max(kinds) == Kind.PICKED)


def _is_forced(column: ResolvedColumn, own: str) -> bool:
    settings = column.settings
    is_kept = (settings.use_unrendered_descriptions and "doc(" in own) or (
        settings.prefer_yaml_values and has_jinja(own)
    )
    return settings.force_inherit_descriptions and not settings.skip_inherit_descriptions and not is_kept
