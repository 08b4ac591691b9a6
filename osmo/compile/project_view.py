"""What a project's Jinja can see of the project: its nodes, macros, vars, target and environment."""

from collections import defaultdict
from functools import cached_property
from typing import Any

from osmo.project.config import package_vars
from osmo.project.credentials import masked
from osmo.project.manifest import MacroSources, Manifest, Node, RelationKey, relation_key
from osmo.project.schemas import items
from osmo.project.snapshot import Snapshot, read_target


class ProjectView:
    def __init__(self, manifest: Manifest, snapshot: Snapshot) -> None:
        self.manifest, self.packages, self._snapshot = manifest, snapshot.listing.packages, snapshot
        self._root = self.packages.get(manifest.project)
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
        return (read_target(self._snapshot) if self._root else {}) | {"type": self.manifest.adapter}

    @cached_property
    def tables(self) -> set[RelationKey]:
        nodes = (node for node in self.manifest.nodes.values() if not node.ephemeral)
        return {relation_key(node.database, node.schema, node.identifier) for node in nodes}

    @cached_property
    def relation_quote(self) -> str | None:
        """Return the quote character for the parts of a relation name, or None if it is custom or unknown."""
        names = (node.relation_name for node in self.manifest.nodes.values() if node.kind == "model")
        first = next(filter(None, names), "")[:1]
        if not first or not self._root or self._root.data.get("quoting"):
            return None
        return first if first in '"`' else ""

    def find(self, reader: Node, source: str, name: str, package: str | None, version: object) -> Node | None:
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
        if name in self._snapshot.environment:
            return masked({name: self._snapshot.environment[name]})[name], not name.startswith("DBT_ENV_SECRET")
        return None, name not in self._snapshot.dotenv

    @cached_property
    def _named(self) -> dict[tuple[str, str], list[Node]]:
        named = defaultdict(list)
        for node in self.manifest.nodes.values():
            named[node.source, node.name].append(node)
        return named
