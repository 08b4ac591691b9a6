"""Load the projects as they were at the base commit, by the same steps as the work tree."""

from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from msgspec import structs

from osmo.cache import digest
from osmo.errors import OsmoError
from osmo.files import repository_root
from osmo.progress import ignore
from osmo.project.config import PROJECT_FILE, read_config
from osmo.project.former import former_project
from osmo.project.history import History
from osmo.project.listing import list_files
from osmo.workspace import git
from osmo.workspace.git_history import GitHistory
from osmo.workspace.inputs import Inputs
from osmo.workspace.loader import ProjectLoader
from osmo.workspace.projects import Loaded, OpenProjects


def base_of(inputs: Inputs) -> tuple[Path, str]:
    """Return the repository and the base commit. This is quick, so a wrong base is reported before dbt starts."""
    folder = inputs.home or Path.cwd()
    if (top := repository_root(folder)) and (commit := git.base_commit(top, inputs.settings.base)):
        return top, commit
    raise OsmoError(f"--base needs a git repository with a commit, and {folder} is not in one.")


def load_base(now: OpenProjects, stack: ExitStack, *, detailed: bool) -> OpenProjects | None:
    """Load the projects at the base with the current settings and catalogs. Return None if none existed then."""
    top, commit = base_of(now.inputs)
    loaded = []
    for one in now.loaded.values():
        is_here = one.project.config.data and repository_root(one.project.root) == top
        if not (texts := _changed_files(one, commit) if is_here else {}):
            loaded.append(one)
        elif texts.get(PROJECT_FILE, "") is not None:
            loaded.append(_load_former(one, texts, commit, now, stack, detailed))
    return OpenProjects(now.inputs, loaded, now.needs, now.progress) if loaded else None


def _changed_files(now: Loaded, commit: str) -> dict[str, str | None]:
    project, history = now.project, now.project.history
    if not isinstance(history, GitHistory) or history.commits[:1] != [commit]:
        history = GitHistory(project.listing, commit, project.dictionary_path, now.loader.cache, ignore)
    texts = history.changes(0)
    if history.is_partial or not history.steps:
        raise OsmoError("--base: this clone lacks some of the files at the base. Clone without --filter.")
    return texts


def _load_former(
    now: Loaded, texts: dict[str, str | None], commit: str, projects: OpenProjects, stack: ExitStack, detailed: bool
) -> Loaded:
    today, progress = now.project, projects.progress
    cache, options = (
        now.loader.cache.within("base", commit=commit),
        structs.replace(today.options, offline=True, catalog=None),
    )
    loader, project = ProjectLoader(today.snapshot, cache, None, progress), None
    try:
        if now.loader.dbt.available and not options.manifest:
            tree = today.listing.tree.with_texts(texts)
            snapshot = replace(
                today.snapshot, listing=list_files(tree, read_config(tree)), options=options, history=History()
            )
            loader = ProjectLoader(snapshot, cache, None, progress)
            stack.callback(loader.dbt.close)
            project = loader.load(detailed=detailed)
    except OsmoError as error:
        progress.notice(f"dbt cannot parse {today.name} at the base, so it is read from its files: {error}")
    loader.warehouse = now.loader.warehouse
    if project:
        return now._replace(project=project, loader=loader, compiler=loader.compiler(project))
    project = former_project(today, texts)
    if project.listing.packages != today.listing.packages:
        # Different vars may give different SQL, so nothing that was compiled for the work tree may be reused.
        project = replace(project, fingerprint=structs.replace(today.fingerprint, settings=digest(commit)))
    return now._replace(
        project=project, loader=loader, compiler=loader.compiler(project, failure="only dbt could compile it")
    )
