"""Trace PIVOT and UNPIVOT, both as clauses of FROM and as DuckDB's statements."""

from collections.abc import Sequence
from itertools import cycle, product

from sqlglot import exp

from osmo.lineage.sql.expressions import inputs_of, value_of
from osmo.lineage.sql.scope import Scope, name_of
from osmo.lineage.sql.stars import expand_star, is_star, without
from osmo.lineage.sql.values import (
    CONSTANT,
    Field,
    Gap,
    Item,
    Row,
    Value,
    combine,
    combine_as,
    defined_by,
    merge,
    routed_row,
)
from osmo.lineage.trace import Kind, Route


def pivoted(pivot: exp.Pivot, scope: Scope) -> Row:
    """Return the columns that result from pivoting or unpivoting the sources in `scope`."""
    if pivot.args.get("unpivot"):
        return routed_row(Row(_unpivot(pivot, scope), frozenset(scope.row_dependencies)), Route.FAN_OUT)
    return Row(_pivot(pivot, scope), frozenset(scope.row_dependencies))


def _pivot(pivot: exp.Pivot, scope: Scope) -> list[Item]:
    is_statement = pivot.this is not None
    keys = pivot.expressions if is_statement else pivot.fields
    aggregates = (pivot.args.get("using") or [exp.Count(this=exp.Star())]) if is_statement else pivot.expressions
    keyed_by = [key.this if isinstance(key, exp.In) else key for key in keys]
    key = combine_as(Kind.INDIRECT, inputs_of(keyed_by, scope))
    values = [combine([(value_of(aggregate, scope), Kind.PICKED), (key, Kind.INDIRECT)]) for aggregate in aggregates]

    groups: Sequence[Item]
    if group := pivot.args.get("group"):
        groups = [Field(name_of(node, scope), value_of(node, scope)) for node in group.expressions]
    else:
        used = [column for node in (*keyed_by, *aggregates) for column in node.find_all(exp.Column)]
        groups = without(scope.row().items, [scope.dialect.stored_name(column) for column in used], scope)
    scope.add_row_dependencies(Row(groups).values)

    names = _pivot_names(pivot, keys, aggregates, scope)
    if not names:
        unknown = Value(problem="a pivot's columns depend on the data")
        return [*groups, Gap(lambda _: values[0] if len(values) == 1 else unknown, unknown.problem)]
    return [
        *groups,
        *(
            Field(name, defined_by(value, _cell(aggregate, keyed_by[0], name)))
            for name, (aggregate, value) in zip(names, cycle(zip(aggregates, values, strict=True)))
        ),
    ]


def _pivot_names(pivot: exp.Pivot, keys: list[exp.Expr], aggregates: list[exp.Expr], scope: Scope) -> list[str]:
    """Return one column name for each key value and aggregate, or none if the names depend on the data."""
    if not all(
        isinstance(key, exp.In) and key.expressions and not isinstance(key.expressions[0], exp.PivotAny | exp.Query)
        for key in keys
    ):
        return []
    if len(aggregates) > 1 and not all(aggregate.alias for aggregate in aggregates):
        return [""] * len(aggregates) * len(list(product(*(key.expressions for key in keys))))
    if pivot.this is None:
        # Older versions of sqlglot name a column after the whole of `'value' AS alias`.
        aliases = {value.sql(): value.args["alias"] for key in keys for value in key.find_all(exp.PivotAlias)}
        names = [scope.dialect.stored_name(aliases.get(name.name, name)) for name in pivot.args.get("columns") or ()]
        return list(map(_bigquery_name, names)) if scope.dialect.name == "bigquery" else names
    labels = [[value.alias_or_name for value in key.expressions] for key in keys]
    suffixes = [aggregate.alias for aggregate in aggregates]
    return ["_".join(filter(None, parts)) for parts in product(*labels, suffixes)]


def _bigquery_name(label: str) -> str:
    """Return an empty name for a date, a fraction or the like, for which BigQuery has its own naming rules."""
    return f"_{label}" if label.isdigit() else label if label.isidentifier() else ""


def _cell(aggregate: exp.Expr, key: exp.Expr, name: str) -> exp.Expr:
    condition = exp.EQ(this=key.copy(), expression=exp.Var(this=name))
    return exp.Filter(this=aggregate.unalias().copy(), expression=exp.Where(this=condition))


def _unpivot(pivot: exp.Pivot, scope: Scope) -> list[Item]:
    stored_name = scope.dialect.stored_name
    if pivot.this is None:
        label, targets, entries = pivot.fields[0].this, pivot.expressions, pivot.fields[0].expressions
    else:
        into = pivot.args.get("into")
        label = into.this if into else exp.to_identifier("name")
        targets, entries = into.expressions if into else [exp.to_identifier("value")], pivot.expressions
    names = [stored_name(name) for target in targets for name in _members(target)]
    groups: list[list[Item]] = []
    for entry in entries:
        own = _unpivoted_columns(entry, scope)
        scope.tables.note_labels([item for group in own for item in group if not entry.alias], is_row=False)
        groups += own

    fields = Row([item for group in groups for item in group]).fields
    kept = without(scope.row().items, [field.name for field in fields], scope)
    if len(fields) < sum(map(len, groups)):
        # A star also unpivots the columns that are not listed, so no gap remains.
        kept = Row(kept).fields
    labels = [Field(stored_name(label), CONSTANT)]
    values = [
        Field(name, merge([Row(group).at(position) for group in groups], Kind.PICKED))
        for position, name in enumerate(names, 1)
    ]
    return [*kept, *values, *labels] if scope.dialect.unpivots_values_first else [*kept, *labels, *values]


def _unpivoted_columns(entry: exp.Expr, scope: Scope) -> list[list[Item]]:
    """Return the columns that fill the value columns, for each row that this entry of the IN list produces."""
    entry = entry.unalias()
    if is_star(entry):
        return [[item] for item in expand_star(entry, scope, value_of)]
    columns = [(member, member.find(exp.Column) or member) for member in _members(entry)]
    return [[Field(name_of(column, scope), value_of(member, scope)) for member, column in columns]]


def _members(node: exp.Expr) -> list[exp.Expr]:
    return node.expressions if isinstance(node, exp.Tuple) else [node.unnest()]
