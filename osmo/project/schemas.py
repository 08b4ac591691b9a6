"""Read the schema files as written: unrendered, and with the location of each entry."""

from collections.abc import Collection, Iterator, Mapping
from functools import lru_cache
from typing import Any

from msgspec import Struct, msgpack

from osmo.cache import Cache, Table, digest, is_cacheable
from osmo.errors import OsmoError
from osmo.project.config import mapping
from osmo.project.listing import Listing
from osmo.project.snapshot import FileDigest
from osmo.yaml_edit.edits import Location
from osmo.yaml_edit.reading import load_if_valid, read

SECTIONS = ("models", "seeds", "snapshots")
_PROSE = ("description", "columns")
_TESTS = ("tests", "data_tests", "constraints")


class Entry(Struct, frozen=True):
    file: str
    package: str
    at: Location
    data: dict[str, Any]


class Outline(Struct, frozen=True, array_like=True):
    """Digests of the YAML that dbt must parse again when it changes, regardless of which file holds it."""

    nodes: list[str]
    # Tests, exposures and the like, on which no column depends.
    details: list[str]


class RepeatedKey(Struct, frozen=True, array_like=True):
    at: Location
    line: int


class Schemas(Struct, frozen=True):
    data: dict[str, Any]
    # The keys are the file's package followed by the names that `entries_of` gives.
    entries: dict[tuple[str, ...], Entry]
    outline: Outline
    # The duplicate keys of each file. dbt reads only the last value of such a key.
    repeated: dict[str, list[RepeatedKey]]

    def repeats_key(self, file: str, at: Location) -> bool:
        """Return whether a duplicate key leads to this location or lies in it, so that removal could lose text."""
        return any(key.at[: len(at)] == at[: len(key.at)] for key in self.repeated.get(file, ()))


def read_schemas(listing: Listing, digests: Mapping[str, FileDigest], cache: Cache) -> Schemas:
    table = yaml_table(cache)
    data, repeated, outline = {}, {}, Outline([], [])
    for path in listing.having("schema"):
        if not (parsed := table.get(digests[path].digest)):
            content, is_plain = read(listing.text(path), path)
            _check_shape(content, listing, path)
            parsed = content, _outline(content), [] if is_plain else _repeated_keys(listing, path)
            if is_cacheable(content):
                table.put(digests[path].digest, "", parsed)
        data[path], part, repeated[path] = parsed
        outline.nodes.extend(part.nodes)
        outline.details.extend(part.details)
    table.keep_only({digests[path].digest for path in data})
    outline = Outline(sorted(outline.nodes), sorted(outline.details))
    return Schemas(data, _index(data, listing), outline, {path: keys for path, keys in repeated.items() if keys})


def yaml_table(cache: Cache) -> Table[tuple[Any, Outline, list[RepeatedKey]]]:
    """Return what is known of each schema file, by the digest of its bytes."""
    return cache.table("yaml", tuple[Any, Outline, list[RepeatedKey]])


def packed_schema(data: object) -> bytes:
    """Return the `yaml_table` entry for a valid file with no repeated key, or nothing if it cannot be cached."""
    return msgpack.encode((data, _outline(data), [])) if is_cacheable(data) else b""


def former_schemas(now: Schemas, listing: Listing, changed: Collection[str]) -> Schemas:
    """Build the schemas for a listing in which the `changed` files have their earlier texts."""
    data = {
        path: _former_data(listing.text(path)) if path in changed else now.data[path]
        for path in listing.having("schema")
    }
    return Schemas(data, dict(_entries(data, listing)), now.outline, {})


_former_data = lru_cache(maxsize=4096)(load_if_valid)


def items(holder: object, key: str) -> list[tuple[int, dict[str, Any]]]:
    listed = mapping(holder).get(key)
    return [item for item in enumerate(listed) if isinstance(item[1], dict)] if isinstance(listed, list) else []


def entries_of(data: object) -> Iterator[tuple[tuple[str, ...], Location, dict[str, Any]]]:
    """Yield each entry's names, location and data. The names are (section, name) or ("sources", source, table)."""
    for section in SECTIONS:
        for index, entry in items(data, section):
            yield (section, str(entry.get("name"))), (section, index), entry
    for index, source in items(data, "sources"):
        for position, table in items(source, "tables") if "overrides" not in source else ():
            names = "sources", str(source.get("name")), str(table.get("name"))
            yield names, ("sources", index, "tables", position), table


def _entries(data: dict[str, Any], listing: Listing) -> Iterator[tuple[tuple[str, ...], Entry]]:
    for path, content in data.items():
        package = listing.files[path].package
        yield from (((package, *names), Entry(path, package, at, entry)) for names, at, entry in entries_of(content))


def _index(data: dict[str, Any], listing: Listing) -> dict[tuple[str, ...], Entry]:
    entries: dict[tuple[str, ...], Entry] = {}
    for key, entry in _entries(data, listing):
        if (first := entries.setdefault(key, entry)) is not entry:
            here, there = (_place(listing, one.file, one.at) for one in (entry, first))
            raise OsmoError(f"{here}: '{key[-1]}' already has an entry at {there}. dbt allows one, so merge them.")
    return entries


def _check_shape(data: object, listing: Listing, path: str) -> None:
    """Reject YAML that dbt would reject and osmo would misread, since dbt does not parse it before every run."""

    def check_list(holder: dict[str, Any], key: str, at: Location) -> None:
        listed = holder.get(key)
        if listed is not None and not isinstance(listed, list):
            raise OsmoError(f"{_place(listing, path, (*at, key))}: '{key}' must be a list of '- name: ...' items.")
        for index, item in enumerate(listed or ()):
            if not isinstance(item, dict) or not item.keys() & {"name", "v", "include", "exclude"}:
                raise OsmoError(f"{_place(listing, path, (*at, key, index))}: each item of '{key}' needs a 'name'.")
            for field in ("name", "description"):
                if not isinstance(item.get(field) or "", str) or item.get(field) is False:
                    where = _place(listing, path, (*at, key, index, field))
                    raise OsmoError(f"{where}: YAML does not read this {field} as text. Put it in quotes.")
            for nested in ("tables", "versions", "columns") if key != "columns" else ():
                check_list(item, nested, (*at, key, index))

    if data is not None and not isinstance(data, dict):
        raise OsmoError(f"{path}:1: a schema file must hold a mapping, with keys such as 'models' or 'sources'.")
    for section in (*SECTIONS, "sources"):
        check_list(data or {}, section, ())


def _repeated_keys(listing: Listing, path: str) -> list[RepeatedKey]:
    from osmo.yaml_edit.document import Document

    return [RepeatedKey(*key) for key in Document(listing.text(path), path).repeated_keys()]


def _place(listing: Listing, path: str, at: Location) -> str:
    from osmo.yaml_edit.document import Document

    return f"{path}:{Document(listing.text(path), path).line(at)}"


def _outline(data: object) -> Outline:
    outline = Outline([], [])
    for names, at, entry in entries_of(data):
        holders = [entry, *(version for _, version in items(entry, "versions"))]
        if names[0] == "sources":
            holders.append(mapping(data)["sources"][at[1]])
        shape = [_without(holder, (*_PROSE, *_TESTS, "name", "tables", "versions")) for holder in holders]
        if any(shape) or names[0] == "sources":
            outline.nodes.append(digest(names, repr(shape)))
        tested = [
            (owner.get("name"), owner[key])
            for holder in holders
            for owner in (holder, *(column for _, column in items(holder, "columns")))
            for key in _TESTS
            if key in owner
        ]
        if tested:
            outline.details.append(digest(names, repr(tested)))
    outline.nodes.extend(digest(repr(source)) for _, source in items(data, "sources") if "overrides" in source)
    if others := _without(mapping(data), (*SECTIONS, "sources", "version", "anchors")):
        outline.details.append(digest(repr(others)))
    return outline


def _without(holder: dict[str, Any], keys: tuple[str, ...]) -> dict[str, Any]:
    return {key: value for key, value in holder.items() if key not in keys}
