"""The files that dbt reads, found as dbt finds them."""

import os
import re
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from osmo import cache
from osmo.cache import Cache
from osmo.errors import OsmoError
from osmo.files import read_bytes, read_text
from osmo.project.config import PROJECT_FILE, ProjectConfig, read_config

Role = Literal["model", "seed", "schema", "docs", "code", "config"]
CONFIG_FILES = (PROJECT_FILE, "packages.yml", "dependencies.yml", "vars.yml", "catalogs.yml", ".dbtignore")
_ROLES: dict[str, Role] = {"yml": "schema", "yaml": "schema", "md": "docs", "csv": "seed", "sql": "code", "py": "code"}
_JINJA_ENDINGS = (".j2", ".jinja", ".jinja2")
_ENV_VAR = re.compile(rb"""env_var\(\s*\\?['"]+(\w+)""")


class Listed(Struct, frozen=True, array_like=True, gc=False):
    package: str
    role: Role
    stamp: tuple[int, ...]


class Content(Struct, frozen=True, array_like=True, gc=False):
    stamp: tuple[int, ...]
    digest: str
    variables: tuple[str, ...]


class Listing(Struct, frozen=True):
    root: Path
    # By path from the root, with forward slashes.
    files: dict[str, Listed]
    # The folder of each package, as a prefix for its paths. The root project's is empty.
    prefixes: dict[str, str]
    packages: dict[str, ProjectConfig]
    # Texts that stand in for the files on disk.
    texts: Mapping[str, str] = {}

    def having(self, *roles: Role) -> list[str]:
        return [path for path, file in self.files.items() if file.role in roles]

    def text(self, path: str) -> str:
        return self.texts[path] if path in self.texts else read_text(self.root / path, path)

    def package_of(self, path: str) -> str:
        owners = (name for name, prefix in self.prefixes.items() if path.startswith(prefix))
        return max(owners, key=lambda name: len(self.prefixes[name]))

    def role_of(self, path: str) -> Role | None:
        """What a file at this path is to dbt, whether or not there is one."""
        package = self.package_of(path)
        folder, own_path = self.packages[package], path.removeprefix(self.prefixes[package])
        if own_path in CONFIG_FILES:
            return "config"
        role = _role(own_path, _tops(folder.paths("model")))
        is_inside = own_path.startswith(_tops(folder.docs_paths if role == "docs" else folder.resource_paths))
        return (
            role
            if is_inside and _is_input(own_path, _ignored(folder.root, cache.stamp(folder.root / ".dbtignore")))
            else None
        )

    def with_texts(self, texts: Mapping[str, str | None]) -> "Listing":
        """The same project with other texts for some files. None is no file."""
        files = {path: file for path, file in self.files.items() if texts.get(path, "") is not None}
        for path, text in texts.items():
            if text is not None and path not in files and (role := self.role_of(path)):
                files[path] = Listed(self.package_of(path), role, ())
        return replace(self, files=files, texts={path: text for path, text in texts.items() if text is not None})

    def would_read(self, path: str) -> bool:
        """Whether dbt would find a new file of the root project there."""
        folder = next(iter(self.packages.values()))
        inside = folder.holds(path)
        return inside and _is_input(path, _ignored(self.root, cache.stamp(self.root / ".dbtignore")))


def list_inputs(folder: ProjectConfig) -> Listing:
    packages = {"": folder} if folder.data else {}
    for installed in sorted((folder.root / folder.packages_path).glob(f"*/{PROJECT_FILE}")):
        packages[f"{folder.packages_path}/{installed.parent.name}/"] = read_config(installed.parent)
    files = {
        prefix + path: Listed(package.name, role, stamp)
        for prefix, package in packages.items()
        for path, role in _package_files(package)
        if (stamp := cache.stamp(f"{package.root}/{path}"))
    }
    prefixes = {package.name: prefix for prefix, package in packages.items()}
    return Listing(folder.root, files, prefixes, {package.name: package for package in packages.values()})


def read_contents(listing: Listing, store: Cache) -> dict[str, Content]:
    """A digest of each file but the seeds, and the environment variables it names. Only changed files are read."""
    known = store.load("contents", dict[str, Content]) or {}
    contents = {}
    for path, file in listing.files.items():
        if file.role != "seed":
            content = known.get(path)
            contents[path] = content if content and content.stamp == file.stamp else _content(listing.root, path, file)
    if contents != known:
        store.store("contents", contents)
    return contents


def variable_names(body: bytes) -> tuple[str, ...]:
    return tuple(sorted({name.decode() for name in _ENV_VAR.findall(body)}))


def _content(root: Path, path: str, file: Listed) -> Content:
    body = read_bytes(root / path, path)
    return Content(file.stamp, cache.digest(body), variable_names(body))


def _package_files(package: ProjectConfig) -> Iterator[tuple[str, Role]]:
    for name in CONFIG_FILES:
        yield name, "config"
    tops = dict.fromkeys(package.resource_paths, frozenset(_ROLES.values()) - {"docs"})
    tops |= {top: tops.get(top, frozenset()) | {"docs"} for top in package.docs_paths}
    ignored = _ignored(package.root, cache.stamp(package.root / ".dbtignore"))
    models = _tops(package.paths("model"))
    not_input = {".git", cache.FOLDER}
    for top, roles in tops.items():
        for place, folders, names in os.walk(package.root / top):
            relative = os.path.relpath(place, package.root).replace(os.sep, "/")
            # A project may name its own root as a resource path.
            skipped = not_input | {package.packages_path, package.target.name} if relative == "." else not_input
            folders[:] = sorted(set(folders) - skipped)
            for name in sorted(names):
                path = f"{relative}/{name}".removeprefix("./")
                role = _role(path, models)
                if role and (role in roles or (role == "model" and "code" in roles)) and _is_input(path, ignored):
                    yield path, role


def _tops(folders: list[str]) -> tuple[str, ...]:
    return tuple("" if folder == "." else f"{folder}/" for folder in folders)


def _role(path: str, models: tuple[str, ...]) -> Role | None:
    ending = path.rpartition(".")[2].lower()
    if ending == "sql" and path.startswith(models):
        return "model"
    return "code" if path.endswith(_JINJA_ENDINGS) else _ROLES.get(ending)


def _is_input(path: str, ignored: Callable[[str], bool]) -> bool:
    return path.rpartition("/")[2][0] not in ".#~" and path not in CONFIG_FILES and not ignored(path)


@lru_cache
def _ignored(root: Path, stamp: tuple[int, ...]) -> Callable[[str], bool]:
    if not stamp:
        return lambda path: False
    from pathspec import GitIgnoreSpec

    try:
        return GitIgnoreSpec.from_lines(read_text(root / ".dbtignore").splitlines()).match_file
    except (ValueError, re.error) as error:
        raise OsmoError(f"{os.path.relpath(root / '.dbtignore')}: {error}. Correct that line.") from None
