"""One dbt project, as read: its manifest, its YAML and its settings."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from osmo.cache import Cache, digest
from osmo.dbt.manifest_loader import Fingerprint, ManifestLoader
from osmo.dbt.runner import Dbt
from osmo.dbt.target_folder import TargetFolder
from osmo.errors import OsmoError
from osmo.progress import Progress
from osmo.project.catalog import Warehouse
from osmo.project.config import DbtOptions, ProjectConfig, mapping, package_vars
from osmo.project.doc_blocks import DocBlocks
from osmo.project.history import History
from osmo.project.listing import Content, Listing, list_inputs, read_contents
from osmo.project.manifest import Manifest, Node
from osmo.project.record import Record
from osmo.project.schemas import Entry, Schemas, read_schemas
from osmo.settings.declarations import ManagedSource, Settings
from osmo.settings.layers import node_settings, project_settings
from osmo.settings.places import Given
from osmo.yaml_edit.edits import Location

if TYPE_CHECKING:
    from osmo.yaml_edit.document import Document


@dataclass(frozen=True, eq=False)
class Project:
    config: ProjectConfig
    options: DbtOptions
    settings: Settings
    listing: Listing
    contents: dict[str, Content]
    schemas: Schemas
    manifest: Manifest
    fingerprint: Fingerprint
    # The environment variables that the project reads.
    variables: list[str]
    cache: Cache
    dbt: Dbt
    users: TargetFolder
    warehouse: Warehouse
    progress: Progress
    history: History
    record: Record
    _settings: dict[str, Settings] = field(default_factory=dict)
    _documents: "dict[str, Document]" = field(default_factory=dict)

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
        return _dictionary_path(self.root, self.settings)

    def vars_of(self, package: str) -> dict[str, Any]:
        return package_vars(self.listing.packages, self.name, package) | self.options.vars

    def entry(self, node: Node) -> Entry | None:
        """As in dbt, an entry whose own package has no enabled node of its name describes another package's."""
        entries, names = self.schemas.entries, node.entry_names
        found = entries.get((node.package, *names))
        if found or node.source:
            return found
        others = (package for package in self.listing.packages if (package, node.name) not in self._node_names)
        return next((entries[package, *names] for package in others if (package, *names) in entries), None)

    def entry_key(self, node: Node) -> tuple[str, ...] | None:
        """Its entry's package and names as the YAML has them, which after a rename are not yet the node's."""
        entry = self.entry(node)
        return (entry.package, *node.entry_names[:-1], str(entry.data["name"])) if entry else None

    def owns(self, node: Node) -> bool:
        """Whether a node's entry is, or would be, in the root project's files rather than a package's."""
        entry = self.entry(node)
        return (entry.package if entry else node.package) == self.name

    def is_readable(self, node: Node) -> bool:
        """Whether the YAML files tell all that is written about a node. If not, only the manifest does."""
        if node.package not in self.listing.packages:
            return False
        file = node.path if node.source else node.patch_path.partition("://")[2]
        return bool(self.entry(node)) or file not in self._templated

    def file(self, node: Node) -> str:
        """The path, from the project's root, of a node's SQL or CSV, or of a source's YAML."""
        entry = self.entry(node) if node.source or node.path.endswith((".yml", ".yaml")) else None
        return entry.file if entry else self.listing.prefixes.get(node.package, "") + node.path

    def document(self, path: str) -> "Document":
        """A schema file with the position of each of its keys."""
        from osmo.yaml_edit.document import Document

        if path not in self._documents:
            self._documents[path] = Document(self.text(path), path)
        return self._documents[path]

    def has_comment(self, path: str, at: Location) -> bool:
        """Whether a comment stands in a key or item of a schema file, or directly above it."""
        if path in self.listing.texts or "#" not in self.document(path).text:
            return False
        from osmo.yaml_edit.layout import comments_of

        return bool(comments_of(self.document(path), at))

    def text(self, path: str) -> str:
        """A file's text, which must still be what this run read."""
        text = self.listing.text(path)
        if digest(text.encode()) != self.contents[path].digest:
            raise OsmoError(f"{path} changed while osmo was running. Nothing was written; run it again.")
        return text

    def settings_of(self, node: Node) -> Settings:
        if node.id not in self._settings:
            entry = self.entry(node)
            written = mapping(entry.data.get("meta")) if entry else {}
            metas = [*self.config.metas(node.kind, node.fqn), mapping(node.config.get("meta"))]
            own = {key: value for key, value in node.meta.items() if metas[-1].get(key) != value} | written
            self._settings[node.id] = node_settings(
                self.settings, node.config, [*metas, own], node.label, self.progress
            )
        return self._settings[node.id]

    @cached_property
    def _node_names(self) -> set[tuple[str, str]]:
        return {(node.package, node.name) for node in self.manifest.nodes.values() if not node.source}

    @cached_property
    def _templated(self) -> set[str]:
        """Files in which Jinja gives an entry its name."""
        prefixes = self.listing.prefixes
        entries = self.schemas.entries.items()
        return {entry.file.removeprefix(prefixes[entry.package]) for names, entry in entries if "{" in "".join(names)}


def managed_sources(settings: Settings) -> dict[str, ManagedSource]:
    return {name: ManagedSource(rule) if isinstance(rule, str) else rule for name, rule in settings.sources.items()}


def source_schema(project: Project, source: str, rule: ManagedSource) -> tuple[str, str]:
    """The database and schema of a managed source: those of its YAML, once it has some."""
    declared = ((node.database, node.schema) for node in project.manifest.nodes.values() if node.source == source)
    return next(declared, (rule.database or "", rule.schema or source))


def read_settings(folder: ProjectConfig, options: DbtOptions, flags: Given, progress: Progress) -> Settings:
    return project_settings(folder.root, project_vars(folder, options), flags, progress)


def project_vars(folder: ProjectConfig, options: DbtOptions) -> dict[str, Any]:
    variables = folder.vars
    return variables | mapping(variables.get(folder.name)) | options.vars


@contextmanager
def open_project(
    folder: ProjectConfig,
    options: DbtOptions,
    settings: Settings,
    cache: Cache,
    progress: Progress,
    *,
    detailed: bool,
    has_past: bool = True,
) -> Iterator[Project]:
    """`detailed` asks for tests and exposures that are up to date. dbt's processes end with the block.

    A project that stands for an earlier commit has no past: neither git history nor a record of what osmo wrote.
    """
    dbt = Dbt(folder, options, cache, progress)
    try:
        warehouse = Warehouse(folder, options, cache, dbt, progress)
        listing = list_inputs(folder)
        contents = read_contents(listing, cache)
        schemas = read_schemas(listing, contents, cache)
        users = TargetFolder(folder, options, listing, dbt)
        freshness = ManifestLoader(folder, options, listing, contents, schemas, cache, dbt, users, progress)
        parsed = freshness.manifest(detailed=detailed)
        project = Project(
            folder,
            options,
            settings,
            listing,
            contents,
            schemas,
            parsed.manifest,
            parsed.fingerprint,
            freshness.variables(parsed.variables),
            cache,
            dbt,
            users,
            warehouse,
            progress,
            History(listing, settings.base if has_past else None, _dictionary_path(folder.root, settings)),
            Record(cache if has_past else None),
        )
        _ask_warehouse(project)
        yield project
        for save in cache.savers:
            save()
    finally:
        cache.savers.clear()
        dbt.close()


def _dictionary_path(root: Path, settings: Settings) -> str:
    """From the project's root; empty if there is no dictionary."""
    return settings.dictionary and Path(os.path.relpath(root / settings.dictionary, root)).as_posix()


def _ask_warehouse(project: Project) -> None:
    nodes = project.manifest.nodes.values()
    schemas = [source_schema(project, name, rule) for name, rule in managed_sources(project.settings).items()]
    everywhere = (project.settings, *map(project.settings_of, nodes))
    sized = any(settings.string_length or settings.numeric_precision_and_scale for settings in everywhere)
    project.warehouse.ask(project.manifest, schemas, sized=sized)
