"""Add a node for each table in the schema of a source from the `sources` setting, before any YAML declares it."""

from dataclasses import replace
from fnmatch import fnmatchcase

import msgspec

from osmo.progress import Warn
from osmo.project.catalog import Catalog, Table
from osmo.project.manifest import Node, RelationKey, relation_key
from osmo.project.project import Project, managed_sources, source_schema
from osmo.project.schemas import items
from osmo.project.spelling import needs_quotes, uppercases_names
from osmo.settings.declarations import ManagedSource, Words


def with_managed_sources(project: Project, catalog: Catalog, warn: Warn) -> Project:
    nodes = dict(project.manifest.nodes)
    for name, rule in managed_sources(project.settings).items() if catalog.current else ():
        nodes |= {node.id: node for node in _missing_tables(project, catalog, name, rule, warn)}
    return replace(project, manifest=msgspec.structs.replace(project.manifest, nodes=nodes))


def _missing_tables(project: Project, catalog: Catalog, source: str, rule: ManagedSource, warn: Warn) -> list[Node]:
    database, schema = source_schema(project, source, rule)
    database = database or catalog.database
    # Check the YAML as well as the manifest, since a disabled table also counts as declared.
    declared = {node.identifier.lower() for node in project.manifest.nodes.values() if node.source == source}
    for data in project.schemas.data.values():
        for holder in (holder for _, holder in items(data, "sources") if holder.get("name") == source):
            declared.update(
                str(table.get(key)).lower() for _, table in items(holder, "tables") for key in ("name", "identifier")
            )
    place = relation_key(database, schema, "")[:2]
    tables = {key: table for key, table in sorted(catalog.tables.items()) if key[:2] == place}
    if not tables:
        warn(f"No tables were added to the source '{source}': the warehouse has none in {database}.{schema}.")
    built = {node.key for node in project.manifest.nodes.values() if node.kind in ("model", "snapshot")}
    return [
        _node(project, source, (database, schema), key, table)
        for key, table in tables.items()
        if key[2] not in declared and key not in built
        if (not rule.include or _matches(key[2], rule.include)) and not _matches(key[2], rule.exclude)
    ]


def _matches(name: str, patterns: Words | str) -> bool:
    return any(
        fnmatchcase(name, pattern.lower()) for pattern in ((patterns,) if isinstance(patterns, str) else patterns)
    )


def _node(project: Project, source: str, place: tuple[str, str], key: RelationKey, table: Table) -> Node:
    adapter = project.manifest.adapter
    quoted = needs_quotes(table.name, adapter)
    name = table.name.lower() if uppercases_names(adapter) and not quoted else table.name
    return Node(
        id=f"source.{project.name}.{source}.{name}",
        kind="source",
        name=name,
        package=project.name,
        fqn=(project.name, source, name),
        source=source,
        database=place[0],
        schema=place[1],
        identifier=name,
        key=key,
        description=table.comment,
        quoting={"identifier": True} if quoted else {},
    )
