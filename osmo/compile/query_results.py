"""Stand in for the result of a query that Jinja runs while it compiles, since osmo opens no connection for that."""

from collections.abc import Iterator
from typing import Any, NoReturn

from osmo.compile.objects import UNKNOWN_VALUE, QueriesWarehouse, Stub


class Cell(str):
    """A value that can be put into SQL, but not compared with anything."""

    def __getattr__(self, name: str) -> Any:
        if name not in ("strftime", "isoformat", "date"):
            raise AttributeError(name)
        return self._itself

    def _itself(self, *args: object) -> "Cell":
        return self

    def _stop(self, *args: object) -> NoReturn:
        raise QueriesWarehouse

    __eq__ = __ne__ = __lt__ = __le__ = __gt__ = __ge__ = __hash__ = __contains__ = __float__ = _stop
    __sub__ = __rsub__ = __mul__ = __truediv__ = _itself


class _Record(Stub):
    """A row, or a table's columns. It has any name and position, so it cannot be listed."""

    def __init__(self, item: object) -> None:
        super().__init__(_item=item)

    def __getitem__(self, name: object) -> Any:
        return self._item


class _Table(Stub):
    """A table or one of its columns, which Jinja can also use as a list of its rows."""

    def __iter__(self) -> Iterator[object]:  # type: ignore[override]
        return iter(self.rows)

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, place: Any) -> Any:
        return self.rows[place] if isinstance(place, int) else super().__getitem__(place)


def result_with(row_count: int) -> dict[str, Any]:
    """Return what `load_result` gives. Every cell of a row has the same value."""
    cells = [Cell(UNKNOWN_VALUE + "_too" * place) for place in range(row_count)]
    rows = [_Record(cell) for cell in cells]
    column = _Table(rows=cells, values=lambda: tuple(cells))
    return {"data": rows, "table": _Table(rows=rows, columns=_Record(column))}
