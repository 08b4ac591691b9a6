"""Read manifest.json, of any dbt version, without dbt."""

import json
import posixpath
import re
from collections.abc import Iterable, Iterator
from datetime import datetime, timezone
from pathlib import Path
from typing import Any, TypeVar, get_args

import msgspec
from msgspec import Raw, Struct, field

from osmo.errors import OsmoError
from osmo.files import relative_path
from osmo.project.credentials import redacted
from osmo.project.macros import MacroIndex, calls_in
from osmo.project.manifest import (
    UNREAD_CONFIG,
    Consumer,
    Details,
    Macro,
    MacroSources,
    Manifest,
    Node,
    NodeKind,
    internal_packages,
    name_parts,
    relation_key,
)

T = TypeVar("T")
Mapping = dict[str, Any]
_COLUMN_KEYS = ("name", "description", "data_type", "tags", "meta", "quote", "constraints", "policy_tags")
_FACTS = ("type", "owner", "url", "maturity", "label", "type_params", "entities", "dimensions", "measures")
_SOURCE_CALL = re.compile(r"""source\(\s*['"](.+?)['"]\s*,\s*['"](.+?)['"]""")


class _DependsOn(Struct):
    nodes: list[str] | None = None
    macros: list[str] | None = None


class _TestConfig(Struct):
    enabled: bool = True
    where: Any = None


class _Resource(Struct):
    """The fields that osmo reads, of all kinds of resource. dbt writes null for many that are unset."""

    unique_id: str = ""
    resource_type: str = ""
    name: str = ""
    package_name: str = ""
    original_file_path: str | None = None
    patch_path: str | None = None
    created_at: float = 0
    fqn: tuple[str, ...] = ()
    source_name: str = ""
    version: str | int | float | None = None
    latest_version: str | int | float | None = None
    database: str | None = None
    schema: str | None = None
    alias: str | None = None
    identifier: str | None = None
    relation_name: str | None = None
    depends_on: _DependsOn = field(default_factory=_DependsOn)
    refs: Raw = Raw(b"[]")
    sources: Raw = Raw(b"[]")
    language: str | None = None
    raw_code: str | None = None
    compiled_code: str | None = None
    tags: tuple[str, ...] | None = None
    meta: Mapping | None = None
    source_meta: Mapping | None = None
    config: Raw = Raw(b"null")
    unrendered_config: Raw = Raw(b"null")
    quoting: Mapping | None = None
    access: str | None = None
    freshness: Mapping | None = None
    loaded_at_field: str | None = None
    external: Mapping | None = None
    description: str | None = None
    columns: dict[str, Mapping] | None = None
    constraints: list[Mapping] | None = None
    test_metadata: Mapping | None = None
    attached_node: str | None = None
    column_name: str | None = None
    macro_sql: str = ""
    arguments: list[Mapping] | None = None
    block_contents: str = ""
    type: Any = None
    owner: Any = None
    url: Any = None
    maturity: Any = None
    label: Any = None
    type_params: Any = None
    entities: Any = None
    dimensions: Any = None
    measures: Any = None
    filter: Any = None
    query_params: Any = None
    defaults: Any = None

    @property
    def path(self) -> str:
        return plain_path(self.original_file_path)


def plain_path(path: str | None) -> str:
    """Normalize a path. dbt keeps folders as dbt_project.yml spells them, such as `./models`."""
    return posixpath.normpath(path.replace("\\", "/")) if path else ""


class _Metadata(Struct):
    dbt_version: str = ""
    generated_at: datetime | None = None
    project_name: str | None = None
    adapter_type: str | None = None


class _Artifact(Struct):
    metadata: _Metadata
    nodes: dict[str, _Resource]
    macros: dict[str, _Resource]
    sources: dict[str, _Resource] = {}
    docs: dict[str, _Resource] = {}
    exposures: dict[str, _Resource] = {}
    metrics: dict[str, _Resource] = {}
    semantic_models: dict[str, _Resource] = {}
    saved_queries: dict[str, _Resource] = {}
    unit_tests: dict[str, _Resource] = {}
    disabled: dict[str, list[_Resource]] | None = None


def read_json(path: Path, shape: type[T], remedy: str, credentials: Iterable[str] = ()) -> T:
    name = relative_path(path)
    try:
        return _decoded(redacted(path.read_bytes().removeprefix(b"\xef\xbb\xbf"), credentials), shape)
    except OSError as error:
        raise OsmoError(f"{name}: {error.strerror}. {remedy}") from None
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        raise OsmoError(f"{name}: the file is damaged or is not the expected artifact ({error}). {remedy}") from None


def _decoded(body: bytes, shape: type[T]) -> T:
    try:
        return msgspec.json.decode(body, type=shape)
    except msgspec.DecodeError:
        # dbt writes YAML's .nan and .inf as NaN and Infinity, which are not valid JSON.
        if b"NaN" not in body and b"Infinity" not in body:
            raise
        return msgspec.json.decode(msgspec.json.encode(json.loads(body)), type=shape)


def read_manifest(path: Path, name: str | None = None, credentials: Iterable[str] = ()) -> Manifest:
    return _manifest(read_json(path, _Artifact, "Run `dbt compile` to write a manifest.", credentials), name)


def manifest_of(content: Mapping) -> Manifest:
    """Build a manifest from data in the shape of manifest.json."""
    return _manifest(_decoded(msgspec.json.encode(content, enc_hook=str), _Artifact), None)


def _manifest(artifact: _Artifact, name: str | None) -> Manifest:
    kinds = get_args(NodeKind)
    built = [resource for resource in artifact.nodes.values() if resource.resource_type in kinds]
    disabled = [resource for listed in (artifact.disabled or {}).values() for resource in listed]
    packages = [resource.package_name for resource in built]
    project = artifact.metadata.project_name or name or max(set(packages), key=packages.count, default="project")
    adapter = artifact.metadata.adapter_type or ""
    macros = [
        Macro(
            id=macro.unique_id,
            name=macro.name,
            package=macro.package_name,
            path=macro.path,
            sql=macro.macro_sql,
            description=macro.description or "",
            arguments=macro.arguments or [],
        )
        for macro in artifact.macros.values()
    ]
    sources: MacroSources = {}
    for macro in macros:
        sources.setdefault(macro.package, {})[macro.name] = macro.path, macro.sql.strip()
    index = MacroIndex(sources)
    written = artifact.metadata.generated_at
    own_macros = {macro.id: macro for macro in macros if macro.package not in internal_packages(adapter)}
    return Manifest(
        project=project,
        adapter=adapter,
        dbt_version=artifact.metadata.dbt_version,
        generated_at=written.replace(tzinfo=written.tzinfo or timezone.utc).timestamp() if written else 0,
        nodes={resource.unique_id: _node(resource, index) for resource in (*built, *artifact.sources.values())},
        disabled=frozenset(resource.name for resource in disabled if resource.resource_type in kinds[:3]),
        has_lost_tests=_has_lost_tests(artifact, built, disabled),
        packed_macros=Raw(msgspec.msgpack.encode(sources)),
        packed_ids=Raw(msgspec.msgpack.encode(list(artifact.nodes))),
        packed_details=Raw(msgspec.msgpack.encode(_details(artifact, built, disabled, own_macros))),
    )


def _has_lost_tests(artifact: _Artifact, built: list[_Resource], disabled: list[_Resource]) -> bool:
    tests = (one for one in (*artifact.nodes.values(), *disabled) if one.resource_type == "test")
    # A test that the user disabled has `enabled` in its unrendered config.
    dropped = [test for test in tests if b'"enabled"' not in bytes(test.unrendered_config) and _is_disabled(test)]
    present = {(one.source_name, one.name) for one in (*built, *artifact.sources.values())}
    present -= {(one.source_name, one.name) for one in disabled}

    def needs(test: _Resource) -> set[tuple[str, ...]]:
        refs = {("", ref["name"] if isinstance(ref, dict) else ref[-1]) for ref in msgspec.json.decode(test.refs)}
        return refs | set(map(tuple, msgspec.json.decode(test.sources)))

    return any((needed := needs(test)) and needed <= present for test in dropped)


def _test_config(resource: _Resource) -> _TestConfig:
    return msgspec.json.decode(resource.config, type=_TestConfig | None) or _TestConfig()


def _is_disabled(resource: _Resource) -> bool:
    return not _test_config(resource).enabled


def _node(resource: _Resource, macros: MacroIndex) -> Node:
    config = msgspec.json.decode(resource.config) or {}
    identifier = resource.identifier or resource.alias or resource.name
    parts = name_parts(resource.relation_name or "")
    # A relation name may lack the database, or may be a file to read.
    named = len(parts) == 3 and not any(mark in (resource.relation_name or "") for mark in "('")
    columns = [
        {key: value for key in _COLUMN_KEYS if (value := column.get(key) or (column.get("config") or {}).get(key))}
        for column in (resource.columns or {}).values()
    ]
    hooks = (*(config.get("pre-hook") or ()), *(config.get("post-hook") or ()))
    thresholds = (resource.freshness or {}).values()
    node = Node(
        id=resource.unique_id,
        kind=resource.resource_type,  # type: ignore[arg-type]
        name=resource.name,
        package=resource.package_name,
        path=resource.path,
        parsed_at=resource.created_at,
        fqn=resource.fqn,
        source=resource.source_name,
        version="" if resource.version is None else str(resource.version),
        latest=str(resource.version) == str(resource.latest_version),
        database=resource.database or "",
        schema=resource.schema or "",
        identifier=identifier,
        relation_name=resource.relation_name or "",
        key=relation_key(*(parts if named else (resource.database, resource.schema, identifier))),
        parents=tuple(dict.fromkeys(resource.depends_on.nodes or ())),
        language=resource.language or "sql",
        compiled_code=resource.compiled_code or "",
        hook_calls=calls_in(" ".join(hook["sql"] for hook in hooks if isinstance(hook, dict))),
        tags=resource.tags or (),
        meta=(resource.source_meta or {}) | (resource.meta or {}),
        config={
            key: value for key, value in config.items() if value not in (None, [], {}) and key not in UNREAD_CONFIG
        },
        quoting={key: value for key, value in (resource.quoting or {}).items() if value is not None},
        access=resource.access or "",
        has_freshness=any(isinstance(limit, dict) and limit.get("count") is not None for limit in thresholds),
        loaded_at=resource.loaded_at_field or "",
        is_external=any((resource.external or {}).values()),
        description=resource.description or "",
        packed_columns=Raw(msgspec.msgpack.encode(columns)),
        patch_path="://".join(map(plain_path, (resource.patch_path or "").split("://"))),
    )
    return macros.with_code(node, resource.raw_code or "")


def _details(
    artifact: _Artifact, built: list[_Resource], disabled: list[_Resource], macros: dict[str, Macro]
) -> Details:
    readers = [resource for resource in artifact.nodes.values() if resource.resource_type in ("test", "analysis")]
    for section in (artifact.exposures, artifact.metrics, artifact.semantic_models, artifact.unit_tests):
        readers += section.values()
    calls = {
        resource.unique_id: tuple(macro for macro in resource.depends_on.macros or () if macro in macros)
        for resource in (*built, *(artifact.macros[macro] for macro in macros))
    }
    tests = (one for one in readers if one.resource_type == "test" and _is_disabled(one))
    return Details(
        consumers={resource.unique_id: _consumer(resource) for resource in readers},
        macros=macros,
        macro_calls={caller: called for caller, called in calls.items() if called},
        constraints={resource.unique_id: resource.constraints for resource in built if resource.constraints},
        blocks={f"{doc.package_name}.{doc.name}": doc.block_contents for doc in artifact.docs.values()},
        saved_queries=[_consumer(resource) for resource in artifact.saved_queries.values()],
        disabled=[_consumer(one) for one in (*disabled, *tests) if one.resource_type not in get_args(NodeKind)],
    )


def _consumer(resource: _Resource) -> Consumer:
    test = resource.test_metadata or {}
    parents = tuple(dict.fromkeys(resource.depends_on.nodes or ()))
    return Consumer(
        id=resource.unique_id,
        kind=resource.resource_type,
        name=resource.name,
        package=resource.package_name,
        path=resource.path,
        fqn=resource.fqn,
        parents=parents,
        description=resource.description or "",
        tags=resource.tags or (),
        raw_code="" if test else resource.raw_code or "",
        test=test.get("name", ""),
        arguments={key: value for key, value in (test.get("kwargs") or {}).items() if key != "model"},
        attached=resource.attached_node or (_tested_source(test, parents) if test else ""),
        column=resource.column_name or "",
        is_filtered=bool(test and _test_config(resource).where),
        facts={key: value for key in _FACTS if (value := getattr(resource, key))},
        semantic_names=sorted(
            set(_words_in([resource.type_params, resource.filter, resource.query_params, resource.defaults]))
        ),
    )


def _tested_source(test: Mapping, parents: tuple[str, ...]) -> str:
    """dbt attaches a source's tests to no node, and a relationships test has two parents."""
    call = _SOURCE_CALL.search(str((test.get("kwargs") or {}).get("model")))
    own = (one for one in parents if call and one.startswith("source.") and one.endswith(f".{call[1]}.{call[2]}"))
    return next(own, "".join(parents[-1:]))


def _words_in(value: object) -> Iterator[str]:
    """Yield the words of all values, at any depth. `Dimension('order__status')` names an entity and a dimension."""
    if isinstance(value, dict | list):
        yield from (word for one in (value.values() if isinstance(value, dict) else value) for word in _words_in(one))
    elif isinstance(value, str):
        yield from (part for word in re.findall(r"\w+", value.lower()) for part in word.split("__"))
