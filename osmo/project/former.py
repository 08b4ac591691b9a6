"""Reconstruct a project at an earlier commit without dbt, by reverting the changed files in the current project.

Configs, packages and table names keep their current values.
"""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

import msgspec
from msgspec import Raw, structs

from osmo.errors import OsmoError
from osmo.project.config import PROJECT_FILE, read_config
from osmo.project.history import History
from osmo.project.listing import Listing
from osmo.project.macros import MacroIndex, with_macros_of
from osmo.project.manifest import MacroSources, Node, NodeKind, relation_key
from osmo.project.project import Project
from osmo.project.record import Record
from osmo.project.schemas import Schemas, former_schemas
from osmo.project.static_manifest import defined_nodes

Texts = Mapping[str, str | None]


def former_project(now: Project, texts: Texts) -> Project:
    """Return the project with each file in `texts` reverted to that text. None means that the file did not exist."""
    if not texts:
        return now
    listing = _with_former_vars(now.listing.with_texts(texts), texts)
    schemas = former_schemas(now.schemas, listing, texts)
    manifest = now.manifest
    roles = {path: file.role for path in texts if (file := listing.files.get(path) or now.listing.files.get(path))}
    if {*roles.values()} & {"model", "code", "seed"} or _sources(schemas) != _sources(now.schemas):
        code = {path for path, role in roles.items() if role == "code" and path.endswith(".sql")}
        macros = with_macros_of(manifest.macro_sources(), listing, code) if code else None
        nodes = _former_nodes(now, listing, schemas, texts, macros)
        packed = manifest.packed_macros if macros is None else Raw(msgspec.msgpack.encode(macros))
        manifest = structs.replace(manifest, nodes=nodes, packed_macros=packed)
    snapshot = replace(now.snapshot, listing=listing, history=History())
    return replace(now, snapshot=snapshot, schemas=schemas, manifest=manifest, record=Record())


def _sources(schemas: Schemas) -> set[tuple[str, ...]]:
    return {key for key in schemas.entries if key[1] == "sources"}


def _with_former_vars(listing: Listing, texts: Texts) -> Listing:
    packages = dict(listing.packages)
    for name, prefix in listing.prefixes.items():
        if texts.keys() & {prefix + PROJECT_FILE, prefix + "vars.yml"}:
            with suppress(OsmoError):
                packages[name] = structs.replace(packages[name], vars=read_config(listing.tree, prefix).vars)
    return structs.replace(listing, packages=packages)


def _former_nodes(
    now: Project, listing: Listing, schemas: Schemas, texts: Texts, macros: MacroSources | None
) -> dict[str, Node]:
    current, index = now.manifest.nodes, MacroIndex(macros) if macros else now.macros
    added = _sources(now.schemas) - _sources(schemas)
    nodes, by_file = {}, {}
    for node in current.values():
        if (node.package, *node.entry_names) in added:
            continue
        if node.path.endswith((".yml", ".yaml")) or (file := now.file(node)) not in texts:
            nodes[node.id] = index.with_code(node, node.raw_code) if macros else node
        elif node.kind == "model":
            by_file[file] = node
    example = next((node for node in current.values() if node.kind == "model" and not node.ephemeral), None)
    for package, _, source, name in _sources(schemas) - _sources(now.schemas):
        gone = _gone_node(f"source.{package}.{source}.{name}", "source", name, package, "", example)
        nodes[gone.id] = structs.replace(gone, source=source)
    for path, kind, name, code in defined_nodes(listing, sorted(texts.keys() & listing.files.keys())):
        package = listing.package_of(path)
        node_id, own_path = f"{kind}.{package}.{name}", path.removeprefix(listing.prefixes[package])
        if name in now.manifest.disabled and node_id not in current:
            continue
        node = by_file.get(path) or current.get(node_id) or _gone_node(node_id, kind, name, package, own_path, example)
        language = "python" if path.endswith(".py") else "sql"
        nodes[node.id] = index.with_code(structs.replace(node, path=own_path, language=language), code)
    named: dict[tuple[str, str], list[str]] = {}
    for node in nodes.values():
        named.setdefault((node.source, node.name), []).append(node.id)
    return {node.id: _with_parents(node, current, named) for node in nodes.values()}


def _gone_node(node_id: str, kind: NodeKind, name: str, package: str, path: str, example: Node | None) -> Node:
    """Build a node that no longer exists. Its real table is unknown, so any name that no other table has will do."""
    database, schema = (example.database, example.schema) if example else ("", "")
    quote = next((mark for mark in '"`' if example and example.relation_name.endswith(mark)), "")
    table = node_id.replace(".", "__") if kind == "source" else name
    return Node(
        id=node_id,
        kind=kind,
        name=name,
        package=package,
        path=path,
        fqn=(package, *path.split("/")[1:-1], name),
        database=database,
        schema=schema,
        identifier=table,
        relation_name=".".join(f"{quote}{part}{quote}" for part in (database, schema, table) if part),
        key=relation_key(database, schema, table),
    )


def _with_parents(node: Node, current: Mapping[str, Node], named: Mapping[tuple[str, str], list[str]]) -> Node:
    """Set a node's parents: those that its old code names, plus those that its current code reads without naming."""
    today = current.get(node.id)
    if today is node:
        return node
    if today and today.raw_code.split() == node.raw_code.split() and today.macros == node.macros:
        return today if today.path == node.path else structs.replace(today, path=node.path)
    parents = [current[parent] for parent in today.parents if parent in current] if today else []
    computed = (parent.id for parent in parents if today and (parent.source, parent.name) not in today.references)
    spelled = (parent for reference in sorted(node.references) for parent in named.get(reference, ()))
    return structs.replace(node, parents=tuple(dict.fromkeys((*spelled, *computed))), compiled_code="")
