"""What git remembers of a project's files. With no git, or no history, it remembers nothing."""

import os
import subprocess
from collections.abc import Sequence
from pathlib import Path


def git(root: Path, *arguments: str, given: bytes | None = None) -> bytes | None:
    # A partial clone would otherwise fetch each old file from the remote, one at a time.
    environment = os.environ | {"GIT_NO_LAZY_FETCH": "1", "GIT_OPTIONAL_LOCKS": "0", "GIT_TERMINAL_PROMPT": "0"}
    if "GIT_DIR" in environment and "GIT_WORK_TREE" not in environment:
        # Hooks set these for their own repository, relative to its top.
        environment = {name: value for name, value in environment.items() if name not in ("GIT_DIR", "GIT_INDEX_FILE")}
    try:
        done = subprocess.run(
            ["git", *arguments], cwd=root, input=given, capture_output=True, env=environment, check=False
        )
    except OSError:
        return None
    return None if done.returncode else done.stdout


def records(root: Path, command: str, *arguments: str) -> list[str]:
    """What a command lists, with paths unquoted whatever their characters."""
    return [record for record in os.fsdecode(git(root, command, "-z", *arguments) or b"").split("\0") if record]


def repository_root(folder: Path) -> Path | None:
    return next((place for place in (folder, *folder.parents) if (place / ".git").exists()), None)


def answer(root: Path, *arguments: str) -> str:
    return os.fsdecode(git(root, *arguments) or b"").strip()


def committed_text(root: Path, path: str, commit: str = "HEAD") -> str | None:
    body = git(root, "cat-file", "blob", f"{commit}:./{path}")
    return None if body is None else body.decode(errors="replace")


def changed_files(root: Path, commit: str = "HEAD", patterns: Sequence[str] = ()) -> set[str]:
    """The tracked files below `root` that differ from a commit's."""
    # `git diff` would rewrite the index. Counting lines leaves out the files that were only touched.
    listed = records(root, "diff-index", "--numstat", "--no-renames", "--relative", commit, "--", *patterns)
    return {line.split("\t", 2)[2] for line in listed}


def untracked_files(root: Path) -> list[str]:
    """Those below `root` that git does not ignore."""
    return records(root, "ls-files", "--others", "--exclude-standard")


def blob_texts(root: Path, blobs: Sequence[str]) -> dict[str, str]:
    """A blob that a partial clone lacks is left out."""
    stream = (git(root, "cat-file", "--batch", given="\n".join(blobs).encode()) if blobs else None) or b""
    texts, position = {}, 0
    while position < len(stream):
        start = stream.index(b"\n", position) + 1
        blob, *_, size = stream[position:start].split()
        position = start
        if size.isdigit():
            position += int(size) + 1
            texts[blob.decode()] = stream[start : position - 1].decode(errors="replace")
    return texts
