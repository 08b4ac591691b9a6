"""Throw-away copies of a project, and their git history."""

import shutil
from pathlib import Path

from benchmarks.commands import run

UNTRACKED = "target/\nlogs/\ndbt_packages/\n*.duckdb\n*.duckdb.wal\n.user.yml\n"
_GIT_SETTINGS = (
    "user.name=benchmark",
    "user.email=benchmark@example.com",
    "commit.gpgsign=false",
    "core.hooksPath=/dev/null",
    "gc.auto=0",
    "maintenance.auto=false",
)


def copy_project(original: Path, copy: Path) -> Path:
    """Modification times are kept, since they decide whether artifacts count as fresh. osmo's cache is left out."""
    original = original.resolve()
    # A worktree's .git is a file, through which a commit would reach the original repository.
    shared_git = () if (original / ".git").is_dir() and not (original / ".git").is_symlink() else (".git",)
    ignore = shutil.ignore_patterns(".osmo_cache", ".venv", *shared_git)
    shutil.copytree(original, copy, symlinks=True, ignore=ignore)
    for link in [path for path in copy.rglob("*") if path.is_symlink()]:
        target = (original / link.relative_to(copy)).resolve()
        link.unlink()
        if target.is_relative_to(original):
            link.symlink_to(copy / target.relative_to(original))
        elif original.is_relative_to(target) or not target.exists():
            # A local package that holds this project cannot be copied into it, and packages are only read.
            link.symlink_to(target)
        elif target.is_dir():
            copy_project(target, link)
        else:
            shutil.copy2(target, link)
    return copy


def commit(folder: Path, message: str) -> None:
    """Commit everything, to a new repository if the folder has none."""
    git = ("git", *(part for setting in _GIT_SETTINGS for part in ("-c", setting)))
    if not (folder / ".git").exists():
        run(folder, *git, "init", "--quiet")
        (folder / ".git/info").mkdir(exist_ok=True)
        (folder / ".git/info/exclude").write_text(UNTRACKED)
    run(folder, *git, "add", "--all")
    run(folder, *git, "commit", "--quiet", "--allow-empty", "--message", message)
