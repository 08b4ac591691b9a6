"""Tell an inherited copy from a value that an author wrote. Without one of two kinds of evidence, a value is kept.

1. osmo wrote the value in this checkout, and it has not been edited since.
2. The column would have inherited that value in the commit that added it, or at the base if it was already there.

A "fact" is a description, tag or meta value in the form of a string that can be compared.
"""

from collections.abc import Callable, Iterator
from functools import cache, cached_property

from osmo.cache import digest
from osmo.graph.graph import UpstreamIndex
from osmo.inheritance.dictionary import DICTIONARY, former_facts
from osmo.inheritance.scope import OutOfScope
from osmo.inheritance.values import Columns, ColumnsByNode, ResolvedColumn, Value
from osmo.lineage.build import CurrentLineage
from osmo.lineage.lineage import Lineage
from osmo.lineage.past import Revision
from osmo.lineage.trace import Column, Kind
from osmo.project.doc_blocks import DOC_CALL
from osmo.project.entry_history import Key
from osmo.project.project import Project
from osmo.project.record import Copy
from osmo.project.spelling import name_key
from osmo.project.yaml_columns import item_name, meta_fact, tag_fact, text_fact

Place = tuple[str, str]


class Copies:
    def __init__(self, lineage: CurrentLineage, project: Project, resolve: Callable[[Revision, str], Columns]) -> None:
        """`project` owns the dictionary. `resolve` returns a node's columns at a revision, by the rules alone."""
        self._graph, self._past, self._project, self._resolve = lineage.graph, lineage.past, project, resolve
        self.routes = Routes(lineage)
        self._former_routes = cache(lambda revision: Routes(revision.lineage))
        self._former_nodes = cache(_nodes_by_entry)
        self._listed_upstream = UpstreamIndex(
            lineage.graph, lambda node: (fact for one in lineage.listed[node] for fact in one.facts)
        )

    def stale(self, column: ResolvedColumn, fact: str) -> Copy | None:
        """Return the evidence that a value which is no longer inherited is a copy. Read git only after a change."""
        project, listed = self._graph.project_of[column.node], column.listed
        key = project.entry_key(self._graph.nodes[column.node])
        if not listed or not key or not column.settings.inherit or self.is_repeated(column):
            return None
        recorded = self._recorded(project, key, listed.written_name, fact)
        # Without the dictionary, the first column that it filled is the origin, and only git knows which that is.
        if not self._has_changes or (recorded and (recorded.node != DICTIONARY or self._project.settings.dictionary)):
            return recorded
        first = self._past.entries(project).since(key, listed.written_name, fact) if project.history.steps else None
        if first is None or not self._may_be_stale(column, key, fact, first):
            return recorded
        return self._committed(project, key, listed.written_name, fact, first) or recorded

    def find(self, project: Project, key: Key, column: str, fact: str) -> Copy | None:
        """Return the evidence that any value is a copy, by its names in the YAML. The column or model may be gone."""
        if recorded := self._recorded(project, key, column, fact):
            return recorded
        first = (
            self._past.entries(project).since(key, column, fact)
            if self._has_changes and project.history.steps
            else None
        )
        return None if first is None else self._committed(project, key, column, fact, first)

    def is_repeat(self, column: ResolvedColumn, fact: str) -> bool:
        """Return whether a version's own item copied this value, along with all the others, from the shared item."""
        node, project = self._graph.nodes[column.node], self._graph.project_of[column.node]
        key, item = project.entry_key(node), item_name(column.name, node.version)
        if not key or self.is_repeated(column):
            return False
        if self._recorded(project, key, item, fact):
            return True
        entries = self._past.entries(project)
        first = entries.since(key, item, fact) if project.history.steps else None
        if first is None:
            return False
        shared = entries.facts_at(key, item_name(column.name, ""), first)
        # If the item has no inherited values besides these, a person put them there to keep them for this version.
        return fact in shared and shared < entries.facts_at(key, item, first)

    def evidence(self, value: Value) -> Copy:
        """Return the record to keep for a value that is being written."""
        return Copy(value.origin.node, value.origin.column, value.rule, self.routes.of(value.node, value.column))

    def has_other_route(self, column: ResolvedColumn, copy: Copy) -> bool:
        """Return whether the SQL between the sources and a column is known to have changed since the copy was made."""
        route = self.routes.of(column.node, column.name)
        return bool(route and copy.route) and route != copy.route

    def is_repeated(self, column: ResolvedColumn) -> bool:
        """Return whether the column is listed twice or under a repeated key, which makes its YAML ambiguous."""
        project, listed = self._graph.project_of[column.node], column.listed
        entry = project.entry(self._graph.nodes[column.node]) if project.schemas.repeated else None
        return bool(listed and (listed.duplicates or (entry and project.schemas.repeats_key(entry.file, listed.at))))

    def _recorded(self, project: Project, key: Key, column: str, fact: str) -> Copy | None:
        copies = project.record.of(key[1:]).copies.get(name_key(column))
        return copies.get(digest(fact)) if copies else None

    def _may_be_stale(self, column: ResolvedColumn, key: Key, fact: str, first: int) -> bool:
        if fact in self._dropped:
            return True
        lineage = self._graph.ancestry[column.node] | 1 << self._graph.rank[column.node]
        if lineage & self._edited_entries and self._listed_upstream.has(column.node, fact):
            return True
        if not self._past.may_have_other_code(column.node):
            return False
        revision = self._past.at(self._graph.project_of[column.node], first)
        former = self._former_node(revision, key, column.node)
        if not former or not column.listed:
            return False
        revision.trace(former)
        return self._former_routes(revision).of(former, column.listed.written_name) != self.routes.of(
            column.node, column.name
        )

    def _committed(self, project: Project, key: Key, column: str, fact: str, first: int) -> Copy | None:
        """Look for evidence in git. The value may also have become inheritable later, from an origin that had it."""
        last = self._past.entries(project).dropped.get(fact, first)
        for place in dict.fromkeys((first, max(first, last))):
            revision = self._past.at(project, place)
            for node in self._former_nodes(revision).get(key, ()):
                revision.trace(node)
                # A column that the SQL did not give inherited nothing, which saves resolving all its ancestors.
                is_gone = revision.lineage.traces[node].complete and name_key(column) not in revision.lineage.columns(
                    node
                )
                resolved = None if is_gone else self._resolve(revision, node).find(column)
                value = resolved and _copied(resolved, fact)
                if value and (place == first or self._had_it(revision, value.origin, fact, first)):
                    return Copy(
                        value.origin.node,
                        value.origin.column,
                        value.rule,
                        self._former_routes(revision).of(node, column),
                    )
        return None

    def _had_it(self, revision: Revision, origin: Value, fact: str, place: int) -> bool:
        then = revision.graph.project_of.get(origin.node)
        key = then and then.entry_key(revision.graph.nodes[origin.node])
        now = next((now for now, former in revision.projects.items() if former is then), None)
        return bool(now and key and fact in self._past.entries(now).facts_at(key, origin.column, place))

    def _former_node(self, revision: Revision, key: Key, node: str) -> str | None:
        return node if node in revision.graph.nodes else next(iter(self._former_nodes(revision).get(key, ())), None)

    @cached_property
    def _has_changes(self) -> bool:
        return any(any(project.history.steps) for project in self._graph.projects)

    @cached_property
    def _dropped(self) -> set[str]:
        """Return every value that was removed from a column, a doc block or the dictionary since the base."""
        facts = {fact for project in self._graph.projects for fact in self._past.entries(project).dropped}
        return facts | former_facts(self._project)

    @cached_property
    def _edited_entries(self) -> int:
        graph = self._graph
        edited = {key for project in graph.projects for key in self._past.entries(project).versions}
        return graph.mask(
            n.id for n in graph.nodes.values() if edited and graph.project_of[n.id].entry_key(n) in edited
        )


def values_of(column: ResolvedColumn) -> Iterator[tuple[str, Value]]:
    if column.description:
        yield text_fact(column.description.value), column.description
    yield from ((tag_fact(tag), value) for tag, value in column.tags.items())
    yield from ((meta_fact(key, value.value), value) for key, value in column.meta.items())


def origin_text(copy: Copy, by_node: ColumnsByNode) -> Value | None:
    origin = by_node[copy.node].find(copy.column) if copy.node in by_node else None
    if origin and not origin.is_resolved:
        raise OutOfScope
    return origin.description if origin else None


def _copied(column: ResolvedColumn, fact: str) -> Value | None:
    value = dict(values_of(column)).get(fact)
    if not value or not value.parent or not column.listed or fact not in column.listed.facts:
        return None
    # An author who calls a different doc block than the origin does has chosen it, even if its text was the same.
    calls = DOC_CALL.findall(value.value) if value is column.description else []
    return value if not calls or calls == DOC_CALL.findall(value.parent.value) else None


def _nodes_by_entry(revision: Revision) -> dict[Key, list[str]]:
    nodes: dict[Key, list[str]] = {}
    for node in revision.graph.nodes.values():
        if key := revision.graph.project_of[node.id].entry_key(node):
            nodes.setdefault(key, []).append(node.id)
    return nodes


class Routes:
    def __init__(self, lineage: Lineage) -> None:
        self._lineage, self._traces = lineage, lineage.traces
        self._digests: dict[Place, str] = {}

    def of(self, node: str, column: str) -> str:
        """Return a digest of the SQL between the sources and a column, or "" if part of it could not be traced."""
        # This is a loop because a chain of models may be deeper than Python's stack.
        waiting, entered = [(node, name_key(column))], set()
        while waiting:
            place = waiting[-1]
            traced = self._column(*place)
            inputs = [(edge.node, name_key(edge.column)) for edge in traced.inputs] if traced else []
            if place not in entered and (unknown := [one for one in inputs if one not in self._digests]):
                entered.add(place)
                waiting += [one for one in unknown if one not in entered]
            else:
                self._digests[waiting.pop()] = self._digest(
                    place, traced, [self._digests.get(one, "") for one in inputs]
                )
        return self._digests[node, name_key(column)]

    def _digest(self, place: Place, traced: Column | None, inputs: list[str]) -> str:
        trace = self._traces.get(place[0])
        if not trace or trace.problem or (traced and traced.problem) or not all(inputs):
            return ""
        # SQL that reads a missing column is broken, so it is not yet evidence of where the value comes from.
        if trace.complete and not self._column(place[0], place[1].partition(".")[0]) and not traced:
            return ""
        if not traced or not inputs:
            return digest(place, traced and traced.route)[:12]
        kinds = [edge.kind for edge in traced.inputs]
        return inputs[0] if kinds == [Kind.SAME] and not traced.route else digest(inputs, kinds, traced.route)[:12]

    def _column(self, node: str, name: str) -> Column | None:
        return self._lineage.columns(node).get(name) if node in self._traces else None
