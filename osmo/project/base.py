"""The base commit: where the current branch began."""

from pathlib import Path

from osmo.errors import OsmoError
from osmo.project.git import answer

_DEEPEN = (
    "This clone is shallow. Run `git fetch --unshallow`, or check out with `fetch-depth: 0` (GitHub) "
    "or `GIT_DEPTH: 0` (GitLab)."
)
_USUAL_NAMES = ("main", "master", "trunk")


def base_commit(top: Path, ref: str) -> str:
    """With no `ref`, the merge base with the default branch, or else HEAD. Empty if there is no commit yet."""
    if ref:
        return merge_base(top, ref)
    default = _default_branch(top)
    return (default and answer(top, "merge-base", "HEAD", default)) or answer(
        top, "rev-parse", "--verify", "-q", "HEAD"
    )


def merge_base(top: Path, ref: str) -> str:
    """A CI checkout often has `origin/main` and no `main`, so either will do."""
    commits = (
        answer(top, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}")
        for name in (ref, f"origin/{ref}")
    )
    commit = next(filter(None, commits), "")
    if found := commit and answer(top, "merge-base", "HEAD", commit):
        return found
    is_shallow = answer(top, "rev-parse", "--is-shallow-repository") == "true"
    if not commit:
        raise OsmoError(f"--base: git knows no '{ref}'. {_DEEPEN if is_shallow else 'Fetch it, or check the name.'}")
    raise OsmoError(f"--base: HEAD and '{ref}' share no commit. {_DEEPEN if is_shallow else 'Name another base.'}")


def _default_branch(top: Path) -> str:
    """A remote's own word comes first, then a usual name on a remote, then one here. `origin` is the first remote."""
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
