"""Replace all the files or none, even across a crash."""

import contextlib
import math
import os
import shutil
import stat
from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from osmo.cache import Cache
from osmo.errors import OsmoError
from osmo.plan.file_changes import FileChange

_JOURNAL = "journal"


class _Swap(Struct, frozen=True):
    """One file, by its path from the project's root. None is no file."""

    name: str
    old: bytes | None
    new: bytes | None


def write(root: Path, rewrites: Sequence[FileChange], cache: Cache) -> None:
    swaps = [_Swap(change.path, _encoded(change.old), _encoded(change.new)) for change in rewrites]
    # Files that gain go first, so that a moving entry is at all times in at least one file.
    swaps.sort(key=lambda swap: len(swap.old) - len(swap.new or b"") if swap.old else -math.inf)
    with cache.lock("write"):
        for swap in swaps:
            _check(root, swap)
        cache.store(_JOURNAL, swaps, lasting=True)
        if not _has_journal(cache):
            raise OsmoError(
                f"{cache.folder}: cannot keep a record of the changes; is the disk full? Nothing was written."
            )
        try:
            _replace_all(root, swaps)
        except BaseException:
            _undo(root, swaps)
            (cache.folder / _JOURNAL).unlink()
            raise
        (cache.folder / _JOURNAL).unlink()


def is_interrupted(cache: Cache) -> bool:
    if not _has_journal(cache):
        return False
    # A run that is still writing has a journal too.
    with cache.lock("write"):
        return _has_journal(cache)


def recover(root: Path, cache: Cache) -> bool:
    """Undo what a run that was killed had written. True if there was such a run."""
    if not _has_journal(cache):
        return False
    with cache.lock("write"):
        recorded = cache.load(_JOURNAL, list[_Swap], lasting=True) or []
        swaps = [swap for swap in recorded if _is_inside(root, swap)]
        if edited := [swap for swap in swaps if _read(root / swap.name) not in (swap.old, swap.new)]:
            _set_aside(root, swaps, edited[0], cache)
        _undo(root, swaps)
        (cache.folder / _JOURNAL).unlink(missing_ok=True)
    return bool(swaps)


def _has_journal(cache: Cache) -> bool:
    return (cache.folder / _JOURNAL).is_file()


def _is_inside(root: Path, swap: _Swap) -> bool:
    return (root / swap.name).resolve().is_relative_to(root.resolve())


def _set_aside(root: Path, swaps: list[_Swap], edited: _Swap, cache: Cache) -> None:
    """Undoing only some files could lose an entry that was on its way to or from the edited one."""
    for swap in swaps:
        _draft(root / swap.name).unlink(missing_ok=True)
        if swap.old is not None:
            (copy := cache.folder / "before" / swap.name).parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(swap.old)
    (cache.folder / _JOURNAL).unlink()
    raise OsmoError(
        f"{edited.name} was edited after a run was killed while writing, so that run cannot be undone.\n"
        f"Look for entries that stand twice, then run again. The earlier files are in {cache.folder.name}/before."
    )


def _encoded(text: str | None) -> bytes | None:
    return None if text is None else text.encode()


def _read(path: Path) -> bytes | None:
    return path.read_bytes() if path.is_file() else None


def _draft(path: Path) -> Path:
    real = path.resolve()
    return real.with_name(f".{real.name}.osmo")


def _check(root: Path, swap: _Swap) -> None:
    path = root / swap.name
    if not _is_inside(root, swap):
        raise OsmoError(f"{swap.name} leads outside the project. Nothing was written.")
    if _read(path) != swap.old:
        raise OsmoError(f"{swap.name} changed while osmo was running. Nothing was written; run it again.")
    if swap.old is not None and not (path.stat().st_mode & stat.S_IWUSR and os.access(path, os.W_OK)):
        raise OsmoError(f"{swap.name} is read-only. Nothing was written; make it writable, or exclude its models.")


def _replace_all(root: Path, swaps: list[_Swap]) -> None:
    # Whatever can run out of room happens before the first file changes.
    try:
        for swap in swaps:
            _prepare(root / swap.name, swap.new)
        for swap in swaps:
            _check(root, swap)
            _commit(root, root / swap.name, swap.new)
    except OSError as error:
        raise OsmoError(f"{swap.name}: {error.strerror}. Nothing was written.") from None


def _undo(root: Path, swaps: list[_Swap]) -> None:
    for swap in swaps:
        with contextlib.suppress(OSError):
            _draft(root / swap.name).unlink()
    for swap in reversed(swaps):
        if _read(path := root / swap.name) == swap.new:
            _prepare(path, swap.old)
            _commit(root, path, swap.old)
        elif swap.old is None:
            _remove_empty_folders(root, path)


def _prepare(path: Path, body: bytes | None) -> None:
    if body is None:
        return
    draft = _draft(path)
    draft.parent.mkdir(parents=True, exist_ok=True)
    draft.write_bytes(body)
    if path.exists():
        shutil.copymode(path, draft)
        # Root in a container would otherwise take the files from their owner.
        if hasattr(os, "chown"):
            with contextlib.suppress(OSError):
                os.chown(draft, path.stat().st_uid, path.stat().st_gid)


def _commit(root: Path, path: Path, body: bytes | None) -> None:
    if body is not None:
        _draft(path).replace(path.resolve())
        return
    path.resolve().unlink()
    _remove_empty_folders(root, path)


def _remove_empty_folders(root: Path, file: Path) -> None:
    with contextlib.suppress(OSError):
        for folder in file.parents:
            if root in (folder, folder.parent):
                break
            folder.rmdir()
