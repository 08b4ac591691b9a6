"""What a project's Jinja can see of the project: its nodes, macros, vars, target and environment."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from datetime import datetime, timezone
from functools import cached_property
from typing import Any, NamedTuple

from osmo.compile.objects import Fields, Stub, Unsupported
from osmo.project.config import package_vars
from osmo.project.credentials import masked
from osmo.project.manifest import MacroSources, Manifest, Node, RelationKey, relation_key
from osmo.project.schemas import items
from osmo.project.snapshot import Snapshot, read_target
from osmo.project.yaml_columns import YamlColumn

# Returns the columns that the YAML lists for a node.
Listed = Callable[[Node], Sequence[YamlColumn]]
_JINJA = re.compile(r"\{[{%#]")


class Reference(NamedTuple):
    """The arguments of a `ref` or `source` call."""

    source: str
    name: str
    package: str | None = None
    version: object = None


class ProjectView:
    def __init__(self, manifest: Manifest, snapshot: Snapshot, listed: Listed | None) -> None:
        self._listed = listed
        self.manifest, self.packages, self._snapshot = manifest, snapshot.listing.packages, snapshot
        self._root = self.packages.get(manifest.project)
        self.started_at = datetime.now(timezone.utc)
        self._scopes: dict[str, dict[str, Any]] = {}

    @cached_property
    def macros(self) -> MacroSources:
        return self.manifest.macro_sources()

    @cached_property
    def search_orders(self) -> dict[str, list[str]]:
        rules = items(self._root.data if self._root else {}, "dispatch")
        return {str(rule.get("macro_namespace")): rule.get("search_order") or [] for _, rule in rules}

    @cached_property
    def target(self) -> dict[str, Any]:
        """Return the fields of `target` that are known without dbt."""
        return (read_target(self._snapshot) if self._root and not self.manifest.is_from_cloud else {}) | {
            "type": self.manifest.adapter
        }

    @cached_property
    def tables(self) -> set[RelationKey]:
        nodes = (node for node in self.manifest.nodes.values() if not node.ephemeral)
        return {relation_key(node.database, node.schema, node.identifier) for node in nodes}

    @property
    def has_quoting(self) -> bool:
        return bool(self._root and self._root.data.get("quoting"))

    @cached_property
    def relation_quotes(self) -> list[str] | None:
        """Return the quote character for each part of a relation's name, as a model's name shows them."""
        names = (node.relation_name for node in self.manifest.nodes.values() if node.kind == "model")
        parts = next(filter(None, names), "").split(".")
        return [part[:1] if part[:1] in '"`' else "" for part in parts] if len(parts) == 3 else None

    @cached_property
    def graph(self) -> Stub:
        return _Graph(self.manifest, self.fields)

    def fields(self, node: Node, config: Callable[..., object] | None = None) -> Fields:
        """Return a node as `graph` shows it or, with the function that reads its config, as `model` does."""
        fields = _node_fields(node, config)
        # `model` has its columns' types in the adapter's spelling.
        if (listed := self._listed) and not config and node.kind != "snapshot":
            fields.later["columns"] = lambda: _column_fields(listed(node), self.manifest.reads_column_config)
        return fields

    def find(self, reader: Node, reference: Reference) -> Node | None:
        source, name, package, version = reference
        found = [
            node
            for node in self._named.get((source, name), ())
            if package in (None, node.package) and (node.latest if version is None else node.version == str(version))
        ]
        if len(found) > 1:
            found = [node for node in found if node.id in reader.parents]
        return found[0] if len(found) == 1 else None

    def vars_of(self, package: str) -> dict[str, Any]:
        if package not in self._scopes:
            written = package_vars(self.packages, self.manifest.project, package)
            self._scopes[package] = written | masked(self._snapshot.options.vars)
        return self._scopes[package]

    def env_var(self, name: str) -> tuple[str | None, bool]:
        """Return the value, and whether dbt is sure to see the same. Only some dbt versions read `.env`."""
        if self.manifest.is_from_cloud:
            return None, False
        if name in self._snapshot.environment:
            return masked({name: self._snapshot.environment[name]})[name], not name.startswith("DBT_ENV_SECRET")
        return None, name not in self._snapshot.dotenv

    @cached_property
    def _named(self) -> dict[tuple[str, str], list[Node]]:
        named = defaultdict(list)
        for node in self.manifest.nodes.values():
            named[node.source, node.name].append(node)
        return named


class _Graph(Stub):
    def __init__(self, manifest: Manifest, fields: Callable[[Node], Fields]) -> None:
        self._manifest, self._fields = manifest, fields
        # The results of the macros that only search it, by source and arguments.
        self.searches: dict[object, object] = {}

    @cached_property
    def nodes(self) -> dict[str, Fields]:
        built = self._manifest.nodes
        return {one: self._fields(built[one]) if one in built else _id_fields(one) for one in self._manifest.node_ids()}

    @cached_property
    def sources(self) -> dict[str, Fields]:
        return {node.id: self._fields(node) for node in self._manifest.nodes.values() if node.source}


def _node_fields(node: Node, config: Callable[..., object] | None) -> Fields:
    own: dict[str, object] = {"source_name": node.source, "identifier": node.identifier}
    if not node.source:
        own = {"alias": node.identifier, "depends_on": Fields(nodes=list(node.parents))}
    return Fields(
        unique_id=node.id,
        resource_type=node.kind,
        package_name=node.package,
        name=node.name,
        original_file_path=node.path,
        fqn=list(node.fqn),
        database=node.database or None,
        schema=node.schema,
        relation_name=node.relation_name or None,
        tags=list(node.tags),
        config=Stub(**node.config, **{"get": config} if config else {}),
        **own,
    )


def _column_fields(columns: Sequence[YamlColumn], has_config: bool) -> dict[str, Fields]:
    """These come from the YAML, which may be newer than the manifest. A value that dbt would render is left out."""
    found = {}
    for column in columns:
        data = column.data
        if "{" in data["name"] or not column.at or ("config" in data and not has_config):
            raise Unsupported("columns")
        values = {key: data.get(key) for key in ("name", "data_type", "quote")}
        values |= {"description": data.get("description", ""), "meta": column.meta}
        known = {key: value for key, value in values.items() if not _JINJA.search(repr(value))}
        config = {"config": Fields({key: known[key] for key in known.keys() & {"meta"}})} if has_config else {}
        found[data["name"]] = Fields(known | config)
    return found


def _id_fields(unique_id: str) -> Fields:
    """Of a test, analysis or operation, only what its id tells is sure to be up to date."""
    kind, package, name = unique_id.split(".")[:3]
    return Fields(unique_id=unique_id, resource_type=kind, package_name=package, name=name)
