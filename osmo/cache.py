"""Cache results under a digest of their inputs. An entry is found only while the inputs match, and only saves time."""

import contextlib
import functools
import hashlib
import os
import shutil
import zlib
from collections.abc import Collection
from pathlib import Path
from typing import Any, Generic, TypeVar

import msgspec
from msgspec import Raw

from osmo.files import FileTree, replace_file, stamp

FOLDER = ".osmo_cache"
T = TypeVar("T")
Packed = dict[str, tuple[str, Raw]]
_ENCODER = msgspec.msgpack.Encoder(enc_hook=repr)
# msgpack cannot encode an integer beyond 64 bits or a file name that is not UTF-8.
_UNENCODABLE = (OverflowError, UnicodeError)


def digest(*values: object) -> str:
    try:
        body = _ENCODER.encode(values)
    except _UNENCODABLE:
        body = ascii(values).encode()
    return hashlib.sha256(body).hexdigest()[:32]


@functools.cache
def version() -> str:
    """Return a digest of osmo's source, since pre-commit may install two commits with the same version number."""
    tree = FileTree(Path(__file__).parent)
    return digest([zlib.crc32(tree.read(path)) for path in tree.paths_below(".") if path.endswith(".py")])[:12]


class Table(Generic[T]):
    """Cached values of one type. Each name holds one value, along with the key that it was computed for."""

    def __init__(self, shape: type[T], old: Packed, recent: Packed, fallback: "Table[T] | None") -> None:
        # The recent entries are also kept by themselves, so that a few changes do not rewrite a large file.
        self.packed, self.recent, self.is_changed = old | recent, recent, False
        self._replaced: Packed = {}
        self._decoder, self._fallback = msgspec.msgpack.Decoder(shape), fallback
        self._values: dict[str, tuple[str, T]] = {}

    def get(self, name: str, key: str = "") -> T | None:
        if (held := self._values.get(name)) and held[0] == key:
            return held[1]
        if (packed := self.packed.get(name)) and packed[0] == key:
            self._values[name] = key, self._decoder.decode(packed[1])
            return self._values[name][1]
        if (packed := self._replaced.get(name)) and packed[0] == key:
            return self._decoder.decode(packed[1])
        return self._fallback.get(name, key) if self._fallback else None

    def has(self, name: str, key: str) -> bool:
        return self.packed.get(name, (None,))[0] == key or self.get(name, key) is not None

    def put(self, name: str, key: str, value: T) -> T:
        self._values[name] = key, value
        with contextlib.suppress(*_UNENCODABLE):
            self.put_packed(name, key, _ENCODER.encode(value))
        return value

    def put_packed(self, name: str, key: str, packed: bytes) -> None:
        # The value before an edit is asked for again when the edit is compared with the last commit.
        if key and name in self.packed:
            self._replaced.setdefault(name, self.packed[name])
        self.packed[name] = self.recent[name] = key, Raw(packed)
        self.is_changed = True

    def keep_only(self, names: Collection[str]) -> None:
        for name in self.packed.keys() - names:
            del self.packed[name]
            self._values.pop(name, None)
            self.recent.pop(name, None)


class Cache:
    """A set of tables that are read on first use and written by `save`. Without a folder, they stay in memory."""

    def __init__(self, folder: Path | None = None, fallback: "Cache | None" = None, scope: str = "") -> None:
        self.folder, self.fallback, self._scope = folder, fallback, scope
        self._tables: dict[str, Table[Any]] = {}
        self._inner: dict[str, Cache] = {}

    @classmethod
    def at(cls, root: Path) -> "Cache":
        """Open a project's cache. Each version of osmo has its own folder, so that two do not evict each other."""
        return cls(root / FOLDER / "cache" / version())

    @functools.cached_property
    def local_key(self) -> str:
        """Return a key that no other machine can guess: the moment when the cache folder was made on this one."""
        with contextlib.suppress(OSError):
            if self.folder:
                return digest(stamp(_top(create_folder(self.folder)) / ".gitignore"))
        return os.urandom(16).hex()

    def within(self, name: str, *, commit: str = "") -> "Cache":
        """Return the cache of another project or, with `commit`, of this project at that commit."""
        if name not in self._inner or self._inner[name]._scope != commit:
            self._inner[name] = Cache(self.folder and self.folder / name, self if commit else None, commit)
        return self._inner[name]

    def table(self, name: str, shape: type[T]) -> Table[T]:
        if name not in self._tables:
            files = (
                self.folder and read_checked(self.folder / file, Packed, self._scope)
                for file in (name, f"{name}.recent")
            )
            old, recent = (packed or {} for packed in files)
            self._tables[name] = Table(shape, old, recent, self.fallback.table(name, shape) if self.fallback else None)
        return self._tables[name]

    def save(self) -> None:
        """Write the changed tables. Errors are ignored, since a missing cache only costs time."""
        for name, table in self._tables.items():
            if table.is_changed and self.folder:
                with contextlib.suppress(OSError, *_UNENCODABLE):
                    self._write(table, create_folder(self.folder) / name)
                table.is_changed = False
        for inner in self._inner.values():
            inner.save()

    def _write(self, table: Table[Any], path: Path) -> None:
        recent = path.with_name(f"{path.name}.recent")
        if 8 * sum(len(value) for _, value in table.recent.values()) < (stamp(path) or (0,))[-1]:
            write_checked(recent, table.recent, self._scope)
        else:
            write_checked(path, table.packed, self._scope)
            recent.unlink(missing_ok=True)
            table.recent = {}


def is_cacheable(data: object) -> bool:
    """Return whether data survives a round trip through msgpack. Dates, for example, do not."""
    try:
        return bool(msgspec.msgpack.decode(msgspec.msgpack.encode(data)) == data)
    except (OverflowError, TypeError, UnicodeError):
        return False


def read_checked(path: Path, shape: type[T], scope: str = "") -> T | None:
    """Return the stored value, or None if the file is missing, damaged or written for another scope."""
    try:
        stored = memoryview(path.read_bytes())
        return msgspec.msgpack.decode(stored[32:], type=shape) if stored[:32] == _header(stored[32:], scope) else None
    except (OSError, msgspec.DecodeError):
        return None


def write_checked(path: Path, value: object, scope: str = "") -> None:
    body = _ENCODER.encode(value)
    replace_file(path, _header(body, scope) + body)


def create_folder(folder: Path) -> Path:
    """Create a folder inside `.osmo_cache`, and the .gitignore that keeps the cache out of git."""
    top = _top(folder)
    own = top / "cache" / version()
    if folder.is_relative_to(own) and not own.exists():
        # Keep the most recent other version's cache, since pre-commit may run that version.
        for old in sorted(own.parent.glob("*"), key=lambda other: other.stat().st_mtime)[:-1]:
            shutil.rmtree(old, ignore_errors=True)
    folder.mkdir(parents=True, exist_ok=True)
    ignore = top / ".gitignore"
    # An earlier write to a full disk may have left the file empty.
    if not ignore.is_file() or not ignore.stat().st_size:
        ignore.write_text("*\n")
    return folder


def _top(folder: Path) -> Path:
    return next(place for place in (folder, *folder.parents) if place.name == FOLDER)


def _header(body: bytes | memoryview, scope: str) -> bytes:
    return digest(scope, None, zlib.crc32(body)).encode()
