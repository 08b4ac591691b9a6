"""The files that have changed since a commit."""

from pathlib import Path

from osmo.errors import OsmoError
from osmo.project.git import changed_files, git, records, untracked_files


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
