"""Name the thing that holds a reference, and its place."""

import os
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from osmo.files import relative_path
from osmo.project.manifest import Node
from osmo.project.project import Project


class Owner(NamedTuple):
    # "model", "snapshot", "source", "test", "unit test", "analysis", "semantic model" and so on.
    type: str
    name: str
    # The node that it is, or whose entry declares it. It is empty for a singular test or an analysis.
    node: str = ""
    # For a generic test: its name without a package, and the column that it is declared on.
    test: str = ""
    column: str = ""

    @classmethod
    def of(cls, node: Node) -> "Owner":
        return cls(node.kind, node.label, node.id)


class Place(NamedTuple):
    # Relative to the current folder.
    file: str
    line: int = 0

    def __str__(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file


def place_in(project: Project, path: str, line: int = 0) -> Place:
    return Place(_relative(project.root, path, os.getcwd()), line)  # noqa: PTH109 - pathlib is slow in a loop


@lru_cache(maxsize=1 << 14)
def _relative(root: Path, path: str, start: str) -> str:
    return relative_path(root / path, start)
