"""The index of every place that names a column. Each part is built when it is first needed."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import cache, cached_property, partial

from osmo.compile.compiler import Branches, KnownColumns
from osmo.lineage.build import CurrentLineage
from osmo.lineage.lineage import sql_name
from osmo.lineage.trace import Relation, Trace
from osmo.lineage.trace_cache import Job, Tracer
from osmo.project.manifest import RelationKey
from osmo.project.project import Project
from osmo.references.configs import config_mentions
from osmo.references.data_tests import as_jinja
from osmo.references.entries import EntryReader
from osmo.references.mention import Mention
from osmo.references.model_calls import NodeFinder, call_of, calls_in
from osmo.references.query import Query, disabled_queries, made_up_node, query_of, unbuilt_queries
from osmo.references.semantic import semantic_mentions
from osmo.references.unit_tests import unit_test_mentions


class References:
    def __init__(self, lineage: CurrentLineage) -> None:
        self.lineage, self.graph, self.finder = lineage, lineage.graph, NodeFinder(lineage.graph)
        self.query = cache(lambda node: query_of(self.graph.project_of[node], self.graph.nodes[node]))
        self.entry = cache(lambda node: EntryReader(lineage, self.finder, self.graph.nodes[node]))

    def written_in(self, node: str) -> Iterator[Mention]:
        """Yield the mentions in a node's entry and configs, whichever node's columns they name."""
        yield from self.entry(node).mentions()
        yield from config_mentions(self.graph.project_of[node], self.graph.nodes[node])

    @cached_property
    def outside_entries(self) -> list[Mention]:
        """Return the mentions in unit tests and semantic models."""
        files = [(project, file) for project in self.graph.projects for file in project.schemas.data]
        return [
            mention
            for project, file in files
            for find in (unit_test_mentions, semantic_mentions)
            for mention in find(project, file, self.finder)
        ]

    def mentioning(self, word: str) -> dict[str, list[Mention]]:
        """Map each node to the mentions of its columns that contain a word."""
        word, found = word.lower(), defaultdict(list)
        written = (mention for node in self._holding(word) for mention in self.written_in(node))
        for mention in (*written, *self.outside_entries):
            if word in mention.text.lower():
                found[mention.node].append(mention)
        return found

    def referring_to(self, nodes: Collection[str]) -> set[str]:
        """Return the nodes whose entries may name one of these in a `ref` or `source` call."""
        names, found = {self.graph.nodes[node].name for node in nodes}, set()
        for project in self.graph.projects:
            texts = ((file, project.listing.text(file)) for file in project.schemas.data)
            files = {file for file, text in texts if any(call.name in names for call in calls_in(text))}
            entries = ((node.id, project.entry(node)) for node in project.manifest.nodes.values())
            found |= {node for node, entry in entries if entry and entry.file in files}
        return found

    @cached_property
    def unbuilt(self) -> list[Query]:
        return [query for project in self.graph.projects for query in unbuilt_queries(project, self.finder)]

    @cached_property
    def disabled(self) -> list[Query]:
        return [query for project in self.graph.projects for query in disabled_queries(project, self.finder)]

    def custom_tests(self, node_id: str, word: str = "") -> Iterator[Query]:
        """Yield a node's generic tests whose arguments osmo does not know, or only those that may read a word."""
        node, project = self.graph.nodes[node_id], self.graph.project_of[node_id]
        for number, (test, owner, column) in enumerate(self.entry(node_id).tests()):
            if test.is_known:
                continue
            arguments = {key: value for key, (_, value) in test.arguments.items() if key != "column_name"}
            if not (
                word in f"{arguments} {project.macros.source(f'test_{test.short_name}')}".lower() if word else arguments
            ):
                continue
            tested = ((*column.at, "name"), str(column.data["name"])) if column else None
            code, lines = as_jinja(test, call_of(node), tested)
            entry = project.entry(node)
            assert entry
            made_up = made_up_node(project, f"{node_id} test {number}", entry.package, code, self.finder)
            yield Query(made_up, owner, project, entry.file, lines=lines, arguments=arguments)

    def relations(self, query: Query) -> Sequence[Relation]:
        if query.node.id in self.graph.nodes:
            return self.lineage.readable(query.node.id)
        return [self.relation(parent) for parent in query.node.parents if parent in self.graph.nodes]

    def relation(self, node: str) -> Relation:
        return self.lineage.relations.get(node) or Relation(node, sql_name(self.graph.nodes[node]), (), False)

    def known_columns(self, query: Query, key: RelationKey) -> KnownColumns:
        """Answer a macro that asks for a relation's columns."""
        nodes = (query.node.id, *query.node.parents)
        reader = next((one for one in nodes if self.graph.project_of.get(one) is query.project), None)
        return self.lineage.known_columns(reader, key, any_node=True) if reader else KnownColumns((), False)

    def branches(self, query: Query) -> Branches:
        """Return a query's SQL in all its branches, from the cache if possible."""
        node = self.graph.nodes.get(query.node.id, query.node)
        if node.id in self.lineage.sql and not node.may_branch and "data" not in node.uses:
            return Branches([self.lineage.sql[node.id]], True)
        return self.lineage.compilers[query.project].buildable(node, partial(self.known_columns, query))

    def traces(self, query: Query) -> list[Trace]:
        """Trace a query in all its branches, apart from a model's own SQL, which the lineage has."""
        own, relations = self.lineage.sql.get(query.node.id), self.relations(query)
        others = (sql for sql in self.branches(query).sql if sql.strip() and sql != own)
        return [self.trace(query.project, f"{query.node.id} {n}", sql, relations) for n, sql in enumerate(others)]

    def trace(self, project: Project, name: str, sql: str, relations: Sequence[Relation]) -> Trace:
        """`name` is the result's place in the cache."""
        return self._tracer.trace_now([Job(name, sql, project.manifest.adapter, tuple(relations))])[0]

    @cached_property
    def _tracer(self) -> Tracer:
        return Tracer(self.lineage.cache.table("reference-lineage", Trace))

    def _holding(self, word: str) -> Iterator[str]:
        """Yield the nodes whose entry or configs may contain a word. Reading all of them takes much longer."""
        for project in self.graph.projects:
            is_anywhere = word in repr(project.config.data).lower()
            files = {file for file in project.schemas.data if word in project.listing.text(file).lower()}
            for node in project.manifest.nodes.values():
                entry = project.entry(node)
                is_there = is_anywhere or (entry and entry.file in files) or word in repr(node.config).lower()
                if is_there and self.graph.project_of[node.id] is project:
                    yield node.id
