"""A project's files in each commit from the base to HEAD. Nothing older is ever read."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property

from osmo.yaml_edit.reading import load_if_valid

# For each file that a commit changed, the id of the text that it had before. The id is empty if there was no file.
Step = dict[str, str]


class History:
    """A revision is a commit's place in `commits`: 0 is the base, and `head` is the last.

    This class has no commits. `GitHistory` fills in `commits`, `steps` and `texts` from git.
    """

    @cached_property
    def commits(self) -> list[str]:
        return []

    @cached_property
    def steps(self) -> list[Step]:
        """What changed after each revision. The last step leads to the work tree."""
        return []

    def texts(self, blobs: Sequence[str]) -> Mapping[str, str]:
        """The text of each of these ids. One that a partial clone lacks is empty."""
        return dict.fromkeys(blobs, "")

    def yaml(self, blobs: Sequence[str]) -> Mapping[str, object]:
        """The same as data, which is None where a text is not valid YAML."""
        texts = self.texts(blobs)
        return {blob: load_if_valid(texts[blob]) for blob in blobs}

    @property
    def head(self) -> int:
        return len(self.commits) - 1

    def text(self, blob: str) -> str:
        return self.texts([blob])[blob]

    def changes(self, revision: int) -> dict[str, str | None]:
        """The texts that files had at a revision, where they may differ from the work tree's. None is no file."""
        blobs = {}
        for path, (revisions, olds) in self._by_path.items():
            if (place := bisect_left(revisions, revision)) < len(revisions):
                blobs[path] = olds[place]
        texts = self.texts(list(blobs.values()))
        return {path: texts[blob] if blob else None for path, blob in blobs.items()}

    @cached_property
    def _by_path(self) -> dict[str, tuple[list[int], list[str]]]:
        changes: dict[str, tuple[list[int], list[str]]] = defaultdict(lambda: ([], []))
        for revision, step in enumerate(self.steps):
            for path, blob in step.items():
                changes[path][0].append(revision)
                changes[path][1].append(blob)
        return changes
