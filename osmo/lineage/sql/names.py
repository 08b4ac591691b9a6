"""What an expression is called, and whether it is only a name."""

from sqlglot import exp

from osmo.lineage.sql.scope import Scope


def name_of(node: exp.Expr, scope: Scope) -> str:
    """The name of a projection, or nothing where the warehouse makes one up."""
    while isinstance(node, exp.Paren) or (scope.dialect.names_casts and isinstance(node, exp.Cast | exp.Collate)):
        node = node.this
    if isinstance(node, exp.Alias):
        return scope.dialect.stored_name(node.args["alias"])
    last = node.expression if isinstance(node, exp.Dot) else node.this if isinstance(node, exp.Column) else None
    return scope.dialect.stored_name(last) if isinstance(last, exp.Identifier) else ""


def is_reference(node: exp.Expr) -> bool:
    while isinstance(node, exp.Paren) or (isinstance(node, exp.Dot) and isinstance(node.expression, exp.Identifier)):
        node = node.this
    return isinstance(node, exp.Column | exp.Parameter | exp.PositionalColumn)


def dotted_name(node: exp.Expr, scope: Scope) -> list[str]:
    parts = list(node.flatten(unnest=False)) if isinstance(node, exp.Dot) else [node]
    if all(isinstance(part, exp.Identifier) for part in parts):
        return [scope.dialect.stored_name(part) for part in parts]
    return []
