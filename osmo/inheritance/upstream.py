"""Find the descriptions and sensitive labels that authors gave a column's value further down."""

from collections import defaultdict

from osmo.inheritance.inputs import inputs_of
from osmo.inheritance.matchers import Matcher
from osmo.inheritance.stop_rules import stays_below
from osmo.inheritance.values import ColumnsByNode, ResolvedColumn, Value, is_draft
from osmo.inheritance.wording import Wording
from osmo.lineage.lineage import Lineage
from osmo.lineage.trace import Kind

Place = tuple[str, str]


class FromBelow:
    def __init__(self, lineage: Lineage, by_node: ColumnsByNode, matcher: Matcher, wording: Wording) -> None:
        """`by_node` is resolved without this rule, so that its values with no parent are the authors'."""
        self._lineage, self._wording = lineage, wording
        self._models = {node.name.lower() for node in lineage.graph.nodes.values() if node.kind == "model"}
        # For each column, the nearest descriptions below it, and the columns below it that authors marked as sensitive.
        self._texts: dict[Place, dict[Place, Value]] = defaultdict(dict)
        self.sensitive: dict[Place, dict[Place, ResolvedColumn]] = defaultdict(dict)
        for node in reversed(by_node):
            for column in by_node[node].values():
                texts, marked = self._offered_by(column), self._marked_by(column)
                for one in inputs_of(column, by_node, matcher) if texts or marked else ():
                    if one.kind == Kind.SAME and column.settings.inherit:
                        place = one.column.node, one.column.name
                        self.sensitive[place] |= marked
                        if one.keeps_name:
                            self._add(self._texts[place], texts)

    def texts(self, column: ResolvedColumn) -> list[Value]:
        """Return the nearest descriptions, if they all agree. The first is the one to copy."""
        found = self._nearest(column)
        return (found and self._wording.agreed(found)) or []

    def _nearest(self, column: ResolvedColumn) -> list[Value]:
        found = self._texts.get((column.node, column.name), {}).values()
        distance = min((one.distance for one in found), default=0)
        return [one for one in found if one.distance == distance]

    def _offered_by(self, column: ResolvedColumn) -> list[Value]:
        if not column.is_documented or column.outdated:
            below = self._nearest(column)
            written = ((one, self._wording.adapted(one, column.node)) for one in below)
            return [one.passed(text, column.node, column.name, "upstream") for one, text in written if text]
        text = column.passed_text
        if not text or text.parent or is_draft(text.value):
            return []
        model = self._lineage.graph.nodes[column.node].name
        return [] if stays_below(self._wording.meaning(text.value, text.node), model, self._models) else [text]

    def _add(self, known: dict[Place, Value], texts: list[Value]) -> None:
        for text in texts:
            author = text.origin.node, text.origin.column
            if author not in known or text.distance < known[author].distance:
                known[author] = text

    def _marked_by(self, column: ResolvedColumn) -> dict[Place, ResolvedColumn]:
        place = column.node, column.name
        marked = self.sensitive.get(place, {})
        if not (column.tags or column.meta):
            return marked
        tags = {tag.value: tag for tag in column.sensitive_tags if not tag.parent}
        meta = {key: held for key, held in column.sensitive_meta.items() if not held.parent}
        own = ResolvedColumn(column.node, column.name, column.settings, None, None, tags=tags, meta=meta)
        return marked | {place: own} if tags or meta else marked
