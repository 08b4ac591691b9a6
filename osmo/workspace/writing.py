"""Apply a plan. Either all the files of all projects are replaced or none are, even after a crash."""

import contextlib
import math
import os
import stat
from collections.abc import Mapping, Sequence
from pathlib import Path

from msgspec import Struct

from osmo.cache import read_checked, write_checked
from osmo.errors import OsmoError
from osmo.files import relative_path, write_temporary
from osmo.plan.result import FileChange, Plan
from osmo.progress import Warn
from osmo.workspace.formatter import run_formatter
from osmo.workspace.state import State


def apply_plan(plan: Plan, warn: Warn) -> None:
    write({project.root: project.files for project in plan.projects if project.files})
    for project in plan.projects:
        if project.record or project.catalog:
            State(project.root).keep(project.record, project.catalog)
        written = [file.path for file in project.files if file.new is not None]
        if project.formatter and written:
            run_formatter(project.formatter, project.root, written, warn)


class _Swap(Struct, frozen=True):
    """A journal record of one file, by its path from the project root. None means that the file does not exist."""

    name: str
    old: bytes | None
    new: bytes | None


def write(changes: Mapping[Path, Sequence[FileChange]]) -> None:
    """Write each project root's changes. All journals are written before the first file and removed after the last."""
    states = [State(root) for root in sorted(changes)]
    swaps = {state.root: _swaps(changes[state.root]) for state in states}
    pairs = [(root, swap) for root, own in swaps.items() for swap in own]
    with contextlib.ExitStack() as locks:
        for state in states:
            locks.enter_context(state.lock())
        for root, swap in pairs:
            _check(root, swap)
        try:
            for state in states:
                _write_journal(state, swaps[state.root])
            _replace_all(pairs)
        except BaseException:
            for state in states:
                _undo(state, swaps[state.root])
            raise
        for state in states:
            state.journal.unlink()


def is_interrupted(state: State) -> bool:
    if not state.journal.is_file():
        return False
    # A run that is still writing has a journal too.
    with state.lock():
        return state.journal.is_file()


def recover(state: State) -> bool:
    """Undo what a killed run had written, and return whether there was anything to undo."""
    with state.lock():
        swaps = [swap for swap in read_checked(state.journal, list[_Swap]) or () if _is_inside(state.root, swap)]
        if edited := [swap for swap in swaps if _read(state.root / swap.name) not in (swap.old, swap.new)]:
            _set_aside(state, swaps, edited[0])
        _undo(state, swaps)
    return bool(swaps)


def _swaps(changes: Sequence[FileChange]) -> list[_Swap]:
    swaps = [
        _Swap(one.path, *(None if text is None else text.encode() for text in (one.old, one.new))) for one in changes
    ]
    # Files that grow are written first, so that an entry that moves is always in at least one file.
    return sorted(swaps, key=lambda swap: len(swap.old) - len(swap.new or b"") if swap.old else -math.inf)


def _write_journal(state: State, swaps: list[_Swap]) -> None:
    try:
        write_checked(state.journal, swaps)
    except (OSError, UnicodeError):
        raise OsmoError(
            f"{state.folder}: cannot keep a record of the changes; is the disk full? Nothing was written."
        ) from None


def _set_aside(state: State, swaps: list[_Swap], edited: _Swap) -> None:
    """Back up the old files and raise an error. A partial undo could lose an entry moved to or from `edited`."""
    for swap in swaps:
        _temporary(state.root / swap.name).unlink(missing_ok=True)
        if swap.old is not None:
            (copy := state.folder / "before" / swap.name).parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(swap.old)
    state.journal.unlink()
    raise OsmoError(
        f"{edited.name} was edited after a run was killed while writing, so that run cannot be undone.\n"
        f"Look for entries that appear twice, then run again. The earlier files are in {state.folder.name}/before."
    )


def _check(root: Path, swap: _Swap) -> None:
    path = root / swap.name
    if not _is_inside(root, swap):
        problem = "leads outside the project. Nothing was written."
    elif _read(path) != swap.old:
        problem = "changed while osmo was running. Nothing was written; run it again."
    elif swap.old is not None and not (path.stat().st_mode & stat.S_IWUSR and os.access(path, os.W_OK)):
        problem = "is read-only. Nothing was written; make it writable, or exclude its models."
    else:
        return
    raise OsmoError(f"{relative_path(path)} {problem}")


def _replace_all(pairs: list[tuple[Path, _Swap]]) -> None:
    # Write every temporary file first, so that a full disk stops the run before any file changes.
    try:
        for root, swap in pairs:
            _prepare(root / swap.name, swap.new)
        for root, swap in pairs:
            _check(root, swap)
            _commit(root, root / swap.name, swap.new)
    except OSError as error:
        raise OsmoError(f"{relative_path(root / swap.name)}: {error.strerror}. Nothing was written.") from None


def _undo(state: State, swaps: list[_Swap]) -> None:
    for swap in swaps:
        with contextlib.suppress(OSError):
            _temporary(state.root / swap.name).unlink()
    for swap in reversed(swaps):
        if _read(path := state.root / swap.name) == swap.new:
            _prepare(path, swap.old)
            _commit(state.root, path, swap.old)
        elif swap.old is None:
            _remove_empty_folders(state.root, path)
    state.journal.unlink(missing_ok=True)


def _prepare(path: Path, body: bytes | None) -> None:
    if body is not None:
        write_temporary(path, _temporary(path), body)


def _commit(root: Path, path: Path, body: bytes | None) -> None:
    if body is not None:
        _temporary(path).replace(path.resolve())
        return
    path.resolve().unlink()
    _remove_empty_folders(root, path)


def _remove_empty_folders(root: Path, file: Path) -> None:
    with contextlib.suppress(OSError):
        for folder in file.parents:
            if root in (folder, folder.parent):
                break
            folder.rmdir()


def _is_inside(root: Path, swap: _Swap) -> bool:
    return (root / swap.name).resolve().is_relative_to(root.resolve())


def _read(path: Path) -> bytes | None:
    return path.read_bytes() if path.is_file() else None


def _temporary(path: Path) -> Path:
    real = path.resolve()
    return real.with_name(f".{real.name}.osmo")
