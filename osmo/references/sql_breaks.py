"""Find the names that a query reads and that do not exist, and SQL that is invalid or no longer parses."""

import re
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from osmo.lineage.trace import NO_SUCH_COLUMN, UNPARSED, Trace
from osmo.project.manifest import Node
from osmo.project.spelling import is_pseudo_column, name_key
from osmo.references.breaks import Break, Rule, break_of
from osmo.references.index import References
from osmo.references.jinja_text import split, without_prose, word_pattern
from osmo.references.lacking import Lacking
from osmo.references.owners import Place
from osmo.references.query import Query

_CONDITION = re.compile(r"\{%[-+]?\s*if\b")
_WORD = re.compile(r"\w+")


class SqlBreaks:
    def __init__(self, references: References, lacking: Lacking) -> None:
        self._references, self._lacking = references, lacking
        self._lineage, self._graph = references.lineage, references.graph

    def in_node(self, node: Node) -> Iterator[Break]:
        trace = self._lineage.selected.get(node.id) or self._lineage.traces[node.id]
        if trace.problem.startswith(UNPARSED) and self._has_parsed(node):
            query, line = self._references.query(node.id), re.search(r"line (\d+)", trace.problem)
            place = Place(query.place().file, query.place().line + (int(line[1]) - 1 if line else 0))
            message = f"no longer parses{trace.problem.removeprefix(UNPARSED)}"
            yield break_of(query.owner, query.project, "unparsable-sql", message, place)
        if trace.invalid and node.id not in self._lineage.sampled:
            yield from self._invalid(self._references.query(node.id), trace, "invalid-query")
        missing = list(self._missing(node, trace))
        for other in self._references.traces(self._references.query(node.id)) if self._may_read_more(node) else ():
            # Conditions are forced one by one, so a CTE may lack a column in a way that no run would.
            found = self._missing(node, other)
            found = ((parent, name) for parent, name in found if parent or not self._is_declared(node, name))
            missing += [one for one in found if self._is_column(node, *one)]
        if missing:
            yield from self._breaks(self._references.query(node.id), missing, "missing-input")

    def in_query(self, query: Query) -> Iterator[Break]:
        traces = self._references.traces(query)
        missing = (
            one
            for number, trace in enumerate(traces)
            for one in self._missing(query.node, trace)
            if not number or self._is_column(query.node, *one)
        )
        yield from self._breaks(query, missing, "broken-reference")
        if traces and traces[0].invalid and not query.lines:
            yield from self._invalid(query, traces[0], "broken-reference")

    def _invalid(self, query: Query, trace: Trace, rule: Rule) -> Iterator[Break]:
        if self._has_known_columns(query.node):
            sql = without_prose(split(query.node.raw_code)[0])
            for word, message in trace.invalid:
                found = re.search(rf"(?<![\w.]){re.escape(word)}\b", sql, re.IGNORECASE)
                yield _placed(query, rule, message, found, word)

    def _traced_parents(self, reader: Node) -> list[str]:
        return [one for one in self._graph.parents.get(reader.id, reader.parents) if one in self._lineage.traces]

    def _has_known_columns(self, reader: Node) -> bool:
        """A macro may list columns that are not known here."""
        traces = self._lineage.traces
        return "columns" not in reader.uses or all(traces[one].complete for one in self._traced_parents(reader))

    def _is_column(self, reader: Node, parent: str, name: str) -> bool:
        """Another warehouse's keywords read as columns here, so in such code only a name that the base had counts."""
        parents = [parent] if parent else self._graph.parents.get(reader.id, reader.parents)
        return "adapter_type" not in reader.uses or any(self._lacking.has_lost(one, name) for one in parents)

    def _may_read_more(self, node: Node) -> bool:
        """Return whether a model has a branch for incremental runs, or a word in its text that this run's SQL lacks."""
        if not node.may_branch or "data" in node.uses or node.id not in self._lineage.sql:
            return False
        if "adapter_type" in node.uses and not self._lineage.past.may_have_other_code(node.id):
            return False
        if "incremental" in node.uses or not _CONDITION.search(node.raw_code):
            return "incremental" in node.uses
        words = _WORD.findall(without_prose(split(node.raw_code)[0]).lower())
        return not set(_WORD.findall(self._lineage.sql[node.id].lower())).issuperset(words)

    def _is_declared(self, node: Node, name: str) -> bool:
        parents = self._traced_parents(node)
        is_alias = re.search(rf"\bas\s+\W?{re.escape(name)}\b", node.raw_code, re.IGNORECASE)
        return bool(is_alias) or any(name_key(name) in self._lineage.columns(one) for one in parents)

    def _missing(self, reader: Node, trace: Trace) -> Iterator[tuple[str, str]]:
        """Yield each name that does not exist, after the parent that should have it. That is "" if it is not known."""
        lacking, lineage, parents = self._lacking, self._lineage, self._traced_parents(reader)
        reads = list(trace.unlisted)
        if any(parent in lacking.stale for parent in parents):
            edges = (*trace.row_dependencies, *(edge for column in trace.columns for edge in column.edges))
            passed_on = lacking.stale.get(reader.id, ())
            reads += [
                (edge.node, edge.column)
                for edge in edges
                if name_key(edge.column) not in passed_on
                if word_pattern(edge.column.partition(".")[0]).search(lineage.sql.get(reader.id, reader.raw_code))
            ]
        yield from (read for read in reads if lacking.lacks(*read))
        if self._has_known_columns(reader):
            names = (one.removeprefix(NO_SUCH_COLUMN) for one in trace.unresolved if one.startswith(NO_SUCH_COLUMN))
            for name in (name for name in names if not is_pseudo_column(name)):
                if not any(lineage.branches.may_produce(one, name) for one in parents):
                    yield "", name

    def _breaks(self, query: Query, missing: Iterable[tuple[str, str]], rule: Rule) -> Iterator[Break]:
        for parent, name in dict.fromkeys(missing):
            code, pattern = query.node.raw_code, word_pattern(name.partition(".")[0])
            found = pattern.search(without_prose(split(code)[0])) or pattern.search(code)
            shown = f"{self._graph.label(parent)}.{name}" if parent else name
            yield _placed(query, rule, f"reads {shown}, which does not exist", found, name, parent)

    def _has_parsed(self, node: Node) -> bool:
        """osmo's parser lacks some syntax, so only SQL that it could parse at the base or last commit counts."""
        project, past = self._graph.project_of[node.id], self._lineage.past
        for place in {0, project.history.head} if project.history.steps and past.may_be_edited(node.id) else ():
            revision = past.at(project, place)
            if node.id in revision.graph.nodes:
                revision.trace(node.id)
                if not revision.lineage.traces[node.id].problem:
                    return True
        return False


def _placed(query: Query, rule: Rule, message: str, found: re.Match[str] | None, name: str, parent: str = "") -> Break:
    one = break_of(query.owner, query.project, rule, message, query.place(found.start() if found else 0), name, parent)
    return one if one.node else replace(one, node="".join(query.node.parents[:1]))
