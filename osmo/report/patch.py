"""Rewrites as a unified diff that `git apply` accepts."""

import difflib
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from osmo.plan.file_changes import FileChange
from osmo.project.git import repository_root

_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_COLOURS = {"+": "32", "-": "31", "@": "36"}


class _Matcher(difflib.SequenceMatcher[str]):
    """difflib's own matching is quadratic on files whose lines repeat as schema files' do."""

    def __init__(self, old: list[str], new: list[str]) -> None:
        self._lines = old, new

    def get_opcodes(self) -> Any:
        from rapidfuzz.distance import Indel, Levenshtein

        numbers: dict[str, int] = {}
        old, new = ([numbers.setdefault(line, len(numbers)) for line in lines] for lines in self._lines)
        # Indel gives the plainest diff, but holds a bit for every pair of lines.
        measure = Indel if len(old) * len(new) < 400_000_000 else Levenshtein
        opcodes: list[tuple[str, int, int, int, int]] = []
        for tag, old_start, old_end, new_start, new_end in measure.opcodes(old, new):
            if tag != "equal" and opcodes and opcodes[-1][0] != "equal":
                tag, (_, old_start, _, new_start, _) = "replace", opcodes.pop()
            opcodes.append((tag, old_start, old_end, new_start, new_end))
        return opcodes


def patch(root: Path, rewrites: list[FileChange]) -> str:
    """Paths run from the top of the repository, as git's own do."""
    top = repository_root(root) or (Path.cwd() if root.is_relative_to(Path.cwd()) else root)
    return "".join(line for change in rewrites for line in _file_lines(change, root, top))


def coloured(text: str) -> str:
    def paint(line: str) -> str:
        colour = (
            "1" if line.startswith(("diff ", "--- a/", "--- /", "+++ ", "new ", "deleted ")) else _COLOURS.get(line[:1])
        )
        return f"\x1b[{colour}m{line}\x1b[0m" if colour else line

    return "\n".join(map(paint, text.split("\n")))


def _file_lines(change: FileChange, root: Path, top: Path) -> Iterator[str]:
    path = Path(os.path.relpath((root / change.path).resolve(), top)).as_posix()
    before, after = _quoted(f"a/{path}"), _quoted(f"b/{path}")
    yield f"diff --git {before} {after}\n"
    if change.old is None or change.new is None:
        yield f"{'new' if change.old is None else 'deleted'} file mode 100644\n"
    yield f"--- {'/dev/null' if change.old is None else before}\n"
    yield f"+++ {'/dev/null' if change.new is None else after}\n"
    old, new = _LINE.findall(change.old or ""), _LINE.findall(change.new or "")
    for hunk in _Matcher(old, new).get_grouped_opcodes():
        yield f"@@ -{_range(hunk[0][1], hunk[-1][2])} +{_range(hunk[0][3], hunk[-1][4])} @@\n"
        for tag, old_start, old_end, new_start, new_end in hunk:
            yield from _marked(" " if tag == "equal" else "-", old[old_start:old_end])
            yield from _marked("+", new[new_start:new_end] if tag != "equal" else [])


def _marked(mark: str, lines: list[str]) -> Iterator[str]:
    return (mark + line if line.endswith("\n") else f"{mark}{line}\n\\ No newline at end of file\n" for line in lines)


def _range(start: int, end: int) -> str:
    return f"{start + 1 if end > start else start},{end - start}"


def _quoted(path: str) -> str:
    if not re.search(r'[\x00-\x20"\\]', path):
        return path
    return '"' + re.sub(r'[\x00-\x1f"\\]', lambda mark: f"\\{ord(mark[0]):03o}", path) + '"'
