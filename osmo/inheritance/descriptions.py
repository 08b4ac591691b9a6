"""Apply the rules that offer a column a description, in order, and decide whether an old copy is replaced."""

from collections.abc import Collection, Sequence

from msgspec import Struct

from osmo.inheritance.copies import Copies, origin_text
from osmo.inheritance.dictionary import DICTIONARY, Dictionary, DictionaryRow, as_jinja
from osmo.inheritance.glossary import Computed, Glossary
from osmo.inheritance.inputs import Input
from osmo.inheritance.matchers import Matcher
from osmo.inheritance.name_index import NameIndex
from osmo.inheritance.stop_rules import is_about_rows, stops_text
from osmo.inheritance.upstream import FromBelow
from osmo.inheritance.values import EDGE_RULES, ColumnsByNode, InheritanceRule, ResolvedColumn, Value, is_draft
from osmo.inheritance.wording import Wording
from osmo.lineage.lineage import Lineage
from osmo.lineage.trace import Column, Kind, Route
from osmo.project.doc_blocks import has_jinja
from osmo.project.record import Copy
from osmo.project.spelling import is_specific, name_key
from osmo.project.yaml_columns import text_fact

Candidates = Sequence[tuple[Value, InheritanceRule]]


class Offer(Struct, frozen=True):
    # Descriptions that agree with each other. The first is the one to copy.
    texts: Candidates = ()
    conflicts: tuple[Value, ...] = ()
    obstacle: str = ""


class DescriptionRules(Struct, frozen=True):
    lineage: Lineage
    by_node: ColumnsByNode
    wording: Wording
    matcher: Matcher
    name_index: NameIndex
    dictionary: Dictionary
    glossary: Glossary | None
    computed: Computed | None
    has_glossary_setting: bool
    # This is None when only the rules are applied and no copy is updated.
    copies: Copies | None = None
    # The (node, column) of descriptions to treat as copies, so that inherited text may replace them.
    miscopied: Collection[tuple[str, str]] = ()
    # This is None unless descriptions also propagate upstream.
    below: FromBelow | None = None

    def describe(
        self, column: ResolvedColumn, inputs: Sequence[Input], named: ResolvedColumn | None, *, by_name: bool
    ) -> None:
        offer = self._by_name(column) if by_name else self._by_lineage(column, inputs)
        if self.below and not column.is_documented and not (offer.texts and _is_passed_by_name(inputs, by_name)):
            texts = self.below.texts(column)
            offer = Offer([(text, "upstream") for text in texts]) if texts else offer
        offer = self._with_dictionary(column, offer) if self.dictionary.rows else offer
        if named and named.description:
            offer = Offer([(named.description, "named")])
        column.conflicts, column.obstacle = offer.conflicts, offer.obstacle
        own = column.listed.description if column.listed else ""
        if not own:
            # If the column is listed twice, an inherited description would hide the one in the earlier item.
            is_hiding = column.listed and any(twin.description for twin in column.listed.duplicates)
            column.description = None if is_hiding else self._inherited(column, offer.texts)
        elif copied := self._matching(own, column, offer.texts):
            column.description = copied[0].passed(own, column.node, column.name, copied[1])
        else:
            offered = self._inherited(column, offer.texts)
            column.outdated = self._is_outdated(own, column, offered, by_name)
            column.description = offered if column.outdated else Value(own, column.node, column.name)
            column.offered = None if column.outdated else offered

    def row(self, column: ResolvedColumn) -> DictionaryRow | None:
        """Find a column's dictionary row. A row with no model is skipped if the column is computed from that name."""
        names = self.matcher.matches(column.name, column.settings)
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
        if _is_constant_or_picked(traced):
            names = self.matcher.matches(column.name, column.settings)
            is_created_here = not any(edge.column in names for edge in traced.edges)
            if is_created_here and (offer := self._from_ancestors(column, names)).texts:
                return offer
        return self._from_glossary(column)

    def _from_inputs(self, traced: Column, inputs: Sequence[Input]) -> Offer:
        """Offer the inputs' description. A picked edge is enough if the name is kept; a rename needs same edges."""
        described = [one for one in inputs if one.kind <= Kind.PICKED and one.column.passed_text]
        edges = traced.inputs if described else ()
        if not described or not (any(one.keeps_name for one in described) or all(e.kind == Kind.SAME for e in edges)):
            return Offer()
        valid = [one for one in described if not (traced.route and self._stops(traced, one))]
        offer = self._agreed([(text, EDGE_RULES[one.kind]) for one in valid if (text := one.column.passed_text)])
        if not valid:
            return Offer(obstacle="its input's description would not be true of it")
        if len(edges) == 1 and not traced.problem:
            return offer
        # All derived inputs together count as one more input, and so do all untraced ones.
        count = len({(edge.node, name_key(edge.column)) for edge in edges if edge.kind <= Kind.PICKED})
        count += any(edge.kind == Kind.DERIVED for edge in edges) + bool(traced.problem)
        is_most = 2 * len({one.column for one in valid}) > count
        return offer if is_most or offer.conflicts else Offer(obstacle="no more than half of its inputs are described")

    def _stops(self, traced: Column, one: Input) -> bool:
        text = one.column.passed_text
        meaning = self.wording.meaning(text.value, text.node) if text else ""
        return stops_text(traced, one.column, one.keeps_name, meaning, self.lineage)

    def _from_ancestors(self, column: ResolvedColumn, names: Sequence[str]) -> Offer:
        def texts(most: int | None) -> Candidates:
            found = self.name_index.described(column.node, names, most)
            return [(other.description, "namesake") for other in found if other.description]

        nearest = texts(most=2)
        offer = self._agreed(nearest)
        # If the nearest two authors disagree, the descriptions further upstream cannot change the result.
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
        for generation in self.name_index.by_generation(
            column.node, self.matcher.matches(column.name, column.settings)
        ):
            if any(other.description for other in generation):
                return self._agreed([(other.description, "name") for other in generation if other.description])
        return self._from_glossary(column)

    def _with_dictionary(self, column: ResolvedColumn, offer: Offer) -> Offer:
        row = self.row(column)
        if not row or not row.description:
            return offer
        if offer.texts:
            # An author's description wins over the dictionary. Of two rows, the more specific one for this column wins.
            text = offer.texts[0][0]
            is_closer = row.model or not self.matcher.same(
                column.name, text.origin.column.rpartition(".")[2], column.settings
            )
            if text.origin.node != DICTIONARY or not is_closer:
                return offer
        elif offer.conflicts and not row.model:
            return offer
        project = self.lineage.graph.project_of[column.node]
        return Offer([(Value(as_jinja(row.description, project), DICTIONARY, row.key), "dictionary")])

    def _is_computed(self, column: ResolvedColumn) -> bool:
        names = self.matcher.matches(column.name, column.settings)
        return bool(self.computed and self.computed.is_from(column.node, column.name, names))

    def _agreed(self, candidates: Candidates) -> Offer:
        if len(candidates) < 2:
            return Offer(candidates)
        candidates = [candidate for candidate in candidates if not is_draft(candidate[0].value)] or candidates
        rules = dict(reversed(candidates))
        texts = list(dict(candidates))
        agreed = self.wording.agreed(texts)
        return Offer([(text, rules[text]) for text in agreed]) if agreed else Offer(conflicts=tuple(texts))

    def _is_outdated(self, own: str, column: ResolvedColumn, offered: Value | None, by_name: bool) -> bool:
        """Return whether a description that the rules do not offer is replaced by the offered one, or removed."""
        # An author's description replaces a draft, but a draft never replaces an author's description.
        is_authors = offered and not is_draft(offered.value)
        if is_authors and (is_draft(own) or _is_forced(column, own) or (column.node, column.name) in self.miscopied):
            return True
        if not self.copies or (offered and not is_authors and not is_draft(own)):
            return False
        copy = self.copies.stale(column, text_fact(own))
        if not copy or self._lacks_its_rule(copy, offered, by_name):
            return False
        origin, is_rerouted = origin_text(copy, self.by_node), self.copies.has_other_route(column, copy)
        if not offered:
            # While the origin still has a description, removing the copy loses nothing.
            return is_rerouted and bool(origin or copy.node == DICTIONARY)
        # If the origin's description was erased, only the description of another input replaces the copy.
        return is_rerouted or bool(origin) or copy.node == DICTIONARY or offered.rule in (*EDGE_RULES.values(), "named")

    def _lacks_its_rule(self, copy: Copy, offered: Value | None, by_name: bool) -> bool:
        """Return whether this run lacks the flag or the dictionary that produced the copy."""
        if copy.node == DICTIONARY:
            # A text that came from an input follows that input, wherever the input got it.
            return not self.dictionary.file and not (offered and {copy.rule, offered.rule} <= {*EDGE_RULES.values()})
        if copy.rule == "name":
            # A copy with no route was matched by name because its model could not be traced, not because of a setting.
            return not by_name and bool(copy.route)
        return copy.rule == "glossary" and not self.has_glossary_setting

    def _inherited(self, column: ResolvedColumn, texts: Candidates) -> Value | None:
        if not texts:
            return None
        text, rule = texts[0]
        written = self.wording.adapted(text, column.node)
        if written and rule == "upstream":
            # The columns below will be copies of this one, and not of the one that the text came from.
            return Value(written, column.node, column.name, rule, parent=text)
        return text.passed(written, column.node, column.name, rule) if written else None

    def _matching(self, own: str, column: ResolvedColumn, texts: Candidates) -> tuple[Value, InheritanceRule] | None:
        wording, matches = self.wording, []
        for text, rule in texts:
            if "{" not in own and own == text.value:
                return text, rule
            meaning = wording.meaning(own, column.node)
            if meaning == wording.meaning(text.value, text.node) or own == wording.adapted(text, column.node):
                matches.append((text, rule))
        if len(matches) > 1:
            # Of texts that differ only in their line breaks, this one is a copy of the one that breaks as it does.
            shown = wording.rendered(own, column.node).strip()
            matches.sort(key=lambda match: wording.rendered(match[0].value, match[0].node).strip() != shown)
        return matches[0] if matches else None


def _is_passed_by_name(inputs: Sequence[Input], by_name: bool) -> bool:
    return by_name or any(one.kind <= Kind.PICKED and one.keeps_name and one.column.passed_text for one in inputs)


def _is_constant_or_picked(traced: Column) -> bool:
    kinds = {edge.kind for edge in traced.inputs}
    return (not kinds or max(kinds) == Kind.PICKED) and Route.COUNT not in traced.route


def _is_forced(column: ResolvedColumn, own: str) -> bool:
    settings = column.settings
    is_kept = (settings.use_unrendered_descriptions and "doc(" in own) or (
        settings.prefer_yaml_values and has_jinja(own)
    )
    return settings.force_inherit_descriptions and not settings.skip_inherit_descriptions and not is_kept
