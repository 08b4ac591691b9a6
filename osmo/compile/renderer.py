"""Render a model and its macros without dbt: as this run would, and in the branches that it does not take."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import Any, NamedTuple

from jinja2 import UndefinedError

from osmo.cache import Cache
from osmo.compile.conditions import PER_COLUMN, RUN_INPUTS, Conditions, WatchingEnvironment
from osmo.compile.context import Context, ParseContext, SampleContext
from osmo.compile.objects import QueriesWarehouse, Refused
from osmo.compile.project_view import Listed, ProjectView, Reference
from osmo.compile.templates import DbtEnvironment, Templates
from osmo.project.catalog import Columns
from osmo.project.manifest import Manifest, Node, RelationKey
from osmo.project.snapshot import Snapshot

ColumnsOf = Callable[[RelationKey], Columns]
_Failures = type[Exception] | tuple[type[Exception], ...]
# A model often fails if its query gives no rows, in dbt too.
_NO_ROWS = Refused, TypeError, UndefinedError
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


class Outcomes(NamedTuple):
    """What a model's Jinja gives and does, in all its branches. This run's SQL comes first."""

    sql: list[str]
    # Whether every branch could be rendered.
    complete: bool
    # The queries that it runs while it compiles, and the arguments of its `config` calls.
    queries: list[str]
    configs: list[dict[str, Any]]
    unknown_refs: set[str]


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
        configs = list(map(repr, context.configs))
        return ParseCalls(context.references, configs, context.variables) if context.is_exact else None

    def branches(self, node: Node, columns_of: ColumnsOf) -> tuple[list[str], bool]:
        """Return the SQL for each outcome of a model's conditions, and whether all could be rendered."""
        outcomes = self.outcomes(node, columns_of, any_columns=True)
        return outcomes.sql, outcomes.complete

    def outcomes(self, node: Node, columns_of: ColumnsOf, *, any_columns: bool = False) -> Outcomes:
        """With `any_columns`, a macro that picks columns by a var also picks all and none, which no run may do."""
        contexts: list[Context] = []

        def context(templates: Templates) -> Context:
            plain = partial(Context, node, self.view, templates, columns_of)
            contexts.append(self._sample_context(node, columns_of, 1, templates) if is_sampled else plain())
            return contexts[-1]

        if (is_sampled := "data" in node.uses) or node.may_branch:
            failures = _NO_ROWS if is_sampled else Refused
            found, complete = self._all_ways(
                node, RUN_INPUTS, context, failures, must_start=is_sampled, any_columns=any_columns
            )
        else:
            try:
                found, complete = [self.templates.render(node.raw_code, context(self.templates).names)], True
            except Exception:  # A macro can raise anything.
                found, complete = [], False
        queries = dict.fromkeys(query for one in contexts for query in one.queries)
        configs = [config for one in contexts for config in one.configs]
        return Outcomes(found, complete, list(queries), configs, {ref for one in contexts for ref in one.unknown_refs})

    def samples(self, node: Node, columns_of: ColumnsOf) -> list[str]:
        """Return a model's SQL with made-up values for those that only dbt has, or nothing if that fails.

        Queries give one row, two and none, and each condition that depends on a made-up value goes both ways.
        """
        contexts: list[Context] = []

        def context(rows: int, templates: Templates) -> Context:
            contexts.append(self._sample_context(node, columns_of, rows, templates))
            return contexts[-1]

        found: list[str] = []
        for rows in (1, 2, 0):
            more, complete = self._all_ways(node, frozenset(), partial(context, rows), _NO_ROWS, must_start=rows > 0)
            if not complete:
                return []
            found += more
        return list(dict.fromkeys(found)) if all(one.is_exact for one in contexts) else []

    def _sample_context(self, node: Node, columns_of: ColumnsOf, rows: int, templates: Templates) -> Context:
        return SampleContext(node, self.view, templates, columns_of, rows, self._watching[0].conditions.note_read)

    def _all_ways(
        self,
        node: Node,
        inputs: frozenset[str],
        context: Callable[[Templates], Context],
        failures: _Failures,
        *,
        must_start: bool = False,
        any_columns: bool = True,
    ) -> tuple[list[str], bool]:
        """`failures` are the errors that show that dbt could not build the model that way.

        With `must_start`, they are not excused in the first rendering, in which no condition is forced.
        """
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
            environment.conditions = conditions = Conditions(forced, inputs)
            try:
                found[templates.render(node.raw_code, context(templates).names)] = None
            except failures:
                complete &= bool(forced) or not must_start
            except Exception:  # A macro can raise anything.
                complete = False
            covered |= conditions.outcomes | choices
            waiting += [
                forced | {name: not taken}
                for name, taken in sorted(conditions.outcomes)
                if name not in forced and (any_columns or not name.startswith(PER_COLUMN))
            ]
        return list(found), complete

    @cached_property
    def _watching(self) -> tuple[WatchingEnvironment, Templates]:
        environment = WatchingEnvironment()
        return environment, self._templates(environment)

    def _templates(self, environment: DbtEnvironment) -> Templates:
        templates = Templates(environment, self._cache)
        templates.forget_if_more_than(_SPARE_TEMPLATES + 2 * len(self.view.manifest.nodes))
        return templates
