from collections.abc import Callable, Sequence
from functools import cache
from itertools import takewhile

from osmo.lineage.sql.values import CONSTANT, Field, Gap, Item, Row, Value, merge
from osmo.project.spelling import name_key

_UNEVEN = "the branches of a union differ in their number of columns"


def by_position(rows: Sequence[Row], unite: Callable[[Sequence[Value]], Value] = merge) -> Row:
    first = rows[0]
    columns = zip(first.items, *(_aligned(first, row) for row in rows), strict=True)
    is_alike = [_have_same_gaps(first, row) for row in rows]

    def united(gap: Gap) -> Gap:
        others = [_misaligned(first, row) for row, alike in zip(rows, is_alike, strict=True) if not alike]
        if not others:
            return gap
        return Gap(cache(lambda name: merge([gap.lookup(name), *others])), gap.problem)

    gaps = {gap: united(gap) for gap in first.gaps}
    items = [gaps[item] if isinstance(item, Gap) else Field(item.name, unite(values)) for item, *values in columns]
    return Row(items, first.row_dependencies.union(*(row.row_dependencies for row in rows)))


def by_name(left: Row, right: Row, names: Sequence[str]) -> Row:
    """Combine two branches by column name. A branch that lacks one of `names` contributes null for it."""
    rows = (left, right)

    def column(name: str) -> Value:
        return merge([_named(row, name) for row in rows])

    items: list[Item] = [Field(name, column(name)) for name in names]
    if incomplete := [row for row in rows if row.gaps]:
        gap = Gap(cache(incomplete[0].get if len(incomplete) == 1 else column), incomplete[0].gaps[0].problem)
        items = [gap, *items, gap]
    return Row(items, left.row_dependencies | right.row_dependencies)


def _named(row: Row, name: str) -> Value:
    if field := row.find(name):
        return field.value
    return Value(problem=row.gaps[0].problem) if row.gaps else CONSTANT


def _aligned(first: Row, row: Row) -> list[Value]:
    """Return the value in `row` for each item of `first`. After a gap, positions are counted from the end."""
    if _have_same_gaps(first, row):
        return [item.value if isinstance(item, Field) else CONSTANT for item in row.items]
    values = [_misaligned(first, row)] * len(first.items)
    if first.gaps or row.gaps:
        for position, value in enumerate(_certain(first.items, row.items)):
            values[position] = value
        for position, value in enumerate(_certain(first.items[::-1], row.items[::-1]), 1):
            values[-position] = value
    return values


def _certain(first: Sequence[Item], other: Sequence[Item]) -> list[Value]:
    pairs = takewhile(lambda pair: not any(isinstance(item, Gap) for item in pair), zip(first, other, strict=False))
    return [item.value for _, item in pairs if isinstance(item, Field)]


def _misaligned(first: Row, row: Row) -> Value:
    if all(value.constant for value in row.values) and not any(gap.problem for gap in row.gaps):
        return CONSTANT
    return Value(problem=next((gap.problem for gap in (*row.gaps, *first.gaps) if gap.problem), _UNEVEN))


def _have_same_gaps(first: Row, row: Row) -> bool:
    """Return whether the rows line up item by item, as two complete rows or two stars over one table do."""
    if len(first.items) != len(row.items) or first.gaps != row.gaps:
        return False
    return not first.gaps or _uncertain_layout(first) == _uncertain_layout(row)


def _uncertain_layout(row: Row) -> list[tuple[int, Gap | str]]:
    positions = [position for position, item in enumerate(row.items) if isinstance(item, Gap)]
    uncertain = enumerate(row.items[positions[0] : positions[-1] + 1], positions[0])
    return [(position, item if isinstance(item, Gap) else name_key(item.name)) for position, item in uncertain]
