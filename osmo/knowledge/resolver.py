"""Resolve every column, parents first, so that children see what their parents ended up with."""

from collections.abc import Collection, Mapping
from functools import cached_property

from osmo.graph.graph import Graph
from osmo.knowledge.computed import Computed
from osmo.knowledge.descriptions import Describer
from osmo.knowledge.dictionary import Row, read_dictionary
from osmo.knowledge.glossary import Glossary
from osmo.knowledge.history import History
from osmo.knowledge.inputs import inputs_of, named_origin
from osmo.knowledge.labels import Carriers, Labeller
from osmo.knowledge.matchers import Matcher, builtin_matchers
from osmo.knowledge.names import Names
from osmo.knowledge.namesakes import Namesakes
from osmo.knowledge.values import WAYS, Columns, Knowledge, Known, Value
from osmo.knowledge.wording import Wording
from osmo.lineage.lineage import Lineage
from osmo.lineage.trace import Kind
from osmo.plugins import Plugins
from osmo.progress import Progress
from osmo.project.blocks import escaped
from osmo.project.listed import PLACEHOLDERS, ListedColumn
from osmo.project.spelling import stored_name
from osmo.settings.layers import column_settings

# Texts for columns that nothing else describes, by (node, column).
Drafts = Mapping[tuple[str, str], str]


class Resolver:
    def __init__(self, graph: Graph, lineage: Lineage, progress: Progress) -> None:
        self.graph, self.lineage = graph, lineage
        self.order = [node for node in graph.order if node in lineage.traces]
        self.wording = Wording(graph)
        self.dictionary = read_dictionary(graph, progress)
        self.history = History(graph, self.wording, self.dictionary)
        self.plugins = Plugins(*builtin_matchers())
        names = {column.name for trace in lineage.traces.values() for column in trace.columns}
        names.update(column.name for columns in lineage.listed.values() for column in columns)
        names.update(row.column for row in self.dictionary.rows.values())
        self.matcher = Matcher(Names(names), self.plugins)
        self._notice_stray_rows(progress)
        self._disowned: Collection[tuple[str, str]] = ()

    def resolve(self, *, glossary: bool | None = None, drafts: Drafts | None = None) -> Knowledge:
        """`glossary` overrides the project's setting."""
        if not (self.graph.projects[0].settings.glossary if glossary is None else glossary):
            return self._pass(None, drafts) if drafts else self._plain
        # A run that only counts what the glossary would fill is spared the reading of history.
        history = self.history if any(project.settings.glossary for project in self.graph.projects) else None
        return self._pass(Glossary(self.graph, self.lineage, self._plain, self.matcher, self.wording, history), drafts)

    def disown(self, columns: Collection[tuple[str, str]]) -> None:
        """From now on, the texts of these (node, column) are nobody's own words."""
        self._disowned = columns
        vars(self).pop("_plain", None)

    def can_hold_text(self, known: Known) -> bool:
        """Whether a description for this column would be written."""
        node, project, settings = self.graph.nodes[known.node], self.graph.homes[known.node], known.settings
        is_gone = not known.traced and self.lineage.traces[node.id].complete
        if is_gone or not project.owns(node) or "{" in known.name or settings.ignores(known.name):
            return False
        return bool(known.listed) or not (
            settings.skip_add_columns
            or (node.source and settings.skip_add_source_columns)
            or node.has_fixed_columns
            or (node.ephemeral and not project.entry(node))
        )

    def _notice_stray_rows(self, progress: Progress) -> None:
        """Tell of dictionary rows that name a model, and a column that it does not have."""
        fits: dict[Row, bool] = {}
        for (node, _), row in self.dictionary.rows.items():
            trace = self.lineage.traces.get(node)
            if trace and trace.complete:
                settings = self.graph.homes[node].settings_of(self.graph.nodes[node])
                names = self.matcher.namesakes(row.column, settings)
                fits[row] = fits.get(row) or any(column.name in names for column in trace.columns)
        if strays := [row for row, fit in fits.items() if not fit]:
            row = strays[0]
            more = f" {len(strays) - 1} more rows name no column." if len(strays) > 1 else ""
            progress.notice(f"{self.dictionary.file}:{row.line}: {row.model} has no column '{row.column}'.{more}")

    @cached_property
    def _plain(self) -> Knowledge:
        return self._pass(None, None)

    @cached_property
    def _computed(self) -> Computed:
        described = [
            column.name for columns in self.lineage.listed.values() for column in columns if column.description
        ]
        return Computed(self.order, self.lineage, [*described, *(row.column for row in self.dictionary.rows.values())])

    def _pass(self, glossary: Glossary | None, drafts: Drafts | None) -> Knowledge:
        knowledge: Knowledge = {}
        namesakes = Namesakes(self.graph)
        computed = self._computed if glossary or self.dictionary.rows else None
        describer = Describer(
            self.wording, self.matcher, namesakes, self.history, self.dictionary, glossary, computed, self._disowned
        )
        labeller = Labeller(self.graph, self.wording, self.history)
        for node in self.order:
            columns, trace = self._columns(node), self.lineage.traces[node]
            table = self.lineage.table(self.graph, node)
            comments = {name.lower(): comment for name, comment in table.comments.items()} if table else {}
            for known in columns.values():
                if known.settings.inherit and (known.traced or not trace.complete):
                    self._inherit(known, knowledge, describer, labeller)
                else:
                    labeller.label(known, (), (), None)
                    if known.listed and known.listed.description:
                        known.description = Value(known.listed.description, node, known.name)
                if not known.description and (drafts or comments):
                    known.description = self._last_resort(known, comments, drafts or {})
            knowledge[node] = columns
            namesakes.add(node, columns, complete=self.lineage.is_closed(self.graph, node))
        return knowledge

    def _last_resort(self, known: Known, comments: Mapping[str, str], drafts: Drafts) -> Value | None:
        comment = comments.get(known.name.lower(), "")
        # A model's comments are mostly what dbt persisted from the YAML, so one that was deleted there stays away.
        if comment.strip() not in PLACEHOLDERS and (self.graph.nodes[known.node].source or not known.listed):
            return Value(escaped(comment), known.node, known.name, "comment")
        draft = drafts.get((known.node, known.name))
        return Value(draft, known.node, known.name, "draft") if draft else None

    def _inherit(self, known: Known, knowledge: Knowledge, describer: Describer, labeller: Labeller) -> None:
        settings = known.settings
        inputs = inputs_of(known, knowledge, self.lineage, self.matcher)
        named = None
        if settings.origin or settings.default_progenitor or settings.column_default_progenitor:
            named = named_origin(known, self.graph, knowledge, self.matcher)
        by_name = bool(self.lineage.traces[known.node].problem) or settings.inherit_by == "name"
        describer.describe(known, inputs, named, by_name=by_name)
        carriers: Carriers
        if named:
            carriers = [(named, "named")]
        elif by_name:
            generations = describer.namesakes.by_generation(known.node, self.matcher.namesakes(known.name, settings))
            carriers = [(other, "name") for other in next(generations, ())]
        else:
            carriers = [
                (source, WAYS[kind])
                for source, kind, keeps_name in inputs
                if kind == Kind.SAME or (kind == Kind.PICKED and keeps_name)
            ]
        labeller.label(known, carriers, inputs, describer.row(known) if self.dictionary.rows else None)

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
