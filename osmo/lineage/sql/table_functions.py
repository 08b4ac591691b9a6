from collections.abc import Sequence
from functools import partial

from msgspec.structs import replace
from sqlglot import exp

from osmo.lineage.sql.expressions import defined_value, inputs_of, unnested
from osmo.lineage.sql.functions import is_call
from osmo.lineage.sql.scope import Scope, Source
from osmo.lineage.sql.values import Field, Gap, Row, Value, combine_as, defined_as_field, defined_by, fields_of, one_of
from osmo.lineage.trace import Kind
from osmo.project.spelling import name_key

_SERIES = (exp.GenerateSeries, exp.GenerateDateArray, exp.GenerateTimestampArray)
# With only literal arguments, these return constants. Any other function is then assumed to read unknown data.
_SELF_CONTAINED = (*_SERIES, exp.Explode, exp.Inline, exp.Unnest)
_SNOWFLAKE_COLUMNS = {
    "explode": ("SEQ", "KEY", "PATH", "INDEX", "VALUE", "THIS"),
    "splittotable": ("SEQ", "INDEX", "VALUE"),
}
_SCALAR_ONLY = (exp.Lower, exp.Upper, exp.Trim, exp.Concat, exp.DPipe, exp.Like, exp.Length, exp.Split, exp.Sum)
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
    """Return the columns of a table function. `names` is its list of column aliases, if it has one."""
    if isinstance(function, exp.Generator):
        return Row([])
    if isinstance(function, exp.Inline) and not names:
        return fields_of(unnested(function.this, scope))
    if is_call(function, "stack") and names:
        cells = [defined_value(cell, scope) for cell in list(function.iter_expressions())[1:]]
        return Row([Field(name, one_of(cells[place :: len(names)])) for place, name in enumerate(names)])
    output = _output(function, scope)
    for called, columns in _SNOWFLAKE_COLUMNS.items() if scope.dialect.name == "snowflake" else ():
        if is_call(function, called):
            return Row([_field(name, output, function, counts=name in _COUNTERS) for name in columns]).renamed(names)
    if isinstance(function, exp.OpenJSON):
        names = names or [scope.dialect.stored_name(column.this) for column in function.expressions]
    if not names:
        return Row([Gap(partial(_named_output, output, function), "the columns of a table function are not known")])
    if isinstance(function, exp.Posexplode):
        return Row([_field(name, output, function, counts=not position) for position, name in enumerate(names)])
    arrays = function.expressions if isinstance(function, exp.Unnest) else [function.this]
    if isinstance(function, exp.Unnest | exp.Explode) and len(names) == len(arrays):
        fields = [Field(name, unnested(array, scope)) for name, array in zip(names, arrays, strict=True)]
    else:
        fields = [_field(name, output, function) for name in names]
    return Row([*fields, *_offset(function, output, scope)])


def _element_source(unnest: exp.Unnest, name: str, scope: Scope) -> Source:
    """On BigQuery the alias names the element, and the fields of a struct element are the columns."""
    element = unnested(unnest.expressions[0], scope)
    if element.row and element.row.gaps and _is_used_as_scalar(name, unnest):
        element = replace(element, row=None)
    items = element.row.items if element.row else [Field(name, element)]
    return Source((name.lower(),), Row([*items, *_offset(unnest, element, scope)]), element)


def _is_used_as_scalar(name: str, unnest: exp.Unnest) -> bool:
    """Return whether the query does something with an element that it could not do with a struct."""
    select = unnest.parent_select
    for column in select.find_all(exp.Column) if select else ():
        if name_key(column.name) == name_key(name) and not column.table and column.parent_select is select:
            use = column.parent
            is_compared = isinstance(use, exp.Predicate) and any(
                isinstance(one, exp.Literal) for one in use.iter_expressions()
            )
            if (
                is_compared
                or isinstance(use, _SCALAR_ONLY)
                or (isinstance(use, exp.Cast) and not use.to.args.get("nested"))
            ):
                return True
    return False


def _output(function: exp.Expr, scope: Scope) -> Value:
    output = combine_as(Kind.DERIVED, inputs_of(function.iter_expressions(), scope))
    if output.constant and not isinstance(function, _SELF_CONTAINED) and not is_call(function, "splittotable", "stack"):
        output = Value(problem="a table function reads unknown data")
    return defined_by(output, function)


def _named_output(output: Value, function: exp.Expr, name: str) -> Value:
    return _field(name, output, function).value


def _field(name: str, output: Value, function: exp.Expr, *, counts: bool = False) -> Field:
    """`counts` marks a column that only numbers the rows, and so contains none of the input's data."""
    value = combine_as(Kind.INDIRECT if counts else Kind.DERIVED, [output])
    return Field(name, defined_as_field(value, function, name))


def _offset(function: exp.Expr, output: Value, scope: Scope) -> list[Field]:
    offset = function.args.get("offset")
    name = scope.dialect.stored_name(offset) if isinstance(offset, exp.Expr) else "ordinality"
    return [_field(name, output, function, counts=True)] if offset else []
