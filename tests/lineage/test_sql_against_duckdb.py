"""Generated queries, with DuckDB as the judge of their column names and of where their values come from."""

from random import Random

import duckdb
import pytest

from osmo.lineage.sql.tracer import trace_sql
from osmo.lineage.trace import Kind, Relation

TABLES = {"one": ("id", "a", "Bb"), "two": ("c", "id", "a"), "three": ("d", "id")}
RELATIONS = [Relation(table, (table,), columns, complete=True) for table, columns in TABLES.items()]
NAMES = ["id", "a", "Bb", "c", "p", "q"]
EXPRESSIONS = [
    "{0}",
    "({0})",
    "cast({0} as text)",
    "lower(trim({0}))",
    "nullif({0}, {1})",
    "coalesce({0}, {1})",
    "greatest({0}, {1})",
    "case when {1} is null then {1} else {0} end",
    "first_value({0}) over (order by {1})",
    "struct_pack(f := {0}, g := {1}).g",
    "(select {0})",
    "{0} || '+' || {1}",
    "null::text",
]
JOINS = ["join", "left join", "right join", "full join", "semi join", "anti join"]


@pytest.fixture(scope="module")
def warehouse():
    """Each cell names its own column, but for the key `shared`, which lets joins match."""
    with duckdb.connect(config={"threads": 1}) as connection:
        for table, columns in TABLES.items():
            cells = ", ".join(f"'{table}.{column.lower()}' as {column}" for column in columns)
            shared = ", ".join("'shared'" for _ in columns)
            connection.execute(f"create table {table} as select {cells} union all select {shared}")
        yield connection


class Generator:
    def __init__(self, seed, warehouse):
        self.random = Random(seed)
        self.warehouse = warehouse

    def columns(self, query):
        return [row[0] for row in self.warehouse.execute(f"describe select * from ({query})").fetchall()]

    def query(self, depth):
        if not depth:
            return f"select * from {self.random.choice(list(TABLES))}"
        shape = self.random.choice([self.select, self.select, self.star, self.join, self.union])
        return shape(self.query(depth - 1), self.query(self.random.randrange(depth)))

    def projections(self, query, count):
        columns = self.columns(query)
        return ", ".join(
            f"{self.random.choice(EXPRESSIONS).format(*self.random.choices(columns, k=2))} as {name}"
            for name in self.random.choices(NAMES, k=count)
        )

    def select(self, query, _):
        star = self.random.choice(["", "*, ", "s.*, "])
        return f"with s as ({query}) select {star}{self.projections(query, 3)} from s"

    def star(self, query, _):
        columns = self.columns(query)
        first, second = self.random.choices(columns, k=2)
        modifiers = [f"replace ({first} as {second})", f"rename ({first} as r)"]
        if len(columns) > 1:
            modifiers.append(f"exclude ({first})")
        return f"select * {self.random.choice(modifiers)} from ({query}) s ({columns[0]})"

    def join(self, left, right):
        common = [name for name in self.columns(left) if name in self.columns(right)]
        kind = self.random.choice(JOINS)
        joins = [f"{kind} ({right}) r on true"]
        if common:
            joins += [f"{kind} ({right}) r using ({self.random.choice(common)})", f"natural {kind} ({right}) r"]
        return f"select * from ({left}) l {self.random.choice(joins)}"

    def union(self, left, right):
        if self.random.random() < 0.5:
            return f"from ({left}) union all by name from ({right})"
        return f"from ({left}) union all select {self.projections(right, len(self.columns(left)))} from ({right})"


@pytest.mark.parametrize("seed", range(150))
def test_names_and_values(seed, warehouse):
    sql = Generator(seed, warehouse).query(3)
    result = warehouse.execute(f"select * from ({sql})")
    names, rows = [column[0] for column in result.description], result.fetchall()

    trace = trace_sql(sql, "duckdb", RELATIONS)

    assert trace.complete, sql
    assert [column.name for column in trace.columns] == names, sql
    for position, column in enumerate(trace.columns):
        assert not column.problem, sql
        for cell in {row[position] for row in rows} - {None}:
            strongest = Kind.DERIVED if "+" in cell else Kind.PICKED
            inputs = {f"{edge.node}.{edge.column.lower()}" for edge in column.edges if edge.kind <= strongest}
            assert set(cell.split("+")) - {"shared"} <= inputs, sql
            assert "+" not in cell or any(edge.kind is Kind.DERIVED for edge in column.edges), sql
