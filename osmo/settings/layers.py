"""Merge settings in order of precedence: column, node, folder, command line, settings files, vars."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from osmo.errors import OsmoError, suggestion
from osmo.files import FileTree, read_text, relative_path
from osmo.progress import Warn
from osmo.settings import places
from osmo.settings.declarations import OtherProject, Settings
from osmo.settings.places import OSMOSIS_KEYS, OWN_KEY, Given, may_hold_settings, osmosis_settings, own_settings
from osmo.yaml_edit.reading import load

SETTINGS_FILES = ("osmo.yml", "osmo.yaml", "dbt-osmosis.yml")
_ROUTING_KEYS = ("models", "seeds", "_blacklist")
_KEYS = ("title", "out", "projects", "layers", "links")


def project_settings(tree: FileTree, variables: Mapping[str, Any], flags: Given, warn: Warn) -> Settings:
    given = osmosis_settings(variables, "vars", "project", bare=True)
    # Projects often use these two names for vars of their own.
    given.pop("sources", None)
    given.pop("formatter", None)
    for key in reversed(OSMOSIS_KEYS):
        given |= _osmosis_section(variables.get(key), f"vars: {key}", warn)
    for name in reversed(SETTINGS_FILES):
        if tree.stamp(name):
            data = load(tree.text(name), name)
            if "osmosis" in name:
                given |= _osmosis_section(data, name, warn)
            else:
                given |= own_settings(data, name, "project")
    return replace(Settings(), **given | flags)


def node_settings(
    base: Settings, config: Mapping[str, Any], metas: Iterable[Mapping[str, Any]], where: str, warn: Warn
) -> Settings:
    """Merge a node's settings. `metas` go from outermost folder to node, since dbt keeps only the last `osmo` key."""
    *outer, own = metas
    given: Given = {}
    for place, bare in (*((meta, True) for meta in outer), (config, False), (own, True)):
        if not may_hold_settings(place):
            continue
        given |= osmosis_settings(place, where, "node", bare=bare)
        # For the path template only, dbt-osmosis gives the config precedence over the node's own meta.
        if templates := _templates(place):
            given["path"] = (_templates(config) or templates)[0]
        if bare:
            given |= _merged(own_settings(place.get(OWN_KEY), where, "node"), given.get("skip_rules", base.skip_rules))
        for notice in places.misspelt_options(place, "dbt-osmosis options"):
            warn(notice)
    return replace(base, **given) if given else base


def column_settings(base: Settings, meta: Mapping[str, Any], where: str, warn: Warn) -> Settings:
    if not may_hold_settings(meta):
        return base
    for notice in places.misspelt_options(meta, where):
        warn(notice)
    given = osmosis_settings(meta, where, "column", bare=True) | own_settings(meta.get(OWN_KEY), where, "column")
    return replace(base, **_merged(given, base.skip_rules)) if given else base


def _merged(given: Given, skipped: tuple[str, ...]) -> Given:
    """Add to the rules that an outer level skips, instead of replacing them."""
    return given | {"skip_rules": (*skipped, *given["skip_rules"])} if "skip_rules" in given else given


def _templates(place: Mapping[str, Any]) -> list[str]:
    return [place[key] for key in OSMOSIS_KEYS if isinstance(place.get(key), str)]


def _osmosis_section(section: object, where: str, warn: Warn) -> Given:
    if not isinstance(section, dict):
        return {}
    for notice in places.misspellings(section, where, _ROUTING_KEYS):
        warn(notice)
    as_options = osmosis_settings({"dbt-osmosis-options": section}, where, "project", bare=True)
    return as_options | osmosis_settings(section, where, "project", bare=True)


def with_multidocs(settings: Settings, path: Path, warn: Warn) -> Settings:
    name = relative_path(path)
    # JSON may be indented with tabs, which YAML does not allow.
    text = read_text(path, name)
    data = load(text.expandtabs(2) if path.suffix.lower() == ".json" else text, name) or {}
    if not isinstance(data, dict):
        raise OsmoError(f"{name}:1: the config must be a mapping with keys such as 'projects' and 'links'.")
    for key in (key for key in data if key not in _KEYS):
        warn(f"{name}: '{key}' is not a setting and has no effect.{suggestion(str(key), _KEYS)}")
    given = own_settings({key: data[key] for key in _KEYS if data.get(key) is not None}, name, "project")
    others = (OtherProject(other) if isinstance(other, str) else other for other in given.get("projects", ()))
    given["projects"] = (*settings.projects, *(replace(other, path=str(path.parent / other.path)) for other in others))
    given["links"] = (*settings.links, *given.get("links", ()))
    if "out" in given:
        # In a multidocs config, `out` names an HTML page. osmo writes its site to that page's folder.
        page = path.parent / given["out"]
        given["out"] = str(page.parent if page.suffix == ".html" else page)
    return replace(settings, **given)
