"""Find the projects that a workspace reads, and take a snapshot of each. Nothing here starts dbt or writes."""

import os
import shutil
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from osmo.cache import Cache, digest
from osmo.dbt.installation import Installation
from osmo.errors import OsmoError
from osmo.files import FileTree, read_bytes, relative_path, repository_root, stamp
from osmo.progress import Warn
from osmo.project.config import PROJECT_FILE, DbtOptions, profiles_dir, project_vars, read_config
from osmo.project.listing import list_files
from osmo.project.snapshot import Snapshot
from osmo.settings.declarations import Settings
from osmo.settings.layers import project_settings, with_multidocs
from osmo.settings.places import Given
from osmo.workspace.discovery import Options, OtherRoot, find_other_projects, search
from osmo.workspace.git_history import GitHistory
from osmo.workspace.state import State


@dataclass(frozen=True, eq=False)
class FoundProject:
    snapshot: Snapshot
    cache: Cache
    # A writable project uses the user's dbt target and has a state. The other projects are read-only.
    state: State | None
    label: str = ""


@dataclass(frozen=True, eq=False)
class Inputs:
    # The root of the project that osmo runs in. Outside a project, every project that has files is writable.
    home: Path | None
    # The settings of that project, or of the current folder.
    settings: Settings
    # Whether the projects were merely found below the current folder, and not named by the user.
    is_unnamed: bool
    projects: list[FoundProject] = field(default_factory=list)

    @property
    def key(self) -> str:
        return digest(
            self.settings, [(one.snapshot.key, one.snapshot.history.commits, one.label) for one in self.projects]
        )


def find_inputs(options: Options, cache_at: Callable[[Path], Cache], warn: Warn) -> Inputs:
    home = options.home()
    start = home or Path.cwd()
    settings = _read_settings(start, options.dbt, options.settings, warn)
    if options.config:
        settings = with_multidocs(settings, options.config, warn)
    others = find_other_projects(options, settings, start)
    finder = _Finder(options, Inputs(home, settings, not home and not others), cache_at, warn)
    if home:
        finder.add_own(home, settings)
    elif not others and not (others := list(search(start))):
        raise OsmoError(f"There is no {PROJECT_FILE} here or above. Run osmo in a dbt project, or pass --project-dir.")
    for other in others:
        finder.add(other, is_own=not home and not other.manifest)
    # Add the projects that each one's settings name, so that results are the same from inside it and from above it.
    for own in [one.snapshot for one in finder.inputs.projects if one.state and not home]:
        for other in find_other_projects(Options(), own.settings, own.config.root):
            finder.add(other, is_own=False)
    return finder.inputs


class _Finder:
    def __init__(self, options: Options, inputs: Inputs, cache_at: Callable[[Path], Cache], warn: Warn) -> None:
        self._options, self.inputs, self._cache_at, self._warn = options, inputs, cache_at, warn
        self._tried = {inputs.home}

    def add(self, other: OtherRoot, *, is_own: bool) -> None:
        if other.root in self._tried:
            return
        self._tried.add(other.root)
        try:
            if is_own:
                self.add_own(
                    other.root,
                    _read_settings(other.root, self._options.dbt, self._options.settings, self._warn),
                    other.label,
                )
            else:
                self._add_other(other)
        except OsmoError as error:
            if other.manifest:
                raise
            self._warn(f"{relative_path(other.root)} is left out: {error}")

    def add_own(self, root: Path, settings: Settings, label: str = "") -> None:
        state = State(_own_folder(root))
        cache = self._cache_at(state.root)
        self.inputs.projects.append(
            FoundProject(_snapshot(root, settings, self._options.dbt, cache, state, self._warn), cache, state, label)
        )

    def _add_other(self, other: OtherRoot) -> None:
        root, start = other.root, self.inputs.home or Path.cwd()
        profiles = root if (root / "profiles.yml").is_file() else self._options.dbt.profiles_dir
        options = DbtOptions(profiles_dir=profiles, manifest=other.manifest, offline=True)
        # The projects of one repository share one base commit.
        bases = [(one.snapshot.config.root, one.snapshot.settings) for one in self.inputs.projects if one.state]
        siblings = (
            own
            for folder, own in (*bases, (start, self.inputs.settings))
            if repository_root(folder) == repository_root(root)
        )
        settings = _read_settings(root, options, next(({"base": own.base} for own in siblings), {}), self._warn)
        # The name uses the relative path, so that the cache is still valid after both projects are moved together.
        name = f"projects/{root.name}-{digest(relative_path(root, start))[:8]}"
        cache = self._cache_at(_own_folder(start)).within(name)
        self.inputs.projects.append(
            FoundProject(_snapshot(root, settings, options, cache, None, self._warn), cache, None, other.label)
        )


def _own_folder(root: Path) -> Path:
    """Return the folder for osmo's cache and state, which must not be a folder that holds only dbt artifacts."""
    return root if (root / PROJECT_FILE).is_file() else Path.cwd()


def _read_settings(root: Path, options: DbtOptions, given: Given, warn: Warn) -> Settings:
    tree = FileTree(root)
    return project_settings(tree, project_vars(read_config(tree), options), given, warn)


def _snapshot(
    root: Path, settings: Settings, options: DbtOptions, cache: Cache, state: State | None, warn: Warn
) -> Snapshot:
    listing = list_files(tree := FileTree(root), read_config(tree))
    dictionary = listing.config.own_path(settings.dictionary)
    profiles, artifacts = profiles_dir(root, options) / "profiles.yml", options.artifacts(listing.config)
    watched = [options.manifest, options.catalog, artifacts / "manifest.json", artifacts / "catalog.json"]
    watched += [root / dictionary] if dictionary else []
    # Installing a plugin, dbt or an adapter changes one of these.
    installed = (*sys.path[1:], shutil.which("dbt"), *Installation().libraries)
    return Snapshot(
        listing,
        settings,
        options,
        GitHistory(listing, settings.base, dictionary, cache, warn),
        profiles=read_bytes(profiles) if profiles.is_file() else b"",
        environment=dict(os.environ),
        dotenv=_dotenv(root),
        stamps={str(path): stamp(path) for path in (*watched, *(state.files if state else ()), *installed) if path},
    )


def _dotenv(root: Path) -> dict[str, str]:
    paths = (folder / ".env" for folder in (root, *root.parents))
    if not (path := next((path for path in paths if os.access(path, os.R_OK) and path.is_file()), None)):
        return {}
    from dotenv import dotenv_values

    with path.open(errors="replace") as file:
        return {name: value for name, value in dotenv_values(stream=file).items() if value is not None}
