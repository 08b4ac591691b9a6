"""Describe a dbt column once, and propagate its description, tags and meta along column-level lineage.

with osmo.open("path/to/project") as workspace:
    print(workspace.explain("orders.customer_id").description)
    workspace.apply(workspace.plan())
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from osmo.errors import OsmoError as OsmoError
from osmo.progress import Progress as Progress

if TYPE_CHECKING:
    from osmo.checks.findings import CheckResult as CheckResult
    from osmo.graph.selection import Selection as Selection
    from osmo.plan.result import Plan as Plan
    from osmo.plan.result import Steps as Steps
    from osmo.queries.explain import Explanation as Explanation
    from osmo.queries.impact import Impact as Impact
    from osmo.queries.lineage import LineageResult as LineageResult
    from osmo.rename.result import Rename as Rename
    from osmo.workspace.workspace import Workspace as Workspace

# The names above are imported on first use, so that a command loads only the code that it runs.
_MODULES = (
    "workspace.workspace",
    "checks.findings",
    "queries.explain",
    "queries.impact",
    "queries.lineage",
    "rename.result",
)
_NAMES = ("CheckResult", "Explanation", "Impact", "LineageResult", "Plan", "Rename", "Selection", "Steps", "Workspace")
_Path = str | PathLike[str]


def open(
    project_dir: _Path | None = None,
    *,
    offline: bool = True,
    profiles_dir: _Path | None = None,
    profile: str | None = None,
    target: str | None = None,
    vars: Mapping[str, Any] | None = None,
    manifest: _Path | None = None,
    catalog: _Path | None = None,
    projects: Sequence[_Path] = (),
    search_roots: Sequence[_Path] = (),
    settings: Mapping[str, Any] | None = None,
    progress: Progress | None = None,
) -> Workspace:
    """Open a dbt project. Each argument works like the flag of the same name; `settings` takes osmo.yml's keys."""
    from msgspec.structs import replace

    from osmo.project.config import DbtOptions
    from osmo.settings.places import own_settings
    from osmo.workspace.discovery import Options
    from osmo.workspace.workspace import Workspace

    def resolved(path: _Path | None) -> Path | None:
        return None if path is None else Path(path).resolve()

    paths = {"profiles_dir": resolved(profiles_dir), "manifest": resolved(manifest), "catalog": resolved(catalog)}
    dbt = replace(DbtOptions(profile=profile, target=target, vars=dict(vars or {}), offline=offline), **paths)
    others, roots = (tuple(Path(path).resolve() for path in given) for given in (projects, search_roots))
    given = own_settings(dict(settings or {}), "settings", "project")
    return Workspace(Options(resolved(project_dir), dbt, given, others, roots), progress)


def __getattr__(name: str) -> Any:
    if name not in _NAMES:
        raise AttributeError(f"module 'osmo' has no attribute '{name}'")
    return next(getattr(module, name) for path in _MODULES if hasattr(module := import_module(f"osmo.{path}"), name))
