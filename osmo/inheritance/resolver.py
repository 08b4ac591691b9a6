"""Work out what each column inherits: its description, tags and meta, and where each came from."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cache, cached_property

from msgspec.structs import replace

from osmo.errors import OsmoError
from osmo.graph.graph import Graph
from osmo.inheritance.copies import Copies
from osmo.inheritance.descriptions import DescriptionRules
from osmo.inheritance.dictionary import Dictionary, DictionaryRow, read_dictionary
from osmo.inheritance.glossary import Computed, Glossary
from osmo.inheritance.matchers import Matcher
from osmo.inheritance.name_index import NameIndex
from osmo.inheritance.node_pass import Drafts, NodePass
from osmo.inheritance.scope import OutOfScope, Scope, has_column_settings
from osmo.inheritance.sensitive import CyclicInputs, cyclic_inputs_of
from osmo.inheritance.status import ColumnStatus
from osmo.inheritance.upstream import FromBelow
from osmo.inheritance.values import Columns, ColumnsByNode, Value
from osmo.inheritance.wording import Wording
from osmo.knowledge.names import Names
from osmo.lineage.build import CurrentLineage, needed_nodes, with_versions
from osmo.lineage.lineage import Lineage
from osmo.lineage.past import Revision
from osmo.plugins import Plugins
from osmo.progress import Warn, ignore
from osmo.project.project import Project
from osmo.text import counted

Miscopied = frozenset[tuple[str, str]]


@dataclass(frozen=True, eq=False)
class Inheritance:
    lineage: CurrentLineage
    # The project whose dictionary and `glossary` setting apply.
    project: Project
    plugins: Plugins
    columns: ColumnsByNode
    wording: Wording
    dictionary: Dictionary
    copies: Copies
    miscopied: Miscopied
    _resolver: "_Resolver"

    @property
    def graph(self) -> Graph:
        return self.lineage.graph

    @cached_property
    def status(self) -> ColumnStatus:
        return ColumnStatus(self.lineage, self.columns, self.wording)

    def origin_name(self, value: Value) -> str:
        """Return the `model.column` where a description, tag or meta value was first written."""
        return f"{self.graph.label(value.author.node)}.{value.author.column}"

    def resolved_with(
        self,
        *,
        glossary: bool = False,
        upstream: bool = False,
        drafts: Drafts | None = None,
        miscopied: Collection[tuple[str, str]] = (),
    ) -> "Inheritance":
        """Resolve again with one more setting, with drafts for blank columns, or with more miscopied descriptions."""
        return self._resolver.resolve(drafts or {}, self.miscopied.union(miscopied), glossary, upstream)


def inherit(
    lineage: CurrentLineage,
    project: Project,
    plugins: Plugins,
    warn: Warn = ignore,
    only: Collection[str] | None = None,
) -> Inheritance:
    """Resolve every traced node or, for a plan, `only` these nodes and the columns that they inherit from."""
    return _Resolver(lineage, only, project, plugins, warn).resolve({}, frozenset())


class _Resolver:
    def __init__(
        self, lineage: CurrentLineage, only: Collection[str] | None, project: Project, plugins: Plugins, warn: Warn
    ) -> None:
        needed = lineage.traces if only is None else needed_nodes(lineage.graph, only)
        self._order = order = [node for node in lineage.order if node in needed]
        self._lineage, self._project, self._plugins, self._warn = lineage, project, plugins, warn
        self._wording = Wording(lineage.graph)
        self._dictionary = read_dictionary(lineage.graph, project, warn)
        self._copies = Copies(lineage, project, self._former_columns)
        names = {column.name for node in order for column in lineage.traces[node].columns}
        names.update(column.name for node in order for column in lineage.listed[node])
        names.update(row.column for row in self._dictionary.rows.values())
        self._matcher = Matcher(Names(names), plugins)
        self._scope = None
        if only is not None and not self._dictionary.rows and not has_column_settings(lineage, order):
            self._scope = Scope(lineage, order, with_versions(lineage.graph, only), self._matcher)
        self._former, self._plain = cache(self._start_former), cache(lambda miscopied: self._pass(None, {}, miscopied))
        self._warn_of_unmatched_rows()

    def resolve(
        self, drafts: Drafts, miscopied: Miscopied, with_glossary: bool = False, upstream: bool = False
    ) -> Inheritance:
        is_set, glossary = self._project.settings.glossary, None
        if is_set or with_glossary:
            # A run that only counts what the glossary would fill skips the search for its stale copies.
            copies = self._copies if is_set else None
            glossary = Glossary(self._lineage, self._plain(miscopied), self._matcher, self._wording, copies)
        below = None
        if upstream or self._project.settings.upstream:
            below = FromBelow(self._lineage, self._plain(miscopied), self._matcher, self._wording)
        is_plain = not (glossary or drafts or below)
        columns = self._plain(miscopied) if is_plain else self._pass(glossary, drafts, miscopied, below)
        shared = self._wording, self._dictionary, self._copies
        return Inheritance(self._lineage, self._project, self._plugins, columns, *shared, miscopied, self)

    def _pass(
        self, glossary: Glossary | None, drafts: Drafts, miscopied: Miscopied, below: FromBelow | None = None
    ) -> ColumnsByNode:
        """Resolve all nodes. Sensitive data can flow around a cycle, so repeat until it reaches no more columns."""
        cyclic: CyclicInputs = {}
        while True:
            rules = self._rules(self._wording, self._lineage, self._dictionary, glossary)
            rules = replace(rules, copies=self._copies, miscopied=miscopied, below=below)
            node_pass = NodePass(rules, self._lineage.branches, drafts, cyclic, self._warn)
            try:
                node_pass.add(self._order, self._scope)
            except OutOfScope:
                self._scope = None
                continue
            earlier, cyclic = cyclic, cyclic_inputs_of(self._lineage.graph, node_pass.by_node)
            if _labels(cyclic) <= _labels(earlier):
                return node_pass.by_node

    def _rules(
        self, wording: Wording, lineage: Lineage, dictionary: Dictionary, glossary: Glossary | None
    ) -> DescriptionRules:
        computed = _computed(lineage, dictionary) if glossary or dictionary.rows else None
        index, is_set = NameIndex(lineage.graph), self._project.settings.glossary
        return DescriptionRules(lineage, {}, wording, self._matcher, index, dictionary, glossary, computed, is_set)

    def _former_columns(self, revision: Revision, node: str) -> Columns:
        """Resolve a node at an earlier revision. If its settings or dictionary were invalid, return no columns."""
        try:
            node_pass = self._former(revision)
            if node not in node_pass.by_node:
                revision.trace(node)
                waiting = {node, *revision.graph.ancestors([node])} - node_pass.by_node.keys()
                node_pass.add(sorted(waiting, key=revision.graph.rank.__getitem__))
        except OsmoError:
            return Columns()
        return node_pass.by_node[node]

    def _start_former(self, revision: Revision) -> NodePass:
        graph, lineage, wording = revision.graph, revision.lineage, Wording(revision.graph)
        dictionary, has_glossary = (
            read_dictionary(graph, revision.projects[self._project], ignore),
            self._project.settings.glossary,
        )
        # The glossary and the dictionary look beyond a node's ancestors.
        for node in graph.order if has_glossary or dictionary.rows else ():
            revision.trace(node)
        node_pass = NodePass(self._rules(wording, lineage, dictionary, None), None, {}, {}, ignore)
        if not has_glossary:
            return node_pass
        node_pass.add(graph.order)
        glossary = Glossary(lineage, node_pass.by_node, self._matcher, wording, None)
        return NodePass(self._rules(wording, lineage, dictionary, glossary), None, {}, {}, ignore)

    def _warn_of_unmatched_rows(self) -> None:
        graph, fits = self._lineage.graph, dict[DictionaryRow, bool]()
        for (node, _), row in self._dictionary.rows.items():
            trace = self._lineage.traces.get(node)
            if trace and trace.complete:
                names = self._matcher.matches(row.column, graph.project_of[node].settings_of(graph.nodes[node]))
                fits[row] = fits.get(row) or any(column.name in names for column in trace.columns)
        if unmatched := [row for row, fit in fits.items() if not fit]:
            row = unmatched[0]
            more = f" The same goes for {counted(len(unmatched) - 1, 'more row')}." if len(unmatched) > 1 else ""
            self._warn(f"{self._dictionary.file}:{row.line}: {row.model} has no column '{row.column}'.{more}")


def _labels(cyclic: CyclicInputs) -> set[tuple[str, str, str]]:
    return {(node, one.name, label) for node, held in cyclic.items() for one in held for label in one.sensitive_labels}


def _computed(lineage: Lineage, dictionary: Dictionary) -> Computed:
    described = [column.name for columns in lineage.listed.values() for column in columns if column.description]
    return Computed(lineage, [*described, *(row.column for row in dictionary.rows.values())])
