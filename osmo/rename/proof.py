"""Check that an edited query is the old one under the new name, in every Jinja branch."""

from collections.abc import Collection, Iterator, Sequence
from itertools import combinations

from osmo.lineage.sql.tracer import trace_sql
from osmo.lineage.trace import ITSELF, Column, Edge, Relation, Trace, without_start_time
from osmo.project.spelling import name_key
from osmo.references.jinja_text import Word, strings_in, word_pattern
from osmo.references.renderings import Rendering

# With more doubtful words than this, only none and all of them are tried.
_MOST_DOUBTFUL = 4


class Outline:
    """What a query's renderings give and read, in a form that is the same if only a name differs."""

    def __init__(
        self,
        renderings: Sequence[Rendering],
        relations: Sequence[Relation],
        names: tuple[str, str] = ("", ""),
        renamed: Collection[str] = (),
    ) -> None:
        """`names` holds an old name and a new one, under which the columns of the `renamed` nodes are compared."""
        self._old, self._new, self._renamed = name_key(names[0]), name_key(names[1]), renamed
        configs = (one for one in renderings if one.kind == "config" and self._old)
        queries = [one for one in configs if word_pattern(*names).search(one.sql)]
        queries += [one for one in renderings if one.kind in ("model", "side")]
        traced = [(one, _trace(one, relations)) for one in queries]
        self.models = [trace for one, trace in traced if one.kind == "model" and not trace.problem]
        self.lineage = {self._lineage(trace, is_model=one.kind == "model") for one, trace in traced}
        # A macro may put a column's name into the data, as `unpivot` does.
        texts = (without_start_time(one.sql) for one in renderings if one.kind == "model")
        self.strings = {text for sql in texts for text in strings_in(sql)}

    def _lineage(self, trace: Trace, *, is_model: bool) -> object:
        columns = frozenset(map(self._column, trace.columns)) if is_model else None
        unlisted = frozenset((node, self._name(node, name)) for node, name in trace.unlisted)
        unresolved = frozenset(name_key(problem).replace(self._new, self._old) for problem in trace.unresolved)
        rows, tables = self._edges(trace.row_dependencies), frozenset(trace.unresolved_tables)
        return columns, trace.complete, bool(trace.problem), rows, unlisted, unresolved, tables

    def _column(self, column: Column) -> object:
        name, fields = self._name(ITSELF, column.name), frozenset(map(self._column, column.fields))
        return name, self._edges(column.edges), bool(column.problem), fields

    def _edges(self, edges: Collection[Edge]) -> object:
        return frozenset((edge.node, self._name(edge.node, edge.column), edge.kind) for edge in edges)

    def _name(self, node: str, name: str) -> str:
        column, dot, field = name_key(name).partition(".")
        return (self._new if node in self._renamed and column == self._old else column) + dot + field


def _trace(rendering: Rendering, relations: Sequence[Relation]) -> Trace:
    traces = (trace_sql(rendering.sql, adapter, rendering.relations(relations)) for adapter in rendering.adapters)
    return next((trace for trace in traces if not trace.problem), Trace(problem="not traced"))


def choices(words: Sequence[Word]) -> Iterator[Sequence[Word]]:
    """Yield the sets of doubtful words to try renaming, the smallest first."""
    sizes = range(len(words) + 1) if len(words) <= _MOST_DOUBTFUL else (0, len(words))
    return (chosen for size in sizes for chosen in combinations(words, size))
