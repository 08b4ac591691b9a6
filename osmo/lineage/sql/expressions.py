from collections.abc import Callable, Iterable, Iterator
from typing import Any

from sqlglot import exp

from osmo.lineage.sql.functions import (
    ARGUMENT_KINDS,
    ORDERED_SET_AGGREGATES,
    argument_kinds,
    dynamic_name,
    is_date_part,
    kinds_by_name,
    may_be_column,
)
from osmo.lineage.sql.scope import Scope, dotted_name, is_reference, name_of
from osmo.lineage.sql.stars import expand_star, is_star
from osmo.lineage.sql.values import (
    CONSTANT,
    Field,
    Item,
    Part,
    Row,
    Value,
    array_of,
    combine,
    combine_as,
    defined_by,
    element_of,
    field_of,
    one_of,
    routed,
    struct_of,
)
from osmo.lineage.trace import Kind, Route
from osmo.project.spelling import name_key

_LEAVES = frozenset({exp.Boolean, exp.DataType, exp.Identifier, exp.JSONPath, exp.Literal, exp.Null, exp.Var})
_FLAT_TYPES = (*exp.DataType.TEXT_TYPES, exp.DType.JSON)
_CASTS = {
    exp.DType.DATE: Route.CAST_TO_DATE,
    exp.DType.DATE32: Route.CAST_TO_DATE,
    exp.DType.TIME: Route.CAST_TO_TIME,
    exp.DType.TIMETZ: Route.CAST_TO_TIME,
    exp.DType.BOOLEAN: Route.CAST_TO_BOOLEAN,
    exp.DType.BIT: Route.CAST_TO_BOOLEAN,
}
_HOLDS_LABELS = (exp.Column, exp.ColumnDef, exp.DataType, exp.Dot, exp.Table, exp.TableAlias)
_COUNTERS = (exp.ApproxDistinct, exp.Avg, exp.Count, exp.CountIf, exp.Sum, exp.Window)


def value_of(node: exp.Expr, scope: Scope) -> Value:
    kind = type(node)
    if handler := _HANDLERS.get(kind):
        return handler(node, scope)
    if kind in _LEAVES:
        return CONSTANT
    if kind in ARGUMENT_KINDS:
        return combine(_arguments(node, argument_kinds(node), scope))
    return _derived(node, scope)


def inputs_of(nodes: Iterable[exp.Expr], scope: Scope) -> list[Value]:
    """Return the values that these expressions read. It loops, because a long chain of operators nests deeply."""
    inputs = []
    pending = list(nodes)
    while pending:
        node = pending.pop()
        kind = type(node)
        if kind in _HANDLERS or kind in ARGUMENT_KINDS:
            inputs.append(value_of(node, scope))
        elif kind not in _LEAVES:
            pending.extend(node.iter_expressions())
        elif may_be_column(node) and (part := scope.listed(node.name)):
            inputs.append(part)
    return inputs


def defined_value(node: exp.Expr, scope: Scope) -> Value:
    """Return a projection's value, with the projection as its definition unless it only refers to another value."""
    while isinstance(node, exp.Alias | exp.Paren):
        node = node.this
    value = value_of(node, scope)
    if value.definitions and is_reference(node):
        return value
    is_count = all(edge.kind > Kind.DERIVED for edge in value.edges) and node.find(*_COUNTERS)
    return defined_by(routed(value, Route.COUNT) if is_count else value, scope.tables.definition(node, scope))


def _derived(node: exp.Expr, scope: Scope) -> Value:
    return combine_as(Kind.DERIVED, inputs_of(node.iter_expressions(), scope))


def _arguments(node: exp.Expr, kinds: dict[str, Kind], scope: Scope) -> list[Part]:
    return [(value_of(child, scope), kinds.get(child.arg_key or "", Kind.INDIRECT)) for child in _children(node)]


def _children(node: exp.Expr) -> Iterator[exp.Expr]:
    return (child for child in node.iter_expressions() if type(child) not in _LEAVES)


def _column(node: exp.Column, scope: Scope) -> Value:
    return scope.tables.note_read(node, _column_value(node, scope), scope)


def _column_value(node: exp.Column, scope: Scope) -> Value:
    name = node.this
    if isinstance(name, exp.Identifier) and not node.args.get("table"):
        if not name.quoted and name.name.lower() in scope.dialect.niladic_functions:
            return CONSTANT
        return scope.column(scope.dialect.stored_name(name))
    if isinstance(name, exp.Star):
        return _star(node, scope)
    parts = [scope.dialect.stored_name(part) for part in node.parts]
    if isinstance(name, exp.Identifier):
        return scope.resolve(parts)
    if isinstance(name, exp.Parameter) and name.name.isdigit() and (source := scope.source([node.table])):
        return source.row.at(int(name.name))
    return _field(scope.column(node.table), name, scope)


def _star(node: exp.Expr, scope: Scope) -> Value:
    if isinstance(node.parent, exp.Count):
        return CONSTANT
    items = expand_star(node, scope, defined_value)
    scope.tables.note_labels(items, is_row=True)
    return struct_of(Row(items))


def _position(node: exp.Expr, scope: Scope) -> Value:
    return scope.row().at(int(node.name)) if node.name.isdigit() and scope.sources else CONSTANT


def _dynamic_column(name: exp.Expr, scope: Scope) -> Value:
    if not name.is_string:
        return Value(problem="a column's name is computed")
    return value_of(exp.to_column(name.name, dialect=scope.dialect.name), scope)


def _dot(node: exp.Dot, scope: Scope) -> Value:
    if is_star(node):
        return _star(node, scope)
    if isinstance(node.expression, exp.Func):
        return _method(node.this, node.expression, scope)
    if parts := dotted_name(node, scope):
        return scope.tables.note_read(node, scope.resolve(parts), scope)
    return _field(value_of(node.this, scope), node.expression, scope)


def _field(struct: Value, key: exp.Expr, scope: Scope) -> Value:
    if not key.is_int:
        return field_of(struct, scope.dialect.stored_name(key))
    return struct.row.at(int(key.name)) if struct.row else combine_as(Kind.DERIVED, [struct])


def _method(receiver: exp.Expr, call: exp.Expr, scope: Scope) -> Value:
    """Trace `schema.f(x)`, or DuckDB's `x.f(y)`, which means `f(x, y)`."""
    parts = dotted_name(receiver, scope)
    may_be_value = scope.dialect.name == "duckdb" and (
        not any(call.iter_expressions()) or (parts and (scope.listed(parts[0]) or scope.source(parts[:1])))
    )
    if parts and not may_be_value:
        return _derived(call, scope)
    if parts:
        first = scope.tables.note_read(receiver, scope.resolve(parts), scope)
    else:
        first = value_of(_with_columns(receiver), scope)
    return _call(call.name, [first, *(value_of(argument, scope) for argument in call.iter_expressions())])


def _with_columns(receiver: exp.Expr) -> exp.Expr:
    """Turn identifiers back into columns, because sqlglot parses everything before `.f()` as a function's name."""
    for name in list(receiver.find_all(exp.Identifier)):
        is_label = isinstance(name.parent, _HOLDS_LABELS) or name.arg_key == "alias"
        is_key = isinstance(name.parent, exp.PropertyEQ | exp.Kwarg) and name.arg_key == "this"
        is_parameter = isinstance(name.parent, exp.Lambda) and name.arg_key == "expressions"
        if not (is_label or is_key or is_parameter):
            name.replace(exp.Column(this=name.copy()))
    return receiver


def _named_function(node: exp.Expr, scope: Scope) -> Value:
    if name := dynamic_name(node):
        return _dynamic_column(name, scope)
    if node.name.lower() == "row":
        return struct_of(Row([Field("", defined_value(member, scope)) for member in node.expressions]))
    values = [
        CONSTANT if is_date_part(node.name, position, argument) else value_of(argument, scope)
        for position, argument in enumerate(node.expressions)
    ]
    return _call(node.name, values)


def _call(function: str, arguments: list[Value]) -> Value:
    return combine(list(zip(arguments, kinds_by_name(function, len(arguments)), strict=True)))


def _date_difference(node: exp.DateDiff, scope: Scope) -> Value:
    unit = node.args.get("unit")
    if unit and is_date_part("datediff", 0, node.this) and isinstance(unit, exp.Var | exp.Column):
        # In a dialect without `datediff(day, a, b)`, sqlglot parses `b` as the unit.
        end = value_of(unit, scope) if isinstance(unit, exp.Column) else scope.listed(unit.name)
        if end:
            return combine_as(Kind.DERIVED, [value_of(node.expression, scope), end])
    return _derived(node, scope)


def _cast(node: exp.Cast, scope: Scope) -> Value:
    value = value_of(node.this, scope)
    if node.args.get("format") or ((value.row or value.element) and node.to.is_type(*_FLAT_TYPES)):
        return combine_as(Kind.DERIVED, [value])
    if value.row and isinstance(node.this, exp.Struct | exp.Anonymous):
        names = [scope.dialect.stored_name(each) for each in node.to.expressions if isinstance(each, exp.ColumnDef)]
        # Named fields are matched by name in some warehouses and by position in others.
        if not all(value.row.find(name) for name in names):
            return struct_of(value.row.renamed(names))
    if value.element and isinstance(node.this, exp.Array) and (members := node.to.find(exp.ColumnDef)):
        return array_of(_typed_struct(value.element, members, scope))
    return routed(value, _CASTS.get(node.to.this, Route.DIRECT))


def _typed_struct(element: Value, member: exp.ColumnDef, scope: Scope) -> Value:
    """In `array<struct<a int>>[(1), (2)]`, the type names the fields of the elements."""
    names = [scope.dialect.stored_name(each) for each in (member.parent.expressions if member.parent else ())]
    row = element.row or Row([Field("", combine_as(Kind.DERIVED, [element]))] * len(names))
    return element if all(row.find(name) for name in names) else struct_of(row.renamed(names))


def _coalesce(node: exp.Coalesce, scope: Scope) -> Value:
    children = list(_children(node))
    values = [value_of(child, scope) for child in children]
    # `count(*)` has no inputs, but must not be treated as a literal.
    if any(
        value.constant and child.find(exp.AggFunc, exp.Window) for child, value in zip(children, values, strict=True)
    ):
        return combine_as(Kind.PICKED, values)
    return one_of(values)


def _decode(node: exp.DecodeCase, scope: Scope) -> Value:
    return _call("decode", [value_of(argument, scope) for argument in node.expressions])


def _window(node: exp.Expr, scope: Scope) -> Value:
    parts = _arguments(node, {"this": Kind.SAME}, scope)
    windows, base = dict(scope.windows), node
    while named := windows.pop(base.alias.lower(), None):
        parts += _arguments(named, {}, scope)
        base = named
    return combine(parts)


def _within_group(node: exp.WithinGroup, scope: Scope) -> Value:
    function = value_of(node.this, scope)
    order_kind = Kind.DERIVED if isinstance(node.this, ORDERED_SET_AGGREGATES) else Kind.INDIRECT
    order = [(value, order_kind) for value in inputs_of(node.expression.expressions, scope)]
    return combine([(function, Kind.SAME), *order])


def _lambda(node: exp.Lambda, scope: Scope) -> Value:
    return combine_as(Kind.DERIVED, [value_of(node.this, _with_parameters(node.expressions, scope))])


def _comprehension(node: exp.Comprehension, scope: Scope) -> Value:
    inner = _with_parameters([node.expression, node.args.get("position") or node.expression], scope)
    body = [child for child in node.iter_expressions() if child.arg_key != "iterator"]
    return combine_as(Kind.DERIVED, [value_of(node.args["iterator"], scope), *inputs_of(body, inner)])


def _with_parameters(parameters: list[exp.Expr], scope: Scope) -> Scope:
    inner = scope.inner()
    inner.bound = {name_key(parameter.name): CONSTANT for parameter in parameters}
    return inner


def _struct(node: exp.Expr, scope: Scope) -> Value:
    keys = [member.this for member in node.expressions if isinstance(member, exp.PropertyEQ)]
    if isinstance(node.parent, exp.ToMap):
        # A map's keys are values, but older versions of sqlglot parse a column there as a field's name.
        columns = [exp.Column(this=key.copy()) for key in keys if isinstance(key, exp.Identifier)]
        return combine_as(Kind.DERIVED, inputs_of([*columns, *node.expressions], scope))
    if not all(isinstance(key, exp.Identifier | exp.Literal) for key in keys):
        return _derived(node, scope)
    items: list[Item] = []
    for member in node.expressions:
        if is_star(member):
            fields = expand_star(member, scope, defined_value)
        elif isinstance(member, exp.PropertyEQ):
            fields = [Field(member.name, defined_value(member.expression, scope))]
        else:
            fields = [Field(name_of(member, scope), defined_value(member, scope))]
        items += scope.tables.declared(member, fields)
    return struct_of(Row(items))


def _struct_extract(node: exp.StructExtract, scope: Scope) -> Value:
    return _field(value_of(node.this, scope), node.expression, scope)


def _array(node: exp.Array, scope: Scope) -> Value:
    return array_of(one_of([defined_value(element, scope) for element in node.expressions]))


def _array_aggregate(node: exp.Expr, scope: Scope) -> Value:
    return array_of(value_of(node.this, scope))


def _subscript(node: exp.Bracket, scope: Scope) -> Value:
    container, keys = value_of(node.this, scope), node.expressions
    if len(keys) == 1 and keys[0].is_string and container.row and (field := container.row.find(keys[0].name)):
        return field.value
    if len(keys) != 1 or keys[0].is_string or isinstance(keys[0], exp.Slice):
        return combine_as(Kind.DERIVED, [container, *inputs_of(keys, scope)])
    return combine([(element_of(container), Kind.PICKED), (value_of(keys[0], scope), Kind.INDIRECT)])


def unnested(array: exp.Expr, scope: Scope) -> Value:
    return defined_by(element_of(value_of(array, scope)), exp.Explode(this=array.copy()))


def _explode(node: exp.Explode, scope: Scope) -> Value:
    return element_of(value_of(node.this, scope))


def _subquery(node: exp.Expr, scope: Scope) -> Value:
    """Trace a subquery in an expression. Its filters and joins affect only this value, not the model's rows."""
    row = scope.query(node)
    select = node.unnest()
    scope.note_self_joins([*(source.row for source in scope.sources), row])
    if isinstance(node.parent, exp.Exists):
        result = CONSTANT
    elif len(row.items) == 1 and not row.gaps and select.args.get("kind") != "STRUCT" and not select.args.get("for_"):
        result = row.at(1)
    else:
        result = struct_of(row)
    return combine([(routed(result, Route.JOIN), Kind.SAME), (Value(row.row_dependencies), Kind.INDIRECT)])


_HANDLERS: dict[type[exp.Expr], Callable[[Any, Scope], Value]] = {
    exp.Anonymous: _named_function,
    exp.AnonymousAggFunc: _named_function,
    exp.Array: _array,
    exp.ArrayAgg: _array_aggregate,
    exp.Bracket: _subscript,
    exp.Cast: _cast,
    exp.Coalesce: _coalesce,
    exp.Column: _column,
    exp.Columns: _star,
    exp.CombinedAggFunc: _named_function,
    exp.Comprehension: _comprehension,
    exp.DateDiff: _date_difference,
    exp.DecodeCase: _decode,
    exp.Dot: _dot,
    getattr(exp, "DynamicIdentifier", exp.Anonymous): _named_function,
    exp.Except: _subquery,
    exp.Explode: _explode,
    exp.Intersect: _subquery,
    exp.Lambda: _lambda,
    exp.Parameter: _position,
    exp.PositionalColumn: _position,
    exp.Select: _subquery,
    exp.Star: _star,
    exp.Struct: _struct,
    exp.StructExtract: _struct_extract,
    exp.Subquery: _subquery,
    exp.TryCast: _cast,
    exp.Union: _subquery,
    exp.Window: _window,
    exp.WithinGroup: _within_group,
}
