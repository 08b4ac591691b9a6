"""What the hook `osmo_draft` is told about a node. Plugins import these types from here."""

from msgspec import Struct


class BlankColumn(Struct, frozen=True):
    name: str
    data_type: str
    expression: str
    # The descriptions of the columns that feed it, by "model.column".
    inputs: dict[str, str]


class DraftRequest(Struct, frozen=True):
    node: str
    kind: str
    description: str
    # As written, not as compiled: compiling can put query results and environment values into it.
    sql: str
    columns: list[BlankColumn]
