"""The kinds of model. Each gives its SQL and columns, described only where the model computes them."""

from collections.abc import Callable, Iterable
from textwrap import indent
from typing import NamedTuple

from benchmarks.synthetic.relations import NUMBER, Column, Relation

MACRO = "{% macro cents_to_euros(cents) -%}\n    round({{ cents }} / 100, 2)\n{%- endmacro %}\n"
_MOST_COLUMNS = 18


class Query(NamedTuple):
    sql: str
    columns: tuple[Column, ...]


class _Output(NamedTuple):
    expression: str
    column: Column


def staged(source: Relation) -> Query:
    outputs = []
    for column in source.columns:
        name = f"{source.entity}_{column.name}" if column.name in ("id", "status", "amount", "name") else column.name
        expression = f"lower(trim({column.name}))" if column.name == "email" else column.name
        outputs.append(_Output(expression, Column(name, column.type)))
    select = _select(outputs, "from source")
    sql = _with("select * from renamed", source=f"select * from {source.reference}", renamed=select.sql)
    return Query(sql, select.columns)


def with_macro(parent: Relation, other: Relation) -> Query:
    euros = Column(f"{parent.entity}_euros", NUMBER, f"The value of the {parent.entity} in euros.")
    computed = _Output(f"{{{{ cents_to_euros('{parent.columns[2].name}') }}}}", euros)
    return _select([*_passed(parent), computed], f"from {parent.reference}")


def _star(parent: Relation, other: Relation) -> Query:
    sql = f"select *\nfrom {parent.reference}\nwhere {parent.columns[2].name} > {{{{ var('least_amount', 0) }}}}"
    return Query(sql, tuple(Column(column.name, column.type) for column in parent.columns))


def _renamed(parent: Relation, other: Relation) -> Query:
    *kept, last = _passed(parent)
    name = last.column.name
    renamed = Column(name.removeprefix("latest_") if name.startswith("latest_") else f"latest_{name}", last.column.type)
    return _select([*kept, _Output(f"cast({name} as {renamed.type})", renamed)], f"from {parent.reference}")


def _joined(parent: Relation, other: Relation) -> Query:
    condition = f"extra.{other.columns[0].name} = base.{parent.columns[0].name}"
    select = _select(
        [*_passed(parent, "base."), *_passed(other, "extra.")], f"from base\nleft join extra on {condition}"
    )
    sql = _with(select.sql, base=f"select * from {parent.reference}", extra=f"select * from {other.reference}")
    return Query(sql, select.columns)


def _united(parent: Relation, other: Relation) -> Query:
    names = {column.name for column in other.columns}
    first = _select(_passed(parent), f"from {parent.reference}")
    padded = [_Output(it.name if it.name in names else f"cast(null as {it.type})", it) for it in first.columns]
    return Query(f"{first.sql}\n\nunion all\n\n{_select(padded, f'from {other.reference}').sql}", first.columns)


def _aggregated(parent: Relation, other: Relation) -> Query:
    key, text, number, *rest = _passed(parent)
    total = Column(f"{parent.entity}_total", NUMBER, f"The summed value of each {parent.entity}.")
    picked = [_Output(f"max({output.expression})", output.column) for output in rest[:5]]
    outputs = [key, text, _Output(f"sum({number.expression})", total), *picked]
    outputs.append(_Output("count(*)", Column("row_count", "bigint")))
    return _select(outputs, f"from {parent.reference}\ngroup by 1, 2")


def _passed(relation: Relation, qualifier: str = "") -> list[_Output]:
    """Leaves room for a few columns more."""
    return [_Output(qualifier + it.name, Column(it.name, it.type)) for it in relation.columns[: _MOST_COLUMNS - 4]]


def _with(body: str, **tables: str) -> str:
    definitions = ",\n\n".join(f"{name} as (\n{indent(sql, '    ')}\n)" for name, sql in tables.items())
    return f"with {definitions}\n\n{body}"


def _select(outputs: Iterable[_Output], rest: str) -> Query:
    """Of outputs with one name, the last is kept, in the place of the first."""
    kept = list({output.column.name: output for output in outputs}.values())[:_MOST_COLUMNS]
    lines = ",\n".join(
        f"    {expression}" if expression.rpartition(".")[2] == column.name else f"    {expression} as {column.name}"
        for expression, column in kept
    )
    return Query(f"select\n{lines}\n{rest}", tuple(output.column for output in kept))


# Models take these in turn, so that even ten models have every kind.
KINDS: tuple[tuple[str, Callable[[Relation, Relation], Query]], ...] = (
    ("priced", with_macro),
    ("enriched", _joined),
    ("filtered", _star),
    ("combined", _united),
    ("latest", _renamed),
    ("summary", _aggregated),
    ("detail", _joined),
)
