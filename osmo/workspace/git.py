"""Run git commands. If git is missing or a command fails, its result is empty, unless git distrusts the folder."""

import os
import shlex
import subprocess
from collections.abc import Sequence
from pathlib import Path

from osmo.errors import OsmoError
from osmo.files import repository_root


def git(root: Path, *arguments: str, given: bytes | None = None) -> bytes | None:
    # A partial clone would otherwise fetch each old file from the remote, one at a time.
    environment = os.environ | {"GIT_NO_LAZY_FETCH": "1", "GIT_OPTIONAL_LOCKS": "0", "GIT_TERMINAL_PROMPT": "0"}
    if "GIT_DIR" in environment and "GIT_WORK_TREE" not in environment:
        # Git sets these for a hook, and they are relative to the top of the hook's repository.
        environment = {name: value for name, value in environment.items() if name not in ("GIT_DIR", "GIT_INDEX_FILE")}
    try:
        done = subprocess.run(
            ["git", *arguments], cwd=root, input=given, capture_output=True, env=environment, check=False
        )
    except OSError:
        return None
    if done.returncode and b"safe.directory" in done.stderr:
        top = repository_root(root) or root
        raise OsmoError(
            f"git refuses to read {top}, because another user owns it. "
            f"If you trust it, run: git config --global --add safe.directory {shlex.quote(top.as_posix())}"
        )
    return None if done.returncode else done.stdout


def records(root: Path, command: str, *arguments: str) -> list[str]:
    """Run a command with -z and return its records, so that no path is quoted whatever its characters."""
    return [record for record in os.fsdecode(git(root, command, "-z", *arguments) or b"").split("\0") if record]


def answer(root: Path, *arguments: str) -> str:
    return os.fsdecode(git(root, *arguments) or b"").strip()


def can_read(top: Path) -> bool:
    return bool(answer(top, "rev-parse", "--git-dir"))


def untracked_files(root: Path) -> list[str]:
    return records(root, "ls-files", "--others", "--exclude-standard")


def blob_texts(root: Path, blobs: Sequence[str]) -> dict[str, str]:
    """Return the text of each blob, leaving out those that a partial clone lacks."""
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


_DEEPEN = (
    "This clone is shallow. Run `git fetch --unshallow`, or check out with `fetch-depth: 0` (GitHub) "
    "or `GIT_DEPTH: 0` (GitLab)."
)
_USUAL_NAMES = ("main", "master", "trunk")


def base_commit(top: Path, ref: str) -> str:
    """Return the merge base with `ref` or the default branch, or else HEAD. It is empty before the first commit."""
    if ref:
        return merge_base(top, ref)
    default = _default_branch(top)
    return (default and answer(top, "merge-base", "HEAD", default)) or answer(
        top, "rev-parse", "--verify", "-q", "HEAD"
    )


def merge_base(top: Path, ref: str) -> str:
    """Also try `origin/<ref>`, because a CI checkout often has `origin/main` and no `main`."""
    commits = (
        answer(top, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}")
        for name in (ref, f"origin/{ref}")
    )
    commit = next(filter(None, commits), "")
    if found := commit and answer(top, "merge-base", "HEAD", commit):
        return found
    is_shallow = answer(top, "rev-parse", "--is-shallow-repository") == "true"
    if not commit:
        raise OsmoError(f"--base: git cannot find '{ref}'. {_DEEPEN if is_shallow else 'Fetch it, or check the name.'}")
    raise OsmoError(f"--base: HEAD and '{ref}' share no commit. {_DEEPEN if is_shallow else 'Name another base.'}")


def _default_branch(top: Path) -> str:
    """Prefer remote branches to local ones, `origin` to other remotes, and a remote's HEAD to the usual names."""
    patterns = [
        *(f"refs/remotes/*/{name}" for name in ("HEAD", *_USUAL_NAMES)),
        *(f"refs/heads/{n}" for n in _USUAL_NAMES),
    ]

    def preference(ref: str) -> tuple[bool, bool, int]:
        _, kind, *parts = ref.split("/")
        return kind == "heads", parts[0] != "origin", ("HEAD", *_USUAL_NAMES).index(parts[-1])

    refs = answer(top, "for-each-ref", "--format=%(refname)", *patterns).split()
    # A pattern also matches the branches below it, such as `main/fix`.
    return min(
        (ref for ref in refs if ref.endswith(("/HEAD", *(f"/{n}" for n in _USUAL_NAMES)))), key=preference, default=""
    )
