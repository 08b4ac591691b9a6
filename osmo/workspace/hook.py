"""Find the projects that a commit's files affect and update their schema files, for the pre-commit hook."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from msgspec.structs import replace

from osmo.files import FileTree, repository_root
from osmo.plan.result import Plan
from osmo.progress import Progress, Warn
from osmo.project.config import PROJECT_FILE, ProjectConfig, nearest_root, project_vars, read_config
from osmo.project.listing import is_settings_file
from osmo.settings.declarations import Settings
from osmo.settings.layers import project_settings
from osmo.workspace import git
from osmo.workspace.discovery import Options, find_other_projects
from osmo.workspace.workspace import Workspace
from osmo.workspace.writing import apply_plan


def refactor_commit(paths: Iterable[str], options: Options, progress: Progress, *, write: bool) -> Plan:
    """Each project is read as if osmo ran in it, and one plan covers them all."""
    top = repository_root(Path.cwd()) or Path.cwd()
    changed = {Path(path).parent.resolve() / Path(path).name for path in paths} | _deleted(top)
    plans = []
    for root in _concerned_roots(top, changed, options, progress.notice):
        with Workspace(replace(options, project_dir=root), progress) as workspace:
            workspace.prepare(write=write)
            plans.append(workspace.plan_for_files(changed))
    broken = dict.fromkeys(line for plan in plans for line in plan.broken)
    plan = Plan([project for plan in plans for project in plan.projects], list(broken))
    if write:
        apply_plan(plan, progress.notice)
    return plan


def _deleted(top: Path) -> set[Path]:
    """Ask git for the deleted files, because pre-commit passes only the files that exist."""
    span = os.environ.get("PRE_COMMIT_FROM_REF"), os.environ.get("PRE_COMMIT_TO_REF")
    against = f"{span[0]}...{span[1]}" if all(span) else "--cached"
    return {top / name for name in git.records(top, "diff", "--name-only", "--no-renames", "--diff-filter=D", against)}


def _concerned_roots(top: Path, changed: set[Path], options: Options, warn: Warn) -> Iterator[Path]:
    """Yield the repository's projects that read a changed file of their own, a local package or another project."""
    roots = {root for folder in {path.parent for path in changed} if (root := nearest_root(folder))}
    if roots or any(path.suffix in (".csv", ".json") for path in changed):
        tracked = git.records(top, "ls-files", "--", f":(glob)**/{PROJECT_FILE}")
        roots |= {(top / name).parent for name in tracked if (top / name).is_file()}
    configs = {root: read_config(FileTree(root)) for root in sorted(roots)}
    linked = {link.resolve() for one in configs.values() for link in (one.root / one.packages_path).glob("*")}
    for root, config in configs.items():
        is_installed = any(root.parent == other.root / other.packages_path for other in configs.values())
        # dbt cannot run a package by itself. A project with no profile counts as one, unless the user names a profile.
        has_profile = "profile" in config.data or (options.dbt.choices[0] and root not in linked)
        if is_installed or not has_profile or options.project_dir not in (None, root):
            continue
        settings = project_settings(FileTree(root), project_vars(config, options.dbt), options.settings, warn)
        read = (config, *(read_config(FileTree(other)) for other in _roots_read(config, options, settings)))
        is_read = any(_reads(one, path) for path in changed for one in read)
        if is_read or (settings.dictionary and (root / settings.dictionary).resolve() in changed):
            yield root


def _reads(config: ProjectConfig, path: Path) -> bool:
    if not path.is_relative_to(config.root):
        return False
    own = path.relative_to(config.root).as_posix()
    return is_settings_file(own) or config.holds(own)


def _roots_read(config: ProjectConfig, options: Options, settings: Settings) -> Iterator[Path]:
    yield from (link.resolve() for link in (config.root / config.packages_path).glob("*") if link.is_symlink())
    yield from (other.root for other in find_other_projects(options, settings, config.root))
