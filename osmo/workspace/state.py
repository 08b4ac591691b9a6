"""The state that osmo keeps between runs. Unlike the cache it affects results, and only a writing run changes it."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from msgspec import Raw

from osmo.cache import FOLDER, create_folder, read_checked, write_checked
from osmo.errors import OsmoError
from osmo.project.catalog import Catalog
from osmo.project.record import Record


class State:
    def __init__(self, root: Path) -> None:
        self.root, self.folder = root, root / FOLDER
        # The journal exists only while a run is writing, or after one was killed.
        self.files = self.journal, self._record, self._catalog = [
            self.folder / name for name in ("journal", "written", "catalog")
        ]

    def record(self) -> Record:
        return Record(read_checked(self._record, dict[str, Raw]))

    def catalog(self) -> Catalog:
        return read_checked(self._catalog, Catalog) or Catalog()

    def keep(self, record: Record | None, catalog: Catalog | None) -> None:
        """Save the record and the catalog. A failure is ignored, because the schema files are correct without them."""
        with contextlib.suppress(OSError, OsmoError, UnicodeError), self.lock():
            if record:
                write_checked(self._record, self.record().updated(record).packed)
            if catalog:
                write_checked(self._catalog, catalog)

    @contextlib.contextmanager
    def lock(self) -> Iterator[None]:
        """Wait until no other run is writing to this project."""
        from filelock import FileLock

        try:
            lock = FileLock(create_folder(self.folder) / "write.lock")
            lock.acquire()
        except OSError as error:
            raise OsmoError(f"{self.folder}: {error.strerror}. osmo needs to write to this folder.") from None
        try:
            yield
        finally:
            lock.release()
