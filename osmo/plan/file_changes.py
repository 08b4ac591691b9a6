"""Apply a plan to the text of the schema files, in memory."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import chain
from typing import Any, NamedTuple

from osmo.cache import Cache, digest
from osmo.graph.traversal import generations
from osmo.parallel import Pool
from osmo.plan.placement import Placer
from osmo.plan.result import FileChange, Steps
from osmo.progress import Progress
from osmo.project.config import mapping
from osmo.project.project import Project
from osmo.project.schemas import packed_schema, yaml_table
from osmo.yaml_edit.edits import Edit, Move
from osmo.yaml_edit.reading import load

# Below this many characters of YAML (an edit counts as 200), starting processes costs more time than it saves.
_MIN_POOL_SIZE = 700_000

# This matches what is left of a file after its last entry is removed.
_ONLY_HEADER = re.compile(r"\ufeff?(?:\s|---|version: *2)*")


def file_changes(project: Project, placer: Placer, steps: Steps, progress: Progress, cache: Cache) -> list[FileChange]:
    edits, moves = {file: own for file, own in placer.edits.items() if own}, (placer.table_moves, placer.entry_moves)
    if not edits and not any(moves) and not steps.strip_final_blank_lines:
        return []
    texts = _Texts(project)
    jobs = sorted(_jobs(edits, moves, texts), key=lambda job: -job.size)
    is_long = sum(job.size for job in jobs) > _MIN_POOL_SIZE
    with closing(Pool()) as pool:
        for done, (rewritten, parsed) in enumerate(pool.map(_run_job, jobs, is_worthwhile=is_long)):
            if is_long:
                progress.step("Editing YAML", done, len(jobs))
            texts.new |= rewritten
            for name, packed in parsed.items():
                yaml_table(cache).put_packed(name, "", packed)
    texts.new |= {path: "" for path, new in texts.new.items() if _ONLY_HEADER.fullmatch(new) and new != texts.old(path)}
    if steps.strip_final_blank_lines:
        emptied = {path for path, new in texts.new.items() if not new}
        texts.new |= {
            path: _stripped(texts.opened(path), path) for path in (placer.edits.keys() | texts.new.keys()) - emptied
        }
    # Keep an emptied symlink: deleting its target would leave it dangling, and deleting it would duplicate the entries.
    texts.new |= {
        path: texts.opened(path) for path, new in texts.new.items() if not new and (project.root / path).is_symlink()
    }
    rewrites = (FileChange(path, texts.old(path), new or None) for path, new in sorted(texts.new.items()))
    return [change for change in rewrites if change.old != change.new]


class _File(NamedTuple):
    text: str
    # The header to start again from, if all of the file's entries move out before others move in.
    opening: str
    edits: list[Edit]
    neighbour: str


class _Job(NamedTuple):
    """A group of files that exchange entries only with each other."""

    files: dict[str, _File]
    moves: list[dict[str, list[Move]]]

    @property
    def size(self) -> int:
        return sum(len(file.text) + 200 * len(file.edits) for file in self.files.values())


def _jobs(edits: dict[str, list[Edit]], rounds: Sequence[dict[str, list[Move]]], texts: "_Texts") -> Iterator[_Job]:
    partners: dict[str, list[str]] = {path: [] for path in edits}
    for path, moves in (leaving for turn in rounds for leaving in turn.items()):
        for target in {move.target for move in moves}:
            partners.setdefault(path, []).append(target)
            partners.setdefault(target, []).append(path)
    turns = [{path: place for place, path in enumerate(turn)} for turn in rounds]
    taken: set[str] = set()
    for first in partners:
        if first in taken:
            continue
        paths = [first, *chain.from_iterable(generations([first], partners.__getitem__))]
        taken.update(paths)
        files = {
            path: _File(texts.opened(path), texts.opening(path), edits.get(path, []), texts.neighbour(path))
            for path in paths
        }
        # Entries arrive in the order in which the plan moves them.
        leaving = [sorted(places.keys() & paths, key=places.__getitem__) for places in turns]
        yield _Job(files, [{path: turn[path] for path in own} for turn, own in zip(rounds, leaving, strict=True)])


def _run_job(job: _Job) -> tuple[dict[str, str], dict[str, bytes]]:
    """Return the new texts and, so that the next run need not parse them again, their entries for the cache."""
    from osmo.yaml_edit.editor import edit
    from osmo.yaml_edit.moving import move
    from osmo.yaml_edit.revision import recently_read

    texts = {path: edit(file.text, file.edits, path, file.neighbour) for path, file in job.files.items()}
    for leaving in job.moves:
        texts = move(leaving, texts, lambda path: job.files[path].opening)
    read = ((text, *recently_read(text, path)) for path, text in texts.items() if text)
    packed = {digest(text.encode()): packed_schema(data) for text, data, is_plain in read if is_plain}
    return texts, {name: entry for name, entry in packed.items() if entry}


class _Texts:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._old: dict[str, str] = {}
        self.new: dict[str, str] = {}
        # For each folder, the schema file below it that best shows the project's YAML style.
        self._examples: dict[str, str] = {}
        own = (path for path in project.schemas.data if project.listing.files[path].package == project.name)
        for path in sorted(own, key=lambda path: (path.count("/"), abs(project.listing.files[path].stamp[-1] - 4000))):
            folder = path
            while folder and mapping(project.schemas.data[path]).keys() - {"version"}:
                folder = posixpath.dirname(folder)
                self._examples.setdefault(folder, path)

    def old(self, path: str) -> str | None:
        if path not in self._old and path in self._project.schemas.data:
            self._old[path] = self._project.text(path)
        return self._old.get(path)

    def opened(self, path: str) -> str:
        """Return the file's text with the changes so far, or the header of a new file."""
        return self.new.get(path, self.old(path)) or self.opening(path)

    def opening(self, path: str) -> str:
        line_end = "\r\n" if "\r\n" in self.neighbour(path)[:500] else "\n"
        start = "---" + line_end if self._project.settings.yaml_settings.get("explicit_start") else ""
        return f"{start}version: 2{line_end}"

    def neighbour(self, path: str) -> str:
        if example := _example(self._project.settings.yaml_settings):
            return example
        folder = posixpath.dirname(path)
        while folder and folder not in self._examples:
            folder = posixpath.dirname(folder)
        return (folder in self._examples and self.old(self._examples[folder])) or ""


def _example(settings: dict[str, Any]) -> str:
    """Return a sample file that is indented according to dbt-osmosis's `yaml_settings`."""
    defaults = {"map_indent": 2, "sequence_indent": 4, "sequence_dash_offset": 2}
    given = {
        key: value for key, value in settings.items() if key in defaults and isinstance(value, int) and 0 <= value < 20
    }
    if not given:
        return ""
    step, item, dash = (defaults | given).values()
    item = max(item, dash + 2)
    opening, inside = f"{' ' * dash}-".ljust(item), " " * item
    lines = ["models:", f"{opening}name: a", f"{inside}config:", f"{inside}{' ' * max(step, 1)}access: public"]
    return "\n".join([*lines, f"{inside}columns:", f"{inside}{opening}name: b", ""])


def _stripped(text: str, path: str) -> str:
    """Strip the final blank lines, unless they are part of a block scalar's value."""
    content = text.rstrip()
    ending = re.match(r"[ \t]*\r?\n", text[len(content) :])
    stripped = content + ending[0] if ending else text
    return stripped if stripped == text or load(stripped, path) == load(text, path) else text
