"""Rows that functions generate: unnest, flatten, explode and the like."""

from collections.abc import Sequence

from sqlglot import exp

from osmo.lineage.sql.expressions import inputs_of, value_of
from osmo.lineage.sql.scope import Scope, Source
from osmo.lineage.sql.values import Field, Gap, Item, Row, Value, combine_as, defined_by, element_of, fields_of
from osmo.lineage.trace import Kind

_SERIES = (exp.GenerateSeries, exp.GenerateDateArray, exp.GenerateTimestampArray)
# Given only literals, these give constants. Any other function then reads data from somewhere unknown.
_SELF_CONTAINED = (*_SERIES, exp.Explode, exp.Inline, exp.SplitToTable, exp.Stack, exp.Unnest)
_FLATTEN_COLUMNS = ("SEQ", "KEY", "PATH", "INDEX", "VALUE", "THIS")
_SPLIT_COLUMNS = ("SEQ", "INDEX", "VALUE")
_COUNTERS = ("SEQ", "INDEX")


def function_source(function: exp.Expr, alias: str, names: Sequence[str], scope: Scope) -> Source:
    path = (alias.lower(),)
    if isinstance(function, exp.Unnest) and scope.dialect.name == "bigquery":
        return _element_source(function, names[0] if names else "", scope)
    if alias and not names and scope.dialect.name == "postgres" and isinstance(function, (*_SERIES, exp.Unnest)):
        names = [alias]
    row = generated_row(function, names, scope)
    return Source(path, row, None if names else _output(function, scope))


def generated_row(function: exp.Expr, names: Sequence[str], scope: Scope) -> Row:
    if isinstance(function, exp.Generator):
        return Row([])
    if isinstance(function, exp.Inline):
        return (
            fields_of(element_of(value_of(function.this, scope))).renamed(names)
            if not names
            else _all(names, _output(function, scope))
        )
    if scope.dialect.name == "snowflake" and isinstance(function, exp.Explode | exp.SplitToTable):
        return _flattened(function, scope).renamed(names)
    if isinstance(function, exp.OpenJSON) and function.expressions:
        names = names or [scope.dialect.stored_name(column.this) for column in function.expressions]
    output = _output(function, scope)
    if not names:
        return Row([Gap(lambda _: output, "the columns of a table function are not known")])
    if isinstance(function, exp.Posexplode):
        return Row([Field(names[0], _counter(output)), *_all(names[1:], output).items])
    arrays = function.expressions if isinstance(function, exp.Unnest) else [function.this]
    if isinstance(function, exp.Unnest | exp.Explode) and len(names) == len(arrays):
        row = Row([Field(name, _element(array, scope)) for name, array in zip(names, arrays, strict=True)])
    else:
        row = _all(names, output)
    return Row([*row.items, *_offset(function, output, scope)])


def _element_source(unnest: exp.Unnest, name: str, scope: Scope) -> Source:
    """On BigQuery the alias names the element, and the fields of a struct element are the columns."""
    element = _element(unnest.expressions[0], scope)
    items = element.row.items if element.row else [Field(name, element)]
    return Source((name.lower(),), Row([*items, *_offset(unnest, element, scope)]), element)


def _flattened(function: exp.Expr, scope: Scope) -> Row:
    output = _output(function, scope)
    names = _FLATTEN_COLUMNS if isinstance(function, exp.Explode) else _SPLIT_COLUMNS
    values = [_counter(output) if name in _COUNTERS else output for name in names]
    return Row([Field(name, _labelled(value, function, name)) for name, value in zip(names, values, strict=True)])


def _element(array: exp.Expr, scope: Scope) -> Value:
    return defined_by(element_of(value_of(array, scope)), exp.Unnest(expressions=[array.copy()]))


def _output(function: exp.Expr, scope: Scope) -> Value:
    output = combine_as(Kind.DERIVED, inputs_of(function.iter_expressions(), scope))
    if output.constant and not isinstance(function, _SELF_CONTAINED):
        output = Value(problem="a table function reads unknown data")
    return defined_by(output, function)


def _all(names: Sequence[str], output: Value) -> Row:
    return Row([Field(name, output) for name in names])


def _offset(function: exp.Expr, output: Value, scope: Scope) -> list[Item]:
    offset = function.args.get("offset")
    if not offset:
        return []
    return [
        Field(scope.dialect.stored_name(offset) if isinstance(offset, exp.Expr) else "ordinality", _counter(output))
    ]


def _counter(output: Value) -> Value:
    return combine_as(Kind.INDIRECT, [output])


def _labelled(value: Value, function: exp.Expr, name: str) -> Value:
    return defined_by(value, exp.Dot(this=function.copy(), expression=exp.to_identifier(name)))
