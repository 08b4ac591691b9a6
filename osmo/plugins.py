"""Declare the plugin hooks, and load the plugins of the entry-point group `osmo`."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from typing import Any

import pluggy

from osmo.errors import OsmoError
from osmo.knowledge.drafts import DraftRequest
from osmo.knowledge.names import Names
from osmo.settings.declarations import Settings

hookimpl = pluggy.HookimplMarker("osmo")
_hookspec = pluggy.HookspecMarker("osmo")


class Hooks:
    @_hookspec
    def osmo_match(self, name: str, names: Names, settings: Settings) -> Iterable[str] | None:
        """Return those of the project's column `names` that mean the same as `name`."""

    @_hookspec
    def osmo_draft(self, request: DraftRequest) -> Mapping[str, str] | None:
        """Return descriptions for a node's blank columns, by column name."""

    @_hookspec
    def osmo_rules(self) -> Iterable[object] | None:
        """Return more rules for `osmo check`, each made with `osmo.checks.rule.rule`."""


class Plugins:
    def __init__(self, plugins: Mapping[str, object] | None = None) -> None:
        # Each plugin has its own manager, so that an error can name the plugin that failed.
        self._managers = {name: pluggy.PluginManager("osmo") for name in sorted(plugins or ())}
        for name, plugin in (plugins or {}).items():
            with _reporting_failure(name):
                self._managers[name].add_hookspecs(Hooks)
                self._managers[name].register(plugin)
                self._managers[name].check_pending()

    def __bool__(self) -> bool:
        return bool(self._managers)

    def call(self, hook: str, into: type[Any], **arguments: object) -> list[Any]:
        """Call a hook and return each plugin's result as a list or a dict, ordered by plugin name."""
        answers: list[Any] = []
        for name, manager in self._managers.items():
            with _reporting_failure(name):
                answers += map(into, getattr(manager.hook, hook)(**arguments))
        return answers

    def implements(self, hook: str) -> bool:
        return any(getattr(manager.hook, hook).get_hookimpls() for manager in self._managers.values())


@cache
def installed_plugins() -> Plugins:
    from importlib.metadata import entry_points

    plugins = {}
    for entry_point in entry_points(group="osmo"):
        with _reporting_failure(entry_point.name):
            plugins[entry_point.name] = entry_point.load()
    return Plugins(plugins)


@contextmanager
def _reporting_failure(plugin: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # A plugin can raise anything.
        cause = f"{type(error).__name__}: {' '.join(str(error).split())[:300]}"
        raise OsmoError(f"The plugin '{plugin}' failed ({cause}). Nothing was written.") from None
