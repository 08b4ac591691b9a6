"""Stack the places that give settings: column, node, folder, command line, files, vars."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from osmo.files import read_text
from osmo.progress import Progress
from osmo.settings.declarations import Settings
from osmo.settings.places import (
    OSMOSIS_KEYS,
    OWN_KEY,
    Given,
    misspellings,
    misspelt_options,
    osmosis_settings,
    own_settings,
)
from osmo.yaml_edit.reading import load

FILES = ("osmo.yml", "osmo.yaml", "dbt-osmosis.yml")
_ROUTING_KEYS = ("models", "seeds", "_blacklist")


def project_settings(root: Path, variables: Mapping[str, Any], flags: Given, progress: Progress) -> Settings:
    given = osmosis_settings(variables, "vars", "project", bare=True)
    # These two names are too common among a project's own vars.
    given.pop("sources", None)
    given.pop("formatter", None)
    for key in reversed(OSMOSIS_KEYS):
        given |= _osmosis_section(variables.get(key), f"vars: {key}", progress)
    for name in reversed(FILES):
        if (root / name).is_file():
            data = load(read_text(root / name, name), name)
            if "osmosis" in name:
                given |= _osmosis_section(data, name, progress)
            else:
                given |= own_settings(data, name, "project")
    return replace(Settings(), **given | flags)


def node_settings(
    base: Settings, config: Mapping[str, Any], metas: Iterable[Mapping[str, Any]], where: str, progress: Progress
) -> Settings:
    """`metas` run from the outermost folder's to the node's own; dbt would let each `osmo` key replace the last."""
    *outer, own = metas
    given: Given = {}
    for place, bare in (*((meta, True) for meta in outer), (config, False), (own, True)):
        if not place:
            continue
        given |= osmosis_settings(place, where, "node", bare=bare)
        # For the template alone, dbt-osmosis lets the config beat the node's own meta.
        if templates := _templates(place):
            given["path"] = (_templates(config) or templates)[0]
        if bare:
            given |= _adding(own_settings(place.get(OWN_KEY), where, "node"), given.get("skip_rules", base.skip_rules))
        for notice in misspelt_options(place, "dbt-osmosis options"):
            progress.notice(notice)
    return replace(base, **given) if given else base


def column_settings(base: Settings, meta: Mapping[str, Any], where: str, progress: Progress) -> Settings:
    for notice in misspelt_options(meta, where):
        progress.notice(notice)
    given = osmosis_settings(meta, where, "column", bare=True) | own_settings(meta.get(OWN_KEY), where, "column")
    return replace(base, **_adding(given, base.skip_rules)) if given else base


def _adding(given: Given, skipped: tuple[str, ...]) -> Given:
    """A rule that is off further out stays off."""
    return given | {"skip_rules": (*skipped, *given["skip_rules"])} if "skip_rules" in given else given


def _templates(place: Mapping[str, Any]) -> list[str]:
    return [place[key] for key in OSMOSIS_KEYS if isinstance(place.get(key), str)]


def _osmosis_section(section: object, where: str, progress: Progress) -> Given:
    if not isinstance(section, dict):
        return {}
    for notice in misspellings(section, where, _ROUTING_KEYS):
        progress.notice(notice)
    as_options = osmosis_settings({"dbt-osmosis-options": section}, where, "project", bare=True)
    return as_options | osmosis_settings(section, where, "project", bare=True)
