"""Which macros some code may call. dbt's own record leaves out calls that only happen under `execute`."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from osmo.cache import digest
from osmo.project.manifest import Macro

_JINJA = re.compile(r"\{[{%].*?(?:[}%]\}(?!\s*['\"])|\Z)", re.DOTALL)
_CALL = re.compile(r"""(\w+)\s*\(|(?<=dispatch\()\s*(?:macro_name\s*=\s*)?['"](\w+)""")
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


class MacroIndex:
    def __init__(self, macros: Iterable[Macro]) -> None:
        self._bodies: dict[str, list[str]] = defaultdict(list)
        for macro in sorted(macros, key=lambda macro: macro.id):
            # `duckdb__star` answers a call to `star`.
            for name in {macro.name, macro.name.partition("__")[2]}:
                self._bodies[name].append(macro.sql)
        self._facts: dict[str, tuple[set[str], Reach]] = {}
        self._reaches: dict[frozenset[str], Reach] = {}

    def reach(self, code: str) -> Reach:
        called = frozenset(self._calls(code))
        if called not in self._reaches:
            self._reaches[called] = self._close(called)
        reach = self._reaches[called]
        return reach._replace(graph=reach.graph or bool(_GRAPH.search(code)), queries=reach.queries or _queries(code))

    def _calls(self, code: str) -> set[str]:
        names = {called or dispatched for called, dispatched in _CALL.findall(" ".join(_JINJA.findall(code)))}
        return {name for name in names if name in self._bodies or name == "get_columns_in_relation"}

    def _close(self, called: frozenset[str]) -> Reach:
        seen, waiting = set(called), list(called)
        while waiting:
            name = waiting.pop()
            if name not in self._facts:
                text = "\n".join(self._bodies[name])
                own = Reach(digest(text), name == "get_columns_in_relation", bool(_GRAPH.search(text)), _queries(text))
                self._facts[name] = self._calls(text), own
            waiting += self._facts[name][0] - seen
            seen |= self._facts[name][0]
        reached = [self._facts[name][1] for name in sorted(seen)]
        return Reach(
            digest([own.digest for own in reached]),
            any(own.columns for own in reached),
            any(own.graph for own in reached),
            any(own.queries for own in reached),
        )


def _queries(code: str) -> bool:
    return bool(_WAREHOUSE.search(" ".join(_JINJA.findall(code))))
