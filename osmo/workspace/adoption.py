"""Work out what each way to adopt osmo would write, and the files that set it up."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from msgspec.structs import replace

from osmo.errors import OsmoError
from osmo.files import read_text, relative_path, repository_root
from osmo.plan.result import FileChange
from osmo.progress import Progress
from osmo.project.config import PROJECT_FILE, find_root
from osmo.project.schemas import items
from osmo.settings.layers import SETTINGS_FILES
from osmo.workspace.discovery import Options
from osmo.workspace.workspace import Workspace
from osmo.workspace.writing import write
from osmo.yaml_edit.editor import edit
from osmo.yaml_edit.edits import Insert, Set
from osmo.yaml_edit.reading import load

CHOICES: tuple[dict[str, Any], ...] = (
    {"add_columns": "all"},
    {"add_columns": "described"},
    {"add_columns": "described", "upstream": True},
    {"add_columns": "described", "upstream": True, "doc_blocks": True},
)
_HOOKS = ".pre-commit-config.yaml"
_HOOK = {"id": "osmo", "name": "osmo", "entry": "osmo hook", "language": "system"}
_HOOK_OPTIONS = {"always_run": True, "require_serial": True, "verbose": True}
_WORKFLOW = ".github/workflows/osmo.yml"
_STEPS = """\
name: osmo
on: pull_request
permissions:
  contents: read
jobs:
  osmo:
    runs-on: ubuntu-latest
    env:
      BASE: origin/${{ github.base_ref }}
      OSMO_REPOSITORY: ${{ vars.OSMO_REPOSITORY }}
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: pip install dbt-core dbt-ADAPTER "git+$OSMO_REPOSITORY" && dbt deps
      - run: osmo yaml refactor --offline --dry-run --format markdown --base "$BASE" >> "$GITHUB_STEP_SUMMARY"
      - run: osmo check --base "$BASE" --format github
"""


class Outcome(NamedTuple):
    settings: Mapping[str, Any]
    files: int
    lines: int
    descriptions: int


def outcomes(options: Options, progress: Progress) -> Iterator[Outcome]:
    """`options` holds the settings that apply to every choice, such as `include`."""
    for choice in CHOICES:
        settings = {**options.settings, "upstream": False, "doc_blocks": False, **choice}
        with Workspace(replace(options, settings=settings), progress) as workspace:
            plan = workspace.plan()
        lines = sum(line[:1] in "+-" and line[:4] not in ("+++ ", "--- ") for line in plan.diff().splitlines())
        gained = sum(one.summary.documented_after - one.summary.documented_before for one in plan.projects)
        yield Outcome(choice, sum(len(one.files) for one in plan.projects), lines, gained)


def project_root(options: Options) -> Path:
    if root := find_root(options.project_dir):
        return root
    raise OsmoError(f"There is no {PROJECT_FILE} here. Run osmo init in a dbt project, or pass --project-dir.")


def set_up(options: Options, *, hook: bool, adapter: str, dry_run: bool) -> list[str]:
    """Write the settings, with `hook` the pre-commit entry, and with `adapter` the workflow. Say what happened."""
    root = project_root(options)
    top = repository_root(root) or root
    wanted = [(root, next((name for name in SETTINGS_FILES if (root / name).exists()), SETTINGS_FILES[0]))]
    wanted += [(top, _HOOKS)] * hook + [(top, _WORKFLOW)] * bool(adapter)
    changes, said = dict[Path, list[FileChange]](), []
    for folder, name in wanted:
        old = read_text(folder / name) if (folder / name).exists() else None
        new = _with_hook(old) if name == _HOOKS else old
        if new is None:
            new = _workflow(adapter, relative_path(root, top)) if name == _WORKFLOW else _settings(options.settings)
        verb = ("Would write" if dry_run else "Wrote") if old is None else "Would add to" if dry_run else "Added to"
        shown = relative_path(folder / name)
        said.append(f"{shown} is there already, and is left as it is." if new == old else f"{verb} {shown}.")
        changes.setdefault(folder, []).extend([FileChange(name, old, new)] * (new != old))
    if not dry_run:
        write({folder: files for folder, files in changes.items() if files})
    return said


def _settings(settings: Mapping[str, Any]) -> str:
    values = {"add_columns": "described", **settings}
    edits = [
        Set((key.replace("_", "-"),), list(value) if isinstance(value, tuple) else value)
        for key, value in values.items()
    ]
    return edit("", edits, SETTINGS_FILES[0])


def _with_hook(text: str | None) -> str:
    hooks = (hook for _, repo in items(load(text or "", _HOOKS), "repos") for _, hook in items(repo, "hooks"))
    if text and any(hook.get("id") in ("osmo", "osmo-check") for hook in hooks):
        return text
    return edit(text or "", [Insert(("repos",), {"repo": "local", "hooks": [_HOOK | _HOOK_OPTIONS]})], _HOOKS)


def _workflow(adapter: str, folder: str) -> str:
    text = _STEPS.replace("ADAPTER", adapter)
    place = Set(("jobs", "osmo", "defaults", "run", "working-directory"), folder, after=("runs-on",))
    return edit(text, [place] * (folder != "."), _WORKFLOW)
