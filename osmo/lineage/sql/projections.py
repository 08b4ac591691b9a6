from collections.abc import Sequence
from functools import partial

from sqlglot import exp

from osmo.lineage.sql.expressions import defined_value
from osmo.lineage.sql.functions import is_call
from osmo.lineage.sql.scope import Scope, name_of
from osmo.lineage.sql.stars import UNRESOLVED, expand_star, is_star, without
from osmo.lineage.sql.table_functions import generated_row
from osmo.lineage.sql.values import Field, Gap, Item, Value, fields_of
from osmo.project.spelling import name_key


def project(select: exp.Select, scope: Scope) -> Sequence[Item]:
    if scope.dialect.global_aliases:
        _offer_aliases(select, scope)
    items: list[Item] = []
    for node in select.expressions:
        columns = scope.tables.declared(node, _columns(node, scope))
        items += columns
        if scope.dialect.lateral_aliases and isinstance(node, exp.Alias):
            add_aliases(columns, scope)
    if excluded := select.args.get("exclude"):
        scope.tables.note_listed(excluded, items)
        return without(items, [scope.dialect.stored_name(column) for column in excluded], scope)
    if select.args.get("kind") == "VALUE" and _is_table(select) and isinstance(items[0], Field):
        # BigQuery's `select as value s` has the fields of `s` as its columns.
        return fields_of(items[0].value).items
    return items


def add_aliases(items: Sequence[Item], scope: Scope) -> None:
    for item in items:
        if isinstance(item, Field):
            scope.aliases[name_key(item.name)] = partial(_itself, item.value)


def _itself(value: Value, _: Scope) -> Value:
    return value


def _offer_aliases(select: exp.Select, scope: Scope) -> None:
    """Let any projection use any alias, even one that is defined later."""

    def evaluate(alias: exp.Alias, _: Scope) -> Value:
        # Inside the alias's own definition, the name refers to the table's column.
        del scope.aliases[name_key(alias.alias)]
        field = Field(alias.alias, defined_value(alias, scope))
        add_aliases([field], scope)
        return field.value

    for projection in select.expressions:
        for node in projection.walk(prune=lambda node: isinstance(node, exp.Query | exp.Star)):
            if isinstance(node, exp.Alias):
                scope.aliases[name_key(node.alias)] = partial(evaluate, node)


def _columns(node: exp.Expr, scope: Scope) -> Sequence[Item]:
    if is_star(node):
        return expand_star(node, scope, defined_value)
    scope.fans_out |= isinstance(node, exp.Aliases) or _is_generator(node.unalias())
    if isinstance(node, exp.Aliases):
        return generated_row(node.this, [scope.dialect.stored_name(name) for name in node.expressions], scope).items
    if _is_generator(node):
        return generated_row(node, [], scope).items
    if scope.dialect.name == "duckdb" and isinstance(node, exp.Alias) and isinstance(node.this, exp.Explode):
        # When `unnest` expands a struct into its fields, DuckDB ignores the alias.
        if node.this.expressions:
            return generated_row(node.this, [], scope).items
        if struct := defined_value(node.this.this, scope).row:
            return struct.items
    if isinstance(node, exp.Apply):
        return [UNRESOLVED]
    if scope.dialect.global_aliases and isinstance(node, exp.Alias):
        return [Field(name_of(node, scope), scope.aliases[name_key(node.alias)](scope))]
    if scope.dialect.column_selectors and not isinstance(node, exp.Column) and _selectors(node):
        return _repeated(node, scope)
    return [Field(name_of(node, scope), defined_value(node, scope))]


def _is_generator(node: exp.Expr) -> bool:
    return isinstance(node, exp.Explode | exp.Inline) or is_call(node, "stack")


def _selectors(node: exp.Expr) -> list[exp.Expr]:
    found: list[exp.Expr] = []
    pending = [node]
    while pending:
        node = pending.pop()
        if isinstance(node, exp.Columns) and not node.args.get("unpack"):
            found.append(node)
        elif not isinstance(node, exp.Column | exp.Literal | exp.Query):
            pending.extend(node.iter_expressions())
    return found


def _repeated(node: exp.Expr, scope: Scope) -> Sequence[Item]:
    """DuckDB repeats an expression around `columns(...)` for each column, under that column's name."""
    if isinstance(node, exp.Alias):
        return [UNRESOLVED]
    items: list[Item] = []
    for item in expand_star(_selectors(node)[0], scope, defined_value):
        if isinstance(item, Gap):
            items.append(UNRESOLVED)
            continue
        instance = node.copy()
        for selector in _selectors(instance):
            selector.replace(exp.column(item.name))
        inner = scope.inner()
        inner.bound[name_key(item.name)] = item.value
        items.append(Field(item.name, defined_value(instance, inner)))
    return items


def _is_table(select: exp.Select) -> bool:
    """Return whether the SELECT is used as a table, and not as a value inside an expression."""
    parent = select.parent
    while isinstance(parent, exp.Subquery | exp.SetOperation):
        parent = parent.parent
    return parent is None or isinstance(parent, exp.CTE | exp.From | exp.Join)
