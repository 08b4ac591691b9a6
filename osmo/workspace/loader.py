"""Turn one project's snapshot into a `Project`, with dbt and the warehouse where they are needed."""

import time
from dataclasses import replace

from msgspec import structs

from osmo.cache import Cache
from osmo.compile.compiler import Compiler
from osmo.dbt.compiling import InstalledDbtCompiler
from osmo.dbt.manifest_loader import ManifestLoader
from osmo.dbt.process import DbtError
from osmo.dbt.runner import Dbt
from osmo.dbt.target_folder import TargetFolder
from osmo.dbt.warehouse import Warehouse
from osmo.progress import Progress
from osmo.project.catalog import Catalog
from osmo.project.project import Project
from osmo.project.record import Record
from osmo.project.snapshot import Snapshot
from osmo.project.static_manifest import static_manifest
from osmo.workspace.state import State

# A failed parse is cached only this long, because its cause may be outside the snapshot, such as a lack of memory.
_FAILURE_SECONDS = 3600


class ProjectLoader:
    """The loader of one project. Its dbt processes keep running until `dbt` is closed."""

    def __init__(self, snapshot: Snapshot, cache: Cache, state: State | None, progress: Progress) -> None:
        self.snapshot, self.cache, self._state, self._progress = snapshot, cache, state, progress
        self.dbt = Dbt(snapshot, cache, progress)
        self.warehouse = Warehouse(snapshot, state.catalog if state else Catalog, cache, self.dbt, progress)
        self._target = TargetFolder(snapshot, cache, self.dbt)

    def load(self, *, detailed: bool) -> Project:
        """Unless `detailed` is set, the project's tests and exposures may be out of date."""
        manifests = self._manifests()
        parsed, record = manifests.manifest(detailed=detailed), self._state.record() if self._state else Record()
        variables = manifests.variables(parsed.variables)
        return Project(self.snapshot, manifests.schemas, parsed.manifest, record, parsed.fingerprint, tuple(variables))

    def load_with_fallback(self, *, detailed: bool, may_be_static: bool) -> Project:
        """Load the project. If dbt cannot parse it, use a read-only project's last manifest, or the files alone."""
        failures, name = self.cache.table("parse-failure", tuple[float, str]), self.snapshot.config.name
        key = self.snapshot.key
        # A run that needs no details may succeed without dbt, even though a detailed run failed.
        when, failure = failures.get("any", key) or (detailed and failures.get("detailed", key)) or (0, "")
        try:
            if when < time.time() - _FAILURE_SECONDS:
                return self.load(detailed=detailed)
        except DbtError as error:
            _, failure = failures.put("detailed" if detailed else "any", key, (time.time(), str(error)))
        if not self._state and self._target.path.is_file():
            self._progress.notice(f"{name} is read from its last manifest, since dbt cannot parse it: {failure}")
            self.snapshot = replace(
                self.snapshot, options=structs.replace(self.snapshot.options, manifest=self._target.path)
            )
            return self.load(detailed=detailed)
        if not may_be_static:
            raise DbtError(failure)
        self._progress.notice(
            f"{name} is read from the ref and source calls in its files, since dbt cannot parse it: {failure}"
        )
        manifests = self._manifests()
        manifest = static_manifest(self.snapshot.listing, manifests.schemas, manifests.last)
        return Project(self.snapshot, manifests.schemas, manifest, variables=tuple(manifests.variables([])))

    def compiler(self, project: Project, *, failure: str = "") -> Compiler:
        """Pass a `failure` if dbt is known not to parse the project, so that dbt is not asked to compile it."""
        dbt = InstalledDbtCompiler(project, self.dbt, self._target, self._progress.notice)
        dbt.failure = failure or dbt.failure
        return Compiler(project, self.cache, dbt)

    def _manifests(self) -> ManifestLoader:
        return ManifestLoader(self.snapshot, self.cache, self.dbt, self._target, self._progress)
