"""The rows of the tables that a model reads."""

from collections.abc import Sequence
from functools import partial

from osmo.lineage.sql.values import CONSTANT, Field, Gap, Row, Value, unknown_columns
from osmo.lineage.trace import Edge, Kind, Relation


class Tables:
    def __init__(self, relations: Sequence[Relation]) -> None:
        self._relations = [(tuple(part.lower() for part in relation.name), relation) for relation in relations]
        self._ephemeral = {name[-1] for name, relation in self._relations if relation.ephemeral and name}
        self._rows: dict[tuple[str, ...], Row] = {}

    def is_ephemeral(self, name: str) -> bool:
        return name.lower() in self._ephemeral

    def row(self, path: tuple[str, ...]) -> Row:
        if path not in self._rows:
            self._rows[path] = self._read(path)
        return self._rows[path]

    def _read(self, path: tuple[str, ...]) -> Row:
        folded = tuple(part.lower() for part in path)
        matches = [relation for name, relation in self._relations if name and _ends_alike(name, folded)]
        matches = [relation for relation in matches if _ends_alike(relation.name, path)] or matches
        # A model often has the name of its source, and a short name is likelier to mean the source.
        matches = [relation for relation in matches if relation.node] or matches
        if len({relation.node for relation in matches}) == 1:
            return _row_of(matches[0])
        reason = "could be one of several nodes" if matches else "is not a ref or source"
        return Row([unknown_columns(f"{'.'.join(path)} {reason}", opaque=True)])


def _ends_alike(name: tuple[str, ...], path: tuple[str, ...]) -> bool:
    # T-SQL and Snowflake leave the schema out as `db..table`.
    return all(part in ("", known) for known, part in zip(reversed(name), reversed(path), strict=False))


def _row_of(relation: Relation) -> Row:
    if relation.node:
        gap = Gap(partial(_column, relation.node), f"not all columns of {relation.node} are known")
    else:
        gap = Gap(lambda _: CONSTANT, "", opaque=not relation.columns)
    fields = [Field(name, gap.lookup(name)) for name in relation.columns]
    return Row(fields, fallback=gap) if relation.complete else Row([gap, *fields, gap])


def _column(node: str, name: str) -> Value:
    return Value(frozenset((Edge(node, name, Kind.SAME),)), "", (name,))
