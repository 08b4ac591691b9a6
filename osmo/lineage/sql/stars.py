import re
from collections.abc import Callable, Sequence

from msgspec.structs import replace
from sqlglot import exp

from osmo.lineage.sql.scope import Scope, Source
from osmo.lineage.sql.values import Field, Gap, Item, Row, Value, fields_of, unknown_columns
from osmo.project.spelling import name_key

Evaluate = Callable[[exp.Expr, Scope], Value]

UNRESOLVED = unknown_columns("the columns that a pattern selects are not known")


def is_star(node: exp.Expr) -> bool:
    if isinstance(node, exp.Column | exp.Like | exp.ILike):
        return isinstance(node.this, exp.Star)
    if isinstance(node, exp.Dot):
        return isinstance(node.expression, exp.Star)
    return isinstance(node, exp.Star | exp.Columns)


def expand_star(node: exp.Expr, scope: Scope, evaluate: Evaluate) -> Sequence[Item]:
    if isinstance(node, exp.Columns):
        return _selected(node.this, scope, evaluate)
    if isinstance(node, exp.Like | exp.ILike):
        if node.args.get("negate") or not node.expression.is_string:
            return [UNRESOLVED]
        pattern = _like(node.expression.name, ignore_case=isinstance(node, exp.ILike))
        return _matching(expand_star(node.this, scope, evaluate), pattern.fullmatch)
    if isinstance(node, exp.Dot):
        return _modified(fields_of(evaluate(node.this, scope)).items, node.expression, scope, evaluate)
    if isinstance(node, exp.Column):
        qualifier = [scope.dialect.stored_name(part) for part in node.parts[:-1]]
        source = scope.source(qualifier)
        row = source.row if source else fields_of(scope.resolve(qualifier))
        return _modified(row.items, node.this, scope, evaluate)
    return _modified(_less_qualified_exclusions(node, scope), node, scope, evaluate)


def without(items: Sequence[Item], names: Sequence[str], scope: Scope) -> Sequence[Item]:
    row = Row(items)
    listed = [row.find(name) for name in names]
    dropped = {scope.dialect.key(field.name if field else name) for name, field in zip(names, listed, strict=True)}
    return _matching(items, lambda name: scope.dialect.key(name) not in dropped, narrows_gaps=not all(listed))


def _less_qualified_exclusions(star: exp.Expr, scope: Scope) -> list[Item]:
    dropped: set[tuple[Source, Item | None]] = set()
    for column in star.args.get("except_") or ():
        if column.text("table") and (source := scope.source([column.text("table")])):
            scope.tables.note_listed([column], source.row.items)
            dropped.add((source, source.row.find(scope.dialect.stored_name(column))))
    return [item for source, item in scope.star if not dropped or (source, item) not in dropped]


def _modified(items: Sequence[Item], star: exp.Expr, scope: Scope, evaluate: Evaluate) -> Sequence[Item]:
    stored_name = scope.dialect.stored_name
    if pattern := star.args.get("ilike"):
        items = _matching(items, _like(pattern.name, ignore_case=True).fullmatch)
    excluded = star.args.get("except_")
    if excluded and excluded[0].is_string and scope.dialect.name == "clickhouse":
        matched = {field.name for field in Row(_selected(excluded[0], scope, evaluate)).fields}
        items = _matching(items, lambda name: name not in matched)
    elif excluded:
        is_qualified = isinstance(star.parent, exp.Column | exp.Dot)
        columns = [column for column in excluded if is_qualified or not _is_dotted(column)]
        scope.tables.note_listed(columns, items)
        items = without(items, list(map(stored_name, columns)), scope)
    for replacement in star.args.get("replace") or ():
        name = stored_name(replacement.args["alias"])
        scope.tables.note_listed([replacement.args["alias"]], items)
        items = _swapped(items, Row(items).find(name), _declared(replacement, evaluate(replacement, scope), scope))
    if renamings := star.args.get("rename"):
        items = _renamed(items, renamings, scope)
    return items


def _renamed(items: Sequence[Item], renamings: list[exp.Expr], scope: Scope) -> Sequence[Item]:
    original = Row(items)
    for renaming in renamings:
        old = scope.dialect.stored_name(renaming.this)
        scope.tables.note_listed([renaming.this], original.items)
        field = _declared(renaming, original.get(old), scope)
        listed = original.find(old)
        items = _swapped(items if listed else without(items, [old], scope), listed, field)
    return items


def _declared(alias: exp.Expr, value: Value, scope: Scope) -> Field:
    field = Field(scope.dialect.stored_name(alias.args["alias"]), value)
    return Row(scope.tables.declared(alias, [field])).fields[0]


def _is_dotted(column: exp.Expr) -> bool:
    return isinstance(column, exp.Dot) or bool(column.text("table"))


def _swapped(items: Sequence[Item], old: Field | None, field: Field) -> Sequence[Item]:
    """Put `field` in place of `old`. If `old` is None, the replaced column is an unlisted one inside a gap."""
    if old:
        return [field if item is old else item for item in items]
    row = Row(items)
    if not row.gaps:
        return [*items, field]
    end = len(items) - items[::-1].index(row.gaps[-1])
    return [*items[:end], field, row.gaps[-1], *items[end:]]


def _selected(selector: exp.Expr, scope: Scope, evaluate: Evaluate) -> Sequence[Item]:
    if is_star(selector):
        return expand_star(selector, scope, evaluate)
    items = scope.row().items
    if selector.is_string:
        try:
            return _matching(items, re.compile(selector.name).search)
        except re.error:
            return [UNRESOLVED]
    if isinstance(selector, exp.Array) and all(name.is_string for name in selector.expressions):
        names = {name_key(name.name) for name in selector.expressions}
        return _matching(items, lambda name: name_key(name) in names)
    return [UNRESOLVED]


def _matching(items: Sequence[Item], matches: Callable[[str], object], *, narrows_gaps: bool = True) -> list[Item]:
    def narrowed(gap: Gap) -> Gap:
        """Return another gap, so that a union no longer lines it up with the original."""
        return replace(gap, has=lambda name: gap.has(name) if matches(name) else False)

    gaps = {gap: narrowed(gap) if narrows_gaps else gap for gap in Row(items).gaps}
    return [
        gaps[item] if isinstance(item, Gap) else item for item in items if isinstance(item, Gap) or matches(item.name)
    ]


def _like(pattern: str, *, ignore_case: bool) -> re.Pattern[str]:
    regex = "".join({"%": ".*", "_": "."}.get(character) or re.escape(character) for character in pattern)
    return re.compile(regex, re.IGNORECASE if ignore_case else 0)
