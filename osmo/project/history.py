"""A project's files in each commit from the base to HEAD. Nothing older is ever read."""

import os
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path

from osmo.project import git
from osmo.project.base import base_commit
from osmo.project.listing import Listing

# For each file that a commit changed, the blob that it had before; empty if it had none.
Step = dict[str, str]


class History:
    """A revision is a commit's place in the list: 0 is the base, and `head` the last."""

    def __init__(self, listing: Listing, base: str | None, dictionary: str = "") -> None:
        """An empty `base` asks for the default. With None, or outside git, there is no history."""
        self._listing, self._ref, self._dictionary = listing, base, dictionary
        self._top = git.repository_root(listing.root) if base is not None and listing.packages else None
        self._texts: dict[str, str] = {"": ""}

    @cached_property
    def commits(self) -> list[str]:
        base = self._top and base_commit(self._top, self._ref or "")
        if not self._top or not base:
            return []
        listed = git.answer(self._top, "rev-list", "--ancestry-path", "--topo-order", "--parents", f"{base}..HEAD")
        parents = {commit: own for commit, *own in map(str.split, listed.splitlines())}
        commit, later = next(iter(parents), base), []
        while commit != base:
            later.append(commit)
            # The merge that CI checks out has the base as its first parent, and the branch's commits as its second.
            commit = next((parent for parent in parents[commit] if parent in parents), base)
        return [base, *reversed(later)]

    @property
    def head(self) -> int:
        return len(self.commits) - 1

    @cached_property
    def steps(self) -> list[Step]:
        """What changed after each revision. The last step leads to the work tree."""
        if not self._top or not self.commits:
            return []
        pairs = "".join(f"{new} {old}\n" for old, new in zip(self.commits, self.commits[1:], strict=False))
        options = ("--stdin", "--always", "-r", "-z", "--no-renames", "--", *self._places)
        listed = git.git(self._top, "diff-tree", *options, given=pairs.encode()) if pairs else None
        steps = list(self._steps_in(os.fsdecode(listed or b"").split("\0")))
        # git can fail on a damaged or partial clone. With no history there is no evidence, so nothing is replaced.
        return [*steps, self._uncommitted(self._top)] if len(steps) == self.head else []

    def changes(self, revision: int) -> dict[str, str | None]:
        """The texts that files had at a revision, where they may differ from the work tree's. None is no file."""
        blobs = {}
        for path, (revisions, olds) in self._by_path.items():
            if (place := bisect_left(revisions, revision)) < len(revisions):
                blobs[path] = olds[place]
        self.read(blobs.values())
        return {path: self.text(blob) if blob else None for path, blob in blobs.items()}

    def read(self, blobs: Iterable[str]) -> None:
        """Fetch these with one call of git."""
        if self._top:
            missing = [blob for blob in dict.fromkeys(blobs) if blob not in self._texts]
            self._texts |= dict.fromkeys(missing, "") | git.blob_texts(self._top, missing)

    def text(self, blob: str) -> str:
        self.read([blob])
        return self._texts[blob]

    @cached_property
    def _by_path(self) -> dict[str, tuple[list[int], list[str]]]:
        changes: dict[str, tuple[list[int], list[str]]] = defaultdict(lambda: ([], []))
        for revision, step in enumerate(self.steps):
            for path, blob in step.items():
                changes[path][0].append(revision)
                changes[path][1].append(blob)
        return changes

    @cached_property
    def _places(self) -> dict[str, str]:
        """By path from the top of the repository: the prefix of each package that lies in it, and the dictionary."""
        assert self._top
        top, places = self._top.resolve(), {}
        for own in (*self._listing.prefixes.values(), *filter(None, [self._dictionary])):
            real = (self._listing.root / own).resolve()
            if real.is_relative_to(top):
                places[real.relative_to(top).as_posix()] = own
        return dict(sorted(places.items(), key=lambda place: -len(place[0].strip("."))))

    def _own_path(self, path: str) -> str | None:
        if self._dictionary and self._places.get(path) == self._dictionary:
            return self._dictionary
        for place, prefix in self._places.items():
            if place == "." or path.startswith(f"{place}/"):
                own = prefix + (path if place == "." else path[len(place) + 1 :])
                return own if own in self._listing.files or self._listing.role_of(own) else None
        return None

    def _steps_in(self, records: list[str]) -> Iterator[Step]:
        """From git's raw format, in which each commit's id opens its step."""
        step: Step | None = None
        fields = iter(filter(None, records))
        for record in fields:
            if not record.startswith(":"):
                yield from [] if step is None else [step]
                step = {}
            elif (path := self._own_path(next(fields))) and step is not None:
                blob = record.split()[2]
                step[path] = blob if blob.strip("0") else ""
        yield from [] if step is None else [step]

    def _uncommitted(self, top: Path) -> Step:
        # `git diff` would rewrite the index, so files that were only touched are told apart by their text.
        (step,) = self._steps_in(["HEAD", *git.records(top, "diff-index", "--no-renames", "HEAD", "--", *self._places)])
        untracked = git.records(top, "ls-files", "--others", "--exclude-standard", "--", *self._places)
        step = dict.fromkeys(filter(None, map(self._own_path, untracked)), "") | step
        self.read(step.values())
        return {path: blob for path, blob in step.items() if not blob or not self._is_as_committed(path, blob)}

    def _is_as_committed(self, path: str, blob: str) -> bool:
        file = self._listing.root / path
        return file.is_file() and file.read_text("utf-8", "replace").splitlines() == self.text(blob).splitlines()
