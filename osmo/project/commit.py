"""The files of a commit in the making, and the projects that they concern."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from msgspec import Struct

from osmo.progress import Progress
from osmo.project import git
from osmo.project.config import PROJECT_FILE, ProjectConfig, nearest_root, read_config
from osmo.project.listing import CONFIG_FILES
from osmo.project.neighbours import find_other_projects
from osmo.project.scope import Scope
from osmo.settings.declarations import Settings
from osmo.settings.layers import FILES, project_settings


class Commit(Struct, frozen=True):
    top: Path
    # Added, edited and deleted, as real paths.
    changed: frozenset[Path]

    def untracked(self, root: Path) -> set[Path]:
        """Work in progress below a folder, which the commit does not hold."""
        return {root / name for name in git.untracked_files(root)} - self.changed


def read_commit(paths: Iterable[str]) -> Commit:
    top = git.repository_root(Path.cwd()) or Path.cwd()
    span = os.environ.get("PRE_COMMIT_FROM_REF"), os.environ.get("PRE_COMMIT_TO_REF")
    against = f"{span[0]}...{span[1]}" if all(span) else "--cached"
    deleted = (
        top / name for name in git.records(top, "diff", "--name-only", "--no-renames", "--diff-filter=D", against)
    )
    return Commit(top, frozenset((*(Path(path).parent.resolve() / Path(path).name for path in paths), *deleted)))


def concerned_roots(commit: Commit, scope: Scope, progress: Progress) -> list[Path]:
    """The projects of this repository that read a changed file: their own, a local package's or a neighbour's."""
    roots = {root for folder in {path.parent for path in commit.changed} if (root := nearest_root(folder))}
    if roots or any(path.suffix in (".csv", ".json") for path in commit.changed):
        tracked = git.records(commit.top, "ls-files", "--", f":(glob)**/{PROJECT_FILE}")
        roots |= {(commit.top / name).parent for name in tracked if (commit.top / name).is_file()}
    folders = {root: read_config(root) for root in sorted(roots)}
    concerned = []
    for root, folder in folders.items():
        is_installed = any(root.parent == other.root / other.packages_path for other in folders.values())
        # dbt cannot run a package by itself.
        if is_installed or "profile" not in folder.data or scope.project_dir not in (None, root):
            continue
        settings = project_settings(root, folder.vars, scope.flags, progress)
        read = (folder, *(read_config(other) for other in _roots_read(folder, scope, settings)))
        is_read = any(reads(one, path) for path in commit.changed for one in read)
        if is_read or (settings.dictionary and (root / settings.dictionary).resolve() in commit.changed):
            concerned.append(root)
    return concerned


def reads(folder: ProjectConfig, path: Path) -> bool:
    if not path.is_relative_to(folder.root):
        return False
    own = path.relative_to(folder.root).as_posix()
    return is_setting_file(own) or folder.holds(own)


def is_setting_file(path: str) -> bool:
    return path in (*CONFIG_FILES, *FILES)


def _roots_read(folder: ProjectConfig, scope: Scope, settings: Settings) -> Iterator[Path]:
    yield from (link.resolve() for link in (folder.root / folder.packages_path).glob("*") if link.is_symlink())
    yield from (other.root for other in find_other_projects(scope, settings, folder.root))
