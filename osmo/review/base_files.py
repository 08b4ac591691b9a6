"""A project's files as they were at a commit, laid out in its cache. The work tree and the index are only read."""

import os
import shutil
from collections.abc import Mapping
from pathlib import Path

from osmo.cache import Cache
from osmo.project.project import Project
from osmo.project.record import RECORD
from osmo.review.commits import blob_bytes

_INPUT_ENDINGS = (".sql", ".py", ".yml", ".yaml", ".md", ".csv", ".j2", ".jinja", ".jinja2", ".dbtignore")
_PARTIAL_PARSE = "partial_parse.msgpack"
# These speak of the work tree's own runs.
_NOT_SHARED = ("journal", "repeat", RECORD, ".lock")


def changed_inputs(project: Project, former: Mapping[str, str | None]) -> dict[str, str | None]:
    """Those of the changed files that dbt or osmo reads, or may have read."""
    folder, dictionary = project.config, project.dictionary_path
    outputs = (f"{folder.packages_path}/", f"{os.path.relpath(folder.target, folder.root)}/")
    return {
        path: blob
        for path, blob in former.items()
        if not path.startswith(outputs) and path != "profiles.yml"
        if path in project.listing.files
        or path == dictionary
        or (blob and path.lower().endswith(_INPUT_ENDINGS) and not (project.root / path).exists())
    }


def lay_out(project: Project, top: Path, changed: Mapping[str, str | None], tree: Path) -> Path:
    """Unchanged files, ignored ones and installed packages are links to the work tree's. Gives the new root."""
    shutil.rmtree(tree, ignore_errors=True)
    root = tree / project.root.relative_to(top)
    packages = project.config.packages_path
    own = (path for path in project.listing.files if not path.startswith(f"{packages}/"))
    for path in {*own, *changed, packages, project.dictionary_path} - {""}:
        place = Path(os.path.normpath(root / path))
        if not place.is_relative_to(tree):
            continue
        place.parent.mkdir(parents=True, exist_ok=True)
        if blob := changed.get(path):
            place.write_bytes(blob_bytes(project.root, blob, path))
        elif path not in changed and (project.root / path).exists():
            _link(project.root / path, place)
    return root


def prime_cache(cache: Cache, project: Project, commit: str) -> None:
    """Start from what is known of the work tree. Every entry is keyed by its inputs, so none can mislead."""
    if cache.load("commit", str) == commit:
        return
    shutil.rmtree(cache.folder, ignore_errors=True)
    (cache.create() / "dbt").mkdir()
    for file in project.cache.folder.iterdir():
        if file.is_file() and not file.name.endswith(_NOT_SHARED):
            shutil.copyfile(file, cache.folder / file.name)
    parses = (project.cache.folder / "dbt" / _PARTIAL_PARSE, project.config.target / _PARTIAL_PARSE)
    # dbt's file holds the values of the environment variables that the project reads.
    if not project.dbt.credentials and (parse := next((path for path in parses if path.is_file()), None)):
        shutil.copyfile(parse, cache.folder / "dbt" / _PARTIAL_PARSE)
    cache.store("commit", commit)


def _link(target: Path, place: Path) -> None:
    try:
        place.symlink_to(target, target_is_directory=target.is_dir())
    except OSError:
        # Windows grants links only to some users.
        copy = shutil.copytree if target.is_dir() else shutil.copy2
        copy(target, place)
