"""Take over the settings of a dbt-multidocs config file."""

import os
from pathlib import Path

from msgspec.structs import replace

from osmo.errors import OsmoError, suggestion
from osmo.files import read_text
from osmo.progress import Progress
from osmo.settings.declarations import OtherProject, Settings
from osmo.settings.places import own_settings
from osmo.yaml_edit.reading import load

_KEYS = ("title", "out", "projects", "layers", "links")


def with_multidocs(settings: Settings, path: Path, progress: Progress) -> Settings:
    name = os.path.relpath(path)
    # JSON may be indented with tabs, which YAML does not allow.
    text = read_text(path, name)
    data = load(text.expandtabs(2) if path.suffix.lower() == ".json" else text, name) or {}
    if not isinstance(data, dict):
        raise OsmoError(f"{name}:1: the config must be a mapping with keys such as 'projects' and 'links'.")
    for key in (key for key in data if key not in _KEYS):
        progress.notice(f"{name}: '{key}' is not a setting and has no effect.{suggestion(str(key), _KEYS)}")
    given = own_settings({key: data[key] for key in _KEYS if data.get(key) is not None}, name, "project")
    others = (OtherProject(other) if isinstance(other, str) else other for other in given.get("projects", ()))
    given["projects"] = (*settings.projects, *(replace(other, path=str(path.parent / other.path)) for other in others))
    given["links"] = (*settings.links, *given.get("links", ()))
    if "out" in given:
        # There it names a page; osmo's site is the folder around it.
        page = path.parent / given["out"]
        given["out"] = str(page.parent if page.suffix == ".html" else page)
    return replace(settings, **given)
