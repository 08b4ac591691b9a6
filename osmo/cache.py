"""Disposable results on disk. Whatever is missing, damaged or from another release is a miss."""

import contextlib
import hashlib
import os
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeVar

import msgspec

from osmo.errors import OsmoError

FOLDER = ".osmo_cache"
T = TypeVar("T")
_ENCODER = msgspec.msgpack.Encoder(enc_hook=repr)


def digest(*values: object) -> str:
    try:
        body = _ENCODER.encode(values)
    except (OverflowError, UnicodeError):
        # Neither a number beyond 64 bits nor a file name that is not UTF-8 fits msgpack.
        body = ascii(values).encode()
    return hashlib.sha256(body).hexdigest()[:32]


def stamp(path: str | Path) -> tuple[int, ...]:
    """What changes whenever a file does; empty if there is no such file."""
    try:
        status = os.stat(path)  # noqa: PTH116 - called for every file of a project, and Path() costs more than stat
    except OSError:
        return ()
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size


def release() -> str:
    """Identifies this copy of osmo, so that what other code computed is never reused."""
    package = Path(__file__).parent
    return digest([stamp(path) for path in sorted(package.rglob("*.py"))])


class Cache:
    def __init__(self, folder: Path, code: str | None = None) -> None:
        self.folder = folder
        self._code = code or release()
        # Called when the project closes, by whatever computes on demand and so cannot tell when it is done.
        self.savers: list[Callable[[], None]] = []

    def within(self, name: str) -> "Cache":
        return Cache(self.folder / name, self._code)

    def load(self, name: str, shape: type[T], key: object = None, *, lasting: bool = False) -> T | None:
        """A `lasting` value outlives upgrades, because it cannot be computed again."""
        try:
            stored = memoryview((self.folder / name).read_bytes())
            header = self._header(stored[32:], key, lasting)
            return msgspec.msgpack.decode(stored[32:], type=shape) if stored[:32] == header else None
        except (OSError, msgspec.DecodeError):
            return None

    def store(self, name: str, value: object, key: object = None, *, lasting: bool = False) -> None:
        draft = self.folder / f"{name}.{os.getpid()}"
        try:
            body = _ENCODER.encode(value)
            self.create()
            draft.write_bytes(self._header(body, key, lasting) + body)
            draft.replace(self.folder / name)
        except (OSError, OverflowError, UnicodeError):
            with contextlib.suppress(OSError):
                draft.unlink()

    def create(self) -> Path:
        ignore = self.folder / ".gitignore"
        # A full disk leaves the file empty.
        if not ignore.is_file() or not ignore.stat().st_size:
            self.folder.mkdir(parents=True, exist_ok=True)
            ignore.write_text("*\n")
        return self.folder

    @contextlib.contextmanager
    def lock(self, name: str) -> Iterator[None]:
        """Wait until no other run holds this name."""
        from filelock import FileLock

        try:
            lock = FileLock(self.create() / f"{name}.lock")
            lock.acquire()
        except OSError as error:
            raise OsmoError(f"{self.folder}: {error.strerror}. osmo needs to write to this folder.") from None
        try:
            yield
        finally:
            lock.release()

    def _header(self, body: bytes | memoryview, key: object, lasting: bool) -> bytes:
        return digest("" if lasting else self._code, key, zlib.crc32(body)).encode()
