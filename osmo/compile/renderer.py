"""Render a model and its macros without dbt: as this run would, and in the branches that it does not take."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple, TypeVar

from jinja2 import TemplateError, meta
from jinja2.sandbox import SandboxedEnvironment

from osmo.compile.conditions import Conditions, WatchingEnvironment
from osmo.compile.context import Context
from osmo.compile.macros import Templates
from osmo.compile.objects import QueriesWarehouse, Refused
from osmo.compile.project_view import ProjectView
from osmo.project.catalog import Columns
from osmo.project.manifest import Manifest, Node, RelationKey
from osmo.project.snapshot import Snapshot

ColumnsOf = Callable[[RelationKey], Columns]
E = TypeVar("E", bound=SandboxedEnvironment)
_PLAIN_CALLS = {"ref", "source", "config", "var", "this", "is_incremental"}
# After each condition has gone both ways, combinations are tried until there are this many renderings.
_COMBINATIONS = 8
_MOST_RENDERINGS = 200


class Rendered(NamedTuple):
    # This is None if rendering needs a warehouse query.
    sql: str | None
    # Whether dbt would give the same SQL. If not, it can still be traced and compared with another rendering.
    is_exact: bool
    parents: tuple[str, ...]
    config: str


class Renderer:
    def __init__(self, manifest: Manifest, snapshot: Snapshot) -> None:
        self._view = ProjectView(manifest, snapshot)

    def render(self, node: Node, columns_of: ColumnsOf) -> Rendered | None:
        """Render a model, or return None if only dbt can."""
        context = Context(node, self._view, _templates(), columns_of)
        try:
            sql = _templates().render(node.raw_code, context.names)
        except QueriesWarehouse:
            sql = None
        except Exception:  # A macro can raise anything, and dbt gives a better error message.
            return None
        return Rendered(sql, context.is_exact, tuple(context.parents), repr(context.configs))

    def is_plain(self, node: Node) -> bool:
        """Return whether a model calls no macro, so that parsing and compiling take the same path through it."""
        own = self._view.macros
        is_overridden = any(
            _PLAIN_CALLS & own.get(name, {}).keys() for name in (node.package, self._view.manifest.project)
        )
        try:
            names = meta.find_undeclared_variables(_templates().environment.parse(node.raw_code))
        except TemplateError:
            return False
        return names <= _PLAIN_CALLS and not is_overridden

    def branches(self, node: Node, columns_of: ColumnsOf) -> tuple[list[str], bool]:
        """Return the SQL for each outcome of a model's conditions, and whether all could be rendered."""
        environment, templates = _watching()
        waiting: list[dict[str, bool]] = [{}]
        tried: set[frozenset[tuple[str, bool]]] = set()
        covered: set[tuple[str, bool]] = set()
        found: dict[str, None] = {}
        complete = True
        for forced in waiting:
            choices = frozenset(forced.items())
            if choices in tried or (len(tried) >= _COMBINATIONS and choices <= covered):
                continue
            if len(tried) == _MOST_RENDERINGS:
                return list(found), False
            tried.add(choices)
            environment.conditions = conditions = Conditions(forced)
            try:
                found[templates.render(node.raw_code, Context(node, self._view, templates, columns_of).names)] = None
            except Refused:
                pass
            except Exception:  # A macro can raise anything.
                complete = False
            covered |= conditions.outcomes | choices
            waiting += [forced | {name: not taken} for name, taken in sorted(conditions.outcomes) if name not in forced]
        return list(found), complete


def _environment(kind: type[E]) -> E:
    environment = kind(extensions=["jinja2.ext.do", "jinja2.ext.loopcontrols"])
    # In a model's SQL, these filters only mark a value and do not convert it.
    environment.filters.update(dict.fromkeys(("as_bool", "as_text", "as_number", "as_native"), lambda value: value))
    environment.filters["is_list"] = lambda value: isinstance(value, list)
    return environment


@cache
def _templates() -> Templates:
    return Templates(_environment(SandboxedEnvironment))


@cache
def _watching() -> tuple[WatchingEnvironment, Templates]:
    environment = _environment(WatchingEnvironment)
    return environment, Templates(environment, environment.watch)
