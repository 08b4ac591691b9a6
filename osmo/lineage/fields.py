"""Handle struct fields, which schema files and some catalogs list beside their column, as `address.city`."""

from collections.abc import Iterable, Mapping

from msgspec.structs import replace

from osmo.lineage.trace import Column, Edge, Kind
from osmo.project.spelling import name_key


def split_fields(names: Iterable[str], others: Iterable[str] = ()) -> tuple[list[str], list[str]]:
    """Split names into columns and struct fields. A field may belong to one of `names` or of `others`."""
    names = list(names)
    dotted = [name for name in names if "." in name]
    if not dotted:
        return names, []
    structs = {name_key(name) for name in (*names, *others)}
    fields = dict.fromkeys(name for name in dotted if _is_field(name, structs))
    return [name for name in names if name not in fields], list(fields)


def _is_field(name: str, structs: set[str]) -> bool:
    """A name with an empty part, such as `tier.`, is a typo and not a field of `tier`."""
    struct, *path = name.split(".")
    return name_key(struct) in structs and all(path)


def with_fields(
    columns: tuple[Column, ...], named: Iterable[str], upstream: Mapping[str, list[str]]
) -> tuple[tuple[Column, ...], list[str]]:
    """Insert after each column its fields: those in `named`, and those of an upstream struct that it passes through."""
    paths: dict[str, list[str]] = {}
    for name in named:
        struct, _, path = name.partition(".")
        paths.setdefault(name_key(struct), []).append(path)
    result, fields = [], []
    for column in columns:
        own = {name_key(path): path for path in _passed_on(column, upstream)}
        own |= {name_key(path): path for path in paths.get(name_key(column.name), ())}
        added = [field_of(column, path) for path in own.values()]
        result += [column, *added]
        fields += [field.name for field in added]
    return tuple(result), fields


def _passed_on(column: Column, upstream: Mapping[str, list[str]]) -> list[str]:
    return [
        field[len(edge.column) + 1 :]
        for edge in column.edges
        if edge.kind <= Kind.PICKED
        for field in upstream.get(edge.node, ())
        if name_key(field).startswith(f"{name_key(edge.column)}.")
    ]


def field_of(column: Column, path: str) -> Column:
    name = f"{column.name}.{path}"
    for built in reversed(column.fields):
        if name_key(f"{name}.").startswith(name_key(f"{built.name}.")):
            rest = name[len(built.name) + 1 :]
            return replace(field_of(built, rest) if rest else built, name=name)
    # If a function returns the struct, each field may depend on all of the function's inputs.
    edges = (
        Edge(edge.node, f"{edge.column}.{path}", edge.kind) if edge.kind <= Kind.PICKED else edge
        for edge in column.edges
    )
    return Column(name, tuple(edges), problem=column.problem, route=column.route, conditions=column.conditions)
