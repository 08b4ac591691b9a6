"""Render a model without dbt, where it calls only `ref`, `source`, `config`, `var` and `is_incremental`."""

import datetime
import os
import re
from collections import defaultdict
from collections.abc import Mapping
from types import SimpleNamespace
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

import jinja2
from jinja2 import nodes as syntax
from jinja2.sandbox import SandboxedEnvironment

from osmo.project.dbt.credentials import dotenv, masked
from osmo.project.folder import Folder, mapping
from osmo.project.manifest import Manifest, Node

_UNSET = object()
_BLOCK = re.compile(r"\{%-?\s*(?:end)?snapshot\b.*?%\}")


class Rendered(NamedTuple):
    sql: str
    parents: tuple[str, ...]
    config: str


class _Relation:
    """Prints as its name. Any attribute is undefined, which leaves the model to dbt."""

    def __init__(self, node: Node) -> None:
        self._name = node.cte if node.ephemeral else node.relation_name

    def __str__(self) -> str:
        return self._name


class _Anything(jinja2.ChainableUndefined):
    """Stands for a macro in a sketch: it prints as a SQL call with the same name and arguments."""

    def __getattr__(self, name: str) -> Any:
        return (
            super().__getattr__(name)
            if name.startswith(("__", "unsafe_", "alters_", "jinja_"))
            else _Anything(name=name)
        )

    def __call__(self, *args: object, **options: object) -> str:  # type: ignore[override]
        arguments = re.sub(r"\W+", " ", repr((args, options)))
        return f"{self._undefined_name}('{arguments}')" if args or options else str(self._undefined_name)


class Renderer:
    def __init__(self, manifest: Manifest, packages: Mapping[str, Folder], variables: Mapping[str, Any]) -> None:
        self._manifest, self._given = manifest, masked(variables)
        self._root = packages[manifest.project].root if manifest.project in packages else None
        self._variables = {name: folder.vars for name, folder in packages.items()}
        self._named: dict[tuple[str, str], list[Node]] = defaultdict(list)
        for node in manifest.nodes.values():
            self._named[node.source, node.name].append(node)
        self._strict, self._lenient = _environment(jinja2.StrictUndefined), _environment(_Anything)

    def render(self, node: Node, code: str) -> Rendered | None:
        """None where dbt could give other SQL."""
        return None if self._manifest.overrides_builtins else self._render(self._strict, node, code)

    def sketch(self, node: Node, code: str) -> str:
        """SQL that is fit only to compare with another sketch."""
        rendered = self._render(self._lenient, node, _BLOCK.sub("", code))
        return rendered.sql if rendered else ""

    def _render(self, environment: jinja2.Environment, node: Node, code: str) -> Rendered | None:
        parents: dict[str, None] = {}
        configs = []

        def read(source: str, name: str, package: str | None = None, version: object = None) -> _Relation:
            found = self._find(node, source, name, package, version)
            parents[found.id] = None
            return _Relation(found)

        def ref(*names: str, version: object = None, v: object = None) -> _Relation:
            return read("", names[-1], names[0] if len(names) == 2 else None, v if version is None else version)

        def config(*args: object, **options: object) -> str:
            configs.append((args, options))
            return ""

        def var(name: str, default: object = _UNSET) -> object:
            value = self._variable(node, name, default)
            if isinstance(value, str) and "{" in value:
                return _run(environment, value, calls | _clock() | {"env_var": self._env_var})
            return value

        calls = {"ref": ref, "source": read, "config": config, "var": var}
        try:
            sql = _run(environment, code, calls | {"is_incremental": lambda: False, "this": _Relation(node)})
        except (jinja2.TemplateError, LookupError, TypeError, ValueError, ArithmeticError, RecursionError):
            return None
        return Rendered(sql, tuple(parents), repr(configs))

    def _find(self, reader: Node, source: str, name: str, package: str | None, version: object) -> Node:
        found = [
            node
            for node in self._named.get((source, name), ())
            if package in (None, node.package) and (node.latest if version is None else node.version == str(version))
        ]
        (only,) = found if len(found) == 1 else (node for node in found if node.id in reader.parents)
        return only

    def _env_var(self, name: str, default: str | None = None) -> object:
        # Whether .env counts depends on dbt's version.
        if name.startswith("DBT_ENV_SECRET") or (name not in os.environ and self._root and name in dotenv(self._root)):
            raise KeyError(name)
        return masked({name: os.environ[name] if default is None else os.environ.get(name, default)})[name]

    def _variable(self, node: Node, name: str, default: object) -> object:
        # Without the project files a default could hide the real value, so their absence is a KeyError.
        root, own = self._variables[self._manifest.project], self._variables[node.package]
        for scope in (self._given, mapping(root.get(node.package)), root, mapping(own.get(node.package)), own):
            if name in scope:
                return scope[name]
        if default is _UNSET:
            raise KeyError(name)
        return default


def _environment(undefined: type[jinja2.Undefined]) -> jinja2.Environment:
    environment = SandboxedEnvironment(undefined=undefined, extensions=["jinja2.ext.do", "jinja2.ext.loopcontrols"])
    # In a model's text these only mark a value.
    environment.filters.update(dict.fromkeys(("as_bool", "as_text", "as_number", "as_native"), lambda value: value))
    return environment


def _run(environment: jinja2.Environment, code: str, names: dict[str, Any]) -> str:
    tree = environment.parse(code)
    if environment.undefined is jinja2.StrictUndefined:
        # Names in a branch not taken count too: dbt's parser may have found a dependency there.
        used = list(tree.find_all(syntax.Name))
        local = {name.name for name in used if name.ctx != "load"} | {"loop", *environment.globals}
        if unknown := {name.name for name in used} - local - names.keys():
            raise KeyError(unknown)
        if any(test.name in ("defined", "undefined") for test in tree.find_all(syntax.Test)):
            raise KeyError("defined")
    return environment.from_string(tree).render(names)


def _clock() -> dict[str, Any]:
    modules = SimpleNamespace(datetime=datetime, pytz=SimpleNamespace(timezone=ZoneInfo, utc=datetime.UTC))
    return {"run_started_at": datetime.datetime.now(datetime.UTC), "modules": modules}
