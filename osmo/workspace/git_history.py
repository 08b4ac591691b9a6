import os
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from osmo.cache import Cache, is_cacheable
from osmo.files import repository_root
from osmo.progress import Warn
from osmo.project.history import History, Step
from osmo.project.listing import Listing
from osmo.workspace import git


class GitHistory(History):
    def __init__(self, listing: Listing, base: str, dictionary: str, cache: Cache, warn: Warn) -> None:
        """An empty `base` means the default base. Outside a repository the history is empty."""
        self._listing, self._ref, self._dictionary, self._cache = listing, base, dictionary, cache
        self._warn = warn
        self._top = repository_root(listing.tree.root) if listing.packages else None
        self._texts: dict[str, str] = {"": ""}
        # Whether git lacked a requested file, as it can in a partial clone.
        self.is_partial = False

    @cached_property
    def commits(self) -> list[str]:
        base = self._top and git.base_commit(self._top, self._ref)
        if not self._top or not base:
            if self._top and not git.can_read(self._top):
                self._warn(f"git is missing or cannot read {self._top}, so copies of edited texts are not looked for.")
            return []
        listed = git.answer(self._top, "rev-list", "--ancestry-path", "--topo-order", "--parents", f"{base}..HEAD")
        parents = {commit: own for commit, *own in map(str.split, listed.splitlines())}
        commit, later = next(iter(parents), base), []
        while commit != base:
            later.append(commit)
            # The merge that CI checks out has the base as its first parent, and the branch's commits as its second.
            commit = next((parent for parent in parents[commit] if parent in parents), base)
        return [base, *reversed(later)]

    @cached_property
    def steps(self) -> list[Step]:
        if not self._top or not self.commits:
            return []
        pairs = "".join(f"{new} {old}\n" for old, new in zip(self.commits, self.commits[1:], strict=False))
        options = ("--stdin", "--always", "-r", "-z", "--no-renames", "--", *self._places)
        listed = git.git(self._top, "diff-tree", *options, given=pairs.encode()) if pairs else None
        steps = list(self._steps_in(os.fsdecode(listed or b"").split("\0")))
        # git can fail on a damaged or partial clone. With no history, no value counts as a copy, so none is replaced.
        return [*steps, self._uncommitted(self._top)] if len(steps) == self.head else []

    def texts(self, blobs: Sequence[str]) -> Mapping[str, str]:
        if self._top and (missing := [blob for blob in dict.fromkeys(blobs) if blob not in self._texts]):
            found = git.blob_texts(self._top, missing)
            self._texts |= dict.fromkeys(missing, "") | found
            self.is_partial |= len(found) < len(missing)
        return self._texts

    def yaml(self, blobs: Sequence[str]) -> Mapping[str, object]:
        table = self._cache.table("former-yaml", dict[str, Any])
        data: dict[str, object] = {blob: found for blob in blobs if (found := table.get(blob))}
        for blob, read in super().yaml([blob for blob in blobs if blob not in data]).items():
            data[blob] = table.put(blob, "", read) if isinstance(read, dict) and is_cacheable(read) else read
        table.keep_only(data.keys())
        return data

    @cached_property
    def _places(self) -> dict[str, str]:
        """Map the repository path of each package and of the dictionary to its path in the project."""
        assert self._top
        top, places = self._top.resolve(), {}
        for own in (*self._listing.prefixes.values(), *filter(None, [self._dictionary])):
            real = (self._listing.tree.root / own).resolve()
            if real.is_relative_to(top):
                places[real.relative_to(top).as_posix()] = own
        return dict(sorted(places.items(), key=lambda place: -len(place[0].strip("."))))

    def _own_path(self, path: str) -> str | None:
        if self._dictionary and self._places.get(path) == self._dictionary:
            return self._dictionary
        for place, prefix in self._places.items():
            if place == "." or path.startswith(f"{place}/"):
                own = prefix + (path if place == "." else path[len(place) + 1 :])
                # A deleted file may have been in a folder that dbt_project.yml no longer names.
                is_gone = own.endswith((".sql", ".yml", ".yaml", ".csv")) and not self._listing.tree.stamp(own)
                return own if own in self._listing.files or self._listing.role_of(own) or is_gone else None
        return None

    def _steps_in(self, records: list[str]) -> Iterator[Step]:
        """Parse git's raw diff format, in which each commit's id starts a new step."""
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
        # `git diff` would rewrite the index, so compare the text to rule out files whose timestamp alone changed.
        (step,) = self._steps_in(["HEAD", *git.records(top, "diff-index", "--no-renames", "HEAD", "--", *self._places)])
        untracked = git.records(top, "ls-files", "--others", "--exclude-standard", "--", *self._places)
        step = dict.fromkeys(filter(None, map(self._own_path, untracked)), "") | step
        self.texts(list(step.values()))
        return {path: blob for path, blob in step.items() if not blob or not self._is_as_committed(path, blob)}

    def _is_as_committed(self, path: str, blob: str) -> bool:
        file = self._listing.tree.root / path
        return file.is_file() and file.read_text("utf-8", "replace").splitlines() == self.text(blob).splitlines()
