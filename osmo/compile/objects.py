"""Stubs for the objects that dbt gives to Jinja. Using anything that a stub lacks stops the rendering."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, NoReturn

from osmo.project.manifest import Node, RelationKey, relation_key

PARTS = ("database", "schema", "identifier")
# This stands in the SQL for a value that only dbt has while it compiles, such as a query's result.
UNKNOWN_VALUE = "compile_time_value"


class Unsupported(Exception):
    """The Jinja needs something that only dbt has."""


class QueriesWarehouse(Exception):
    """The Jinja needs a connection, which compiling never opens."""


class Refused(Exception):
    """The Jinja raises its own compiler error, so dbt would not build the model this way."""


class Stub:
    """An object of which only the given attributes are known."""

    def __init__(self, **attributes: Any) -> None:
        vars(self).update(attributes)

    def __getattr__(self, name: str) -> Any:
        # Jinja probes for these.
        if name.startswith(("_", "jinja_", "unsafe_", "alters_")):
            raise AttributeError(name)
        raise Unsupported(name)

    def __getitem__(self, name: str) -> Any:
        return getattr(self, name)

    def get(self, name: str, default: object = None) -> Any:
        return self[name]

    def _stop(self, *args: object, **options: object) -> NoReturn:
        raise Unsupported

    __str__ = __iter__ = __call__ = __contains__ = _stop


class Fields(dict[str, Any]):
    """A dict of which only the given keys are known, such as a node of `graph`."""

    @cached_property
    def later(self) -> dict[str, Callable[[], object]]:
        """Return the functions for values that are worked out only if they are read."""
        return {}

    def __missing__(self, key: str) -> Any:
        if key not in self.later:
            raise Unsupported(key)
        return self.setdefault(key, self.later[key]())

    def __contains__(self, key: Any) -> bool:
        # This stops the rendering if the key is not known.
        self.get(key)
        return True

    def get(self, key: str, default: object = None) -> Any:
        return self[key]

    def _stop(self, *args: object) -> NoReturn:
        raise Unsupported

    __repr__ = __iter__ = __len__ = keys = items = values = copy = _stop

    def __bool__(self) -> bool:
        return True


class Relation(Stub, Mapping[str, Any]):
    """A relation. dbt_utils recognizes one by checking for a mapping with this metadata."""

    def __init__(self, parts: tuple[str | None, ...], text: str, *, is_cte: bool = False) -> None:
        database, schema, identifier = parts
        super().__init__(database=database, schema=schema, identifier=identifier, name=identifier, table=identifier)
        self.is_cte, self.metadata, self._text = is_cte, {"type": "Relation"}, text

    @classmethod
    def of(cls, node: Node) -> "Relation":
        if node.ephemeral:
            return cls((None, None, node.cte), node.cte, is_cte=True)
        return cls((node.database or None, node.schema, node.identifier), node.relation_name)

    @classmethod
    def named(cls, parts: tuple[str | None, ...], quotes: Sequence[str]) -> "Relation":
        """`quotes` holds each part's quote character, which is empty for an unquoted part."""
        return cls(parts, ".".join(f"{quote}{part}{quote}" for part, quote in zip(parts, quotes, strict=True) if part))

    def render(self) -> str:
        return self._text

    def __str__(self) -> str:  # type: ignore[override]
        return self._text

    def __len__(self) -> int:
        return len(PARTS)

    def __iter__(self) -> Iterator[str]:  # type: ignore[override]
        raise Unsupported

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Relation) and self._text == other._text

    def __hash__(self) -> int:
        return hash(self._text)


def key_of(relation: object) -> RelationKey:
    return relation_key(*(getattr(relation, part, None) for part in PARTS))
