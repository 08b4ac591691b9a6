"""Answer a real adapter's requests from tables.json in the project, for the warehouses that cannot run on loopback.

Python imports this file at start-up when its folder is on PYTHONPATH.
"""

import json
import re
from fnmatch import fnmatch
from importlib.util import find_spec
from pathlib import Path
from types import SimpleNamespace


def tables():
    """Columns with their types and policy tags, by `schema.table`."""
    return json.loads(Path("tables.json").read_text())


def answer(names, rows):
    from dbt.adapters.contracts.connection import AdapterResponse
    from dbt_common.clients.agate_helper import table_from_rows

    return AdapterResponse("OK"), table_from_rows(rows, names)


def databricks():
    from dbt.adapters.databricks.connections import DatabricksConnectionManager as Connections

    def execute(self, sql, *args, **options):
        if "current_catalog" in sql:
            return answer(["catalog"], [["main"]])
        schema, patterns = re.search(r"SHOW TABLE EXTENDED IN \S+\.`(\w+)` LIKE '(.*)'", sql).groups()
        rows = [
            [name.partition(".")[2], "".join(f" |-- {c}: {kind} (nullable = true)\n" for c, kind, _ in columns)]
            for name, columns in tables().items()
            if any(fnmatch(name, f"{schema}.{pattern}") for pattern in patterns.split("|"))
        ]
        return answer(["tableName", "information"], rows)

    Connections.execute = execute
    Connections._cache_dbr_capabilities = classmethod(lambda *args: None)
    Connections.open = classmethod(lambda cls, connection: connection)


def bigquery():
    from dbt.adapters.bigquery.connections import BigQueryConnectionManager as Connections
    from google.cloud.bigquery import PolicyTagList, SchemaField

    def execute(self, sql, *args, **options):
        names = ["table_database", "table_schema", "table_name", "column_index", "column_name", "column_type"]
        rows = [
            ["main", *name.split("."), index, *column[:2]]
            for name, columns in tables().items()
            if f"`{name.partition('.')[0]}`" in sql
            for index, column in enumerate(columns)
        ]
        return answer(names, rows)

    def get_table(name):
        columns = tables()[name.partition(".")[2]]
        return SimpleNamespace(
            schema=[SchemaField(c, kind, policy_tags=PolicyTagList(tags)) for c, kind, tags in columns]
        )

    def open_connection(cls, connection):
        client = SimpleNamespace(get_table=get_table, list_tables=lambda *args, **options: [], close=lambda: None)
        connection.handle, connection.state = client, "open"
        return connection

    Connections.execute, Connections.open = execute, classmethod(open_connection)


for adapter in (databricks, bigquery):
    if Path("tables.json").exists() and find_spec("dbt") and find_spec(f"dbt.adapters.{adapter.__name__}"):
        adapter()
