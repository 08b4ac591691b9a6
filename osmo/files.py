from pathlib import Path

from osmo.errors import OsmoError


def read_text(path: Path, name: str | None = None) -> str:
    """A file's text with its BOM and line ends intact."""
    try:
        return path.read_bytes().decode()
    except OSError as error:
        raise OsmoError(f"{name or path}: {error.strerror}.") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise OsmoError(f"{name or path}:{line}: the text is not UTF-8. Save the file as UTF-8.") from None
