"""Find what each occurrence of one column name in a query refers to."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace
from sqlglot import exp

from osmo.lineage.names import THIS, Declaration, Names, Read, Using
from osmo.lineage.sql.dialects import Dialect, dialect_of
from osmo.lineage.sql.scope import Scope, Source
from osmo.lineage.sql.stars import is_star
from osmo.lineage.sql.syntax import last_query, place_of, silenced
from osmo.lineage.sql.tables import Tables
from osmo.lineage.sql.tracer import settled_row
from osmo.lineage.sql.values import Field, Item, Row, Value
from osmo.lineage.trace import NO_SUCH_COLUMN, NOT_A_NODE, Edge, Kind, Relation
from osmo.project.spelling import name_key


def find_names(sql: str, adapter: str, relations: Sequence[Relation], name: str, rival: str = "") -> Names | None:
    """Return None if the query cannot be traced. `rival` is a name that the columns may be given."""
    recorder = _Recorder(relations, sql, dialect_of(adapter), name_key(name), name_key(rival))
    try:
        with silenced():
            query = last_query(sql, recorder.dialect)
            output = settled_row(query, recorder.dialect, recorder).find(name)
    except Exception:  # sqlglot raises all sorts on odd SQL.
        return None
    if redirected := recorder.unresolved_tables and recorder.redirected():
        return find_names(sql, adapter, redirected, name, rival)
    for column in query.find_all(exp.Column):
        recorder.note_unvisited(column)
    first = recorder.columns_in(output.value)[:1] if output else ()
    reads, usings = recorder.reads.values(), recorder.usings.values()
    return Names(
        recorder.declarations,
        list(reads),
        list(usings),
        "".join(first),
        recorder.rivals,
        recorder.labels,
        recorder.in_rows,
    )


class _Recorder(Tables):
    """Tables that make each declaration of the name a node of its own, so that a value's edges tell what it reads."""

    def __init__(self, relations: Sequence[Relation], sql: str, dialect: Dialect, name: str, rival: str) -> None:
        super().__init__(relations)
        self._sql, self.dialect, self._name, self._rival = sql, dialect, name, rival
        self.declarations: dict[str, Declaration] = {}
        self.reads: dict[int, Read] = {}
        self.usings: dict[int, Using] = {}
        self.rivals: list[Read] = []
        self.labels: set[str] = set()
        self.in_rows: set[str] = set()
        self._visited: set[int] = set()

    def columns_in(self, value: Value) -> tuple[str, ...]:
        own = (edge for edge in value.edges if edge.kind <= Kind.PICKED and name_key(edge.column) == self._name)
        return tuple(sorted({edge.node or THIS for edge in own}))

    def note_read(self, node: exp.Expr, value: Value, scope: Scope) -> Value:
        parts = list(node.parts if isinstance(node, exp.Column) else node.find_all(exp.Identifier, bfs=False))
        names = [scope.dialect.stored_name(part) for part in parts]
        self._visited.update(map(place_of, parts))
        for length, part in enumerate(parts, 1):
            # The other parts name a table or a struct's field.
            is_column = (length == 1 or scope.source(names[: length - 1])) and (
                length == len(parts) or not scope.source(names[:length])
            )
            if is_column and self._is(part, self._name):
                self._add_read(part, value if length == len(parts) else scope.resolve(names[:length]))
        if len(parts) == 1 and self._is(parts[0], self._rival) and (other := scope.listed(self._name)):
            self.rivals.append(Read(place_of(parts[0]), self.columns_in(other)))
        return super().note_read(node, value, scope)

    def note_listed(self, names: Iterable[exp.Expr], items: Sequence[Item]) -> None:
        for name in (one.this if isinstance(one, exp.Column) else one for one in names):
            if self._is(name, self._name):
                self._add_read(name, Row(items).get(self._name))

    def note_labels(self, items: Sequence[Item], *, is_row: bool) -> None:
        if field := Row(items).find(self._name):
            (self.in_rows if is_row else self.labels).update(self.columns_in(field.value))

    def note_unvisited(self, column: exp.Column) -> None:
        """Note a read in a clause that tracing skips."""
        if self._is(column.this, self._name) and (place := place_of(column.this)) not in self._visited:
            self.reads.setdefault(place, Read(place, (), is_unclear=True))

    def note_using(self, join: exp.Join, left: Scope, right: Scope) -> None:
        names = [one.this if isinstance(one, exp.Column) else one for one in join.args.get("using") or ()]
        own = next((name for name in names if self._is(name, self._name)), None)
        if not own:
            return
        sides = {one.name: [_qualifier(one.name, scope, join) for scope in (left, right)] for one in names}
        others = {name_key(name): pair[join.side == "RIGHT"] for name, pair in sides.items() if name != own.name}
        select = join.parent_select
        unqualified = (
            (place_of(column.this), others[name_key(column.name)])
            for column in (select.find_all(exp.Column) if select else ())
            if not column.table and name_key(column.name) in others and column.parent_select is select
            if column.parent is not join
        )
        self.usings[place_of(own)] = Using(
            place_of(own),
            left=self.columns_in(left.row().get(self._name)),
            right=self.columns_in(right.row().get(self._name)),
            names=tuple((one.sql(dialect=self.dialect.name), sides[one.name][0], sides[one.name][1]) for one in names),
            unqualified=tuple(unqualified),
            is_full=join.side == "FULL",
        )
        self._visited.add(place_of(own))

    def declared(self, node: exp.Expr, items: Sequence[Item]) -> Sequence[Item]:
        return [self._declared(node, item) if isinstance(item, Field) else item for item in items]

    def united(self, row: Row, branches: Sequence[Row], *, by_name: bool) -> Row:
        own = row.find(self._name)
        if not own or len(branches) < 2:
            return row
        fields = [branch.find(self._name) for branch in branches]
        passed = self.columns_in(own.value)
        inputs = [one for field in fields if field for one in self.columns_in(field.value) if one in passed]
        field = self._add(Declaration("union by name" if by_name else "union", 0, tuple(inputs)), own)
        return Row([field if item is own else item for item in row.items], row.row_dependencies, row.fallback)

    def _declared(self, node: exp.Expr, field: Field) -> Field:
        if name_key(field.name) != self._name:
            return Field(field.name, replace(field.value, edges=frozenset())) if field.value.edges else field
        inputs, select = self.columns_in(field.value), node.parent
        is_field = isinstance(select, exp.Struct) or bool(select and select.args.get("kind") == "STRUCT")
        name = _last_name(node)
        if is_star(node) or not name:
            star = node.find(exp.Star) if is_star(node) else None
            return self._add(Declaration("star", place_of(star) if star else 0, inputs, is_field), field)
        if read := self.reads.get(place_of(name)):
            return self._add(Declaration("bare", read.place, read.columns, is_field), field)
        is_plain = isinstance(node.this, exp.Column) and node.arg_key == "expressions"
        aliased = node.this.name if is_plain else ""
        return self._add(Declaration("alias", place_of(name), inputs, is_field, aliased), field)

    def _add(self, declaration: Declaration, field: Field) -> Field:
        first = declaration.inputs[:1] if declaration.kind not in ("alias", "bare") else ()
        key = f"#{declaration.kind} {declaration.place} {''.join(first)}"
        self.declarations[key] = declaration
        return Field(field.name, replace(field.value, edges=frozenset((Edge(key, field.name, Kind.SAME),)), problem=""))

    def _add_read(self, name: exp.Expr, value: Value) -> None:
        holder = name.parent.parent if isinstance(name.parent, exp.Column) else None
        alias = holder.alias if isinstance(holder, exp.Alias) and holder.arg_key == "expressions" else ""
        is_unclear = bool(value.problem) and not value.problem.startswith(NO_SUCH_COLUMN)
        is_unclear &= not value.problem.endswith(NOT_A_NODE)
        self.reads[place_of(name)] = Read(place_of(name), self.columns_in(value), alias, is_unclear)

    def _is(self, node: exp.Expr, name: str) -> bool:
        """A name that sqlglot made up, or parsed from a string, has no place in the query."""
        is_alike = isinstance(node, exp.Identifier) and name_key(node.name) == name
        return is_alike and name_key(self._sql[place_of(node) - len(name) : place_of(node)]) == name


def _last_name(node: exp.Expr) -> exp.Expr | None:
    """Return the identifier from which a projection, a struct's member or a list of aliases takes a column's name."""
    if isinstance(node, exp.Alias):
        node = node.args["alias"]
    while isinstance(node, exp.Paren | exp.Cast | exp.Collate | exp.Column | exp.ColumnDef | exp.PropertyEQ | exp.Dot):
        node = node.expression if isinstance(node, exp.Dot) else node.this
    return node if isinstance(node, exp.Identifier) else None


def _qualifier(name: str, scope: Scope, join: exp.Join) -> str:
    """Return the alias or name of the table that has a column, as the query spells it."""
    having: list[Source] = [one for one in scope.sources if one.row.find(name)]
    having = having or [one for one in scope.sources if one.row.gaps]
    if not having or not having[0].path or scope.tables.is_ephemeral(having[0].path[-1]):
        return ""
    spelt = (one for one in join.root().find_all(exp.Identifier) if one.name.lower() == having[0].path[-1])
    found = next((one for one in spelt if isinstance(one.parent, exp.Table | exp.TableAlias)), None)
    # dbt quotes a table's name only where that changes nothing.
    return "" if not found else found.sql(dialect=scope.dialect.name) if having[0].aliased else found.name
