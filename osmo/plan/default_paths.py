"""Where a new entry goes when no rule says: where its neighbours keep theirs."""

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
        # By kind of node and folder: the files that its own nodes use, and those that nodes anywhere below it use.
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
            custom = posixpath.join(place, name)
            self._here[node.kind, folder][custom] += 1
            if place == folder:
                # Other folders can share the habit, but not a name that speaks of this one.
                name = _marked(name, posixpath.basename(folder), _PARENT)
                custom = f"./{name}" if "\0" in name or _GENERIC_NAME.fullmatch(name) else custom
            for above in _upward(folder):
                self._below[node.kind, above][custom] += 1

    def target(self, node: Node) -> str:
        folder = posixpath.dirname(node.path)
        custom = _commonest(self._here.get((node.kind, folder))) or self._file_in(folder, node)
        custom = custom or self._custom_around(folder, node.kind)
        parent = posixpath.basename(folder)
        if not custom:
            custom = f"./_{parent}__{node.kind}s.yml" if "/" in folder else f"./_{node.kind}s.yml"
        custom = posixpath.join(folder, custom[2:]) if custom.startswith("./") else custom
        return custom.replace(_MODEL, node.name).replace(_PARENT, parent)

    def _custom_around(self, folder: str, kind: str) -> str:
        for above in _upward(folder):
            # A file of another branch of the tree is no place for this node.
            fitting = {
                custom: count
                for custom, count in self._below.get((kind, above), {}).items()
                if custom.startswith("./") or f"{folder}/".startswith(f"{posixpath.dirname(custom)}/")
            }
            if fitting:
                return _commonest(fitting)
        return ""

    def _file_in(self, folder: str, node: Node) -> str:
        """A file that waits in the folder for such entries, or holds those of nodes that are disabled."""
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
    return min(votes, key=lambda custom: (-votes[custom], custom)) if votes else ""


def _upward(folder: str) -> Iterator[str]:
    while folder:
        yield folder
        folder = posixpath.dirname(folder)
