"""Tell a copy from an author's own value. There are two kinds of evidence, and without either a value stays.

1. osmo wrote the value in this checkout, and it is still as written.
2. In the commit where the column got the value, or at the base if it had it already, the rules offered it that value.
"""

from collections.abc import Callable, Iterator
from functools import cache, cached_property

from osmo.cache import digest
from osmo.graph.graph import UpstreamIndex
from osmo.inheritance.dictionary import former_facts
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
        """`project` has the dictionary. `resolve` gives a node's columns by the rules alone, at a revision."""
        self._graph, self._past, self._project, self._resolve = lineage.graph, lineage.past, project, resolve
        self.routes = Routes(lineage)
        self._former_routes = cache(lambda revision: Routes(revision.lineage))
        self._former_nodes = cache(_nodes_by_entry)
        self._said_upstream = UpstreamIndex(
            lineage.graph, lambda node: (fact for one in lineage.listed[node] for fact in one.facts)
        )

    def stale(self, column: ResolvedColumn, fact: str) -> Copy | None:
        """The evidence for a value that the rules no longer offer. Git is asked only if something has changed."""
        project, listed = self._graph.project_of[column.node], column.listed
        key = project.entry_key(self._graph.nodes[column.node])
        if not listed or not key or not column.settings.inherit or self.is_repeated(column):
            return None
        if recorded := self._recorded(project, key, listed.written_name, fact):
            return recorded
        if not self._has_changes:
            return None
        first = self._past.entries(project).since(key, listed.written_name, fact) if project.history.steps else None
        if first is None or not self._may_be_stale(column, key, fact, first):
            return None
        return self._committed(project, key, listed.written_name, fact, first)

    def find(self, project: Project, key: Key, column: str, fact: str) -> Copy | None:
        """The evidence for any value, by the names that the YAML has. The column or its model may be gone."""
        if recorded := self._recorded(project, key, column, fact):
            return recorded
        first = (
            self._past.entries(project).since(key, column, fact)
            if self._has_changes and project.history.steps
            else None
        )
        return None if first is None else self._committed(project, key, column, fact, first)

    def is_repeat(self, column: ResolvedColumn, fact: str) -> bool:
        """Whether a version's own item got this value from the shared item, along with all else that stood there."""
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
        # With nothing inherited beside them, a person has put the values there to keep them for this version.
        return fact in shared and shared < entries.facts_at(key, item, first)

    def evidence(self, value: Value) -> Copy:
        """What to record of a value that is written now."""
        return Copy(value.origin.node, value.origin.column, value.rule, self.routes.of(value.node, value.column))

    def has_other_route(self, column: ResolvedColumn, copy: Copy) -> bool:
        """Whether the SQL between the sources and a column is known to have changed since it was copied."""
        route = self.routes.of(column.node, column.name)
        return bool(route and copy.route) and route != copy.route

    def is_repeated(self, column: ResolvedColumn) -> bool:
        """Whether it is listed twice or under a repeated key, so that what its YAML means to say is not clear."""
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
        if lineage & self._edited_entries and self._said_upstream.has(column.node, fact):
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
        """The rules may also have come to offer it later, from an origin that had it all along."""
        last = self._past.entries(project).dropped.get(fact, first)
        for place in dict.fromkeys((first, max(first, last))):
            revision = self._past.at(project, place)
            for node in self._former_nodes(revision).get(key, ()):
                resolved = self._resolve(revision, node).find(column)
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
        """All that a column, a doc block or the dictionary has ceased to say since the base."""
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
    """A column's description, tags and meta values, each with its fact."""
    if column.description:
        yield text_fact(column.description.value), column.description
    yield from ((tag_fact(tag), value) for tag, value in column.tags.items())
    yield from ((meta_fact(key, value.value), value) for key, value in column.meta.items())


def origin_text(copy: Copy, by_node: ColumnsByNode) -> Value | None:
    """What the origin of a copy says now."""
    origin = by_node[copy.node].find(copy.column) if copy.node in by_node else None
    return origin.description if origin else None


def _copied(column: ResolvedColumn, fact: str) -> Value | None:
    value = dict(values_of(column)).get(fact)
    if not value or not value.parent or not column.listed or fact not in column.listed.facts:
        return None
    # Whoever wrote a call of another doc block than the origin's chose that block, whatever it said then.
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
        """Empty if some of the way could not be traced."""
        # A loop, since a chain of models may be deeper than Python's stack.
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
        # SQL that reads a column which is not there is broken, and says nothing yet about where the value comes from.
        if trace.complete and not self._column(place[0], place[1].partition(".")[0]) and not traced:
            return ""
        if not traced or not inputs:
            return digest(place, traced and traced.route)[:12]
        kinds = [edge.kind for edge in traced.inputs]
        return inputs[0] if kinds == [Kind.SAME] and not traced.route else digest(inputs, kinds, traced.route)[:12]

    def _column(self, node: str, name: str) -> Column | None:
        return self._lineage.columns(node).get(name) if node in self._traces else None
