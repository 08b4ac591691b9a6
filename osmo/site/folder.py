"""Write a site's files and versions to a folder, without touching any file that osmo did not write."""

import contextlib
import os
import re
from collections.abc import Iterable
from pathlib import Path, PurePosixPath

import msgspec
from msgspec import Struct

from osmo.errors import OsmoError
from osmo.files import relative_path
from osmo.site.shell import csp_hash, html_page

LEDGER = ".osmo-site.json"
# The size of a file that is missing or is still being written.
_NO_SIZE = -1
Files = dict[str, bytes]
_LABEL = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,63}")
_TAKEN = ("api", "assets", "data", "index.html", "llms.txt", "versions.js", "versions.json")


class Ledger(Struct, omit_defaults=True):
    # The size of each file, by path.
    files: dict[str, int]
    # The labels of the versions in the subfolders, newest first.
    versions: list[str] = []


def read_ledger(folder: Path) -> Ledger:
    """Read the list of files that osmo wrote. Raise an error if the folder holds something other than a site."""
    name = relative_path(folder)
    if not folder.exists():
        return Ledger({})
    if not folder.is_dir():
        raise OsmoError(f"{name} is a file. Name a new or empty folder for the site.")
    if not (folder / LEDGER).is_file():
        if any(folder.iterdir()):
            raise OsmoError(f"{name} holds files that osmo did not write. Name a new or empty folder for the site.")
        return Ledger({})
    try:
        return msgspec.json.decode((folder / LEDGER).read_bytes(), type=Ledger)
    except (msgspec.DecodeError, UnicodeDecodeError):
        raise OsmoError(f"{name}/{LEDGER} is damaged. Delete the folder, or name another for the site.") from None


def synchronize(folder: Path, files: Files, versions: Iterable[str] = ()) -> int:
    """Write the files, remove those left from an earlier build, and return the total size."""
    before = read_ledger(folder).files
    folders = {path.rpartition("/")[0] for path in files}
    for inner in folders:
        if not _stays_inside(folder, inner):
            raise OsmoError(f"{relative_path(folder / inner)} is a link, which osmo does not write through.")
        for step in (folder / inner, *(folder / parent for parent in PurePosixPath(inner).parents)):
            if step.is_file():
                raise _in_the_way(step)
    folder.mkdir(parents=True, exist_ok=True)
    for path in sorted(files.keys() - before.keys()):
        if os.path.lexists(f"{folder}/{path}") and not any(path.lower() == own.lower() for own in before):
            raise _in_the_way(folder / path)
    # Record the files before writing them, so that a killed run leaves none that the ledger does not list.
    _record(folder, Ledger(dict.fromkeys(files, _NO_SIZE) | before, list(versions)))
    for path in before.keys() - files.keys():
        _remove(folder, path)
    # Removing a folder's last file removes the folder too.
    for inner in folders:
        (folder / inner).mkdir(parents=True, exist_ok=True)
    sizes = {path: _write(folder / path, content) for path, content in files.items()}
    _record(folder, Ledger(sizes, list(versions)))
    return sum(sizes.values())


def _in_the_way(file: Path) -> OsmoError:
    return OsmoError(f"{relative_path(file)} is in the site's way, and osmo did not write it. Move it.")


def _record(folder: Path, ledger: Ledger) -> None:
    _write(folder / LEDGER, msgspec.json.encode(ledger, order="sorted"))


def _write(file: Path, content: bytes) -> int:
    size = _size(file)
    if size != len(content) or file.read_bytes() != content:
        # Writing in place would follow a symlink.
        if size != _NO_SIZE:
            file.unlink()
        file.write_bytes(content)
    return len(content)


def _size(file: Path) -> int:
    try:
        return file.lstat().st_size
    except FileNotFoundError:
        return _NO_SIZE


def _remove(folder: Path, path: str) -> None:
    file = folder / path
    if _stays_inside(folder, path) and file.is_file():
        file.unlink()
        with contextlib.suppress(OSError):
            for parent in PurePosixPath(path).parents[:-1]:
                (folder / parent).rmdir()


def _stays_inside(folder: Path, path: str) -> bool:
    """Return whether the path stays inside the folder and passes through no symlink."""
    root = folder.resolve()
    return ".." not in Path(path).parts and not Path(path).is_absolute() and (root / path).resolve() == root / path


def check_destination(out: Path, label: str) -> None:
    """Raise an error before the build starts if the site could not be written to this folder."""
    kept = read_ledger(out).versions
    if not label:
        if kept:
            raise OsmoError(f"{relative_path(out)} holds versions of the site. Pass --version-label.")
    elif not _LABEL.fullmatch(label) or label.lower() in _TAKEN:
        raise OsmoError(f"'{label}' cannot name a version's folder. Use letters, digits, '.', '-' and '_', as in v1.2.")
    elif (out / label).is_symlink():
        raise OsmoError(f"{relative_path(out / label)} is a link, which osmo does not write through.")
    else:
        read_ledger(out / label)


def labels_with(out: Path, label: str) -> list[str]:
    """Return the labels with a new one first. A rebuilt version keeps its place, and a deleted one is dropped."""
    earlier = filter(_LABEL.fullmatch, read_ledger(out).versions)
    kept = [other for other in earlier if other == label or (out / other / LEDGER).is_file()]
    return kept if label in kept else [label, *kept]


def version_index_files(labels: list[str], title: str) -> Files:
    """Return the top-level files of a versioned site. A URL without a version redirects to the newest version."""
    newest = f"{labels[0]}/index.html"
    script = f'location.replace("{newest}"+location.hash)'
    page = html_page(
        title, f"<script>{script}</script>", f'<a href="{newest}">{labels[0]}</a>', scripts=csp_hash(script)
    )
    return {
        "versions.json": msgspec.json.encode([{"aliases": [], "title": label, "version": label} for label in labels]),
        "versions.js": b"self.osmoVersions=%s\n" % msgspec.json.encode(labels),
        "index.html": page.encode(),
    }
