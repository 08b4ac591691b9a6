"""Trace the items of a FROM clause, and how joins combine their columns."""

from collections.abc import Sequence

from msgspec.structs import replace
from sqlglot import exp

from osmo.lineage.sql.expressions import inputs_of, unnested
from osmo.lineage.sql.functions import dynamic_name
from osmo.lineage.sql.pivots import pivoted
from osmo.lineage.sql.scope import Scope, Source, name_of
from osmo.lineage.sql.syntax import QUERIES
from osmo.lineage.sql.table_functions import function_source
from osmo.lineage.sql.values import Field, Item, Row, combine_as, merge, routed_row, unknown_columns
from osmo.lineage.trace import Kind, Route
from osmo.project.spelling import name_key

_FILTERING_JOINS = ("SEMI", "ANTI")


def read_from(select: exp.Expr, scope: Scope) -> None:
    if clause := select.args.get("from_"):
        add_entry(clause.this, scope)
    joins, laterals = select.args.get("joins") or [], select.args.get("laterals")
    # sqlglot keeps lateral views apart from joins, so only their position in the text gives their order.
    for step in sorted([*joins, *laterals], key=_place_in_text) if laterals else joins:
        if isinstance(step, exp.Join):
            _join(step, scope)
        else:
            add_entry(step, scope)
            scope.fans_out = True
    if joins:
        scope.note_self_joins(source.row for source in scope.sources if not source.generated)


def add_entry(node: exp.Expr, scope: Scope) -> None:
    _append(_entry(node, scope), scope)


def depend_on_clauses(node: exp.Expr, keys: Sequence[str], scope: Scope) -> None:
    if clauses := [clause for key in keys if (clause := node.args.get(key))]:
        scope.add_row_dependencies(inputs_of(clauses, scope))


def alias_names(node: exp.Expr, scope: Scope) -> list[str]:
    alias = node.args.get("alias")
    return [scope.dialect.stored_name(name) for name in alias.columns] if isinstance(alias, exp.TableAlias) else []


def with_alias_names(row: Row, node: exp.Expr, scope: Scope) -> Row:
    """Rename a row's first columns as in `as t (a, b)`."""
    if not (names := alias_names(node, scope)):
        return row
    row = row.renamed(names)
    pairs = zip(node.args["alias"].columns, row.items, strict=False)
    named = [item for name, old in pairs for item in scope.tables.declared(name, [old])]
    return Row([*named, *row.items[len(named) :]], row.row_dependencies)


def _place_in_text(node: exp.Expr) -> int:
    identifier = node.find(exp.Identifier)
    return int(identifier.meta.get("start", 0)) if identifier else 0


def _append(entry: Scope, scope: Scope) -> None:
    scope.sources += entry.sources
    scope.star += entry.star
    scope.bound |= entry.bound
    scope.row_dependencies |= entry.row_dependencies
    scope.fans_out |= entry.fans_out


def _scope_with(source: Source, scope: Scope) -> Scope:
    entry = scope.inner()
    entry.set_only_source(source)
    return entry


def _entry(node: exp.Expr, scope: Scope, *, is_joined: bool = False) -> Scope:
    """Trace one item of FROM, which may be several joined tables, into a scope of its own."""
    while isinstance(node, exp.Final):
        node = node.this
    if isinstance(node, exp.Subquery) and _is_join(node.this):
        entry = _entry(node.this, scope, is_joined=is_joined)
        if node.alias:
            entry = _scope_with(_aliased(entry.row(), node, scope), scope)
    else:
        source = _source(node, scope)
        entry = _scope_with(replace(source, row=routed_row(source.row, Route.JOIN)) if is_joined else source, scope)
    for pivot in node.args.get("pivots") or ():
        source = _aliased(pivoted(pivot, entry), pivot, scope)
        entry = _scope_with(source if pivot.alias else replace(source, path=entry.sources[0].path), scope)
    for join in node.args.get("joins") or ():
        _join(join, entry)
    return entry


def _is_join(node: exp.Expr) -> bool:
    """Return whether the parentheses contain tables and not a query."""
    return not isinstance(node, QUERIES) or (
        isinstance(node, exp.Subquery) and bool(node.alias or node.args.get("joins") or _is_join(node.this))
    )


def _source(node: exp.Expr, scope: Scope) -> Source:
    if isinstance(node, exp.Subquery):
        return _aliased(_subquery_scope(scope).query(node.this), node, scope)
    if isinstance(node, exp.Values):
        return _aliased(scope.query(node), node, scope)
    if isinstance(node, exp.AtIndex):
        source = _array_source(node.this, scope)
        index = Field(scope.dialect.stored_name(node.expression), combine_as(Kind.INDIRECT, [source.row.at(1)]))
        return replace(source, row=Row([*source.row.items, index]))
    if isinstance(node, exp.Alias | exp.Column):
        return _array_source(node, scope)
    inner = node.this if isinstance(node, exp.Table | exp.Lateral | exp.TableFromRows) else node
    if isinstance(inner, exp.Subquery):
        return _aliased(scope.query(inner), node if node.alias else inner, scope)
    if isinstance(node, exp.Table) and (path := _path(node, scope)):
        row = scope.table(path)
        if node.alias:
            return _aliased(row, node, scope)
        return Source(tuple(part.lower() for part in path), row, aliased=False)
    if isinstance(inner, exp.Dot):
        inner = inner.expression
    if isinstance(inner, exp.Func):
        named = node if node.args.get("alias") else inner
        alias = named.args.get("alias")
        name = scope.dialect.stored_name(alias.this) if alias and alias.this else ""
        return replace(function_source(inner, name, alias_names(named, scope), scope), generated=True)
    return _aliased(Row([unknown_columns("a table is not a ref or source", opaque=True)]), node, scope)


def _aliased(row: Row, node: exp.Expr, scope: Scope) -> Source:
    return Source((node.alias.lower(),), with_alias_names(row, node, scope))


def _subquery_scope(scope: Scope) -> Scope:
    """Return the scope that a subquery in FROM can see."""
    if not scope.dialect.implicit_lateral:
        return scope.outer or scope
    beside = scope.inner()
    beside.last_resort = True
    return beside


def _path(table: exp.Table, scope: Scope) -> tuple[str, ...]:
    if (name := table.this and dynamic_name(table.this)) and name.is_string:
        table = exp.to_table(name.name, dialect=scope.dialect.name)
    if not isinstance(table.this, exp.Identifier | exp.Dot):
        return ()
    if table.catalog and not table.db:
        return (table.catalog, "", table.name)
    return tuple(part.name for part in table.parts)


def _array_source(node: exp.Expr, scope: Scope) -> Source:
    """Trace an array that is joined by its name, as ClickHouse and Redshift allow."""
    return Source((), Row([Field(name_of(node, scope), unnested(node.unalias(), scope))]), generated=True)


def _join(join: exp.Join, scope: Scope) -> None:
    if join.kind == "ARRAY":
        _array_join([join.this, *join.expressions], scope)
        scope.fans_out = True
        return
    right = _entry(join.this, scope, is_joined=True)
    scope.fans_out |= _fans_out(join, right)
    is_filter = join.kind in _FILTERING_JOINS and not scope.dialect.semi_joins_keep_both
    left_state = list(scope.sources), list(scope.star), dict(scope.bound)
    if names := _common_names(join, scope, right):
        scope.tables.note_using(join, scope, right)
        _join_using(names, join.side, scope, right)
    else:
        _append(right, scope)
    depend_on_clauses(join, ("on", "match_condition"), scope)
    if is_filter and join.side == "RIGHT":
        scope.sources, scope.star, scope.bound = right.sources, right.star, right.bound
    elif is_filter:
        scope.sources, scope.star, scope.bound = left_state


def _fans_out(join: exp.Join, right: Scope) -> bool:
    """A right or full join also counts as a fan-out, because it adds rows that the first table does not have."""
    if join.side in ("RIGHT", "FULL") or any(source.generated for source in right.sources):
        return True
    condition = join.args.get("on")
    return not (join.args.get("using") or join.method or (condition and condition.find(exp.Column)))


def _array_join(arrays: list[exp.Expr], scope: Scope) -> None:
    """Each element hides the array of the same name, so `*` gains no column."""
    elements = {name_key(field.name): field for array in arrays for field in _array_source(array, scope).row.fields}
    scope.bound |= {name: field.value for name, field in elements.items()}
    scope.star = [
        (source, elements.get(name_key(item.name), item) if isinstance(item, Field) else item)
        for source, item in scope.star
    ]


def _common_names(join: exp.Join, left: Scope, right: Scope) -> list[str]:
    if join.method != "NATURAL":
        return [left.dialect.stored_name(name) for name in join.args.get("using") or ()]
    right_row = right.row()
    return [field.name for field in left.row().fields if right_row.find(field.name)]


def _join_using(names: Sequence[str], side: str, left: Scope, right: Scope) -> None:
    left_row, right_row = left.row(), right.row()
    shared: dict[Item | None, Field] = {}
    unlisted: list[Item] = []
    for name in names:
        sides = [left_row.get(name), right_row.get(name)]
        left.add_row_dependencies(sides)
        left.tables.problems.update(side.problem for side in sides if side.problem)
        value = merge(sides, Kind.PICKED) if side == "FULL" else sides[side == "RIGHT"]
        listed = left_row.find(name)
        field = Field(listed.name if listed else name, value)
        shared[listed or field] = field
        if not listed:
            unlisted.append(field)

    owner = left.sources[0]
    if left.dialect.using_first:
        kept = [(source, item) for source, item in left.star if item not in shared]
        left.star = [*((owner, field) for field in shared.values()), *kept]
    else:
        left.star = [(source, shared.get(item, item)) for source, item in left.star]
        if unlisted:
            left.star += [(owner, item) for item in [*unlisted, *left_row.gaps[-1:]]]
    duplicates = {right_row.find(name) for name in names}
    left.sources += right.sources
    left.star += [(source, item) for source, item in right.star if item not in duplicates]
    left.bound |= right.bound | {name_key(field.name): field.value for field in shared.values()}
    left.row_dependencies |= right.row_dependencies
