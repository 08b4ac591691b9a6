"""How dbt's adapters quote names and spell types. For an adapter that is not listed, osmo can only guess."""

from collections.abc import Callable
from typing import Any, NamedTuple

from osmo.compile.objects import Stub


class Adapter(NamedTuple):
    quote: str = '"'
    quotes_by_default: bool = True
    type_labels: tuple[tuple[str, str], ...] = (("STRING", "TEXT"),)
    text_types: tuple[str, ...] = ("text", "character varying", "character", "varchar")
    # The size of a text type that states none.
    text_size: int = 256
    # The text types that are never given a size.
    unsized: tuple[str, ...] = ()


ADAPTERS = {
    "duckdb": Adapter(),
    "redshift": Adapter(),
    "postgres": Adapter(unsized=("text", "character varying")),
    "snowflake": Adapter(quotes_by_default=False, text_size=16_777_216),
    "bigquery": Adapter(
        quote="`",
        type_labels=(("TEXT", "STRING"), ("FLOAT", "FLOAT64"), ("INTEGER", "INT64")),
        text_types=("string",),
        unsized=("string",),
    ),
    "trino": Adapter(
        type_labels=(("STRING", "VARCHAR"), ("FLOAT", "DOUBLE")),
        text_types=("varchar",),
        text_size=2_147_483_646,
        unsized=("varchar",),
    ),
}


def adapter_named(name: str) -> Adapter:
    return ADAPTERS.get(name) or Adapter(quote="`" if name in ("databricks", "spark") else '"')


class Column(Stub):
    """What `get_columns_in_relation` returns. An answer about the type passes through `checked`."""

    def __init__(self, name: str, dtype: str, adapter: Adapter, checked: Callable[[Any], Any]) -> None:
        self.name = self.column = name
        self.dtype, self._adapter, self._checked = dtype, adapter, checked

    @property
    def quoted(self) -> Any:
        return self._checked(f"{self._adapter.quote}{self.name}{self._adapter.quote}")

    @property
    def data_type(self) -> Any:
        is_sized = self.is_string() and self.dtype.lower() not in self._adapter.unsized
        return f"character varying({self.string_size()})" if is_sized else self.dtype

    def is_string(self) -> Any:
        return self._checked(self.dtype.lower() in self._adapter.text_types)

    def string_size(self) -> Any:
        return self._checked(self._adapter.text_size)
