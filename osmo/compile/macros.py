"""Find and call macros as dbt does, from their source in the manifest."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any

from jinja2.runtime import Macro as JinjaMacro

from osmo.compile.objects import Fields, Stub, Unsupported
from osmo.compile.templates import Templates, names_read_by
from osmo.project.manifest import MacroSources, internal_packages

_OF_SEARCHES = frozenset(("graph", "execute", "return"))


class Return(Exception):
    """Carries the value of `return(...)` out of a macro."""


class Macro:
    """A macro that is compiled on its first call, since a template looks up every name in it, used or not."""

    def __init__(self, source: str, namespace: "Namespace") -> None:
        self._source, self._namespace = source, namespace
        self._defined: JinjaMacro | None = None

    def _definition(self) -> JinjaMacro:
        if self._defined is None:
            self._defined = self._namespace.templates.define(self._source, self._namespace)
        return self._defined

    @cached_property
    def searches_graph(self) -> bool:
        """Return whether its result depends only on `graph` and its arguments."""
        return "graph" in self._source and names_read_by(self._source) <= _OF_SEARCHES

    def __call__(self, *args: Any, **options: Any) -> Any:
        # A loop over all nodes takes longer than the rest of a model, and many models look for the same node.
        graph = self._namespace["graph"] if self.searches_graph else None
        if not isinstance(graph, Stub) or options or not all(type(one) is str for one in args):
            return self._call(*args, **options)
        if (key := (self._source, args)) in graph.searches:
            return graph.searches[key]
        result = self._call(*args)
        # The caller may change a list or a mapping.
        if result is None or isinstance(result, str | bool | Fields):
            graph.searches[key] = result
        return result

    def _call(self, *args: Any, **options: Any) -> Any:
        try:
            return self._definition()(*args, **options)
        except Return as returned:
            return returned.args[0]


def parameters_of(callee: object) -> tuple[str, ...] | None:
    """Return the parameters through which a macro's conditions may vary, or None for any other function."""
    if not isinstance(callee, Macro):
        return None
    return () if callee.searches_graph else tuple(callee._definition().arguments)


class _Package(Mapping[str, Macro]):
    def __init__(self, sources: list[dict[str, tuple[str, str]]], namespace: "Namespace") -> None:
        self._sources, self._namespace = sources, namespace
        self._macros: dict[str, Macro] = {}

    def __getitem__(self, name: str) -> Macro:
        if name not in self._macros:
            found = [sources[name] for sources in self._sources if name in sources]
            if not found:
                raise KeyError(name)
            self._macros[name] = Macro(found[0][1], self._namespace)
        return self._macros[name]

    def __contains__(self, name: object) -> bool:
        return any(name in sources for sources in self._sources)

    def __iter__(self) -> Iterator[str]:
        return iter({name for sources in self._sources for name in sources})

    def __len__(self) -> int:
        return len(set(self))


class Namespace(Mapping[str, Any]):
    """The names that one node's Jinja sees. Macros see the same names, whichever package they come from."""

    def __init__(
        self,
        templates: Templates,
        sources: MacroSources,
        adapter: str,
        packages: tuple[str, str],
        builtins: dict[str, Any],
    ) -> None:
        """`packages` holds the node's own package and the root project."""
        self.templates, self._adapter, self._root = templates, adapter, packages[1]
        internal = internal_packages(adapter)
        self._packages = {name: _Package([own], self) for name, own in sources.items() if name not in internal}
        self._packages["dbt"] = _Package([sources.get(name, {}) for name in internal], self)
        nearest = [self._packages[name] for name in packages if name in self._packages]
        self._macros = [*nearest, self._packages["dbt"]]
        self._places: list[Mapping[str, Any]] = [*nearest, self._packages, self._packages["dbt"], builtins]
        self._found: dict[str, Any] = {}

    def __getitem__(self, name: str) -> Any:
        if name not in self._found:
            self._found[name] = next((place for place in self._places if name in place), {})[name]
        return self._found[name]

    def __iter__(self) -> Iterator[str]:
        return iter({name for place in self._places for name in place})

    def __len__(self) -> int:
        return len(set(self))

    def dispatch(self, name: str, package: str | None, search_orders: Mapping[str, list[str]]) -> Macro:
        order = search_orders.get(package or "") or ([self._root, package] if package in self._packages else [])
        places = [[self._packages[one]] for one in order if one in self._packages] if order else [self._macros]
        prefixes = [*(one.removeprefix("dbt_") for one in internal_packages(self._adapter)[:-1]), "default"]
        for packages in places:
            for prefix in prefixes:
                for macros in packages:
                    if f"{prefix}__{name}" in macros:
                        return macros[f"{prefix}__{name}"]
        raise Unsupported(name)
