"""Which macros some code may call. dbt's own record leaves out calls that only happen under `execute`."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from osmo.cache import digest
from osmo.project.manifest import Macro

# An end that a quote follows is taken to be within a string, as in `{{ config(post_hook="{{ this }}") }}`.
_JINJA = re.compile(r"""\{[{%](?:[^}%]++|[}%](?!\})|[}%]\}(?=\s*['"]))*+""")
_CALL = re.compile(r"""\b(\w++)\s*+\(|(?<=dispatch\()\s*(?:macro_name\s*=\s*)?['"](\w+)""")
_COLUMNS = "get_columns_in_relation"
_GRAPH = re.compile(r"\bgraph\s*[.\[]")
_WAREHOUSE = re.compile(
    r"\badapter\b(?!\s*\.\s*(?:dispatch|quote\w*|type)\b)|\b(?:run_query|statement)\b|\b(?:context|builtins)\s*(?:\[|\.get)"
)


class Reach(NamedTuple):
    digest: str
    columns: bool
    graph: bool
    # Whether it may ask the warehouse anything at all.
    queries: bool
    # Whether it runs a query of its own, so that data may decide its columns.
    data: bool


class MacroIndex:
    def __init__(self, macros: Iterable[Macro]) -> None:
        self._bodies: dict[str, list[str]] = defaultdict(list)
        for macro in sorted(macros, key=lambda macro: macro.id):
            # `duckdb__star` answers a call to `star`.
            for name in {macro.name, macro.name.partition("__")[2]}:
                self._bodies[name].append(macro.sql)
        # osmo answers this one itself, so what dbt would do for it is of no account.
        self._bodies[_COLUMNS] = []
        self._facts: dict[str, tuple[set[str], Reach]] = {}
        self._reaches: dict[frozenset[str], Reach] = {}

    def reach(self, code: str) -> Reach:
        calls, own = self._read(code)
        called = frozenset(calls)
        if called not in self._reaches:
            self._reaches[called] = self._close(called)
        reach = self._reaches[called]
        return reach._replace(
            graph=reach.graph or own.graph, queries=reach.queries or own.queries, data=reach.data or own.data
        )

    def _read(self, code: str) -> tuple[set[str], Reach]:
        """The macros that some code names, and what it does by itself."""
        jinja = " ".join(_JINJA.findall(code))
        names = {called or dispatched for called, dispatched in _CALL.findall(jinja)}
        graph = "graph" in jinja and bool(_GRAPH.search(jinja))
        own = Reach(
            digest(code), False, graph, bool(_WAREHOUSE.search(jinja)), bool(names & {"run_query", "statement"})
        )
        return {name for name in names if name in self._bodies}, own

    def _close(self, called: frozenset[str]) -> Reach:
        seen, waiting = set(called), list(called)
        while waiting:
            name = waiting.pop()
            if name not in self._facts:
                self._facts[name] = self._read("\n".join(self._bodies[name]))
            waiting += self._facts[name][0] - seen
            seen |= self._facts[name][0]
        reached = [self._facts[name][1] for name in sorted(seen)]
        return Reach(
            digest([own.digest for own in reached]),
            _COLUMNS in seen,
            any(own.graph for own in reached),
            _COLUMNS in seen or any(own.queries for own in reached),
            any(own.data for own in reached),
        )
