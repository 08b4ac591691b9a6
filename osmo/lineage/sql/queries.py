"""Trace the output columns of a query. Each CTE is traced once, however often it is read."""

from collections.abc import Sequence
from functools import partial

from sqlglot import exp

from osmo.lineage.sql.expressions import defined_value, inputs_of
from osmo.lineage.sql.pivots import pivoted
from osmo.lineage.sql.projections import add_aliases, project
from osmo.lineage.sql.scope import Scope, Source
from osmo.lineage.sql.sources import add_entry, depend_on_clauses, read_from, with_alias_names
from osmo.lineage.sql.unions import by_name, by_position
from osmo.lineage.sql.values import (
    CONSTANT,
    Field,
    Item,
    Row,
    one_of,
    routed_row,
    row_dependencies_of,
    shared_nodes,
    unknown_columns,
)
from osmo.lineage.trace import Route
from osmo.project.spelling import name_key
from osmo.text import counted

# Only a recursive CTE that reads ever deeper fields of a struct would gain inputs forever.
_MAX_RECURSION_ROUNDS = 50


def row_of(node: exp.Expr, outer: Scope) -> Row:
    if clause := node.args.get("with_"):
        outer = _with_ctes(clause, outer)
    scope = outer.inner()
    if isinstance(node, exp.Select):
        row = _select(node, scope)
    elif isinstance(node, exp.SetOperation):
        row = _ordered(_set_operation(node, outer), node, scope)
    elif isinstance(node, exp.Subquery):
        row = _ordered(row_of(node.this, outer), node, scope)
    elif isinstance(node, exp.Values):
        row = _values(node, scope)
    elif isinstance(node, exp.Pivot):
        add_entry(node.this, scope)
        row = pivoted(node, scope)
    elif isinstance(node, exp.Table):
        add_entry(node, scope)
        row = scope.row()
    else:
        row = Row([unknown_columns("a CTE or subquery is not a query", opaque=True)])
    return _numbered(row) if outer.dialect.numbers_duplicates else row


def _with_ctes(clause: exp.With, outer: Scope) -> Scope:
    scope = outer.inner()
    may_recur = clause.args.get("recursive") or scope.dialect.implicit_recursion
    for cte in clause.expressions:
        name = cte.alias.lower()
        if cte.args.get("scalar"):
            # ClickHouse's `with expression as name` works like a macro: it is expanded in the query that uses it.
            scope.aliases[name] = partial(defined_value, cte.this)
        elif scope.tables.is_ephemeral(name):
            continue
        elif name in scope.ctes:
            scope.ctes[name] = Row([unknown_columns(f"several CTEs are named {name}", opaque=True)])
        elif may_recur and _reads_itself(cte):
            _trace_recursive(cte, scope)
        else:
            scope.ctes[name] = with_alias_names(row_of(cte.this, scope), cte, scope)
    return scope


def _reads_itself(cte: exp.CTE) -> bool:
    body, name = cte.this.unnest(), cte.alias.lower()
    return isinstance(body, exp.Union) and any(
        table.name.lower() == name and not table.db for table in body.expression.find_all(exp.Table)
    )


def _trace_recursive(cte: exp.CTE, scope: Scope) -> None:
    """Trace the first branch of a recursive CTE, then the whole CTE repeatedly until no column gains an input."""
    name, anchor = cte.alias.lower(), cte.this
    while isinstance(anchor, exp.Subquery | exp.SetOperation):
        anchor = anchor.this
    row = with_alias_names(row_of(anchor, scope), cte, scope)
    for _ in range(_MAX_RECURSION_ROUNDS):
        scope.ctes[name] = previous = row
        row = with_alias_names(row_of(cte.this, scope), cte, scope)
        if [value.edges for value in row.values] == [value.edges for value in previous.values]:
            break
    scope.ctes[name] = row


def _select(select: exp.Select, scope: Scope) -> Row:
    read_from(select, scope)
    if select.args.get("match"):
        scope.set_only_source(Source((), Row([unknown_columns("MATCH_RECOGNIZE is not traced", opaque=True)])))
    if select.args.get("connect"):
        scope.bound["level"] = CONSTANT
    scope.windows = {window.name.lower(): window for window in select.args.get("windows") or ()}
    items = project(select, scope)
    depend_on_clauses(select, ("prewhere", "where", "connect"), scope)

    row = Row(items)
    if any(select.args.get(key) for key in ("group", "having", "qualify", "order", "distinct")):
        add_aliases(items, scope)
    if group := select.args.get("group"):
        _depend_on_group(group, select, row, scope)
    depend_on_clauses(select, ("having", "qualify"), scope)
    _depend_on_output(_ordering(select), row, scope)
    scope.tables.note_rows(select, scope)

    passes_all = len(scope.sources) == 1 and any(isinstance(node, exp.Star) for node in select.expressions)
    row = Row(items, frozenset(scope.row_dependencies), scope.sources[0].row.fallback if passes_all else None)
    return routed_row(row, Route.FAN_OUT) if scope.fans_out else row


def _depend_on_group(group: exp.Group, select: exp.Select, row: Row, scope: Scope) -> None:
    keys = list(group.iter_expressions())
    scope.add_row_dependencies([row.at(int(key.name)) for key in keys if _is_ordinal(key)])
    if group.args.get("all"):
        keys += [node for node in select.expressions if not node.find(exp.AggFunc, exp.Window)]
    scope.add_row_dependencies(inputs_of(keys, scope))


def _ordering(query: exp.Expr) -> list[exp.Expr]:
    clauses = [clause for key in ("order", "sort", "cluster", "limit") if (clause := query.args.get(key))]
    keys = [key for clause in clauses for key in clause.expressions]
    distinct = query.args.get("distinct")
    if isinstance(distinct, exp.Distinct) and (on := distinct.args.get("on")):
        keys += on.expressions or [on]
    return [key.this if isinstance(key, exp.Ordered) else key for key in keys]


def _depend_on_output(keys: Sequence[exp.Expr], row: Row, scope: Scope) -> None:
    """Add sort keys as row dependencies. Here an unqualified name means an output column before a table's column."""
    for key in keys:
        if _is_ordinal(key):
            scope.add_row_dependencies([row.at(int(key.name))])
        elif isinstance(key, exp.Var) and key.name == "ALL":
            scope.add_row_dependencies(row.values)
        elif isinstance(key, exp.Column) and not key.table and (field := row.find(scope.dialect.stored_name(key))):
            scope.tables.note_listed([key], row.items)
            scope.add_row_dependencies([field.value])
        else:
            scope.add_row_dependencies(inputs_of([key], scope))


def _is_ordinal(key: exp.Expr) -> bool:
    return isinstance(key, exp.Literal) and key.is_int


def _ordered(row: Row, query: exp.Expr, scope: Scope) -> Row:
    keys = _ordering(query)
    if not keys:
        return row
    scope.set_only_source(Source((), row))
    _depend_on_output(keys, row, scope)
    return Row(row.items, frozenset(scope.row_dependencies), row.fallback)


def _set_operation(last: exp.SetOperation, scope: Scope) -> Row:
    # This is a loop because a long chain of unions nests too deeply for recursion.
    operations = [last]
    while isinstance(left := operations[-1].this, exp.SetOperation) and not left.args.get("with_"):
        operations.append(left)
    rows = [row_of(operations[-1].this, scope)]
    for operation in reversed(operations):
        right = row_of(operation.expression, scope)
        _note_widths(operation, rows[0], right, scope)
        if isinstance(operation, exp.Except):
            rows[0] = Row(
                rows[0].items, rows[0].row_dependencies | right.row_dependencies | row_dependencies_of(right.values)
            )
        elif operation.args.get("by_name"):
            left_row = scope.tables.united(by_position(rows), rows, by_name=False)
            both = by_name(left_row, right, _united_names(operation, left_row, right, scope))
            rows = [scope.tables.united(both, [left_row, right], by_name=True)]
        else:
            rows.append(right)
    row = scope.tables.united(by_position(rows), rows, by_name=False)
    # If several branches read one table, each of its rows may appear once per branch.
    return routed_row(row, Route.FAN_OUT) if shared_nodes(rows) else row


def _note_widths(operation: exp.SetOperation, left: Row, right: Row, scope: Scope) -> None:
    widths = len(left.items), len(right.items)
    if widths[0] != widths[1] and not (left.gaps or right.gaps or operation.args.get("by_name")):
        message = f"has {counted(widths[0], 'column')} on one side of `{operation.key}`, and {widths[1]} on the other"
        scope.tables.invalid.add((operation.key, message))


def _united_names(operation: exp.SetOperation, left: Row, right: Row, scope: Scope) -> list[str]:
    if listed := operation.args.get("on"):
        return [scope.dialect.stored_name(name) for name in listed]
    names = [field.name for field in left.fields]
    if operation.text("kind").upper() == "INNER":
        return [name for name in names if right.find(name)]
    if operation.text("side").upper() == "LEFT":
        return names
    return names + [field.name for field in right.fields if not left.find(field.name)]


def _values(values: exp.Values, scope: Scope) -> Row:
    naming = scope.dialect.values_names

    def row(cells: list[exp.Expr]) -> Row:
        names = [f"{naming[0]}{naming[1] + position}" if naming else "" for position in range(len(cells))]
        return Row([Field(name, defined_value(cell, scope)) for name, cell in zip(names, cells, strict=True)])

    rows = [row(each.expressions if isinstance(each, exp.Tuple) else [each]) for each in values.expressions]
    return by_position(rows, one_of)


def _numbered(row: Row) -> Row:
    """Rename a second column `a` to `a_1`, as DuckDB does."""
    names = [name_key(field.name) for field in row.fields]
    if len(set(names)) == len(names):
        return row
    taken: set[str] = set()
    items: list[Item] = []
    for item in row.items:
        if isinstance(item, Field) and item.name:
            name, number = item.name, 0
            while name_key(name) in taken:
                number += 1
                name = f"{item.name}_{number}"
            taken.add(name_key(name))
            item = Field(name, item.value)
        items.append(item)
    return Row(items, row.row_dependencies, row.fallback)
