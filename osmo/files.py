import os
from pathlib import Path

from osmo.errors import OsmoError

MAX_BYTES = 50_000_000


def expanded(path: str | Path) -> Path:
    """As in a shell, a `~name` that is no user's stays as it is."""
    return Path(os.path.expanduser(path))  # noqa: PTH111 - pathlib's raises instead


def read_bytes(path: Path, name: str | None = None) -> bytes:
    try:
        with path.open("rb") as file:
            if os.fstat(file.fileno()).st_size <= MAX_BYTES:
                return file.read()
    except OSError as error:
        raise OsmoError(f"{name or path}: {error.strerror}.") from None
    raise OsmoError(
        f"{name or path}: the file is larger than {MAX_BYTES // 10**6} MB. Split it, or list it in .dbtignore."
    )


def read_text(path: Path, name: str | None = None) -> str:
    """A file's text with its BOM and line ends intact."""
    try:
        return read_bytes(path, name).decode()
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise OsmoError(f"{name or path}:{line}: the text is not UTF-8. Save the file as UTF-8.") from None
