"""Match the table names in a model's SQL to its parents, and provide their columns."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from msgspec.structs import replace
from sqlglot import exp

from osmo.lineage.sql.values import Definition, Field, Gap, Item, Row, Value, unknown_columns
from osmo.lineage.trace import ITSELF, NOT_A_NODE, PARTLY_KNOWN, Edge, Kind, Relation
from osmo.project.manifest import CTE_PREFIX
from osmo.project.spelling import name_key


class Tables:
    def __init__(self, relations: Sequence[Relation]) -> None:
        self._by_identifier = defaultdict(list)
        for relation in relations:
            self._by_identifier["".join(relation.name[-1:]).lower()].append(relation)
        self._rows: dict[tuple[str, ...], Row] = {}
        self._relations, self._read_nodes = relations, set[str]()
        self.unresolved_tables: list[tuple[str, ...]] = []
        # The nodes that appear on both sides of a join.
        self.self_joined: set[str] = set()
        # The (node, column) of each unlisted column that the SQL reads, and that no other table could have given.
        self.proven: set[tuple[str, str]] = set()
        # These three become the `unlisted`, `invalid` and `unresolved` of the trace.
        self.unlisted: set[tuple[str, str]] = set()
        self.invalid: set[tuple[str, str]] = set()
        self.problems: set[str] = set()

    def label(self, node: str, column: str) -> str:
        """Return the definition of a parent's column. `definitions.py` overrides this method and the next two."""
        return column

    def definition(self, node: exp.Expr, scope: Any) -> Definition:
        return node

    def note_rows(self, select: exp.Select, scope: Any) -> None:
        pass

    def note_read(self, node: exp.Expr, value: Value, scope: Any) -> Value:
        """Note a reference to a column, and return its value. `names.py` overrides this method and the next five."""
        if value.problem:
            self.problems.add(value.problem)
        return value

    def note_listed(self, names: Iterable[exp.Expr], items: Sequence[Item]) -> None:
        """Note names that can only mean one of these items, as those that a star excludes."""

    def note_labels(self, items: Sequence[Item], *, is_row: bool) -> None:
        """Note columns whose names become data: as the labels of an unpivot, or as the fields of a whole row."""

    def note_using(self, join: exp.Join, left: Any, right: Any) -> None:
        pass

    def declared(self, node: exp.Expr, items: Sequence[Item]) -> Sequence[Item]:
        """Return the columns that a projection or an alias gives a name."""
        return items

    def united(self, row: Row, branches: Sequence[Row], *, by_name: bool) -> Row:
        return row

    def is_ephemeral(self, name: str) -> bool:
        """Also match any CTE with dbt's prefix: dbt inlines an ephemeral parent's own ephemeral parents too."""
        return name.lower().startswith(CTE_PREFIX) or any(
            relation.ephemeral for relation in self._by_identifier[name.lower()]
        )

    def row(self, path: tuple[str, ...]) -> Row:
        if path not in self._rows:
            self._rows[path] = self._read(path)
        return self._rows[path]

    def redirected(self) -> list[Relation] | None:
        """Return the relations with corrected names, if the SQL reads a declared parent only under another name.

        `--defer` puts a parent in another schema, and a project's own `ref` or `source` macro may add a prefix.
        """
        unread = [relation for relation in self._relations if relation.node and relation.node not in self._read_nodes]
        fits = [
            (relation.node, path)
            for path in self.unresolved_tables
            for relation in unread
            if relation.name and f"__{path[-1]}".lower().endswith(f"__{relation.name[-1]}".lower())
        ]
        nodes, paths = Counter(node for node, _ in fits), Counter(path for _, path in fits)
        names = {node: path for node, path in fits if nodes[node] == paths[path] == 1}
        return [replace(one, name=names.get(one.node, one.name)) for one in self._relations] if names else None

    def _read(self, path: tuple[str, ...]) -> Row:
        candidates = self._by_identifier[path[-1].lower()]
        matches = [relation for relation in candidates if _ends_alike(relation.name, path, str.lower)]
        matches = [relation for relation in matches if _ends_alike(relation.name, path, str)] or matches
        # A model often has the same name as its source, and a short name more likely means the source.
        matches = [relation for relation in matches if relation.node] or matches
        if len({relation.node for relation in matches}) == 1:
            self._read_nodes.add(matches[0].node)
            return self._row_of(matches[0])
        self.unresolved_tables += [] if matches else [path]
        reason = " could be one of several nodes" if matches else NOT_A_NODE
        return Row([unknown_columns(".".join(path) + reason, opaque=True)])

    def _row_of(self, relation: Relation) -> Row:
        # BigQuery's catalog lists `address.city` beside `address`. It is a field, not a column of the table.
        names = set(relation.columns)
        members = defaultdict(list)
        for name in relation.columns:
            struct = name.rpartition(".")[0]
            members[f"{struct}." if struct in names else ""].append(name)
        return self._members_row("", members, relation)

    def _members_row(self, prefix: str, members: Mapping[str, list[str]], relation: Relation) -> Row:
        node = relation.node

        def column(name: str) -> Value:
            row = self._members_row(f"{name}.", members, relation) if f"{name}." in members else None
            return Value(frozenset((Edge(node, name, Kind.SAME),)), "", (self.label(node, name),), row)

        def unlisted_column(name: str) -> Value:
            self.proven.add((node, name_key(prefix + name)))
            self.unlisted.add((node, prefix + name))
            return column(prefix + name)

        fields = [Field(name.removeprefix(prefix), column(name)) for name in members[prefix]]
        gap = Gap(
            unlisted_column,
            "" if node == ITSELF else f"{PARTLY_KNOWN}{node} are known",
            opaque=node == ITSELF and not fields,
            has=lambda name: (node, name_key(prefix + name)) in self.proven or None,
        )
        return Row(fields, fallback=gap) if relation.complete else Row([gap, *fields, gap])


def _ends_alike(name: tuple[str, ...], path: tuple[str, ...], fold: Callable[[str], str]) -> bool:
    # T-SQL and Snowflake allow the schema to be left out, as in `db..table`.
    return all(fold(part) in ("", fold(known)) for known, part in zip(reversed(name), reversed(path), strict=False))
