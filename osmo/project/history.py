"""A project's files in each commit from the base to HEAD. Nothing older is ever read."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property

from osmo.yaml_edit.reading import load_if_valid

# For each file that a commit changed, the blob id of its previous text. The id is empty for a new file.
Step = dict[str, str]


class History:
    """An empty history. `GitHistory` fills in `commits`, `steps` and `texts` from git.

    A revision is a commit's index in `commits`: 0 is the base, and `head` is the last.
    """

    @cached_property
    def commits(self) -> list[str]:
        return []

    @cached_property
    def steps(self) -> list[Step]:
        """Return the files that changed after each revision. The last step leads to the work tree."""
        return []

    def texts(self, blobs: Sequence[str]) -> Mapping[str, str]:
        """Return the text of each blob. A blob that is missing from a partial clone is empty."""
        return dict.fromkeys(blobs, "")

    def yaml(self, blobs: Sequence[str]) -> Mapping[str, object]:
        """Return the parsed data of each blob, or None for one that is not valid YAML."""
        texts = self.texts(blobs)
        return {blob: load_if_valid(texts[blob]) for blob in blobs}

    @property
    def head(self) -> int:
        return len(self.commits) - 1

    def text(self, blob: str) -> str:
        return self.texts([blob])[blob]

    def changes(self, revision: int) -> dict[str, str | None]:
        """Return the text at a revision of each file that has changed since. None means that it did not exist."""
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
