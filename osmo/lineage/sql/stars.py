"""The columns that `*`, `t.*` and `columns(...)` stand for."""

import re
from collections.abc import Callable, Sequence

from sqlglot import exp

from osmo.lineage.sql.scope import Scope, Source
from osmo.lineage.sql.values import Field, Gap, Item, Row, Value, fields_of, unknown_columns, unlisted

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
    key = str if scope.dialect.case_sensitive else str.lower
    dropped = {key(field.name) for field in listed if field}
    # A gap that has lost a column no longer lines up with what it was.
    gaps = {gap: gap if all(listed) else Gap(gap.lookup, gap.problem, gap.opaque) for gap in row.gaps}
    return [
        gaps[item] if isinstance(item, Gap) else item
        for item in items
        if isinstance(item, Gap) or key(item.name) not in dropped
    ]


def _less_qualified_exclusions(star: exp.Expr, scope: Scope) -> list[Item]:
    dropped: set[tuple[Source, Item | None]] = {
        (source, source.row.find(scope.dialect.stored_name(column)))
        for column in star.args.get("except_") or ()
        if column.text("table") and (source := scope.source([column.text("table")]))
    }
    return [item for source, item in scope.star if not dropped or (source, item) not in dropped]


def _modified(items: Sequence[Item], star: exp.Expr, scope: Scope, evaluate: Evaluate) -> Sequence[Item]:
    stored_name = scope.dialect.stored_name
    if pattern := star.args.get("ilike"):
        items = _matching(items, _like(pattern.name, ignore_case=True).fullmatch)
    if excluded := star.args.get("except_"):
        is_qualified = isinstance(star.parent, exp.Column | exp.Dot)
        names = [stored_name(column) for column in excluded if is_qualified or not _is_dotted(column)]
        items = without(items, names, scope)
    for replacement in star.args.get("replace") or ():
        name = stored_name(replacement.args["alias"])
        items = _swapped(items, name, Field(name, evaluate(replacement, scope)))
    original = Row(items) if star.args.get("rename") else None
    for renaming in star.args.get("rename") or ():
        assert original
        old, new = stored_name(renaming.this), stored_name(renaming.args["alias"])
        found = original.find(old)
        field = Field(new, found.value if found else unlisted(old, original.gaps))
        items = [field if item is found else item for item in items] if found else _swapped(items, "", field)
    return items


def _is_dotted(column: exp.Expr) -> bool:
    return isinstance(column, exp.Dot) or bool(column.text("table"))


def _swapped(items: Sequence[Item], name: str, field: Field) -> Sequence[Item]:
    """With `field` in place of the column `name`, which may be hidden in a gap."""
    row = Row(items)
    if name and (old := row.find(name)):
        return [field if item is old else item for item in items]
    if not row.gaps:
        return [*items, field]
    start = items.index(row.gaps[0])
    end = len(items) - items[::-1].index(row.gaps[-1])
    return [*items[:start], row.gaps[0], *items[start + 1 : end], field, row.gaps[-1], *items[end:]]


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
        names = {name.name.lower() for name in selector.expressions}
        return _matching(items, lambda name: name.lower() in names)
    return [UNRESOLVED]


def _matching(items: Sequence[Item], matches: Callable[[str], object]) -> list[Item]:
    narrowed = {gap: Gap(gap.lookup, gap.problem, gap.opaque) for gap in Row(items).gaps}
    return [
        narrowed[item] if isinstance(item, Gap) else item
        for item in items
        if isinstance(item, Gap) or matches(item.name)
    ]


def _like(pattern: str, *, ignore_case: bool) -> re.Pattern[str]:
    regex = "".join({"%": ".*", "_": "."}.get(character) or re.escape(character) for character in pattern)
    return re.compile(regex, re.IGNORECASE if ignore_case else re.NOFLAG)
