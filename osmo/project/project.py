"""One loaded dbt project: its manifest, its schema files and its settings."""

import os
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from osmo.errors import OsmoError
from osmo.project.config import DbtOptions, ProjectConfig, mapping, package_vars
from osmo.project.doc_blocks import DocBlocks
from osmo.project.history import History
from osmo.project.listing import Listing
from osmo.project.macros import MacroIndex
from osmo.project.manifest import Details, MacroSources, Manifest, Node
from osmo.project.record import Record
from osmo.project.schemas import Entry, Schemas
from osmo.project.snapshot import Fingerprint, Snapshot
from osmo.settings.declarations import ManagedSource, Settings
from osmo.settings.layers import node_settings
from osmo.yaml_edit.edits import Location

if TYPE_CHECKING:
    from osmo.yaml_edit.document import Document


@dataclass(frozen=True, eq=False)
class Project:
    snapshot: Snapshot
    schemas: Schemas
    manifest: Manifest
    record: Record = field(default_factory=Record)
    fingerprint: Fingerprint = field(default_factory=Fingerprint)
    # The names of the environment variables that the project reads.
    variables: tuple[str, ...] = ()
    # Warnings about misspelt settings, for the nodes whose settings have been read so far.
    warnings: list[str] = field(default_factory=list, init=False)
    _settings: dict[str, Settings] = field(default_factory=dict, init=False)
    _documents: "dict[str, Document]" = field(default_factory=dict, init=False)
    _writable: dict[str, bool] = field(default_factory=dict, init=False)

    @cached_property
    def listing(self) -> Listing:
        return self.snapshot.listing

    @cached_property
    def settings(self) -> Settings:
        return self.snapshot.settings

    @property
    def config(self) -> ProjectConfig:
        return self.listing.config

    @property
    def options(self) -> DbtOptions:
        return self.snapshot.options

    @property
    def history(self) -> History:
        return self.snapshot.history

    @cached_property
    def details(self) -> Details:
        return self.manifest.details()

    @cached_property
    def macros(self) -> MacroIndex:
        return MacroIndex(self.macro_sources)

    @cached_property
    def macro_sources(self) -> MacroSources:
        return self.manifest.macro_sources()

    @property
    def name(self) -> str:
        return self.manifest.project

    @property
    def root(self) -> Path:
        return self.config.root

    @cached_property
    def blocks(self) -> DocBlocks:
        flags = mapping(self.config.data.get("flags"))
        package_first = bool(flags.get("require_ref_searches_node_package_before_root"))
        return DocBlocks(self.listing, self.manifest, package_first=package_first)

    @property
    def dictionary_path(self) -> str:
        return self.config.own_path(self.settings.dictionary)

    def vars_of(self, package: str) -> dict[str, Any]:
        return package_vars(self.listing.packages, self.name, package) | self.options.vars

    def entry(self, node: Node) -> Entry | None:
        """Return a node's entry. As in dbt, it may be in another package that has no enabled node of that name."""
        entries, names = self.schemas.entries, node.entry_names
        found = entries.get((node.package, *names))
        if found or node.source:
            return found
        others = (package for package in self.listing.packages if (package, node.name) not in self._node_names)
        return next((entries[(package, *names)] for package in others if (package, *names) in entries), None)

    def entry_key(self, node: Node) -> tuple[str, ...] | None:
        """Return the package and names of a node's entry. After a rename, the YAML still has the old name."""
        entry = self.entry(node)
        return (entry.package, *node.entry_names[:-1], str(entry.data["name"])) if entry else None

    def owns(self, node: Node) -> bool:
        """Return whether a node's entry is, or would be, in the root project's files rather than a package's."""
        entry = self.entry(node)
        return (entry.package if entry else node.package) == self.name

    def is_readable(self, node: Node) -> bool:
        """Return whether the schema files hold all of a node's documentation. If not, only the manifest does."""
        if node.package not in self.listing.packages:
            return False
        file = node.path if node.source else node.patch_path.partition("://")[2]
        return bool(self.entry(node)) or file not in self._templated

    def is_writable(self, path: str) -> bool:
        """Return False for a path that resolves, through a symlink, outside the project or into a package."""
        if path not in self._writable:
            real, packages = Path(os.path.realpath(self.root / path)), self.root / self.config.packages_path
            self._writable[path] = real.is_relative_to(self.root) and not real.is_relative_to(packages)
        return self._writable[path]

    def file(self, node: Node) -> str:
        """Return the path from the project root to a node's SQL or CSV file, or to a source's schema file."""
        entry = self.entry(node) if node.source or node.path.endswith((".yml", ".yaml")) else None
        return entry.file if entry else self.listing.prefixes.get(node.package, "") + node.path

    def document(self, path: str) -> "Document":
        from osmo.yaml_edit.document import Document

        if path not in self._documents:
            self._documents[path] = Document(self.text(path), path)
        return self._documents[path]

    def has_comment(self, path: str, at: Location) -> bool:
        """Return whether there is a comment inside or directly above a key or item of a schema file."""
        if "#" not in self.document(path).text:
            return False
        from osmo.yaml_edit.layout import comments_of

        return bool(comments_of(self.document(path), at))

    def text(self, path: str) -> str:
        text = self.listing.text(path)
        if self.listing.tree.stamp(path) != self.listing.files[path].stamp:
            raise OsmoError(f"{path} changed while osmo was running. Nothing was written; run it again.")
        return text

    def settings_of(self, node: Node) -> Settings:
        if node.id not in self._settings:
            entry = self.entry(node)
            written = mapping(entry.data.get("meta")) if entry else {}
            metas = [*self.config.metas(node.kind, node.fqn), mapping(node.config.get("meta"))]
            own = {key: value for key, value in node.meta.items() if metas[-1].get(key) != value} | written
            self._settings[node.id] = node_settings(
                self.settings, node.config, [*metas, own], node.label, self.warnings.append
            )
        return self._settings[node.id]

    @cached_property
    def _node_names(self) -> set[tuple[str, str]]:
        return {(node.package, node.name) for node in self.manifest.nodes.values() if not node.source}

    @cached_property
    def _templated(self) -> set[str]:
        """Return the schema files in which an entry's name contains Jinja."""
        prefixes = self.listing.prefixes
        entries = self.schemas.entries.items()
        return {entry.file.removeprefix(prefixes[entry.package]) for names, entry in entries if "{" in "".join(names)}


def managed_sources(settings: Settings) -> dict[str, ManagedSource]:
    return {name: ManagedSource(rule) if isinstance(rule, str) else rule for name, rule in settings.sources.items()}


def source_schema(project: Project, source: str, rule: ManagedSource) -> tuple[str, str]:
    """Return the database and schema of a managed source. Once YAML declares the source, its values are used."""
    declared = ((node.database, node.schema) for node in project.manifest.nodes.values() if node.source == source)
    return next(declared, (rule.database or "", rule.schema or source))
