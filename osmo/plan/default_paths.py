"""Choose the schema file for a new entry when no path rule applies, by following the convention of nearby nodes."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from osmo.project.config import mapping
from osmo.project.manifest import Node
from osmo.project.project import Project
from osmo.project.schemas import items

_GENERIC_NAME = re.compile(r"[_.]*(schema|models|seeds|snapshots|properties)\.ya?ml")
_MODEL, _PARENT = "\0model", "\0parent"


class DefaultPaths:
    def __init__(self, project: Project) -> None:
        self._files: dict[str, dict[str, object]] = defaultdict(dict)
        for path, data in project.schemas.data.items():
            self._files[posixpath.dirname(path)][path] = data
        # By node kind and folder, count the files used by the folder's own nodes, and by nodes anywhere below it.
        self._here: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        self._below: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        placed = [
            (node, entry)
            for node in project.manifest.nodes.values()
            if node.package == project.name and not node.source and (entry := project.entry(node))
        ]
        sizes = Counter(file for file, _ in {(entry.file, entry.at) for _, entry in placed})
        for node, entry in placed:
            folder = posixpath.dirname(node.path)
            place, name = posixpath.split(entry.file)
            if sizes[entry.file] == 1:
                name = _marked(name, node.name, _MODEL)
            pattern = posixpath.join(place, name)
            self._here[node.kind, folder][pattern] += 1
            if place == folder:
                # Other folders can follow the naming pattern, but not reuse a name that is specific to this folder.
                name = _marked(name, posixpath.basename(folder), _PARENT)
                pattern = f"./{name}" if "\0" in name or _GENERIC_NAME.fullmatch(name) else pattern
            for above in _upward(folder):
                self._below[node.kind, above][pattern] += 1

    def target(self, node: Node) -> str:
        folder = posixpath.dirname(node.path)
        pattern = _commonest(self._here.get((node.kind, folder))) or self._file_in(folder, node)
        pattern = pattern or self._pattern_around(folder, node.kind)
        parent = posixpath.basename(folder)
        if not pattern:
            pattern = f"./_{parent}__{node.kind}s.yml" if "/" in folder else f"./_{node.kind}s.yml"
        pattern = posixpath.join(folder, pattern[2:]) if pattern.startswith("./") else pattern
        return pattern.replace(_MODEL, node.name).replace(_PARENT, parent)

    def _pattern_around(self, folder: str, kind: str) -> str:
        for above in _upward(folder):
            # A file in another branch of the folder tree is not suitable for this node.
            fitting = {
                pattern: count
                for pattern, count in self._below.get((kind, above), {}).items()
                if pattern.startswith("./") or f"{folder}/".startswith(f"{posixpath.dirname(pattern)}/")
            }
            if fitting:
                return _commonest(fitting)
        return ""

    def _file_in(self, folder: str, node: Node) -> str:
        """Find a file in the folder whose section for such nodes is empty, or lists only disabled nodes."""
        section = f"{node.kind}s"
        files = self._files.get(folder, {})
        return next(
            (path for path, data in files.items() if section in mapping(data) and len(items(data, section)) != 1), ""
        )


def _marked(file_name: str, word: str, mark: str) -> str:
    if word not in file_name or _GENERIC_NAME.fullmatch(file_name):
        return file_name
    return re.sub(rf"(?<![^\W_]){re.escape(word)}(?![^\W_])", mark, file_name, count=1)


def _commonest(votes: dict[str, int] | None) -> str:
    return min(votes, key=lambda pattern: (-votes[pattern], pattern)) if votes else ""


def _upward(folder: str) -> Iterator[str]:
    while folder:
        yield folder
        folder = posixpath.dirname(folder)
