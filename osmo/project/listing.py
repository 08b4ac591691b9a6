"""List the files that dbt reads, by the same rules as dbt."""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from osmo import cache
from osmo.errors import OsmoError
from osmo.files import FileTree, Stamp, relative_path
from osmo.project.config import PROJECT_FILE, RESOURCE_KINDS, ProjectConfig, read_config
from osmo.settings.layers import SETTINGS_FILES

# "code" is any SQL or Python file except a SQL model: macros, snapshots, tests, analyses and Python models.
Role = Literal["model", "seed", "schema", "docs", "code", "config"]
CONFIG_FILES = (PROJECT_FILE, "packages.yml", "dependencies.yml", "vars.yml", "catalogs.yml", ".dbtignore")
_ROLES: dict[str, Role] = {"yml": "schema", "yaml": "schema", "md": "docs", "csv": "seed", "sql": "code", "py": "code"}
_JINJA_ENDINGS = (".j2", ".jinja", ".jinja2")


class ListedFile(Struct, frozen=True, array_like=True, gc=False):
    package: str
    role: Role
    stamp: Stamp


class Listing(Struct, frozen=True):
    tree: FileTree
    config: ProjectConfig
    # The keys are paths from the project root, with forward slashes.
    files: dict[str, ListedFile]
    # The folder of each package, as a prefix for its paths. The root project's is empty.
    prefixes: dict[str, str]
    packages: dict[str, ProjectConfig]

    def having(self, *roles: Role) -> list[str]:
        return [path for path, file in self.files.items() if file.role in roles]

    def in_folders(self, *kinds: str) -> list[str]:
        """Return the "code" files that lie below the paths of these kinds of resource, and of no other kind."""
        tops: dict[bool, list[str]] = {True: [], False: []}
        for name, package in self.packages.items():
            for kind in RESOURCE_KINDS:
                tops[kind in kinds] += [
                    f"{self.prefixes[name]}{top}/".removesuffix("./") for top in package.paths(kind)
                ]
        inside, outside = tuple(tops[True]), tuple(tops[False])
        return [path for path in self.having("code") if path.startswith(inside) and not path.startswith(outside)]

    def text(self, path: str) -> str:
        return self.tree.text(path)

    def package_of(self, path: str) -> str:
        owners = (name for name, prefix in self.prefixes.items() if path.startswith(prefix))
        return max(owners, key=lambda name: len(self.prefixes[name]))

    def role_of(self, path: str) -> Role | None:
        """Return the role that dbt would give to a file at this path, whether or not the file exists."""
        package = self.package_of(path)
        return _role_finder(self.packages[package])(path.removeprefix(self.prefixes[package]))

    def with_texts(self, texts: Mapping[str, str | None]) -> "Listing":
        """Return a copy with other texts for some files, without searching the disk again. None removes a file."""
        tree = self.tree.with_texts(texts)
        files = {path: file for path, file in self.files.items() if texts.get(path, "") is not None}
        for path, text in texts.items():
            if text is not None and (role := files[path].role if path in files else self.role_of(path)):
                files[path] = ListedFile(self.package_of(path), role, tree.stamp(path))
        return replace(self, tree=tree, files=files)


def list_files(tree: FileTree, config: ProjectConfig) -> Listing:
    packages = {"": config} if config.data else {}
    for folder in tree.folders_with(config.packages_path, PROJECT_FILE):
        packages[f"{folder}/"] = read_config(tree, f"{folder}/")
    files = {
        path: ListedFile(package.name, role, stamp)
        for prefix, package in packages.items()
        for path, role in _package_files(tree, prefix, package)
        if (stamp := tree.stamp(path))
    }
    prefixes = {package.name: prefix for prefix, package in packages.items()}
    return Listing(tree, config, files, prefixes, {package.name: package for package in packages.values()})


def is_settings_file(path: str) -> bool:
    return path in (*CONFIG_FILES, *SETTINGS_FILES)


def _package_files(tree: FileTree, prefix: str, package: ProjectConfig) -> Iterator[tuple[str, Role]]:
    yield from ((prefix + name, "config") for name in CONFIG_FILES)
    role_of = _role_finder(package)
    # A project may name its own root as a resource path.
    skipped = {prefix + folder for folder in (package.packages_path, package.target.name, cache.FOLDER)}
    for top in dict.fromkeys((*package.resource_paths, *package.docs_paths)):
        for path in tree.paths_below((prefix + top).removesuffix("/."), skipped):
            if role := role_of(path.removeprefix(prefix)):
                yield path, role


def _role_finder(package: ProjectConfig) -> Callable[[str], Role | None]:
    models, resources, docs = (
        tuple("" if folder == "." else f"{folder}/" for folder in folders)
        for folders in (package.paths("model"), package.resource_paths, package.docs_paths)
    )
    is_ignored = _ignore_rule(package.dbtignore, package.root)

    def role_of(path: str) -> Role | None:
        if path in CONFIG_FILES:
            return "config"
        ending = path.rpartition(".")[2].lower()
        role: Role | None = "code" if path.endswith(_JINJA_ENDINGS) else _ROLES.get(ending)
        if not role or not path.startswith(docs if role == "docs" else resources):
            return None
        if path.rpartition("/")[2][0] in ".#~" or is_ignored(path):
            return None
        return "model" if ending == "sql" and path.startswith(models) else role

    return role_of


@lru_cache
def _ignore_rule(dbtignore: str, root: Path) -> Callable[[str], bool]:
    if not dbtignore:
        return lambda path: False
    from pathspec import GitIgnoreSpec

    try:
        return GitIgnoreSpec.from_lines(dbtignore.splitlines()).match_file
    except (ValueError, re.error) as error:
        raise OsmoError(f"{relative_path(root / '.dbtignore')}: {error}. Correct that line.") from None
