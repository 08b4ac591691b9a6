"""Copy a project to another folder for dbt, either as it was at a commit or because this dbt writes into a project."""

import json
import os
import shutil
from pathlib import Path

from osmo.dbt.errors import PACKAGES_MISSING
from osmo.dbt.process import DbtError
from osmo.plan.config_keys import edits_into_config
from osmo.project.config import mapping
from osmo.project.listing import Listing
from osmo.project.schemas import items
from osmo.yaml_edit.reading import load

# dbt reads these too, but they do not affect a manifest's nodes. Some hold secrets, so they are not copied.
_LINKED = ("selectors.yml", "dbt_cloud.yml", ".env")


def write_copy(listing: Listing, folder: Path, *, links_packages: bool = True) -> Path:
    """Write the copy and return its root. Files are copied, since dbt 2 ignores one that is a symlink."""
    tree = listing.tree
    # A resource path may begin with `..`.
    depth = max(path.count("../") for path in listing.files)
    root = folder.joinpath(*tree.root.parts[len(tree.root.parts) - depth :])
    packages = filter(None, listing.prefixes.values()) if links_packages else ()
    linked = tuple(prefix for prefix in packages if not any(path.startswith(prefix) for path in tree.texts))
    linked += tuple(name for name in _LINKED if tree.stamp(name) and name not in tree.texts)
    for path in (*linked, *(path for path in listing.files if not path.startswith(linked))):
        place = Path(os.path.normpath(root / path))
        if not place.is_relative_to(folder):
            continue
        place.parent.mkdir(parents=True, exist_ok=True)
        if path in tree.texts:
            place.write_bytes(tree.read(path))
        else:
            (_link if path in linked else shutil.copyfile)(tree.root / path, place)
    return root


def texts_for_v2(listing: Listing) -> dict[str, str | None]:
    """Return the files to change so that dbt 2 installs no package, and accepts tags and meta outside `config`."""
    texts: dict[str, str | None] = {}
    for path in {"packages.yml", "dependencies.yml"} & listing.files.keys():
        data = mapping(load(listing.text(path), path))
        if len(items(data, "packages")) >= len(listing.packages):
            raise DbtError(PACKAGES_MISSING)
        # dbt 2 still reads the packages that are installed.
        texts[path] = json.dumps({"projects": data["projects"]}, default=str) if "projects" in data else None
    for path in listing.having("schema"):
        text = listing.text(path) if listing.files[path].package == listing.config.name else ""
        if ("tags" in text or "meta" in text) and (edits := edits_into_config(load(text, path))):
            from osmo.yaml_edit.editor import edit

            texts[path] = edit(text, edits, path, "")
    return texts


def _link(target: Path, place: Path) -> None:
    try:
        place.symlink_to(target, target_is_directory=target.is_dir())
    except OSError:
        # Windows lets only some users create symlinks.
        copy = shutil.copytree if target.is_dir() else shutil.copy2
        copy(target, place)
