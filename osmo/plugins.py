"""The hooks that plugins implement, found by the entry-point group `osmo`."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

import pluggy

from osmo.errors import OsmoError

if TYPE_CHECKING:
    from osmo.checks.rule import Rule
    from osmo.inheritance.drafts import DraftRequest
    from osmo.knowledge.names import Names
    from osmo.settings.declarations import Settings

hookimpl = pluggy.HookimplMarker("osmo")
_hookspec = pluggy.HookspecMarker("osmo")


class Hooks:
    @_hookspec
    def osmo_match(self, name: str, names: "Names", settings: "Settings") -> Iterable[str] | None:
        """Those of the graph's column `names` that mean the same as `name`."""

    @_hookspec
    def osmo_draft(self, request: "DraftRequest") -> Mapping[str, str] | None:
        """Descriptions for a node's blank columns, by column name."""

    @_hookspec
    def osmo_rules(self) -> "Iterable[Rule] | None":
        """More rules for `osmo check`, made with `osmo.checks.rule.rule`."""


class Plugins:
    def __init__(self, *builtins: object) -> None:
        from importlib.metadata import entry_points

        self._manager = pluggy.PluginManager("osmo")
        self._manager.add_hookspecs(Hooks)
        for builtin in builtins:
            self._manager.register(builtin)
        for entry_point in sorted(entry_points(group="osmo"), key=lambda entry_point: entry_point.name):
            try:
                self._manager.register(entry_point.load(), entry_point.name)
                self._manager.check_pending()
            except Exception as error:  # A plugin can raise anything.
                raise _failure(entry_point.name, error) from None

    def call(self, hook: str, into: type[Any], **arguments: object) -> list[Any]:
        """Each implementation's answer, made `into` a list or dict: the built-in ones first, then plugins by name."""
        answers = []
        for implementation in getattr(self._manager.hook, hook).get_hookimpls():
            try:
                answer = implementation.function(*(arguments[name] for name in implementation.argnames))
                answers.append(into(answer or ()))
            except Exception as error:  # pluggy's own call would not say which plugin failed.
                raise _failure(implementation.plugin_name, error) from None
        return answers

    def implements(self, hook: str) -> bool:
        return bool(getattr(self._manager.hook, hook).get_hookimpls())


def _failure(plugin: str, error: Exception) -> OsmoError:
    cause = " ".join(str(error).split())[:300]
    return OsmoError(f"The plugin '{plugin}' failed ({type(error).__name__}: {cause}). Nothing was written.")
