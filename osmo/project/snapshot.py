"""Everything that a project's results depend on, taken at one moment."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePath
from typing import Any

from msgspec import Struct

from osmo.cache import Cache, digest
from osmo.errors import OsmoError
from osmo.files import Stamp
from osmo.project.config import DbtOptions, ProjectConfig, mapping, with_env_vars
from osmo.project.history import History
from osmo.project.listing import Listing
from osmo.settings.declarations import Settings
from osmo.yaml_edit.reading import load

_ENV_VAR = re.compile(rb"""env_var\(\s*\\?['"]+(\w+)""")
_SHELL_STATE = ("_", "OLDPWD", "PWD", "SHLVL")
# The names that adapters accept for these fields.
_SPELLINGS = {"database": ("database", "dbname", "project", "catalog"), "schema": ("schema", "dataset")}


@dataclass(frozen=True, eq=False)
class Snapshot:
    listing: Listing
    settings: Settings = field(default_factory=Settings)
    options: DbtOptions = field(default_factory=DbtOptions)
    history: History = field(default_factory=History)
    # The content of profiles.yml.
    profiles: bytes = b""
    environment: Mapping[str, str] = field(default_factory=dict)
    # What dbt 1.12 and later add to the environment from a `.env` file.
    dotenv: Mapping[str, str] = field(default_factory=dict)
    # The stamps of the other inputs: dbt's artifacts, the data dictionary, osmo's state and installed packages.
    stamps: Mapping[str, Stamp] = field(default_factory=dict)

    @property
    def config(self) -> ProjectConfig:
        return self.listing.config

    @cached_property
    def variables(self) -> dict[str, str]:
        return {**self.dotenv, **self.environment}

    @cached_property
    def key(self) -> str:
        """Return a digest of all inputs except the git commits, which take longer to look up."""
        variables = sorted(item for item in self.variables.items() if item[0] not in _SHELL_STATE)
        return digest(self.listing.files, self.settings, self.options, self.profiles, variables, self.stamps)


class Fingerprint(Struct, frozen=True):
    """Digests of the parts of a snapshot that dbt's work depends on, apart from each model's own SQL."""

    # The project files, the profile, the target, vars and the environment, on which any model's SQL may depend.
    settings: str = ""
    # Macros, the list of models, and what the YAML configures.
    nodes: str = ""
    # Tests, exposures and the like.
    details: str = ""


class FileDigest(Struct, frozen=True, array_like=True, gc=False):
    stamp: Stamp
    digest: str
    # The environment variables that the file names.
    variables: tuple[str, ...]


def file_digests(listing: Listing, cache: Cache) -> dict[str, FileDigest]:
    """Return a digest of each file except the seeds. Only files whose stamps have changed are read."""
    table = cache.table("files", dict[str, FileDigest])
    known, digests = table.get("all") or {}, {}
    for path, file in listing.files.items():
        if (found := known.get(path)) and found.stamp == file.stamp:
            digests[path] = found
        elif file.role != "seed":
            body = listing.tree.read(path)
            digests[path] = FileDigest(file.stamp, digest(body), variable_names(body))
    return known if digests == known else table.put("all", "", digests)


def variable_names(body: bytes) -> tuple[str, ...]:
    return tuple(sorted({name.decode() for name in _ENV_VAR.findall(body)}))


def read_target(snapshot: Snapshot) -> dict[str, Any]:
    """Return the target's name, database and schema, where profiles.yml gives them literally or through `env_var`."""
    try:
        profiles = mapping(load(snapshot.profiles.decode(errors="replace"), "profiles.yml"))
    except OsmoError:
        return {}
    options = snapshot.options
    profile_name = options.choices[0] or with_env_vars(snapshot.config.data.get("profile"))
    profile = mapping(profiles.get(profile_name))
    name = options.choices[1] or with_env_vars(profile.get("target", "default"))
    output = mapping(mapping(profile.get("outputs")).get(name))
    if not output:
        return {}
    fields = {"name": name, "target_name": name, "profile_name": profile_name}
    path = with_env_vars(output.get("path", ":memory:"))
    if output.get("type") == "duckdb" and "{" not in path and ":" not in path[2:-1]:
        fields |= {"schema": "main", "database": PurePath(path).stem.strip(":")}
    for key, spellings in _SPELLINGS.items():
        for spelling in (spelling for spelling in spellings if spelling in output):
            fields[key] = fields[spelling] = with_env_vars(output[spelling])
    return {key: value for key, value in fields.items() if "{" not in value}
