"""Collect a rename's edits by file, and turn them into a plan."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping

from osmo.plan.result import FileChange, Plan, ProjectPlan
from osmo.project.project import Project
from osmo.project.record import Record
from osmo.references.owners import Place
from osmo.rename.result import Obstacle
from osmo.yaml_edit.document import Splice
from osmo.yaml_edit.edits import Location, Set
from osmo.yaml_edit.strings import with_strings


class FileEdits:
    def __init__(self) -> None:
        self.splices: set[Splice] = set()
        # The rest are for YAML. A string may be edited for several reasons, so its splices are kept too.
        self.values: dict[Location, tuple[str, set[Splice]]] = {}
        self.keys: dict[Location, str] = {}
        self.additions: dict[Location, Set] = {}
        self.new_path = ""

    def splice_value(self, at: Location, text: str, splices: Iterable[Splice]) -> None:
        self.values.setdefault(at, (text, set()))[1].update(splices)

    def applied(self, text: str, name: str) -> str:
        if not (self.values or self.keys or self.additions):
            return spliced(text, self.splices)
        values = {at: spliced(*pair) for at, pair in self.values.items()}
        return with_strings(text, values, self.keys, list(self.additions.values()), name)


class Edits:
    def __init__(self, writable: Collection[Project]) -> None:
        self._writable = writable
        self._files: dict[Project, dict[str, FileEdits]] = defaultdict(lambda: defaultdict(FileEdits))
        self.obstacles: set[Obstacle] = set()

    def refuse(self, place: Place, message: str) -> None:
        self.obstacles.add(Obstacle(*place, message))

    def can_write(self, project: Project, file: str) -> bool:
        return project in self._writable and bool(project.listing.tree.stamp(file)) and project.is_writable(file)

    def of(self, project: Project, file: str, place: Place) -> FileEdits:
        """Return the edits of a file to add to. For one that cannot be written, note that, and discard them."""
        if self.can_write(project, file):
            return self._files[project][file]
        where = "a package" if project in self._writable else "a project that is not being written"
        self.refuse(place, f"this use is in {where}")
        return FileEdits()

    def texts(self, project: Project, among: Collection[str] | None = None) -> dict[str, str]:
        """Return the new text of each edited file, by its old path."""
        files = sorted(item for item in self._files[project].items() if among is None or item[0] in among)
        return {path: one.applied(_text(project, path), path) for path, one in files}

    def plan(self, records: Mapping[Project, Record]) -> Plan:
        plans = []
        for project in self._writable:
            files = []
            for path, new in self.texts(project).items():
                old, moved = _text(project, path), self._files[project][path].new_path
                if moved:
                    files += [FileChange(path, old, None), FileChange(moved, None, new)]
                elif new != old:
                    files.append(FileChange(path, old, new))
            if files:
                plans.append(ProjectPlan(project.name, project.root, files=files, record=records.get(project)))
        return Plan(plans)


def _text(project: Project, path: str) -> str:
    return project.text(path) if path in project.listing.files else project.listing.text(path)


def spliced(text: str, splices: Iterable[Splice]) -> str:
    for start, end, new in sorted(splices, reverse=True):
        text = text[:start] + new + text[end:]
    return text
