"""Find where a query names a table: to read it, or to qualify a column."""

from collections.abc import Iterator, Sequence

from sqlglot import exp

from osmo.lineage.sql.dialects import dialect_of
from osmo.lineage.sql.syntax import last_query, place_of, silenced


def table_places(sql: str, adapter: str, name: Sequence[str]) -> list[int]:
    """Return the offset just past each occurrence of the last part of a table's name. `name` includes the schema."""
    try:
        with silenced():
            return list(_places(last_query(sql, dialect_of(adapter)), [part.lower() for part in name[-2:]]))
    except Exception:  # sqlglot raises all sorts on odd SQL.
        return []


def _places(query: exp.Expr, name: list[str]) -> Iterator[int]:
    def is_it(node: exp.Expr | None) -> bool:
        return isinstance(node, exp.Table) and [node.db.lower(), node.name.lower()] == name

    yield from (place_of(table.this) for table in query.find_all(exp.Table) if is_it(table))
    for column in (column for column in query.find_all(exp.Column) if column.table.lower() == name[-1]):
        if is_it(source := _source_of(column)) and source and not source.alias:
            yield place_of(column.args["table"])


def _source_of(column: exp.Column) -> exp.Expr | None:
    select = column.parent_select
    while select:
        clauses = filter(None, (select.args.get("from_"), *(select.args.get("joins") or ())))
        if found := [one.this for one in clauses if one.this.alias_or_name.lower() == column.table.lower()]:
            return found[0] if isinstance(found[0], exp.Expr) else None
        select = select.parent_select
    return None
