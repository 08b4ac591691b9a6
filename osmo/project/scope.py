"""Which projects a command reads, and how."""

from pathlib import Path

from msgspec import Struct, field

from osmo.errors import OsmoError
from osmo.project.folder import PROJECT_FILE, Invocation, find_root, nearest_root
from osmo.settings.places import Given


class Scope(Struct, frozen=True, kw_only=True):
    project_dir: Path | None = None
    invocation: Invocation = field(default_factory=Invocation)
    # Settings given on the command line.
    flags: Given = field(default_factory=dict)


def home_of(scope: Scope) -> Path:
    """The root of the project that a command runs in."""
    manifest = scope.invocation.manifest
    root = find_root(scope.project_dir) or (manifest and (nearest_root(manifest.parent) or manifest.parent))
    if not root:
        raise OsmoError(f"There is no {PROJECT_FILE} here or above. Run osmo in a dbt project, or pass --project-dir.")
    return root
