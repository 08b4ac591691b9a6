"""Which projects a command reads, and how."""

from pathlib import Path

from msgspec import Struct, field

from osmo import cache
from osmo.cache import Cache
from osmo.project.config import PROJECT_FILE, DbtOptions, find_root, nearest_root
from osmo.settings.places import Given


class Scope(Struct, frozen=True, kw_only=True):
    project_dir: Path | None = None
    options: DbtOptions = field(default_factory=DbtOptions)
    # Settings given on the command line.
    flags: Given = field(default_factory=dict)
    # Other projects, which add to those of the settings.
    projects: tuple[Path, ...] = ()
    search_roots: tuple[Path, ...] = ()
    # A dbt-multidocs config file.
    config: Path | None = None


def home_of(scope: Scope) -> Path | None:
    """The root of the project that a command runs in; for a manifest with no project, its folder."""
    manifest = scope.options.manifest
    return find_root(scope.project_dir) or (manifest and (nearest_root(manifest.parent) or manifest.parent))


def cache_of(root: Path | None) -> Cache:
    """A folder of artifacts is not osmo's to write in."""
    return Cache((root if root and (root / PROJECT_FILE).is_file() else Path.cwd()) / cache.FOLDER)
