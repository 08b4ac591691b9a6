"""An offline run that found nothing to change need not be worked out again until one of its inputs changes."""

import os
import shutil
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct

from osmo.cache import digest, stamp
from osmo.progress import Progress
from osmo.project import git
from osmo.project.base import base_commit
from osmo.project.config import profiles_dir, read_config
from osmo.project.credentials import dotenv_path
from osmo.project.listing import list_inputs
from osmo.project.record import RECORD
from osmo.project.scope import Scope, cache_of, home_of
from osmo.settings.layers import FILES

if TYPE_CHECKING:
    from osmo.graph.graph import Graph


class _Record(Struct, frozen=True):
    # What the run turned out to read beyond the project's files, and a digest of how it found them.
    variables: list[str]
    files: list[str]
    base: str
    state: str
    notices: list[str]
    summary: str


class Repeat:
    def __init__(self, scope: Scope, request: object, progress: Progress) -> None:
        self._progress = progress
        self._key: object = None
        self._root = Path()
        root = home_of(scope)
        self._cache = cache_of(root)
        reads_others = scope.search_roots or scope.projects or scope.config
        if root and scope.options.offline and not reads_others:
            folder, asked = read_config(root), scope.options
            artifacts = asked.manifest.parent if asked.manifest else folder.target
            others = [artifacts / "manifest.json", artifacts / "catalog.json", asked.manifest, asked.catalog]
            others += [profiles_dir(root, asked) / "profiles.yml", *(root / name for name in FILES)]
            # Installing a plugin changes a folder on Python's path.
            watched = (*others, dotenv_path(root), shutil.which("dbt"), *sys.path[1:])
            stamps = [(str(path), stamp(path)) for path in watched if path]
            environment = sorted(item for item in os.environ.items() if item[0].startswith("DBT_"))
            self._key = digest(request, Path.cwd(), list_inputs(folder).files, stamps, environment)
            self._root = root

    def replayed(self) -> str | None:
        """The summary of the same run, if nothing has changed since. Its notices are told again."""
        record = self._cache.load("repeat", _Record, self._key) if self._key else None
        if not record or record.state != self._state(record.variables, record.files, record.base):
            return None
        for notice in record.notices:
            self._progress.notice(notice)
        return record.summary

    def keep(self, graph: "Graph", summary: str) -> None:
        project, *others = graph.projects
        # A search may find another project tomorrow.
        if not self._key or others or project.settings.search_roots or project.settings.projects:
            return
        if project.dbt.is_volatile:
            return
        files = [str(self._cache.folder / name) for name in ("catalog", "journal", RECORD)]
        if project.settings.dictionary:
            files.append(str(project.root / project.settings.dictionary))
        files += _plugin_files()
        base = project.settings.base
        state = self._state(project.variables, files, base)
        self._cache.store(
            "repeat", _Record(project.variables, files, base, state, self._progress.notices, summary), self._key
        )

    def _state(self, variables: list[str], files: list[str], base: str) -> str:
        top = git.repository_root(self._root)
        commits = top and (git.answer(top, "rev-parse", "HEAD"), base_commit(top, base))
        return digest([os.environ.get(name) for name in variables], [stamp(file) for file in files], commits)


def _plugin_files() -> list[str]:
    """A team's own plugin is often installed as editable, and changes with no install."""
    from importlib.metadata import entry_points

    packages = {entry_point.module.partition(".")[0] for entry_point in entry_points(group="osmo")}
    modules = (module for name, module in list(sys.modules.items()) if name.partition(".")[0] in packages)
    return [file for module in modules if (file := getattr(module, "__file__", None))]
