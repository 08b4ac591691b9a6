"""What every command asks about a graph's columns: what each inherits, and whether it is gone."""

from collections.abc import Collection
from functools import cache, cached_property

from osmo.errors import OsmoError
from osmo.graph.graph import Graph
from osmo.graph.upstream import UpstreamIndex
from osmo.inheritance.computed import Computed
from osmo.inheritance.copies import Copies
from osmo.inheritance.descriptions import DescriptionRules
from osmo.inheritance.dictionary import Dictionary, Row, read_dictionary
from osmo.inheritance.glossary import Glossary
from osmo.inheritance.matchers import Matcher, builtin_matchers
from osmo.inheritance.name_index import NameIndex
from osmo.inheritance.resolution import Drafts, Resolution
from osmo.inheritance.sensitive import Returning, returning_data
from osmo.inheritance.values import Columns, Knowledge, ResolvedColumn
from osmo.inheritance.wording import Wording
from osmo.knowledge.names import Names
from osmo.lineage.build import CurrentLineage
from osmo.lineage.lineage import Lineage
from osmo.lineage.past import Revision
from osmo.plugins import Plugins
from osmo.progress import Progress


class Resolver:
    def __init__(self, graph: Graph, lineage: CurrentLineage, progress: Progress) -> None:
        self.graph, self.lineage = graph, lineage
        self.order = [node for node in graph.order if node in lineage.traces]
        self.wording = Wording(graph)
        self.dictionary = read_dictionary(graph, progress)
        self.copies = Copies(graph, lineage, self._former_columns)
        self.plugins = Plugins(*builtin_matchers())
        names = {column.name for trace in lineage.traces.values() for column in trace.columns}
        names.update(column.name for columns in lineage.listed.values() for column in columns)
        names.update(row.column for row in self.dictionary.rows.values())
        self.matcher = Matcher(Names(names), self.plugins)
        self._notice_stray_rows(progress)
        self._disowned: Collection[tuple[str, str]] = ()
        self._former = cache(self._start_former)
        self._listed_by_sources = UpstreamIndex(graph, self._only_in_yaml)

    def resolve(self, *, glossary: bool | None = None, drafts: Drafts | None = None) -> Knowledge:
        """`glossary` overrides the project's setting."""
        is_set = self.graph.projects[0].settings.glossary
        if not (is_set if glossary is None else glossary):
            return self._pass(None, drafts) if drafts else self._plain
        # A run that only counts what the glossary would fill is spared the search for its stale copies.
        copies = self.copies if is_set else None
        return self._pass(Glossary(self.graph, self.lineage, self._plain, self.matcher, self.wording, copies), drafts)

    def disown(self, columns: Collection[tuple[str, str]]) -> None:
        """Treat the descriptions of these (node, column) as copies, so that inherited text may replace them."""
        self._disowned = columns
        vars(self).pop("_plain", None)

    def is_gone(self, column: ResolvedColumn) -> bool:
        """Only if its node's columns are all known, and no Jinja branch here or upstream gives it."""
        node = column.node
        if column.traced or column.in_other_branch or not self.lineage.traces[node].complete:
            return False
        # Offline, a star may still pass on a column that a source's YAML knows and an old catalog does not.
        if not self.lineage.catalogs[self.graph.project_of[node]].current and self._listed_by_sources.has(
            node, column.name.lower()
        ):
            return False
        return not self.lineage.branches.may_give(node, column.name)

    def can_hold_text(self, column: ResolvedColumn) -> bool:
        """Whether a description for this column would be written."""
        node, project, settings = self.graph.nodes[column.node], self.graph.project_of[column.node], column.settings
        is_gone = not column.traced and self.lineage.traces[node.id].complete
        if is_gone or not project.owns(node) or "{" in column.name or settings.ignores(column.name):
            return False
        return bool(column.listed) or not (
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
                settings = self.graph.project_of[node].settings_of(self.graph.nodes[node])
                names = self.matcher.namesakes(row.column, settings)
                fits[row] = fits.get(row) or any(column.name in names for column in trace.columns)
        if strays := [row for row, fit in fits.items() if not fit]:
            row = strays[0]
            more = f" {len(strays) - 1} more rows name no column." if len(strays) > 1 else ""
            progress.notice(f"{self.dictionary.file}:{row.line}: {row.model} has no column '{row.column}'.{more}")

    def _only_in_yaml(self, node: str) -> set[str]:
        if not self.graph.nodes[node].source:
            return set()
        listed = {column.name.lower() for column in self.lineage.listed[node]}
        return listed.difference(column.name.lower() for column in self.lineage.traces[node].columns)

    @cached_property
    def _plain(self) -> Knowledge:
        return self._pass(None, None)

    @cached_property
    def _computed(self) -> Computed:
        return _computed(self.order, self.lineage, self.dictionary)

    def _pass(self, glossary: Glossary | None, drafts: Drafts | None) -> Knowledge:
        computed = self._computed if glossary or self.dictionary.rows else None
        returning: Returning = {}
        while True:
            rules = self._rules(
                self.graph, self.lineage, self.wording, self.dictionary, glossary, computed, self.copies
            )
            resolution = Resolution(rules, self.lineage.branches, drafts or {}, returning)
            resolution.add(self.order)
            earlier, returning = returning, returning_data(self.graph, resolution.knowledge)
            if _labels(returning) <= _labels(earlier):
                return resolution.knowledge

    def _rules(
        self,
        graph: Graph,
        lineage: Lineage,
        wording: Wording,
        dictionary: Dictionary,
        glossary: Glossary | None,
        computed: Computed | None,
        copies: Copies | None,
    ) -> DescriptionRules:
        disowned = self._disowned if copies else ()
        namesakes = NameIndex(graph)
        return DescriptionRules(
            graph, lineage, {}, wording, self.matcher, namesakes, dictionary, glossary, computed, copies, disowned
        )

    def _former_columns(self, revision: Revision, node: str) -> Columns:
        """Settings or a dictionary that were faulty at that revision offered nothing."""
        try:
            resolution = self._former(revision)
            if node not in resolution.knowledge:
                revision.trace(node)
                waiting = {node, *revision.graph.ancestors([node])} - resolution.knowledge.keys()
                resolution.add(sorted(waiting, key=revision.graph.rank.__getitem__))
        except OsmoError:
            return Columns()
        return resolution.knowledge[node]

    def _start_former(self, revision: Revision) -> Resolution:
        graph, lineage, wording = revision.graph, revision.lineage, Wording(revision.graph)
        dictionary, has_glossary = read_dictionary(graph, None), graph.projects[0].settings.glossary
        glossary = computed = None
        if has_glossary or dictionary.rows:
            # These two look beyond a node's ancestors.
            for node in graph.order:
                revision.trace(node)
            computed = _computed(graph.order, lineage, dictionary)
        if has_glossary:
            plain = Resolution(self._rules(graph, lineage, wording, dictionary, None, computed, None), None, {})
            plain.add(graph.order)
            glossary = Glossary(graph, lineage, plain.knowledge, self.matcher, wording, None)
        return Resolution(self._rules(graph, lineage, wording, dictionary, glossary, computed, None), None, {})


def _labels(returning: Returning) -> set[tuple[str, str, str]]:
    return {
        (node, one.name, label) for node, held in returning.items() for one in held for label in one.sensitive_labels
    }


def _computed(order: list[str], lineage: Lineage, dictionary: Dictionary) -> Computed:
    described = [column.name for columns in lineage.listed.values() for column in columns if column.description]
    return Computed(order, lineage, [*described, *(row.column for row in dictionary.rows.values())])
