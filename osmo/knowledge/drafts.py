"""The input of the `osmo_draft` hook. Plugins import these types from here."""

from msgspec import Struct


class BlankColumn(Struct, frozen=True):
    name: str
    data_type: str
    expression: str
    # The descriptions of its input columns, keyed by "model.column".
    inputs: dict[str, str]


class DraftRequest(Struct, frozen=True):
    node: str
    kind: str
    description: str
    # The raw SQL, because compiled SQL can contain query results and environment values.
    sql: str
    columns: list[BlankColumn]
