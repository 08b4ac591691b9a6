"""The target that dbt would use, read from profiles.yml without dbt."""

from pathlib import PurePath
from typing import Any

from osmo.errors import OsmoError
from osmo.project.config import DbtOptions, ProjectConfig, filled, mapping, read_profiles
from osmo.yaml_edit.reading import load

# The names that adapters accept for these fields.
_SPELLINGS = {"database": ("database", "dbname", "project", "catalog"), "schema": ("schema", "dataset")}


def read_target(folder: ProjectConfig, options: DbtOptions) -> dict[str, Any]:
    """Its name, database and schema, as far as the file spells them out or takes them from the environment."""
    try:
        profiles = mapping(load(read_profiles(folder.root, options).decode(errors="replace"), "profiles.yml"))
    except OsmoError:
        return {}
    profile_name = options.choices[0] or filled(folder.data.get("profile"))
    profile = mapping(profiles.get(profile_name))
    name = options.choices[1] or filled(profile.get("target", "default"))
    output = mapping(mapping(profile.get("outputs")).get(name))
    if not output:
        return {}
    fields = {"name": name, "target_name": name, "profile_name": profile_name}
    path = filled(output.get("path", ":memory:"))
    if output.get("type") == "duckdb" and "{" not in path and ":" not in path[2:-1]:
        fields |= {"schema": "main", "database": PurePath(path).stem.strip(":")}
    for field, spellings in _SPELLINGS.items():
        for spelling in (spelling for spelling in spellings if spelling in output):
            fields[field] = fields[spelling] = filled(output[spelling])
    return {field: value for field, value in fields.items() if "{" not in value}
