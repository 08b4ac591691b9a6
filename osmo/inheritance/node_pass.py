"""Resolve columns node by node, parents first, so that each node sees what its parents have inherited."""

from collections.abc import Iterable, Mapping

from osmo.inheritance.copies import Copies
from osmo.inheritance.descriptions import DescriptionRules
from osmo.inheritance.inputs import inputs_of, named_origin
from osmo.inheritance.scope import Scope
from osmo.inheritance.sensitive import CyclicInputs, SensitiveData
from osmo.inheritance.tags_meta import TagsAndMeta, Upstream
from osmo.inheritance.values import EDGE_RULES, Columns, ResolvedColumn, Value
from osmo.lineage.branches import Branches
from osmo.lineage.trace import Kind
from osmo.progress import Warn
from osmo.project.doc_blocks import escaped
from osmo.project.snapshot_columns import stock_texts
from osmo.project.spelling import name_key, stored_name
from osmo.project.tool_keys import marks_sensitive
from osmo.project.yaml_columns import YamlColumn, is_placeholder, meta_fact, tag_fact, text_fact
from osmo.settings.layers import column_settings

# Drafted descriptions for columns that nothing else describes, by (node, column).
Drafts = Mapping[tuple[str, str], str]


class NodePass:
    def __init__(
        self, rules: DescriptionRules, branches: Branches | None, drafts: Drafts, cyclic: CyclicInputs, warn: Warn
    ) -> None:
        self._rules, self._drafts, self._warn = rules, drafts, warn
        self.graph, self.lineage, self.by_node = rules.lineage.graph, rules.lineage, rules.by_node
        self._tags_meta = TagsAndMeta(self.lineage, rules.wording, rules.copies)
        self._sensitive = SensitiveData(self.graph, self.lineage, branches, self.by_node, cyclic)

    def add(self, nodes: Iterable[str], scope: Scope | None = None) -> None:
        for node in nodes:
            columns, trace = self._columns(node), self.lineage.traces[node]
            self._sensitive.follow(node, columns)
            table, stock = self.lineage.table(node), stock_texts(self.graph.nodes[node])
            comments = {name_key(name): comment for name, comment in table.comments.items()} if table else {}
            for column in columns.values():
                if scope and not scope.includes(column):
                    column.is_resolved = False
                    continue
                if self._rules.below and (marked := self._rules.below.sensitive.get((node, column.name))):
                    column.sensitive_inputs += tuple((one, "upstream") for one in marked.values())
                if column.settings.inherit and (column.traced or not trace.complete):
                    self._inherit(column)
                    if column.listed and column.listed.shared and self._rules.copies:
                        _follow_shared_item(column, column.listed.shared, self._rules.copies)
                else:
                    self._tags_meta.label(column, (), None)
                    if column.listed and column.listed.description:
                        column.description = Value(column.listed.description, node, column.name)
                if stock and not column.description and (text := stock.get(name_key(column.name))):
                    column.description = Value(text, node, column.name, "stock")
                if not column.description and not column.outdated and (self._drafts or comments):
                    column.description = self._comment_or_draft(column, comments)
            self.by_node[node] = columns
            self._sensitive.note(node)
            self._rules.name_index.add(node, columns, complete=self.lineage.is_closed(node))

    def _comment_or_draft(self, column: ResolvedColumn, comments: Mapping[str, str]) -> Value | None:
        comment = comments.get(name_key(column.name), "")
        # Model comments mostly come from `persist_docs`, so they must not restore a description deleted from the YAML.
        if not is_placeholder(comment) and (self.graph.nodes[column.node].source or not column.listed):
            return Value(escaped(comment), column.node, column.name, "comment")
        draft = self._drafts.get((column.node, column.name))
        return Value(draft, column.node, column.name, "draft") if draft else None

    def _inherit(self, column: ResolvedColumn) -> None:
        settings, rules = column.settings, self._rules
        inputs = inputs_of(column, self.by_node, rules.matcher)
        named = named_origin(column, self.graph, self.by_node, rules.matcher) if settings.names_origin else None
        by_name = bool(self.lineage.traces[column.node].problem) or settings.inherit_by == "name"
        rules.describe(column, inputs, named, by_name=by_name)
        inherits_from: Upstream
        if named:
            inherits_from = [(named, "named")]
        elif by_name:
            generations = rules.name_index.by_generation(column.node, rules.matcher.matches(column.name, settings))
            inherits_from = [(other, "name") for other in next(generations, ())]
        else:
            inherits_from = [
                (one.column, EDGE_RULES[one.kind])
                for one in inputs
                if one.kind == Kind.SAME or (one.kind == Kind.PICKED and one.keeps_name)
            ]
        self._tags_meta.label(column, inherits_from, rules.row(column) if rules.dictionary.rows else None)

    def _columns(self, node_id: str) -> Columns:
        """Pair the node's columns with their YAML items, first by the stored name and then ignoring letter case."""
        node, project = self.graph.nodes[node_id], self.graph.project_of[node_id]
        settings, traced = project.settings_of(node), self.lineage.traces[node_id].columns
        waiting = {column.name: column for column in self.lineage.listed[node_id]}
        paired: dict[str, YamlColumn] = {}
        names = {column.name for column in traced}
        for spelt, listed in list(waiting.items()):
            is_quoted = listed.data.get("quote") or spelt != listed.data["name"]
            stored = spelt if is_quoted else stored_name(spelt, project.manifest.adapter)
            if stored in names and (stored not in paired):
                paired[stored] = waiting.pop(spelt)
        folded = {name_key(name): name for name in sorted(names - paired.keys())} if waiting else {}
        for spelt in list(waiting):
            if name := folded.pop(name_key(spelt), None):
                paired[name] = waiting.pop(spelt)
        columns = Columns()
        pairs = [(column.name, column, paired.get(column.name)) for column in traced]
        for name, column, entry in (*pairs, *((name, None, listed) for name, listed in waiting.items())):
            own = settings
            if entry and entry.meta:
                own = column_settings(settings, entry.meta, f"{node.label}.{name}", self._warn)
            columns.setdefault(name, ResolvedColumn(node_id, name, own, column, entry, progenitor=node_id))
        return columns


def _follow_shared_item(column: ResolvedColumn, shared: YamlColumn, copies: Copies) -> None:
    def is_left_behind(held: Value, fact: str) -> bool:
        return held.rule == "own" and fact not in shared.facts and copies.is_repeat(column, fact)

    def own(value: object) -> Value:
        return Value(value, column.node, column.name)

    settings, text = column.settings, column.description
    if text and shared.description and is_left_behind(text, text_fact(text.value)):
        column.description, column.outdated = own(shared.description), True
    for tag, held in list(column.tags.items()):
        if not settings.is_sensitive(tag) and is_left_behind(held, tag_fact(tag)):
            column.removed_tags += (tag,)
            del column.tags[tag]
    settled = {tag.lower() for tag in (*column.tags, *settings.drop_tags)}
    column.tags |= {tag: own(tag) for tag in shared.tags if settings.is_sensitive(tag) and tag.lower() not in settled}
    for key, held in list(column.meta.items()):
        if not marks_sensitive(key, held.value, settings) and is_left_behind(held, meta_fact(key, held.value)):
            if key in shared.meta:
                column.meta[key] = own(shared.meta[key])
            else:
                column.removed_meta += (key,)
                del column.meta[key]
    for key, value in shared.meta.items():
        if marks_sensitive(key, value, settings):
            column.meta.setdefault(key, own(value))
