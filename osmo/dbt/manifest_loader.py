"""Get a manifest that matches the files from the cheapest source: the cache, the user's target folder, or dbt."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from msgspec.structs import replace

from osmo.cache import Cache, digest
from osmo.dbt.manifest_cache import ManifestCache, Parsed
from osmo.dbt.process import CloudError, DbtError
from osmo.dbt.runner import Dbt
from osmo.dbt.target_folder import TargetFolder
from osmo.errors import OsmoError
from osmo.files import stamp
from osmo.parallel import Pool
from osmo.progress import Progress
from osmo.project.credentials import masked
from osmo.project.manifest import Manifest, Node, release_line
from osmo.project.manifest_json import read_manifest
from osmo.project.schemas import read_schemas
from osmo.project.snapshot import Fingerprint, Snapshot, file_digests, variable_names

_BATCH = 100
_INSTALL = "Activate the environment that has dbt, install dbt-osmo[dbt] with your adapter"


class ManifestLoader:
    def __init__(self, snapshot: Snapshot, cache: Cache, dbt: Dbt, target: TargetFolder, progress: Progress) -> None:
        self._snapshot, self._cache, self._dbt, self._target, self._progress = snapshot, cache, dbt, target, progress
        self._listing, self._config, self._options = snapshot.listing, snapshot.config, snapshot.options
        self._cached = ManifestCache(cache)
        self._digests = file_digests(snapshot.listing, cache)
        self.schemas = read_schemas(snapshot.listing, self._digests, cache)

    @property
    def last(self) -> Manifest | None:
        """Return the last manifest that dbt wrote for osmo or for the user, however old it is."""
        with suppress(OsmoError):
            cached = self._cached.get()
            return cached.manifest if cached else self._target.manifest
        return None

    def manifest(self, *, detailed: bool) -> Parsed:
        """Load the manifest. Unless `detailed` is set, its tests and exposures may be out of date."""
        self._dbt.variables.add(self._named_variables())
        if self._options.manifest:
            return self._from_path(self._options.manifest)
        cached = self._cached.get()
        self._dbt.variables.add(cached.variables if cached else ())
        is_current = bool(cached and self._is_current(cached, detailed))
        parsed = self._patched(cached, detailed=detailed) if cached and is_current else None
        if not parsed and (adopted := self._adopted(cached)):
            parsed = self._patched(adopted, detailed=detailed)
        if not parsed:
            try:
                parsed = (cached and is_current and not detailed and self._edits_from_dbt(cached)) or self._from_dbt()
            except DbtError as error:
                return self._without_dbt(cached, error)
        return parsed if parsed is cached else self._cached.put(parsed)

    def variables(self, read_by_dbt: list[str]) -> list[str]:
        return sorted({*read_by_dbt, *self._named_variables(), *variable_names(self._snapshot.profiles)})

    def _named_variables(self) -> set[str]:
        return {name for content in self._digests.values() for name in content.variables}

    def _fingerprint(self, read_by_dbt: list[str]) -> Fingerprint:
        def digests(*paths: str) -> list[tuple[str, str]]:
            return [(path, self._digests[path].digest) for path in paths]

        having, tests = self._listing.having, self._listing.in_folders("test", "analysis")
        others = sorted(set(having("code")).difference(tests, self._editable_files))
        # dbt only sees a credential's mask, so a token that is renewed every hour keeps the same fingerprint.
        environment = masked({name: self._snapshot.variables.get(name) for name in self.variables(read_by_dbt)})
        return Fingerprint(
            settings=digest(digests(*having("config")), self._snapshot.profiles, self._options.choices, environment),
            nodes=digest(digests(*others), having("model", "seed"), self.schemas.outline.nodes),
            details=digest(digests(*tests), self.schemas.outline.details),
        )

    def _parsed(self, manifest: Manifest, files: dict[str, str], read_by_dbt: list[str] | None = None) -> Parsed:
        return Parsed(manifest, self._fingerprint(read_by_dbt or []), files, read_by_dbt or [])

    @cached_property
    def _editable_files(self) -> dict[str, str]:
        paths = (*self._listing.having("model"), *self._listing.in_folders("macro"))
        return {path: self._digests[path].digest for path in paths}

    def _is_current(self, cached: Parsed, detailed: bool) -> bool:
        then, now = cached.fingerprint, self._fingerprint(cached.variables)
        is_same = (then.settings, then.nodes) == (now.settings, now.nodes) and (not detailed or then == now)
        return is_same and self._is_same_dbt(cached.manifest)

    def _is_same_dbt(self, manifest: Manifest) -> bool:
        """Compare dbt versions, since the version decides where tags and meta are written."""
        return self._dbt.installation.line in ((), release_line(manifest.dbt_version))

    def _from_path(self, path: Path) -> Parsed:
        table, key = self._cache.table("given-manifest", Manifest), digest(str(path), stamp(path))
        manifest = table.get("given", key)
        if manifest is None:
            manifest = table.put(
                "given", key, read_manifest(path, self._config.data.get("name"), self._dbt.variables.credentials)
            )
        if self._config.data and manifest.project != self._config.name:
            raise OsmoError(
                f"{path} is the manifest of {manifest.project}, but the project here is {self._config.name}."
            )
        return self._parsed(manifest, {})

    def _adopted(self, cached: Parsed | None) -> Parsed | None:
        """Use the user's manifest if it fits. One that is older than the outdated cached one is outdated too."""
        written = stamp(self._target.path)
        if not written or (cached and written[0] <= cached.manifest.generated_at * 1e9):
            return None
        self._dbt.variables.add(self._target.variables)
        manifest = self._target.manifest
        if not manifest or not self._is_same_dbt(manifest) or not self._target.fits() or self._is_incomplete(manifest):
            return None
        return self._from_target(manifest, self._target.variables)

    def _from_target(self, manifest: Manifest, read_by_dbt: list[str]) -> Parsed:
        """Note which of the user's models and macro files were edited, added or deleted since dbt read them."""
        macros = manifest.macro_sources()
        then = {self._path(name, path) for name in self._listing.packages for path, _ in macros.get(name, {}).values()}
        files = dict.fromkeys(then - self._listing.files.keys(), "")
        for path, content in self._editable_files.items():
            files[path] = content if self._target.is_unedited(path) else ""
        return self._parsed(manifest, files, read_by_dbt)

    def _path(self, package: str, path: str) -> str:
        return self._listing.prefixes.get(package, f"{package}://") + path

    def _patched(self, parsed: Parsed, *, detailed: bool = False, force: bool = False) -> Parsed | None:
        """Update the models and macros that were edited since the parse. Return None if dbt must parse them."""
        files = self._editable_files
        if parsed.files == files:
            return parsed if not detailed or parsed.fingerprint.details else None
        from osmo.compile.edits import Edits

        edited = {path for path in files.keys() | parsed.files.keys() if parsed.files.get(path) != files.get(path)}
        if not (manifest := Edits(parsed.manifest, self._snapshot, self._cache, edited).manifest(force=force)):
            return None
        fingerprint = replace(parsed.fingerprint, details=_details_after(parsed, manifest))
        is_enough = fingerprint.details or not detailed
        return replace(parsed, manifest=manifest, fingerprint=fingerprint, files=files) if is_enough else None

    def _from_dbt(self) -> Parsed:
        manifest, read_by_dbt = self._dbt.parse(meanwhile=self._compiled_models)
        if self._is_incomplete(manifest) and self._dbt.forget_partial_parse():
            manifest, read_by_dbt = self._dbt.parse()
        return self._parsed(manifest, self._editable_files, read_by_dbt)

    def _compiled_models(self) -> Iterator[tuple[str, dict[str, bytes]]]:
        """Compile the models' Jinja in batches, which both dbt's parser and osmo's renderer need."""
        from osmo.compile.templates import VERSIONS, DbtEnvironment, Templates

        templates, paths = Templates(DbtEnvironment(), self._cache), self._listing.having("model")
        for first in range(0, len(paths), _BATCH):
            sources = [self._listing.text(path).strip() for path in paths[first : first + _BATCH]]
            yield VERSIONS, templates.compile_models(sources, Pool(is_on=False))

    def _is_incomplete(self, manifest: Manifest) -> bool:
        """Detect a faulty partial parse: dbt does not restore the entry or tests of a node that reappears."""
        bare = (node for node in manifest.nodes.values() if node.kind in ("model", "seed") and not node.patch_path)
        entries = self.schemas.entries
        return manifest.has_lost_tests or any((node.package, *node.entry_names) in entries for node in bare)

    def _edits_from_dbt(self, cached: Parsed) -> Parsed | None:
        """Take only the edited models from dbt's parse. Return None if other nodes may have changed too."""
        from osmo.compile.edits import without_dependent_sql

        files, nodes = self._editable_files, cached.manifest.nodes
        paths = {path for path in files.keys() | cached.files.keys() if cached.files.get(path) != files.get(path)}
        edited = {node.id: path for node in nodes.values() if (path := self._path(node.package, node.path)) in paths}
        if set(edited.values()) != paths:
            return None
        fresh, read_by_dbt = self._dbt.parse(list(edited))
        if not all(node in fresh.nodes and _placement(fresh.nodes[node]) == _placement(nodes[node]) for node in edited):
            return None
        nodes = without_dependent_sql(nodes) | {node: fresh.nodes[node] for node in edited}
        manifest = replace(cached.manifest, nodes=nodes, generated_at=fresh.generated_at)
        fingerprint = replace(self._fingerprint(read_by_dbt), details=_details_after(cached, manifest))
        return Parsed(manifest, fingerprint, files, read_by_dbt)

    def _without_dbt(self, cached: Parsed | None, error: DbtError) -> Parsed:
        """If dbt is not installed or dbt Cloud does not answer, use an old manifest. It serves for the models in it."""
        is_cloud = isinstance(error, CloudError)
        if self._dbt.available and not is_cloud:
            raise error
        self._dbt.is_volatile |= is_cloud
        from_target = self._target.manifest
        known = [parsed for parsed in (cached, from_target and self._from_target(from_target, [])) if parsed]
        cause = f"The dbt Cloud CLI failed ({error})" if is_cloud else "dbt is not on the PATH"
        if not known or any(self._options.choices):
            remedy = "Run `dbt parse`" if is_cloud else _INSTALL
            raise DbtError(f"{cause} and no manifest matches this run. {remedy}, or pass --manifest.")
        self._progress.notice(f"{cause}, so the last manifest is used, though the project may have changed since.")
        newest = max(known, key=lambda parsed: parsed.manifest.generated_at)
        patched = self._patched(newest, force=True)
        assert patched
        nodes = {
            node.id: node
            for node in patched.manifest.nodes.values()
            if node.kind == "source"
            or node.package != self._config.name
            or self._path(node.package, node.path) in self._listing.files
        }
        return replace(patched, manifest=replace(patched.manifest, nodes=nodes))


def _details_after(parsed: Parsed, new: Manifest) -> str:
    """Return the details' fingerprint, or none if they are outdated: they hold each macro, and tell who calls it."""
    then, now = ((one.packed_macros, [node.macros for node in one.nodes.values()]) for one in (parsed.manifest, new))
    return parsed.fingerprint.details if then == now else ""


def _placement(node: Node) -> tuple[object, ...]:
    """Return the properties of a node that other nodes' SQL and tests depend on."""
    return node.relation_name, node.identifier, node.ephemeral
