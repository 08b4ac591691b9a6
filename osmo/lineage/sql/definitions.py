"""Summarise a query's columns and rows as digests that do not depend on aliases, CTE names or formatting."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from sqlglot import exp

from osmo.cache import digest
from osmo.lineage.sql.dialects import dialect_of
from osmo.lineage.sql.expressions import value_of
from osmo.lineage.sql.queries import row_of
from osmo.lineage.sql.scope import Scope
from osmo.lineage.sql.syntax import last_query, silenced
from osmo.lineage.sql.tables import Tables
from osmo.lineage.sql.values import Value
from osmo.lineage.trace import Relation, without_start_time
from osmo.project.spelling import name_key

_ROW_CLAUSES = ("where", "prewhere", "having", "qualify", "distinct", "limit")


class Definitions(NamedTuple):
    """Digests that are only useful for comparing two versions of a query."""

    # The keys are column names in lower case.
    columns: dict[str, str]
    rows: tuple[str, ...]
    # GROUP BY is kept apart from `rows`, because it has to change whenever the selected columns do.
    groups: tuple[str, ...] = ()


def definitions_of(
    sql: str, adapter: str, relations: Sequence[Relation], label: Callable[[str, str], str]
) -> Definitions:
    """`label` names a parent's column, so that a renamed column can have the same name in both versions."""
    dialect, tables = dialect_of(adapter), _Inlining(relations, label)
    try:
        with silenced():
            row = Scope(dialect, tables, row_of).query(last_query(without_start_time(sql), dialect))
    except Exception:  # sqlglot raises all sorts on odd SQL.
        return Definitions({}, ())
    columns = {name_key(field.name): _digest(field.value) for field in reversed(row.fields)}
    return Definitions(columns, tuple(sorted(tables.clauses)), tuple(sorted(tables.groups)))


class _Inlining(Tables):
    """Tables that define each value by its expression, with its inputs' definitions in place of their names."""

    def __init__(self, relations: Sequence[Relation], label: Callable[[str, str], str]) -> None:
        super().__init__(relations)
        self.label = label  # type: ignore[method-assign,assignment]
        self.clauses: list[str] = []
        self.groups: list[str] = []

    def definition(self, node: exp.Expr, scope: Scope) -> str:
        def inlined(part: exp.Expr) -> exp.Expr:
            if isinstance(part, exp.Column) and not part.find_ancestor(exp.Select):
                value = value_of(part, scope)
                return exp.Var(this=_digest(value) if value.definitions else name_key(part.name))
            return part

        return digest(node.transform(inlined).sql(comments=False, normalize=True))

    def note_rows(self, select: exp.Select, scope: Scope) -> None:
        self.clauses += [self.definition(clause, scope) for key in _ROW_CLAUSES if (clause := select.args.get(key))]
        self.groups += [self.definition(group, scope)] if (group := select.args.get("group")) else []
        for join in select.args.get("joins") or ():
            condition = join.args.get("on")
            shared = [_digest(scope.column(name.name)) for name in join.args.get("using") or ()]
            kind = join.kind.replace("INNER", "").replace("OUTER", "")
            self.clauses.append(digest(join.side, kind, shared, condition and self.definition(condition, scope)))


def _digest(value: Value) -> str:
    parts = [part if isinstance(part, str) else part.sql(comments=False) for part in value.definitions]
    return parts[0] if len(parts) == 1 else digest(parts)
