"""Find what is certain about a model whose SQL depends on values that osmo does not have, such as a query's result."""

from collections.abc import Sequence

from msgspec.structs import replace

from osmo.compile.objects import UNKNOWN_VALUE
from osmo.lineage.trace import Column, Edge, Trace

_UNKNOWN_NAMES = "some of its columns are decided only when dbt compiles it"
_UNKNOWN_INPUTS = "its value is decided only when dbt compiles the model"


def common_trace(traces: Sequence[Trace], problem: str) -> Trace:
    """Keep the columns that every sample has, and their edges where all have the same. Else report `problem`."""
    first = traces[0]
    # A missing value often leaves SQL that is not valid, and that dbt could not build either.
    traces = [trace for trace in traces if not trace.problem]
    if first.problem or any(_is_made_up(str(trace.unresolved_tables)) for trace in traces):
        return Trace(problem=problem)
    by_name = [{column.name: column for column in trace.columns} for trace in traces]
    names = [name for name in by_name[0] if not _is_made_up(name) and all(name in one for one in by_name)]
    columns = tuple(_common_column([one[name] for one in by_name]) for name in names)
    is_fixed = all(list(one) == names for one in by_name)
    rows = set.intersection(*(set(trace.row_dependencies) for trace in traces))
    return replace(
        first,
        columns=columns,
        complete=is_fixed and all(trace.complete for trace in traces),
        row_dependencies=_real([edge for edge in first.row_dependencies if edge in rows]),
        unnamed=first.unnamed if is_fixed else _UNKNOWN_NAMES,
    )


def _common_column(samples: Sequence[Column]) -> Column:
    first = samples[0]
    # An unquoted value, as in `where n > {{ value }}`, is traced as if it named a column. It may well do so.
    may_name_column = any(_is_made_up(edge.column) for edge in first.inputs) or _is_made_up(first.problem)
    is_value = not first.inputs and _is_made_up(first.expression)
    if may_name_column or is_value or any(_real(one.edges) != _real(first.edges) for one in samples):
        return Column(first.name, problem=_UNKNOWN_INPUTS)
    return replace(first, edges=_real(first.edges), conditions=_real(first.conditions))


def _real(edges: Sequence[Edge]) -> tuple[Edge, ...]:
    return tuple(edge for edge in edges if not _is_made_up(edge.column))


def _is_made_up(text: str) -> bool:
    return UNKNOWN_VALUE in text.lower()
