"""Read a project's files through one interface, and replace files atomically."""

import contextlib
import os
import shutil
import zlib
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from osmo.errors import OsmoError

MAX_BYTES = 50_000_000
# A stamp changes whenever its file does. Its last item is the size, and it is empty if the file is missing.
Stamp = tuple[int, ...]
_IGNORED = (".git", "__pycache__")


@dataclass(frozen=True, eq=False)
class FileTree:
    """The files below a folder, addressed by relative path.

    `texts` overrides the files on disk. It is empty for the work tree, and holds the files that differ for a commit or
    for an editor's unsaved changes. A tree that is not `on_disk` consists of its `texts` alone.
    """

    root: Path
    # None means that there is no such file, whatever is on disk.
    texts: Mapping[str, str | None] = field(default_factory=dict)
    on_disk: bool = True

    def with_texts(self, texts: Mapping[str, str | None]) -> "FileTree":
        return replace(self, texts={**self.texts, **texts})

    def stamp(self, path: str) -> Stamp:
        if self._is_on_disk(path):
            return stamp(f"{self.root}/{path}")
        text = self.texts.get(path)
        return () if text is None else (zlib.crc32(text.encode(errors="replace")), len(text))

    def read(self, path: str) -> bytes:
        return read_bytes(f"{self.root}/{path}", path) if self._is_on_disk(path) else self.text(path).encode()

    def text(self, path: str, name: str = "") -> str:
        """Return a file's text. Error messages call the file `name`, if that is given."""
        text = read_text(self.root / path, name or path) if self._is_on_disk(path) else self.texts.get(path)
        if text is None:
            raise OsmoError(f"{name or path}: No such file or directory.")
        return text

    def first_lines(self, path: str) -> Iterator[str]:
        """Yield a file's lines lazily, since a seed can be of any size."""
        if self._is_on_disk(path):
            with (self.root / path).open(encoding="utf-8-sig", newline="") as file:
                yield from file
        else:
            yield from self.text(path).removeprefix("\ufeff").splitlines(keepends=True)

    def paths_below(self, top: str, skipped: Collection[str] = ()) -> list[str]:
        found, start = [], str(self.root / top)
        for place, folders, names in os.walk(start) if self.on_disk else ():
            prefix = f"{top}{place[len(start) :].replace(os.sep, '/')}/".removeprefix("./")
            folders[:] = sorted(name for name in folders if name not in _IGNORED and prefix + name not in skipped)
            found += [prefix + name for name in sorted(names)]
        if not self.texts:
            return found
        inside, outside = "" if top == "." else f"{top}/", tuple(f"{folder}/" for folder in skipped)
        found += sorted(path for path in self.texts if path.startswith(inside) and not path.startswith(outside))
        return [path for path in dict.fromkeys(found) if self.texts.get(path, "") is not None]

    def folders_with(self, top: str, name: str) -> list[str]:
        folders = {file.parent.name for file in (self.root / top).glob(f"*/{name}")} if self.on_disk else set()
        folders |= {path[len(top) + 1 :].partition("/")[0] for path in self.texts if path.startswith(f"{top}/")}
        return [f"{top}/{folder}" for folder in sorted(folders) if self.stamp(f"{top}/{folder}/{name}")]

    def _is_on_disk(self, path: str) -> bool:
        return self.on_disk and path not in self.texts


def stamp(path: str | Path) -> Stamp:
    try:
        status = os.stat(path)  # noqa: PTH116 - called for every file of a project, and Path() costs more than stat
    except OSError:
        return ()
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size


def expanded(path: str | Path) -> Path:
    """Expand a leading `~`. As in a shell, `~name` stays unchanged if there is no such user."""
    return Path(os.path.expanduser(path))  # noqa: PTH111 - pathlib's raises instead


def relative_path(path: str | Path, start: str | Path | None = None) -> str:
    """Return a path from `start` or the current folder, with forward slashes. On another drive it stays absolute."""
    try:
        return os.path.relpath(path, start).replace(os.sep, "/")
    except ValueError:
        return Path(path).absolute().as_posix()


def repository_root(folder: Path) -> Path | None:
    return next((place for place in (folder, *folder.parents) if (place / ".git").exists()), None)


def read_bytes(path: str | Path, name: str | None = None) -> bytes:
    try:
        with open(path, "rb", buffering=0) as file:  # noqa: PTH123 - as in `stamp`
            if os.fstat(file.fileno()).st_size <= MAX_BYTES:
                return file.read()
    except OSError as error:
        raise OsmoError(f"{name or path}: {error.strerror}.") from None
    raise OsmoError(
        f"{name or path}: the file is larger than {MAX_BYTES // 10**6} MB. Split it, or list it in .dbtignore."
    )


def read_text(path: Path, name: str | None = None) -> str:
    """Read a UTF-8 file, keeping its BOM and line endings."""
    try:
        return read_bytes(path, name).decode()
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise OsmoError(f"{name or path}:{line}: the text is not UTF-8. Save the file as UTF-8.") from None


def write_temporary(path: Path, temporary: Path, body: bytes) -> None:
    """Write the temporary file that will replace `path`, with the same permissions and owner."""
    temporary.parent.mkdir(parents=True, exist_ok=True)
    temporary.write_bytes(body)
    if path.exists():
        shutil.copymode(path, temporary)
        # Otherwise, running as root in a container would change the file's owner.
        if hasattr(os, "chown"):
            with contextlib.suppress(OSError):
                os.chown(temporary, path.stat().st_uid, path.stat().st_gid)


def replace_file(path: Path, body: bytes) -> None:
    """Replace a file atomically, so that a reader finds either the old or the new one, even if the disk is full."""
    temporary = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        write_temporary(path, temporary, body)
        temporary.replace(path)
    finally:
        with contextlib.suppress(OSError):
            temporary.unlink()
