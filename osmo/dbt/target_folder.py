"""Decide whether the manifest in the user's target folder matches this run. File times cannot show that it does.

The evidence is in dbt's partial_parse.msgpack, which holds a checksum of each file, a checksum of the requested vars
and target, and the environment variables that dbt read.
"""

import pprint
import re
from collections.abc import Iterable
from functools import cached_property
from hashlib import sha256
from itertools import combinations

import msgspec
from msgspec import Struct

from osmo.cache import Cache, digest
from osmo.compile.compiler import code_key
from osmo.dbt.runner import PARTIAL_PARSE, Dbt
from osmo.errors import OsmoError
from osmo.files import stamp
from osmo.project.config import PROJECT_FILE, profiles_dir
from osmo.project.manifest import Manifest, internal_packages
from osmo.project.manifest_json import plain_path, read_manifest
from osmo.project.snapshot import Snapshot, read_target, variable_names

_UNSET = "DBT_DEFAULT_PLACEHOLDER"
# dbt records only a hash of the variables that it read in dbt_project.yml, so each subset of them is tried.
_MOST_PROJECT_VARIABLES = 12
_TARGET_BY_JINJA = re.compile(rb"^\s*target:.*\{\{", re.MULTILINE)


class _Hash(Struct):
    checksum: str = ""


class _File(Struct):
    checksum: _Hash


class _Parsed(Struct):
    created_at: float = 0


class _StateCheck(Struct):
    vars_hash: _Hash
    project_env_vars_hash: _Hash
    project_hashes: dict[str, _Hash]


class _SavedParse(Struct):
    nodes: dict[str, _Parsed]
    sources: dict[str, _Parsed]
    files: dict[str, _File]
    env_vars: dict[str, str]
    state_check: _StateCheck


class TargetFolder:
    def __init__(self, snapshot: Snapshot, cache: Cache, dbt: Dbt) -> None:
        self._snapshot, self._cache, self._dbt = snapshot, cache, dbt
        self._config, self._options, self._listing = snapshot.config, snapshot.options, snapshot.listing
        self.path = snapshot.config.target / "manifest.json"

    @cached_property
    def manifest(self) -> Manifest | None:
        try:
            manifest = read_manifest(self.path, self._config.name, self._dbt.variables.credentials)
        except OsmoError:
            if not self._dbt.available and stamp(self.path):
                raise
            return None
        return manifest if manifest.project == self._config.name else None

    def fits(self) -> bool:
        """Return whether dbt would produce the same manifest now, apart from models whose SQL was edited."""
        saved, manifest = self._saved, self.manifest
        if not saved or not manifest:
            return False
        return (
            self._is_same_run(saved, manifest)
            and self._is_same_target(manifest)
            and self._has_same_files(saved, manifest)
        )

    def is_unedited(self, path: str) -> bool:
        """Compare a file with dbt's checksum in two ways, since dbt versions treat white space differently."""
        file = self._saved.files.get(self._file_id(path)) if self._saved else None
        if not file:
            return False
        text = self._listing.text(path)
        return file.checksum.checksum == _hash(text.strip()) or file.checksum.checksum == _hash(" ".join(text.split()))

    def compiled_sql(self, settings: str) -> dict[str, str]:
        """Return the SQL that the user's dbt compiled while connected, by `code_key`, unless it used other vars."""
        key = digest(stamp(self.path), stamp(self._config.target / PARTIAL_PARSE), settings)
        table = self._cache.table("users-sql", dict[str, str])
        known = table.get("all", key)
        if known is None:
            try:
                manifest = self.manifest
            except OsmoError:
                manifest = None
            known = {}
            if manifest and (not self._saved or self._is_same_run(self._saved, manifest)):
                nodes = (node for node in manifest.nodes.values() if node.compiled_code)
                known = {code_key(node, manifest): node.compiled_code for node in nodes}
            table.put("all", key, known)
        return known

    @property
    def variables(self) -> list[str]:
        return sorted(self._saved.env_vars) if self._saved else []

    @cached_property
    def _saved(self) -> _SavedParse | None:
        try:
            saved = msgspec.msgpack.decode((self._config.target / PARTIAL_PARSE).read_bytes(), type=_SavedParse)
        except (OSError, msgspec.DecodeError):
            return None
        ids = ((name.partition("://"), file) for name, file in saved.files.items())
        saved.files = {f"{package}://{plain_path(path)}": file for (package, _, path), file in ids}
        return saved

    def _is_same_run(self, saved: _SavedParse, manifest: Manifest) -> bool:
        parsed = saved.nodes | saved.sources
        is_same_parse = all(
            parsed.get(node.id, _Parsed()).created_at == node.parsed_at for node in manifest.nodes.values()
        )
        profile, target, variables = self._options.choices
        asked = "\0".join((pprint.pformat(variables), profile or "", target or "", manifest.dbt_version))
        return (
            is_same_parse
            and saved.state_check.vars_hash.checksum == _hash(asked)
            and all(self._snapshot.environment.get(name, _UNSET) == value for name, value in saved.env_vars.items())
            and saved.state_check.project_env_vars_hash.checksum in self._project_variable_hashes()
        )

    def _project_variable_hashes(self) -> Iterable[str]:
        names = variable_names(self._listing.text(PROJECT_FILE).encode())
        pairs = [f"{name}:{self._snapshot.environment.get(name, _UNSET)}|" for name in names]
        sizes = range(len(pairs) + 1) if len(pairs) <= _MOST_PROJECT_VARIABLES else (0, len(pairs))
        return (_hash("".join(subset)) for size in sizes for subset in combinations(pairs, size))

    def _is_same_target(self, manifest: Manifest) -> bool:
        """Compare the target's database and schema, since dbt's profile hash cannot be had without the adapter."""
        root = self._config.root
        edited = stamp(profiles_dir(root, self._options) / "profiles.yml")
        if edited and edited[0] > manifest.generated_at * 1e9:
            return False
        if _TARGET_BY_JINJA.search(self._snapshot.profiles) and not self._options.choices[1]:
            return False
        target, own = read_target(self._snapshot), manifest.macro_sources().get(manifest.project, {})
        models = [node for node in manifest.nodes.values() if node.kind == "model"]
        return all(
            getattr(node, field).lower() == target[field].lower()
            for field in ("database", "schema")
            if field in target and not any(name.endswith(f"generate_{field}_name") for name in own)
            for node in models
            if field not in node.config and getattr(node, field)
        )

    def _has_same_files(self, saved: _SavedParse, manifest: Manifest) -> bool:
        """Compare the files with dbt's. Seeds and doc blocks are always reread, so their contents do not count."""
        listing = self._listing
        projects = {
            name: _hash(listing.text(f"{prefix}{PROJECT_FILE}").replace("\r\n", "\n"))
            for name, prefix in listing.prefixes.items()
        }
        internal = internal_packages(manifest.adapter)
        if projects != {
            name: one.checksum for name, one in saved.state_check.project_hashes.items() if name not in internal
        }:
            return False
        paths = {self._file_id(path): path for path in listing.having("model", "seed", "schema", "code")}
        then = {file for file in saved.files if file.partition("://")[0] in projects and not file.endswith(".md")}
        # Macro files are compared one by one, like models.
        macros = tuple(f"{name}://{top}/" for name, one in listing.packages.items() for top in one.paths("macro"))
        then = {file for file in then if file in paths or not file.startswith(macros) or not file.endswith(".sql")}
        for path in listing.in_folders("macro"):
            then.discard(file := self._file_id(path))
            del paths[file]
        return (
            all(file in paths for file in then if "/fixtures/" not in file)
            and not any(self._is_read(path) for file, path in paths.items() if file not in then)
            and all(self.is_unedited(path) for path in listing.having("schema", "code") if self._file_id(path) in then)
        )

    def _is_read(self, path: str) -> bool:
        file = self._listing.files[path]
        own_path = path.removeprefix(self._listing.prefixes[file.package])
        kinds = {"csv": ("seed",), "py": ("model",), "sql": ("model", "snapshot", "macro", "analysis", "test")}
        folder = self._listing.packages[file.package]
        tops = [top for kind in kinds.get(path.rpartition(".")[2], ()) for top in folder.paths(kind)]
        return file.role == "schema" or own_path.startswith(tuple(f"{top}/" for top in tops))

    def _file_id(self, path: str) -> str:
        package = self._listing.files[path].package
        return f"{package}://{path.removeprefix(self._listing.prefixes[package])}"


def _hash(text: str) -> str:
    return sha256(text.encode(errors="replace")).hexdigest()
