"""Compile Jinja to Python as dbt does, and keep the result, since compiling takes longer than rendering."""

import marshal
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cache
from importlib.util import MAGIC_NUMBER
from typing import Any

import jinja2
from jinja2 import Template, TemplateError, meta, nodes
from jinja2.runtime import Macro
from jinja2.sandbox import SandboxedEnvironment

from osmo.cache import Cache, Table, digest
from osmo.compile.objects import Fields
from osmo.parallel import Pool

# Compiled code is valid for one version of Python and of Jinja.
VERSIONS = f"{MAGIC_NUMBER.hex()} {jinja2.__version__}"
_HAS_JINJA = re.compile(r"\{[{%#]|[#}%]\}")
_MACRO_NAME = "macro"
# A generic test is a macro with other tags.
_TEST_TAG = re.compile(r"(\{%[-+]?\s*(?:end)?)(?:data_)?test\b")


class DbtEnvironment(SandboxedEnvironment):
    def __init__(self) -> None:
        # Optimizing a template takes longer than it saves in the few times that it is rendered.
        super().__init__(extensions=["jinja2.ext.do", "jinja2.ext.loopcontrols"], optimized=False)
        # In a model's SQL, these filters only mark a value and do not convert it.
        self.filters.update(dict.fromkeys(("as_bool", "as_text", "as_number", "as_native"), lambda value: value))
        self.filters["is_list"] = lambda value: isinstance(value, list)
        self._safe: dict[tuple[type, str], bool] = {}

    def getattr(self, obj: Any, attribute: str) -> Any:
        # Macros loop over every node of the graph, and the sandbox's checks would take most of that time.
        if type(obj) is Fields and dict.__contains__(obj, attribute):
            return obj[attribute]
        return super().getattr(obj, attribute)

    def is_safe_attribute(self, obj: Any, attr: str, value: Any) -> bool:
        # The sandbox's answer depends only on these two, and takes long to find.
        if (key := (type(obj), attr)) not in self._safe:
            self._safe[key] = super().is_safe_attribute(obj, attr, value)
        return self._safe[key]

    def prepare(self, tree: nodes.Template) -> None:
        """Change a template's syntax tree before it is compiled."""


class Templates:
    def __init__(self, environment: DbtEnvironment, cache: Cache) -> None:
        self.environment, self._cache = environment, cache
        self._loaded: dict[str, Template] = {}

    def render(self, source: str, names: Mapping[str, Any]) -> str:
        if not _HAS_JINJA.search(source):
            return source
        template = self._template(source, "model")
        return "".join(template.root_render_func(template.new_context(names, shared=True)))  # type: ignore[arg-type]

    def define(self, source: str, names: Mapping[str, Any]) -> Macro:
        template = self._template(source, "macro")
        context = template.new_context(names, shared=True)  # type: ignore[arg-type]
        list(template.root_render_func(context))
        macro: Macro = context.vars[_MACRO_NAME]
        return macro

    def compile_models(self, sources: Iterable[str], pool: Pool) -> dict[str, bytes]:
        """Compile those that are not cached, and return their code. Rendering reports any that are invalid."""
        table, key = self._table("model"), self._key()
        new = [one for one in dict.fromkeys(sources) if _HAS_JINJA.search(one) and not table.has(digest(one), key)]
        compiled = zip(new, pool.map(_model_code, new, is_worthwhile=len(new) > 2 * pool.size), strict=True)
        return {source: table.put(digest(source), key, code) for source, code in compiled if code}

    def forget_if_more_than(self, most: int) -> None:
        """Every edit leaves a template in the cache that is never used again."""
        for table in map(self._table, ("model", "macro")):
            if len(table.packed) > most:
                table.keep_only(())

    def _template(self, source: str, kind: str) -> Template:
        if source not in self._loaded:
            table, name, key = self._table(kind), digest(source), self._key()
            code = table.get(name, key) or table.put(name, key, _code(self.environment, source, kind))
            self._loaded[source] = Template.from_code(self.environment, marshal.loads(code), self.environment.globals)
        return self._loaded[source]

    def _table(self, kind: str) -> Table[bytes]:
        return self._cache.table(f"{kind}-templates-{type(self.environment).__name__}", bytes)

    def _key(self) -> str:
        # This code is run, so it must not come from a cache folder that someone has committed.
        return f"{VERSIONS} {self._cache.local_key}"


def _code(environment: DbtEnvironment, source: str, kind: str) -> bytes:
    tree = environment.parse(_as_macro(source) if kind == "macro" else source)
    if kind == "macro":
        # Otherwise a recursive call would bypass the wrapper that catches the macro's `return`.
        next(tree.find_all(nodes.Macro)).name = _MACRO_NAME
    environment.prepare(tree)
    return marshal.dumps(environment.compile(tree))


@cache
def names_read_by(macro: str) -> set[str]:
    return meta.find_undeclared_variables(_plain_environment().parse(_as_macro(macro)))


def _as_macro(source: str) -> str:
    return _TEST_TAG.sub(r"\1macro", source)


def _model_code(source: str) -> bytes:
    with suppress(TemplateError, SyntaxError, RecursionError):
        return _code(_plain_environment(), source, "model")
    return b""


_plain_environment = cache(DbtEnvironment)
