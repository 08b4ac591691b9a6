"""Read a project's layout from dbt_project.yml, and hold the options for calling dbt."""

import os
import re
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

from msgspec import Struct, field

from osmo.errors import OsmoError
from osmo.files import FileTree, expanded, relative_path
from osmo.yaml_edit.reading import load

PROJECT_FILE = "dbt_project.yml"
_DEFAULT_PATHS = {
    "model": "models",
    "seed": "seeds",
    "snapshot": "snapshots",
    "macro": "macros",
    "analysis": "analyses",
    "test": "tests",
    "function": "functions",
}
RESOURCE_KINDS = tuple(_DEFAULT_PATHS)
_ENV_VAR = re.compile(r"""\{\{\s*env_var\(\s*['"](\w+)['"]\s*(?:,\s*['"](.*?)['"]\s*)?\)\s*\}\}""")


class DbtOptions(Struct, frozen=True, kw_only=True):
    """The user's options for dbt and the warehouse."""

    profiles_dir: Path | None = None
    profile: str | None = None
    target: str | None = None
    vars: dict[str, Any] = field(default_factory=dict)
    manifest: Path | None = None
    catalog: Path | None = None
    offline: bool = False

    @property
    def choices(self) -> tuple[str | None, str | None, dict[str, Any]]:
        """Return the profile, target and vars that were requested by flag or by dbt's environment variables."""
        return self.profile or dbt_variable("PROFILE"), self.target or dbt_variable("TARGET"), self.vars

    def artifacts(self, config: "ProjectConfig") -> Path:
        """Return the folder with the manifest, catalog and run results of the user's own dbt runs."""
        return self.manifest.parent if self.manifest else config.target


class ProjectConfig(Struct, frozen=True):
    root: Path
    # The content of dbt_project.yml. It is empty for a project that is known only by its artifacts.
    data: dict[str, Any]
    vars: dict[str, Any] = field(default_factory=dict)
    dbtignore: str = ""

    @property
    def name(self) -> str:
        return str(self.data.get("name", self.root.name))

    def paths(self, kind: str) -> list[str]:
        given = self.data.get(f"{kind}-paths", [_DEFAULT_PATHS[kind]] if kind in _DEFAULT_PATHS else [])
        return [_plain_path(path) for path in (given if isinstance(given, list) else [given])]

    @property
    def resource_paths(self) -> list[str]:
        return list(dict.fromkeys(path for kind in _DEFAULT_PATHS for path in self.paths(kind)))

    @property
    def docs_paths(self) -> list[str]:
        return self.paths("docs") if "docs-paths" in self.data else self.resource_paths

    @property
    def target(self) -> Path:
        return self.root / _plain_path(dbt_variable("TARGET_PATH") or self.data.get("target-path") or "target")

    @property
    def packages_path(self) -> str:
        return _plain_path(self.data.get("packages-install-path") or "dbt_packages")

    def own_path(self, path: str) -> str:
        """Normalize a path relative to the project root. An empty path stays empty."""
        return path and relative_path(self.root / path, self.root)

    def holds(self, path: str) -> bool:
        return any(top == "." or path.startswith(f"{top}/") for top in self.resource_paths)

    def metas(self, kind: str, fqn: tuple[str, ...]) -> list[dict[str, Any]]:
        """Return the `+meta` of each level of dbt_project.yml that applies to a node, outermost first."""
        level = mapping(self.data.get(f"{kind}s"))
        levels = [level]
        for part in fqn:
            levels.append(level := mapping(level.get(part)))
        return [meta for level in levels if (meta := mapping(level.get("+meta") or level.get("meta")))]


def mapping(value: object) -> dict[Any, Any]:
    return value if isinstance(value, dict) else {}


def package_vars(packages: Mapping[str, ProjectConfig], project: str, package: str) -> dict[str, Any]:
    """Return the vars that one package's Jinja sees. The root project's vars override the package's own."""
    own, root = (packages[name].vars if name in packages else {} for name in (package, project))
    return own | mapping(own.get(package)) | root | mapping(root.get(package))


def project_vars(config: ProjectConfig, options: DbtOptions) -> dict[str, Any]:
    return config.vars | mapping(config.vars.get(config.name)) | options.vars


def dbt_variable(name: str) -> str | None:
    return os.environ.get(f"DBT_ENGINE_{name}") or os.environ.get(f"DBT_{name}")


def read_config(tree: FileTree, prefix: str = "") -> ProjectConfig:
    """Read the project's config or, with `prefix`, the config of the package in that folder."""

    def read(name: str) -> tuple[str, str]:
        shown = relative_path(tree.root / prefix / name)
        return tree.text(prefix + name, shown) if tree.stamp(prefix + name) else "", shown

    data, more = _as_mapping(*read(PROJECT_FILE)), _as_mapping(*read("vars.yml"))
    variables = mapping(data.get("vars")) | mapping(more.get("vars"))
    return ProjectConfig(tree.root / prefix, data, variables, read(".dbtignore")[0])


def nearest_root(start: Path) -> Path | None:
    return next((folder for folder in (start, *start.parents) if (folder / PROJECT_FILE).is_file()), None)


def find_root(project_dir: Path | None) -> Path | None:
    """Return the root of the project that dbt would run on from the current folder."""
    named = project_dir or dbt_variable("PROJECT_DIR")
    if not named:
        return nearest_root(Path.cwd())
    root = expanded(named).resolve()
    if not (root / PROJECT_FILE).is_file():
        raise OsmoError(f"{named} has no {PROJECT_FILE}. Point --project-dir at the root of a dbt project.")
    return root


def profiles_dir(root: Path, options: DbtOptions) -> Path:
    if named := options.profiles_dir or dbt_variable("PROFILES_DIR"):
        return expanded(named).resolve()
    here = Path.cwd()
    # When osmo runs from inside another project, prefer this project's profiles.yml to that one's.
    places = (root, here) if nearest_root(here) not in (None, root) else (here, root)
    return next((place for place in places if (place / "profiles.yml").is_file()), Path.home() / ".dbt")


@lru_cache
def _as_mapping(text: str, name: str) -> dict[str, Any]:
    data = load(text, name) if text else None
    if data is not None and not isinstance(data, dict):
        raise OsmoError(f"{name}:1: the file must hold a mapping of keys to values.")
    return data or {}


def with_env_vars(value: object) -> str:
    """Replace simple `env_var` calls with their values, and leave other Jinja unchanged."""
    return _ENV_VAR.sub(lambda call: os.environ.get(call[1], call[2] or ""), str(value))


def _plain_path(path: object) -> str:
    return Path(os.path.normpath(with_env_vars(path))).as_posix()
