"""Edit the queries that read a renamed model other than by a plain `ref`, and prove every reader."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, partial

from msgspec import structs

from osmo.compile.renderer import Renderer
from osmo.lineage.lineage import sql_name
from osmo.lineage.sql.table_names import table_places
from osmo.lineage.trace import Relation
from osmo.project.catalog import Columns
from osmo.project.former import former_project
from osmo.project.manifest import Node, RelationKey
from osmo.project.project import Project
from osmo.project.yaml_columns import YamlColumn, listed_columns
from osmo.references.index import References
from osmo.references.jinja_text import Word, find_words, word_pattern
from osmo.references.query import Query
from osmo.references.renderings import Renderings
from osmo.rename.files import Edits, spliced
from osmo.rename.model_names import ModelNames
from osmo.rename.proof import Outline, choices
from osmo.yaml_edit.document import Splice


class ModelReaders:
    def __init__(self, references: References, renamed: Sequence[Node], names: ModelNames, edits: Edits) -> None:
        """`renamed` holds each version of the model under its new name, and with its old id."""
        self._references, self._graph, self._names, self._edits = references, references.graph, names, edits
        self._after = {node.id: node for node in renamed}
        self._before = [self._graph.nodes[node.id] for node in renamed]
        self._old, self._new = self._before[0].name, renamed[0].name
        self._renderer = cache(self._renderer_after)

    def edit(self) -> None:
        for query in self._queries():
            if query.node.language == "sql" and query.start is not None:
                self._edit(query)
            elif query.node.language != "sql" and not self._ref_splices(query):
                self._edits.refuse(query.place(), f"{query.owner.name} builds the name {self._old} in Python")

    def _queries(self) -> Iterator[Query]:
        lineage, pattern = self._references.lineage, word_pattern(self._old)
        for node in self._graph.nodes.values():
            # Jinja can also find a model in `graph`, or by asking the warehouse.
            is_found = node.uses & {"graph", "warehouse"} and pattern.search(lineage.sql.get(node.id, ""))
            is_child = not self._after.keys().isdisjoint(self._graph.parents[node.id])
            if not node.source and node.id not in self._after and (is_child or is_found):
                yield self._references.query(node.id)
        yield from (one for one in self._references.unbuilt if not self._after.keys().isdisjoint(one.node.parents))

    def _edit(self, query: Query) -> None:
        code, relations = query.node.raw_code, self._references.relations(query)
        renderer = self._references.lineage.compilers[query.project].renderer
        known = self._references.branches(query) if query.node.may_branch and "data" not in query.node.uses else None
        old = Renderings(renderer, query.node, partial(self._columns_of, query), known)
        refs = self._ref_splices(query)
        if not old.has_sql:
            if not refs:
                self._edits.refuse(query.place(), f"{query.owner.name} has Jinja that osmo cannot render")
            return
        before, splices = Outline(old.plain, relations), [*refs, *self._table_splices(query, old)]
        strings = [word for word in find_words(code, word_pattern(self._old)) if word.tag_end]
        reason = ""
        for words in choices([word for word in strings if all(word.start != one.start for one in splices)]):
            chosen = [*splices, *(Splice(word.start, word.end, self._new) for word in words)]
            node = structs.replace(query.node, raw_code=spliced(code, chosen))
            new = Renderings(self._renderer(query.project), node, partial(self._columns_of, query))
            after = Outline(new.plain, list(map(self._relation, relations)))
            if self._old in new.unknown_refs:
                reason = reason or f"builds the name {self._old} in Jinja"
            elif new.complete < old.complete or after.lineage != before.lineage:
                reason = reason or f"would not read the same tables if {self._old} were called {self._new}"
            elif words and self._data(after) != self._data(before):
                reason = f"also puts the name {self._old} into its data, which would change"
            else:
                assert query.start is not None
                for start, end, text in chosen:
                    file = self._edits.of(query.project, query.file, query.place(start))
                    file.splices.add(Splice(query.start + start, query.start + end, text))
                return
        self._edits.refuse(query.place(strings[0].start if strings else 0), f"{query.owner.name} {reason}")

    def _ref_splices(self, query: Query) -> list[Splice]:
        node = query.node
        return self._names.ref_splices(query.project, node.package, node.raw_code, is_jinja=node.language == "sql")

    def _table_splices(self, query: Query, renderings: Renderings) -> Iterator[Splice]:
        """Yield the edits of a hard-coded table name, and of the table's name where it qualifies a column."""
        for node in (node for node in self._before if node.identifier != self._after[node.id].identifier):
            words = list(find_words(query.node.raw_code, word_pattern(node.identifier)))
            found: set[Word] = set()
            for rendering in renderings.with_words(words)[0] if words else ():
                places = table_places(rendering.sql, query.project.manifest.adapter, sql_name(node))
                found.update(rendering.words[place] for place in places if place in rendering.words)
            yield from (Splice(word.start, word.end, self._after[node.id].identifier) for word in found)

    def _data(self, outline: Outline) -> set[str]:
        """Return a query's strings, apart from those that hold a whole table name, as `union_relations` writes."""
        tables = [node.relation_name for node in (*self._before, *self._after.values()) if node.relation_name]
        return {text for text in outline.strings if not any(table in text for table in tables)}

    def _columns_of(self, query: Query, key: RelationKey) -> Columns:
        key = next((old.key for old in self._before if self._after[old.id].key == key), key)
        return self._references.known_columns(query, key).columns

    def _relation(self, relation: Relation) -> Relation:
        node = self._after.get(relation.node)
        return structs.replace(relation, name=sql_name(node)) if node else relation

    def _renderer_after(self, project: Project) -> Renderer:
        """Return a renderer with the edited macros and vars."""
        shared = (*project.listing.in_folders("macro"), *project.listing.having("config"))
        edited = former_project(project, self._edits.texts(project, shared))
        nodes = {key: self._after.get(key, node) for key, node in project.manifest.nodes.items()}
        edited = replace(edited, manifest=structs.replace(edited.manifest, nodes=nodes))

        def listed(node: Node) -> Sequence[YamlColumn]:
            return listed_columns(project, project.manifest.nodes[node.id])

        return Renderer(edited.manifest, edited.snapshot, self._references.lineage.cache, listed)
