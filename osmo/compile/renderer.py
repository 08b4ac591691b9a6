"""Render a model and its macros without dbt: as this run would, and in the branches that it does not take."""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

from osmo.cache import Cache
from osmo.compile.conditions import Conditions, WatchingEnvironment
from osmo.compile.context import Context, ParseContext
from osmo.compile.objects import QueriesWarehouse, Refused
from osmo.compile.project_view import Listed, ProjectView, Reference
from osmo.compile.templates import DbtEnvironment, Templates
from osmo.project.catalog import Columns
from osmo.project.manifest import Manifest, Node, RelationKey
from osmo.project.snapshot import Snapshot

ColumnsOf = Callable[[RelationKey], Columns]
# After each condition has gone both ways, combinations are tried until there are this many renderings.
_COMBINATIONS = 8
_MOST_RENDERINGS = 200
_SPARE_TEMPLATES = 2000


class Rendered(NamedTuple):
    # This is None if rendering needs a warehouse query.
    sql: str | None
    # Whether dbt would give the same SQL. If not, it can still be traced and compared with another rendering.
    is_exact: bool


class ParseCalls(NamedTuple):
    """The calls from which dbt's parser learns a node's parents and config."""

    references: list[Reference]
    configs: list[str]
    # The environment variables that it reads, which the cache then depends on.
    variables: set[str]


class Renderer:
    def __init__(self, manifest: Manifest, snapshot: Snapshot, cache: Cache, listed: Listed | None = None) -> None:
        self.view, self._cache = ProjectView(manifest, snapshot, listed), cache
        self.templates = self._templates(DbtEnvironment())

    def render(self, node: Node, columns_of: ColumnsOf) -> Rendered | None:
        """Render a model, or return None if only dbt can."""
        context = Context(node, self.view, self.templates, columns_of)
        try:
            sql = self.templates.render(node.raw_code, context.names)
        except QueriesWarehouse:
            sql = None
        except Exception:  # A macro can raise anything, and dbt gives a better error message.
            return None
        return Rendered(sql, context.is_exact)

    def parse(self, node: Node) -> ParseCalls | None:
        """Render a model as dbt's parser would, or return None if only dbt can."""
        context = ParseContext(node, self.view, self.templates)
        try:
            self.templates.render(node.raw_code, context.names)
        except Exception:  # A macro can raise anything.
            return None
        return ParseCalls(context.references, context.configs, context.variables) if context.is_exact else None

    def branches(self, node: Node, columns_of: ColumnsOf) -> tuple[list[str], bool]:
        """Return the SQL for each outcome of a model's conditions, and whether all could be rendered."""
        environment, templates = self._watching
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
                found[templates.render(node.raw_code, Context(node, self.view, templates, columns_of).names)] = None
            except Refused:
                pass
            except Exception:  # A macro can raise anything.
                complete = False
            covered |= conditions.outcomes | choices
            waiting += [forced | {name: not taken} for name, taken in sorted(conditions.outcomes) if name not in forced]
        return list(found), complete

    @cached_property
    def _watching(self) -> tuple[WatchingEnvironment, Templates]:
        environment = WatchingEnvironment()
        return environment, self._templates(environment)

    def _templates(self, environment: DbtEnvironment) -> Templates:
        templates = Templates(environment, self._cache)
        templates.forget_if_more_than(_SPARE_TEMPLATES + 2 * len(self.view.manifest.nodes))
        return templates
