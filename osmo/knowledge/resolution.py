"""Resolve columns node by node, parents first, so that children see what their parents ended up with."""

from collections.abc import Iterable, Mapping

from osmo.knowledge.descriptions import Describer
from osmo.knowledge.inputs import inputs_of, named_origin
from osmo.knowledge.labels import Carriers, Labeller
from osmo.knowledge.repeats import follow_shared_item
from osmo.knowledge.sensitive import Returning, SensitiveData
from osmo.knowledge.values import WAYS, Columns, Known, Value
from osmo.lineage.branches import Branches
from osmo.lineage.trace import Kind
from osmo.project.blocks import escaped
from osmo.project.listed import ListedColumn, is_placeholder
from osmo.project.spelling import stored_name
from osmo.settings.layers import column_settings

# Texts for columns that nothing else describes, by (node, column).
Drafts = Mapping[tuple[str, str], str]


class Resolution:
    def __init__(
        self, describer: Describer, branches: Branches | None, drafts: Drafts, returning: Returning | None = None
    ) -> None:
        self._describer, self._drafts = describer, drafts
        self.graph, self.lineage, self.knowledge = describer.graph, describer.lineage, describer.knowledge
        self._labeller = Labeller(self.graph, describer.wording, describer.copies)
        self._sensitive = SensitiveData(self.graph, self.lineage, branches, self.knowledge, returning or {})

    def add(self, nodes: Iterable[str]) -> None:
        for node in nodes:
            columns, trace = self._columns(node), self.lineage.traces[node]
            self._sensitive.follow(node, columns)
            table = self.lineage.table(self.graph, node)
            comments = {name.lower(): comment for name, comment in table.comments.items()} if table else {}
            for known in columns.values():
                if known.settings.inherit and (known.traced or not trace.complete):
                    self._inherit(known)
                    if known.listed and known.listed.shared and self._describer.copies:
                        follow_shared_item(known, known.listed.shared, self._describer.copies)
                else:
                    self._labeller.label(known, (), None)
                    if known.listed and known.listed.description:
                        known.description = Value(known.listed.description, node, known.name)
                if not known.description and not known.outdated and (self._drafts or comments):
                    known.description = self._last_resort(known, comments)
            self.knowledge[node] = columns
            self._sensitive.note(node)
            self._describer.namesakes.add(node, columns, complete=self.lineage.is_closed(self.graph, node))

    def _last_resort(self, known: Known, comments: Mapping[str, str]) -> Value | None:
        comment = comments.get(known.name.lower(), "")
        # A model's comments are mostly what dbt persisted from the YAML, so one that was deleted there stays away.
        if not is_placeholder(comment) and (self.graph.nodes[known.node].source or not known.listed):
            return Value(escaped(comment), known.node, known.name, "comment")
        draft = self._drafts.get((known.node, known.name))
        return Value(draft, known.node, known.name, "draft") if draft else None

    def _inherit(self, known: Known) -> None:
        settings, describer = known.settings, self._describer
        inputs = inputs_of(known, self.knowledge, describer.matcher)
        named = None
        if settings.origin or settings.default_progenitor or settings.column_default_progenitor:
            named = named_origin(known, self.graph, self.knowledge, describer.matcher)
        by_name = bool(self.lineage.traces[known.node].problem) or settings.inherit_by == "name"
        describer.describe(known, inputs, named, by_name=by_name)
        carriers: Carriers
        if named:
            carriers = [(named, "named")]
        elif by_name:
            generations = describer.namesakes.by_generation(
                known.node, describer.matcher.namesakes(known.name, settings)
            )
            carriers = [(other, "name") for other in next(generations, ())]
        else:
            carriers = [
                (source, WAYS[kind])
                for source, kind, keeps_name in inputs
                if kind == Kind.SAME or (kind == Kind.PICKED and keeps_name)
            ]
        self._labeller.label(known, carriers, describer.row(known) if describer.dictionary.rows else None)

    def _columns(self, node_id: str) -> Columns:
        """Pair the node's columns with their entries: by the stored name, then whatever the case."""
        node, project = self.graph.nodes[node_id], self.graph.homes[node_id]
        settings, traced = project.settings_of(node), self.lineage.traces[node_id].columns
        waiting = {column.name: column for column in self.lineage.listed[node_id]}
        paired: dict[str, ListedColumn] = {}
        names = {column.name for column in traced}
        for spelt, listed in list(waiting.items()):
            is_quoted = listed.data.get("quote") or spelt != listed.data["name"]
            stored = spelt if is_quoted else stored_name(spelt, project.manifest.adapter)
            if stored in names and (stored not in paired):
                paired[stored] = waiting.pop(spelt)
        folded = {name.lower(): name for name in sorted(names - paired.keys())} if waiting else {}
        for spelt in list(waiting):
            if name := folded.pop(spelt.lower(), None):
                paired[name] = waiting.pop(spelt)
        columns = Columns()
        pairs = [(column.name, column, paired.get(column.name)) for column in traced]
        for name, column, entry in (*pairs, *((name, None, listed) for name, listed in waiting.items())):
            own = settings
            if entry and entry.meta:
                own = column_settings(settings, entry.meta, f"{node.label}.{name}", project.progress)
            columns.setdefault(name, Known(node_id, name, own, column, entry, progenitor=node_id))
        return columns
