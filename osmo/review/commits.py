"""The commit at which a branch left its base, and the files that have changed since."""

import os
from pathlib import Path

from osmo.errors import OsmoError
from osmo.project.git import changed_files, git, records, untracked_files

_DEEPEN = (
    "This clone is shallow. Run `git fetch --unshallow`, or check out with `fetch-depth: 0` (GitHub) "
    "or `GIT_DEPTH: 0` (GitLab)."
)


def merge_base(top: Path, ref: str) -> str:
    """A CI checkout often has `origin/main` and no `main`, so either will do."""
    is_shallow = _answer(top, "rev-parse", "--is-shallow-repository") == "true"
    commits = (
        _answer(top, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}")
        for name in (ref, f"origin/{ref}")
    )
    commit = next(filter(None, commits), "")
    if not commit:
        raise OsmoError(f"--base: git knows no '{ref}'. {_DEEPEN if is_shallow else 'Fetch it, or check the name.'}")
    if found := _answer(top, "merge-base", "HEAD", commit):
        return found
    raise OsmoError(f"--base: HEAD and '{ref}' share no commit. {_DEEPEN if is_shallow else 'Name another base.'}")


def former_files(root: Path, commit: str) -> dict[str, str | None]:
    """The files below `root` that differ from the commit's, each with its blob there; None if it had none."""
    blobs = {}
    for line in records(root, "ls-tree", "-r", commit):
        about, _, path = line.partition("\t")
        _, kind, blobs[path] = about.split()
        if kind != "blob":
            del blobs[path]
    return {path: blobs.get(path) for path in (*changed_files(root, commit), *untracked_files(root))}


def blob_bytes(root: Path, blob: str, path: str) -> bytes:
    """With the line ends that a checkout would give it."""
    body = git(root, "cat-file", "--filters", f"--path={path}", blob)
    if body is None:
        raise OsmoError(f"--base: this clone lacks the former {path}. Clone without --filter.")
    return body


def _answer(root: Path, *arguments: str) -> str:
    return os.fsdecode(git(root, *arguments) or b"").strip()
