import difflib
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from osmo.files import relative_path, repository_root

_LINE = re.compile(r"[^\n]*\n|[^\n]+")


class _Matcher(difflib.SequenceMatcher[str]):
    """A faster matcher, because difflib's takes quadratic time on files with many repeated lines, like schema files."""

    def __init__(self, old: list[str], new: list[str]) -> None:
        self._lines = old, new

    def get_opcodes(self) -> Any:
        from rapidfuzz.distance import Indel, Levenshtein

        numbers: dict[str, int] = {}
        old, new = ([numbers.setdefault(line, len(numbers)) for line in lines] for lines in self._lines)
        # Indel gives the simplest diff, but needs one bit of memory for every pair of lines.
        measure = Indel if len(old) * len(new) < 400_000_000 else Levenshtein
        opcodes: list[tuple[str, int, int, int, int]] = []
        for tag, old_start, old_end, new_start, new_end in measure.opcodes(old, new):
            if tag != "equal" and opcodes and opcodes[-1][0] != "equal":
                tag, (_, old_start, _, new_start, _) = "replace", opcodes.pop()
            opcodes.append((tag, old_start, old_end, new_start, new_end))
        return opcodes


def file_diff(root: Path, path: str, old: str | None, new: str | None) -> str:
    """Paths in the diff are relative to the repository root, as in git's own diffs."""
    top = repository_root(root) or (Path.cwd() if root.is_relative_to(Path.cwd()) else root)
    return "".join(_lines(relative_path((root / path).resolve(), top), old, new))


def _lines(path: str, old_text: str | None, new_text: str | None) -> Iterator[str]:
    before, after = _quoted(f"a/{path}"), _quoted(f"b/{path}")
    yield f"diff --git {before} {after}\n"
    if old_text is None or new_text is None:
        yield f"{'new' if old_text is None else 'deleted'} file mode 100644\n"
    yield f"--- {'/dev/null' if old_text is None else before}\n"
    yield f"+++ {'/dev/null' if new_text is None else after}\n"
    old, new = _LINE.findall(old_text or ""), _LINE.findall(new_text or "")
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
