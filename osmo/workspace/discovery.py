import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from msgspec import Struct, field

from osmo.errors import OsmoError
from osmo.files import FileTree, expanded, relative_path
from osmo.project.config import PROJECT_FILE, DbtOptions, find_root, nearest_root, read_config
from osmo.settings.declarations import OtherProject, Settings
from osmo.settings.places import Given

SEARCH_DEPTH = 5
_ENVIRONMENT_MARKS = {"pyvenv.cfg", "conda-meta"}
_NOT_SEARCHED = {
    "dbt_packages",
    "dbt_modules",
    "dbt_internal_packages",
    "target",
    "logs",
    "node_modules",
    "site-packages",
}


class Options(Struct, frozen=True):
    project_dir: Path | None = None
    dbt: DbtOptions = field(default_factory=DbtOptions)
    # These override the settings in each project's files.
    settings: Given = field(default_factory=dict)
    # More projects to read, in addition to those in the settings.
    projects: tuple[Path, ...] = ()
    search_roots: tuple[Path, ...] = ()
    # A dbt-multidocs config file.
    config: Path | None = None

    def home(self) -> Path | None:
        """Return the root of the project that osmo runs in, or the folder of a manifest that is in no project."""
        manifest = self.dbt.manifest
        return find_root(self.project_dir) or (manifest and (nearest_root(manifest.parent) or manifest.parent))

    def location_flags(self, start: Path) -> list[tuple[str, Path]]:
        """Return the flags with which a command in the folder `start` would read the same projects."""
        base = self.home() or Path.cwd()
        named = [("--manifest", self.dbt.manifest), *(("--project", path) for path in self.projects)]
        named += [*(("--search-root", path) for path in self.search_roots), ("--config", self.config)]
        flags = [(flag, path) for flag, path in named if path]
        if base != start and (base / PROJECT_FILE).is_file():
            return [("--project-dir", base), *flags]
        return flags or ([("--search-root", base)] if base != start else [])


class OtherRoot(Struct, frozen=True):
    root: Path
    # This is set if the user named a manifest or target folder, which is then trusted as it is.
    manifest: Path | None = None
    label: str = ""


def find_other_projects(options: Options, settings: Settings, base: Path) -> list[OtherRoot]:
    """The paths in the settings are relative to `base`."""
    named = [OtherProject(str(path)) for path in options.projects]
    named += [OtherProject(other) if isinstance(other, str) else other for other in settings.projects]
    found = [_named(base / expanded(other.path), other.label) for other in named]
    for top in (*options.search_roots, *(base / expanded(path) for path in settings.search_roots)):
        if not top.is_dir():
            raise OsmoError(f"{relative_path(top)} is not a folder, so it cannot be searched for projects.")
        found += search(top.resolve())
    first = {other.root: other for other in reversed(found)}
    return [first[root] for root in dict.fromkeys(other.root for other in found)]


def search(top: Path, depth: int = SEARCH_DEPTH) -> Iterator[OtherRoot]:
    try:
        entries = {entry.name for entry in os.scandir(top)}
    except OSError:
        return
    if entries & _ENVIRONMENT_MARKS:
        return
    skipped = _NOT_SEARCHED
    if PROJECT_FILE in entries:
        yield OtherRoot(top.resolve())
        with suppress(OsmoError):
            skipped = skipped | {read_config(FileTree(top)).packages_path.partition("/")[0]}
    for name in sorted(entries - skipped) if depth else ():
        if not name.startswith("."):
            yield from search(top / name, depth - 1)


def _named(path: Path, label: str) -> OtherRoot:
    path = path.resolve()
    path = path.parent if path.name == PROJECT_FILE else path
    if (path / PROJECT_FILE).is_file():
        return OtherRoot(path, label=label)
    places = (path, path / "manifest.json", path / "target" / "manifest.json")
    manifest = next((place for place in places if place.is_file()), None)
    if manifest is None:
        raise OsmoError(f"{relative_path(path)} is not a dbt project, target folder or manifest. Check the path.")
    if manifest.suffix.lower() == ".html":
        raise OsmoError(f"{relative_path(path)} is an HTML page. Name the manifest.json that it was made from.")
    root = nearest_root(manifest.parent)
    # Artifacts that were downloaded into a project's folder do not belong to that project.
    is_its_own = root and manifest == read_config(FileTree(root)).target / "manifest.json"
    return OtherRoot(root if root and is_its_own else manifest, manifest, label)
