"""Everything that one kind of file has said: in git's history, and at earlier runs in this checkout."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing
from functools import cached_property, partial
from itertools import chain
from pathlib import Path

import msgspec
from msgspec import Raw, Struct

from osmo.cache import digest
from osmo.knowledge.statements import Statement
from osmo.parallel import Pool, cores
from osmo.project import git
from osmo.project.project import Project

Reader = Callable[[str, set[int]], Iterable[Statement]]
_FACTS = msgspec.msgpack.Decoder(dict[str, list[str]])
_REMEMBERED_COMMITS = 20
_POOL_WORTHY = 200


class _Shelf(Struct):
    # The versions that have been read: git's blob ids, or digests of files.
    versions: set[str] = set()
    commits: list[str] = []
    shallow: tuple[int, ...] = ()
    # Each entry's facts by column, packed until they are asked for.
    entries: dict[str, Raw] = {}

    def facts(self, entry: str) -> dict[str, list[str]]:
        return _FACTS.decode(self.entries[entry]) if entry in self.entries else {}

    def add(self, statements: Iterable[Statement]) -> None:
        new: dict[str, dict[str, dict[str, None]]] = defaultdict(lambda: defaultdict(dict))
        for entry, column, fact in statements:
            new[entry][column][fact] = None
        for entry, columns in new.items():
            facts = self.facts(entry)
            for column, added in columns.items():
                facts[column] = list(dict.fromkeys(facts.get(column, ())) | added)
            self.entries[entry] = Raw(msgspec.msgpack.encode(facts))


class Archive:
    def __init__(self, project: Project, name: str, patterns: Sequence[str], read: Reader) -> None:
        self._project, self._name, self._patterns, self._read = project, name, patterns, read
        self._opened: dict[str, dict[str, list[str]]] = {}

    def remember(self, versions: Mapping[str, Callable[[], Iterable[Statement]]]) -> None:
        """Keep what these files say now, given by digest, for the day that one is edited and not committed."""
        cache = self._project.cache
        # The list alone is small, so a run with nothing new never opens the shelf.
        if versions.keys() <= (cache.load(f"{self._name}-seen", set[str], lasting=True) or set()):
            return
        written = cache.load(f"{self._name}-written", dict[str, str], lasting=True) or {}
        versions = {**{version: partial(self._read, text, set()) for version, text in written.items()}, **versions}
        shelf = self._runs
        shelf.add(said for version, read in versions.items() if version not in shelf.versions for said in read())
        shelf.versions |= versions.keys()
        cache.store(f"{self._name}-runs", shelf, lasting=True)
        cache.store(f"{self._name}-seen", shelf.versions, lasting=True)
        if written:
            cache.store(f"{self._name}-written", {}, lasting=True)
        self._opened.clear()

    def remember_later(self, texts: Iterable[str]) -> None:
        """Leave these to the next run, which must parse them anyway unless they have been edited by then."""
        written = {digest(text.encode()): text for text in texts}
        self._project.cache.store(f"{self._name}-written", written, lasting=True)

    def columns(self, entry: str) -> dict[str, list[str]]:
        """Every fact that each of an entry's columns has had."""
        if entry not in self._opened:
            columns = self._opened[entry] = {}
            for shelf in (self._runs, self._commits):
                for column, facts in shelf.facts(entry).items():
                    columns[column] = list(dict.fromkeys((*columns[column], *facts))) if column in columns else facts
        return self._opened[entry]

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
            blobs = [blob for blob in git.blob_ids(root, commit, known, self._patterns) if blob not in shelf.versions]
            is_long = len(blobs) > _POOL_WORTHY
            if is_long:
                self._project.progress.step("Reading former texts from git")
            # Neighbours in the list are versions of one file, and so have the most in common.
            size = 1 + len(blobs) // (2 * cores()) if is_long else _POOL_WORTHY
            shares = [blobs[first : first + size] for first in range(0, len(blobs), size)]
            with closing(Pool()) as pool:
                read = partial(_blob_statements, root, self._read, self._runs.versions)
                shelf.add(chain.from_iterable(pool.map(read, shares, is_worthwhile=is_long)))
            shelf.versions.update(blobs)
            shelf.commits, shelf.shallow = [commit, *known][:_REMEMBERED_COMMITS], shallow
            cache.store(f"{self._name}-commits", shelf, self._patterns)
        return shelf


def _blob_statements(root: Path, read: Reader, known: set[str], blobs: list[str]) -> list[Statement]:
    """`known` holds the digests of versions that an earlier run has seen in the work tree."""
    seen: set[int] = set()
    texts = (text for text in git.blob_texts(root, blobs) if digest(text.encode()) not in known)
    return list(dict.fromkeys(said for text in texts for said in read(text, seen)))
