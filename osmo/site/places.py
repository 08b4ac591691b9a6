"""Name files by their project, so that the site is the same wherever it is built."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path

from osmo.files import relative_path
from osmo.project.project import Project
from osmo.references.owners import Place
from osmo.site.shapes import FileLine


class FileLines:
    def __init__(self, projects: Iterable[Project]) -> None:
        # One project may lie inside another's folder, so the deepest comes first.
        deepest_first = sorted(projects, key=lambda project: -len(project.root.parts))
        self._roots = [(project.name, Path(relative_path(project.root))) for project in deepest_first]
        self._file = cache(self._find_file)

    def of(self, place: Place) -> FileLine:
        return FileLine(*self._file(place.file), place.line)

    def _find_file(self, file: str) -> tuple[str, str]:
        paths = [(name, relative_path(file, root)) for name, root in self._roots]
        # A local package may lie outside every project.
        return next((one for one in paths if not one[1].startswith("../")), paths[0])
