"""Copy a project whose files differ from the work tree's to disk, so that dbt can parse it."""

import os
import shutil
from pathlib import Path

from osmo.project.listing import Listing


def write_copy(listing: Listing, folder: Path) -> Path:
    """Write the copy and return its root. Unchanged files and packages become symlinks to the work tree."""
    tree = listing.tree
    # A resource path may begin with `..`.
    depth = max(path.count("../") for path in listing.files)
    root = folder.joinpath(*tree.root.parts[len(tree.root.parts) - depth :])
    unchanged = tuple(prefix for prefix in listing.prefixes.values() if not _has_changes(listing, prefix))
    for path in (*unchanged, *(path for path in listing.files if not path.startswith(unchanged))):
        place = Path(os.path.normpath(root / path))
        if not place.is_relative_to(folder):
            continue
        place.parent.mkdir(parents=True, exist_ok=True)
        if path in tree.texts:
            place.write_bytes(tree.read(path))
        else:
            _link(tree.root / path, place)
    return root


def _has_changes(listing: Listing, prefix: str) -> bool:
    return any(path.startswith(prefix) for path in listing.tree.texts)


def _link(target: Path, place: Path) -> None:
    try:
        place.symlink_to(target, target_is_directory=target.is_dir())
    except OSError:
        # Windows lets only some users create symlinks.
        copy = shutil.copytree if target.is_dir() else shutil.copy2
        copy(target, place)
