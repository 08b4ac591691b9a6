"""Describe how warehouses differ in naming columns and resolving names."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from sqlglot import exp

from osmo.project.spelling import name_key


@dataclass(frozen=True, slots=True)
class Dialect:
    # sqlglot's name for the dialect.
    name: str
    fold_unquoted: Callable[[str], str] = str
    fold_quoted: Callable[[str], str] = str
    # Whether `a` and `A` can be two columns of one table.
    case_sensitive: bool = False
    # Whether a projection can use an earlier one's alias.
    lateral_aliases: bool = True
    # Whether an alias hides a column of the same name, in the whole query.
    global_aliases: bool = False
    # Whether a subquery in FROM sees the tables before it without LATERAL.
    implicit_lateral: bool = False
    # Whether a CTE can read itself without RECURSIVE.
    implicit_recursion: bool = False
    # Whether a table's name is a value that holds its whole row.
    row_values: bool = False
    # Whether a stored struct has named fields that a schema file can list. Snowflake's objects have only keys.
    named_fields: bool = False
    # Whether the other table of a semi or anti join can be selected from.
    semi_joins_keep_both: bool = False
    # Whether USING moves its columns to the front.
    using_first: bool = True
    unpivots_values_first: bool = False
    # Whether a second column named `a` is renamed to `a_1`.
    numbers_duplicates: bool = False
    # Whether `cast(a as int)` is named `a`.
    names_casts: bool = False
    # Whether `columns(...)` selects several columns.
    column_selectors: bool = False
    # Reserved words that call a function without parentheses, which sqlglot parses as columns.
    niladic_functions: tuple[str, ...] = ()
    # The prefix and first number of the default column names of VALUES, if the warehouse has any.
    values_names: tuple[str, int] | None = None

    def key(self, name: str) -> str:
        """Return a key that is equal for two names that cannot both be columns of one table."""
        return name if self.case_sensitive else name_key(name)

    def stored_name(self, node: exp.Expr) -> str:
        """Return the name that the warehouse stores for an identifier, or for the last part of a column reference."""
        if isinstance(node, exp.Column | exp.ColumnDef):
            node = node.this
        bare = isinstance(node, exp.Identifier) and not node.quoted
        return self.fold_unquoted(node.name) if bare else self.fold_quoted(node.name)


_POSTGRES = Dialect(
    "postgres",
    str.lower,
    case_sensitive=True,
    lateral_aliases=False,
    row_values=True,
    names_casts=True,
    niladic_functions=("current_role", "user"),
    values_names=("column", 1),
)
_DUCKDB = Dialect(
    "duckdb",
    column_selectors=True,
    implicit_lateral=True,
    named_fields=True,
    row_values=True,
    using_first=False,
    numbers_duplicates=True,
    values_names=("col", 0),
)
_TRINO = Dialect("trino", str.lower, str.lower, lateral_aliases=False)
_SPARK = Dialect("spark", named_fields=True, values_names=("col", 1))
_TSQL = Dialect(
    "tsql",
    lateral_aliases=False,
    implicit_recursion=True,
    unpivots_values_first=True,
    niladic_functions=("system_user", "user"),
)
_MYSQL = Dialect("mysql", lateral_aliases=False)
_GENERIC = Dialect("")

_BY_ADAPTER = {
    "alloydb": _POSTGRES,
    "athena": _TRINO,
    "bigquery": Dialect(
        "bigquery", lateral_aliases=False, row_values=True, named_fields=True, unpivots_values_first=True
    ),
    "clickhouse": Dialect(
        "clickhouse", case_sensitive=True, global_aliases=True, semi_joins_keep_both=True, using_first=False
    ),
    "databricks": replace(_SPARK, name="databricks"),
    "doris": replace(_MYSQL, name="doris"),
    "dremio": Dialect("dremio"),
    "duckdb": _DUCKDB,
    "exasol": Dialect("exasol", str.upper, case_sensitive=True, lateral_aliases=False),
    "fabric": replace(_TSQL, name="fabric"),
    "fabricspark": _SPARK,
    "glue": _SPARK,
    "greenplum": _POSTGRES,
    "hive": Dialect("hive", str.lower, str.lower, lateral_aliases=False),
    "mariadb": _MYSQL,
    "materialize": replace(_POSTGRES, name="materialize"),
    "mysql": _MYSQL,
    "oracle": Dialect("oracle", str.upper, case_sensitive=True, lateral_aliases=False, implicit_recursion=True),
    "postgres": _POSTGRES,
    "presto": replace(_TRINO, name="presto"),
    "redshift": Dialect(
        "redshift", str.lower, str.lower, names_casts=True, niladic_functions=("current_user_id", "user")
    ),
    "risingwave": replace(_POSTGRES, name="risingwave"),
    "singlestore": replace(_MYSQL, name="singlestore"),
    "snowflake": Dialect(
        "snowflake", str.upper, case_sensitive=True, implicit_recursion=True, values_names=("COLUMN", 1)
    ),
    "spark": _SPARK,
    "sqlite": Dialect("sqlite", lateral_aliases=False, implicit_recursion=True, using_first=False),
    "sqlserver": _TSQL,
    "starrocks": replace(_MYSQL, name="starrocks"),
    "synapse": _TSQL,
    "teradata": Dialect("teradata"),
    "trino": _TRINO,
}


def dialect_of(adapter: str) -> Dialect:
    return _BY_ADAPTER.get(adapter.lower(), _GENERIC)
