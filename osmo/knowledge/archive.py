"""Everything that one kind of file has said: in git's history, and at earlier runs in this checkout."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property

import msgspec
from msgspec import Raw, Struct

from osmo.knowledge.pieces import Piece
from osmo.project import git
from osmo.project.project import Project

Cutter = Callable[[str, set[int]], Iterable[Piece]]
_PIECES = msgspec.msgpack.Decoder(dict[str, list[str]])
_REMEMBERED_COMMITS = 20


class _Shelf(Struct):
    # The versions that have been cut: git's blob ids, or digests of files.
    versions: set[str] = set()
    commits: list[str] = []
    shallow: tuple[int, ...] = ()
    # Each entry's pieces by column, packed until they are asked for.
    entries: dict[str, Raw] = {}

    def add(self, texts: Iterable[str], cut: Cutter) -> None:
        seen: set[int] = set()
        new: dict[str, dict[str, dict[str, None]]] = defaultdict(lambda: defaultdict(dict))
        for text in texts:
            for entry, column, piece in cut(text, seen):
                new[entry][column][piece] = None
        for entry, columns in new.items():
            pieces = _PIECES.decode(self.entries[entry]) if entry in self.entries else {}
            for column, added in columns.items():
                pieces[column] = list(dict.fromkeys(pieces.get(column, ())) | added)
            self.entries[entry] = Raw(msgspec.msgpack.encode(pieces))


class Archive:
    def __init__(self, project: Project, name: str, patterns: Sequence[str], cut: Cutter) -> None:
        self._project, self._name, self._patterns, self._cut = project, name, patterns, cut
        self._opened: dict[str, list[dict[str, list[str]]]] = {}

    def remember(self, versions: Mapping[str, Callable[[], str]]) -> None:
        """Keep what these files say now, given by digest, for the day that one is edited and not committed."""
        cache = self._project.cache
        # The list alone is small, so a run with nothing new never opens the shelf.
        if versions.keys() <= (cache.load(f"{self._name}-seen", set[str], lasting=True) or set()):
            return
        shelf = self._runs
        shelf.add((text() for version, text in versions.items() if version not in shelf.versions), self._cut)
        shelf.versions |= versions.keys()
        cache.store(f"{self._name}-runs", shelf, lasting=True)
        cache.store(f"{self._name}-seen", shelf.versions, lasting=True)
        self._opened.clear()

    def pieces(self, entry: str, column: str | None = None) -> Iterator[str]:
        if entry not in self._opened:
            shelves = (self._runs, self._commits)
            self._opened[entry] = [_PIECES.decode(shelf.entries[entry]) for shelf in shelves if entry in shelf.entries]
        for columns in self._opened[entry]:
            for pieces in columns.values() if column is None else [columns.get(column.lower(), [])]:
                yield from pieces

    @cached_property
    def _runs(self) -> _Shelf:
        return self._project.cache.load(f"{self._name}-runs", _Shelf, lasting=True) or _Shelf()

    @cached_property
    def _commits(self) -> _Shelf:
        root, cache = self._project.root, self._project.cache
        commit, shallow = git.head(root)
        if not commit or not self._patterns:
            return _Shelf()
        shelf = cache.load(f"{self._name}-commits", _Shelf, self._patterns) or _Shelf()
        known = shelf.commits if shelf.shallow == shallow else []
        if commit not in known:
            blobs = sorted(git.blob_ids(root, commit, known, self._patterns) - shelf.versions)
            if len(blobs) > 200:
                self._project.progress.step("Reading former texts from git")
            shelf.add(git.blob_texts(root, blobs), self._cut)
            shelf.versions.update(blobs)
            shelf.commits, shelf.shallow = [commit, *known][:_REMEMBERED_COMMITS], shallow
            cache.store(f"{self._name}-commits", shelf, self._patterns)
        return shelf
