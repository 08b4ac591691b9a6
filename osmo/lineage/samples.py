"""Find what is certain about a model whose SQL depends on values that osmo does not have, such as a query's result."""

from collections.abc import Callable, Sequence

from msgspec.structs import replace

from osmo.compile.objects import UNKNOWN_VALUE
from osmo.lineage.trace import NO_SUCH_COLUMN, Column, Edge, Relation, Trace
from osmo.project.spelling import name_key

_UNKNOWN_NAMES = "some of its columns are decided only when dbt compiles it"
_UNKNOWN_INPUTS = "its value is decided only when dbt compiles the model"


def common_trace(traces: Sequence[Trace], relations: Sequence[Relation], problem: str) -> Trace:
    """Keep the columns that every sample has, and their edges where all have the same. Else report `problem`."""
    first = traces[0]
    # A missing value often leaves SQL that is not valid, and that dbt could not build either.
    traces = [trace for trace in traces if not trace.problem]
    if first.problem or any(_is_made_up(str(trace.unresolved_tables)) for trace in traces):
        return Trace(problem=problem)
    by_name = [{column.name: column for column in trace.columns} for trace in traces]
    names = [name for name in by_name[0] if not _is_made_up(name) and all(name in one for one in by_name)]
    known = {one.node: set(map(name_key, one.columns)) for one in relations if one.complete}

    def is_real(edge: Edge) -> bool:
        """A name that the parent lacks is made up, or is one that the real values would have given to a CTE."""
        name = name_key(edge.column).partition(".")[0]
        return not _is_made_up(edge.column) and name in known.get(edge.node, (name,))

    columns = tuple(_common_column([one[name] for one in by_name], is_real) for name in names)
    is_fixed = all(list(one) == names for one in by_name)
    rows = set.intersection(*(set(trace.row_dependencies) for trace in traces))
    return replace(
        first,
        columns=columns,
        complete=is_fixed and all(trace.complete for trace in traces),
        row_dependencies=tuple(edge for edge in first.row_dependencies if edge in rows and is_real(edge)),
        unnamed=first.unnamed if is_fixed else _UNKNOWN_NAMES,
        unlisted=(),
        unresolved=(),
    )


def _common_column(samples: Sequence[Column], is_real: Callable[[Edge], bool]) -> Column:
    first, edges = samples[0], [tuple(filter(is_real, one.edges)) for one in samples]
    # An unquoted value, as in `select {{ value }}`, is traced as if it named a column. It may well do so.
    has_unknown_input = not all(map(is_real, first.inputs)) or first.problem.startswith(NO_SUCH_COLUMN)
    is_value = _is_made_up(first.problem) or (not first.inputs and _is_made_up(first.expression))
    if has_unknown_input or is_value or len(set(edges)) > 1:
        return Column(first.name, problem=_UNKNOWN_INPUTS)
    return replace(first, edges=edges[0], conditions=tuple(filter(is_real, first.conditions)))


def _is_made_up(text: str) -> bool:
    return UNKNOWN_VALUE in text.lower()
