"""Find all that dbt would refuse. `check`, the pull request report and the hook all report this one list."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import partial

from msgspec.structs import replace

from osmo.cache import digest
from osmo.project.manifest import Consumer, Node
from osmo.project.project import Project
from osmo.project.spelling import name_key
from osmo.project.yaml_columns import unquoted
from osmo.references.breaks import Break, Rule, break_of
from osmo.references.contracts import contract_breaks
from osmo.references.index import References
from osmo.references.jinja_text import split, without_prose
from osmo.references.lacking import Lacking
from osmo.references.mention import Mention, strings_at
from osmo.references.mention_words import names_in
from osmo.references.model_calls import calls_in
from osmo.references.owners import Owner, Place
from osmo.references.query import Query
from osmo.references.sql_breaks import SqlBreaks


class Broken:
    def __init__(self, references: References) -> None:
        self._references, self._lineage, self._graph = references, references.lineage, references.graph
        self._lacking = Lacking(references.lineage)
        self._sql = SqlBreaks(references, self._lacking)
        # For each custom test and setting of its switches, the arguments that do not end up as SQL.
        self._plain_arguments: dict[tuple[Project, str, str], set[str]] = {}

    def find(self, nodes: Collection[str] | None = None, *, unbuilt: bool = True) -> list[Break]:
        """Check these nodes, or all, and the YAML that names them. `unbuilt` adds their singular tests and analyses."""
        references, chosen = self._references, self._lineage.traces.keys() if nodes is None else nodes
        found: list[Break] = []
        for node in (self._graph.nodes[node] for node in self._lineage.order if node in chosen):
            found += self._sql.in_node(node) if node.kind in ("model", "snapshot") else ()
            found += contract_breaks(self._lineage, node.id)
            found += (*self._in_mentions(references.written_in(node.id)), *self._in_test_calls(node))
            found += (one for query in references.custom_tests(node.id) for one in self._in_custom_test(query))
        found += self._in_mentions(one for one in references.outside_entries if one.node in chosen)
        for query in references.unbuilt if unbuilt else ():
            if nodes is None or any(parent in chosen for parent in query.node.parents):
                found += self._in_query(query)
        first: dict[object, Break] = {}
        for one in found:
            first.setdefault((one.id, one.rule, one.missing_from, name_key(one.missing)), one)
        return sorted(first.values(), key=lambda one: one.id != one.node)

    def unchecked(self, nodes: Collection[str]) -> list[tuple[str, str]]:
        """Return the name of each thing that is or reads one of these nodes and cannot be checked, with the reason."""
        graph, found = self._graph, []
        for node in sorted({*nodes, *graph.descendants(nodes, 1)}, key=graph.rank.__getitem__):
            trace = self._lineage.selected.get(node) or self._lineage.traces[node]
            if graph.nodes[node].kind in ("model", "snapshot") and (
                trace.problem or (node in nodes and not trace.complete)
            ):
                found.append((graph.label(node), trace.problem or "not all of its columns are known"))
        for query in (one for one in self._references.unbuilt if any(parent in nodes for parent in one.node.parents)):
            if problem := next((trace.problem for trace in self._references.traces(query)), "osmo cannot render it"):
                found.append((f"{query.owner.type} {query.owner.name}", problem))
        doubtful = (f"{graph.label(node)}.{name}" for node, name in sorted(self._lacking.doubtful) if node in nodes)
        return found + [(name, "only some Jinja branches give it") for name in doubtful]

    def is_stale(self, node: str, name: str) -> bool:
        return name_key(name) in self._lacking.stale.get(node, ())

    def _in_custom_test(self, query: Query) -> Iterable[Break]:
        """Rendering is slow, and a project may use one test hundreds of times with only types or patterns as text."""
        switches = repr([(key, value) for key, value in query.arguments.items() if isinstance(value, bool)])
        words = {key: _words(text for _, text in strings_at(value, ())) for key, value in query.arguments.items()}
        key, named = (query.project, query.owner.test, switches), {name for name in words if words[name]}
        if key in self._plain_arguments and named <= self._plain_arguments[key]:
            return ()
        branches = self._references.branches(query)
        if branches.sql and branches.complete:
            in_sql = _words(branches.sql)
            self._plain_arguments.setdefault(key, set()).update(
                name for name in named if words[name].isdisjoint(in_sql)
            )
        return self._in_query(query)

    def _in_query(self, query: Query) -> Iterator[Break]:
        yield from self._if_enabled(self._sql.in_query(query), query.owner, query.project)
        code = query.node.raw_code
        # A `ref` may be meant for other vars, or its test be disabled for that very reason.
        if not query.lines and "condition" not in query.node.uses and "enabled" not in code:
            for start, end, _ in split(code)[1]:
                yield from self._unknown_refs(query.owner, query.project, code[start:end], partial(query.place, start))

    def _in_test_calls(self, node: Node) -> Iterator[Break]:
        """dbt only warns of a test whose model is gone, and then never runs it."""
        project, reader = self._graph.project_of[node.id], self._references.entry(node.id)
        for test, owner, _ in reader.tests():
            if test.other_node:
                yield from self._unknown_refs(owner, project, test.other_node, partial(reader.place, test.at))

    def _unknown_refs(self, owner: Owner, project: Project, text: str, place: Callable[[], Place]) -> Iterator[Break]:
        for call in calls_in(text):
            is_plain = not (call.source or call.package or call.version or call.name in project.manifest.disabled)
            if is_plain and not self._references.finder.find(project, call):
                message = f"refers to {call.name}, which does not exist"
                yield break_of(owner, project, "broken-reference", message, place(), call.name)

    def _in_mentions(self, mentions: Iterable[Mention]) -> Iterator[Break]:
        for mention in mentions:
            node = self._graph.nodes[mention.node]
            is_linked = bool(node.source and self._graph.parents[node.id]) and mention.form == "entry"
            if not (mention.is_required or is_linked) or node.id not in self._lineage.traces:
                continue
            lacks = self._lacking.is_unselected if mention.owner.type == "snapshot" else self._lacking.lacks
            trace = partial(self._references.trace, mention.project, digest(mention.node, mention.text))
            for name in (name for name in names_in(mention, node, trace) if lacks(node.id, name)):
                rule: Rule = "broken-reference"
                if mention.form == "entry" and (is_linked or name_key(name) not in self._lineage.columns(node.id)):
                    rule = "seam-drift" if is_linked else "missing-column"
                where = f" in {mention.key}" if mention.key else ""
                message = f"names {node.label}.{name}{where}, but there is no such column"
                found = break_of(mention.owner, mention.project, rule, message, mention.place(name), name, node.id)
                yield from self._if_enabled([found], mention.owner, mention.project)

    def _if_enabled(self, breaks: Iterable[Break], owner: Owner, project: Project) -> Iterator[Break]:
        """Leave out the breaks of what dbt does not run, and give the others dbt's id."""
        for one in breaks:
            if one.id == owner.node:
                yield one
                continue
            details = project.details
            disabled = {consumer.id for consumer in details.disabled if _is_owner(consumer, owner)}
            enabled = [key for key, consumer in details.consumers.items() if _is_owner(consumer, owner)]
            if (ids := [key for key in enabled if key not in disabled]) or not disabled:
                yield replace(one, id=ids[0]) if len(ids) == 1 else one


def _words(texts: Iterable[str]) -> set[str]:
    """Return the words that may be names, if these texts are SQL."""
    return {word for text in texts for word in re.findall(r"[^\W\d]\w*", without_prose(text).lower())}


def _is_owner(consumer: Consumer, owner: Owner) -> bool:
    if not owner.test:
        return consumer.name == owner.name and consumer.kind == owner.type.replace(" ", "_")
    # dbt does not attach a test that it disables.
    is_on_node = consumer.attached in (owner.node, "") and name_key(unquoted(consumer.column)) == name_key(owner.column)
    return consumer.test == owner.test and is_on_node
