"""Provide dbt's Jinja context for one node, apart from the macros: `ref`, `var`, `adapter` and so on."""

import datetime
import itertools
import json
import re
from collections.abc import Callable, Mapping
from types import SimpleNamespace
from typing import Any, NoReturn
from zoneinfo import ZoneInfo

import yaml
from jinja2.defaults import DEFAULT_NAMESPACE

from osmo.compile.macros import Namespace, Return, Templates
from osmo.compile.objects import QueriesWarehouse, Refused, Relation, Stub, Unsupported, column, key_of
from osmo.compile.project_view import ProjectView
from osmo.project.catalog import Columns
from osmo.project.manifest import UNREAD_CONFIG, Node, RelationKey, relation_key

_UNSET: Any = object()
# dbt's context also has these names, which osmo does not implement. Any other name is undefined in dbt too.
_ONLY_IN_DBT = (
    "column compiled_code context_macro_stack dbt_metadata_envs debug defer_relation diff_of_two_dicts function graph "
    "invocation_args_dict invocation_id load_agate_table load_result local_md5 metric post_hooks pre_hooks "
    "selected_resources set_strict sql sql_now store_raw_result store_result submit_python_job thread_id toyaml "
    "try_or_compiler_error validation write zip_strict"
)
_TYPE_LABELS: dict[str, dict[str, str]] = {
    **{adapter: {"STRING": "TEXT"} for adapter in ("duckdb", "postgres", "redshift", "snowflake")},
    "bigquery": {"TEXT": "STRING", "FLOAT": "FLOAT64", "INTEGER": "INT64"},
    "trino": {"STRING": "VARCHAR", "FLOAT": "DOUBLE"},
}
_BACKTICKS = ("bigquery", "databricks", "spark")
_DATETIME = {name: getattr(datetime, name) for name in ("date", "datetime", "time", "timedelta", "tzinfo")}
_MODULES = {
    "datetime": _DATETIME,
    "re": {name: getattr(re, name) for name in re.__all__},
    "itertools": {name: value for name, value in vars(itertools).items() if not name.startswith("_")},
    "pytz": Stub(timezone=ZoneInfo, utc=datetime.UTC, UTC=datetime.UTC),
}


class Context:
    """The context for one rendering. It records the parents and configs that the Jinja uses."""

    def __init__(
        self, node: Node, view: ProjectView, templates: Templates, columns_of: Callable[[RelationKey], Columns]
    ) -> None:
        self._node, self._view, self._templates, self._columns_of = node, view, templates, columns_of
        self._adapter, self._vars = view.manifest.adapter, view.vars_of(node.package)
        self._quote = "`" if self._adapter in _BACKTICKS else '"'
        self.parents: dict[str, None] = {}
        self.configs: list[object] = []
        # This turns False once a value is guessed. The SQL is then good enough to trace, but dbt's could differ.
        self.is_exact = True
        builtins = self._builtins()
        packages = node.package, view.manifest.project
        self.names = Namespace(templates, view.macros, self._adapter, packages, builtins)
        builtins |= {"builtins": dict(builtins), "context": self.names}

    def _builtins(self) -> dict[str, Any]:
        node = self._node
        silent = _constant("")
        return {
            **DEFAULT_NAMESPACE,
            **dict.fromkeys(_ONLY_IN_DBT.split(), Stub()),
            "ref": self._ref,
            "source": self._relation_of,
            "this": Relation.of(node),
            "config": _Config(self.configs, self._config),
            "var": _Var(self._var, self._vars.__contains__),
            "env_var": self._env_var,
            "target": _Target(self._view.target, self._guess),
            "flags": Stub(FULL_REFRESH=False, WHICH="compile", STORE_FAILURES=False, EMPTY=False),
            "execute": True,
            # dbt's own macro takes precedence and gives the same result, but a manifest may lack it.
            "is_incremental": _constant(False),
            "adapter": self._adapter_object(),
            "api": Stub(
                Relation=Stub(create=self._new_relation),
                Column=Stub(translate_type=self._type_label, numeric_type=self._numeric_type),
            ),
            "model": Stub(
                name=node.name,
                unique_id=node.id,
                package_name=node.package,
                resource_type=node.kind,
                alias=node.identifier,
                schema=node.schema,
                database=node.database,
                config=Stub(materialized=node.materialized, get=self._config),
            ),
            "database": node.database,
            "schema": node.schema,
            "project_name": self._view.manifest.project,
            "dbt_version": self._view.manifest.dbt_version,
            "run_started_at": datetime.datetime.now(datetime.UTC),
            "modules": _MODULES,
            "exceptions": Stub(warn=silent, raise_compiler_error=_raiser(Refused)),
            "return": _raiser(Return),
            "log": silent,
            "print": silent,
            "render": lambda text: self._templates.render(text, self.names),
            "fromjson": _or_default(json.loads, ValueError),
            "tojson": _or_default(json.dumps, ValueError),
            "fromyaml": _or_default(yaml.safe_load, yaml.YAMLError),
            "set": _or_default(set, TypeError),
            "zip": zip,
        }

    def _adapter_object(self) -> Stub:
        def dispatch(macro_name: str, macro_namespace: str | None = None) -> object:
            return self.names.dispatch(macro_name, macro_namespace, self._view.search_orders)

        def get_columns_in_relation(relation: object) -> list[Stub]:
            return [column(*each, self._quote, self._guess) for each in self._columns_of(key_of(relation))]

        def quote(identifier: str) -> str:
            quoted = f"{self._quote}{identifier}{self._quote}"
            return quoted if self._adapter in _TYPE_LABELS else self._guess(quoted)

        return Stub(
            dispatch=dispatch,
            quote=quote,
            type=_constant(self._adapter),
            get_relation=self._existing_relation,
            get_columns_in_relation=get_columns_in_relation,
            execute=_raiser(QueriesWarehouse),
        )

    def _guess(self, value: Any) -> Any:
        self.is_exact = False
        return value

    def _ref(self, *names: str, version: object = None, v: object = None) -> Relation:
        return self._relation_of(
            "", names[-1], names[0] if len(names) == 2 else None, v if version is None else version
        )

    def _relation_of(self, source: str, name: str, package: str | None = None, version: object = None) -> Relation:
        found = self._view.find(self._node, source, name, package, version)
        if found is None:
            # A branch that is not taken may read a model that is disabled.
            return self._guess(Relation.named((None, source or "disabled", name), self._quote))  # type: ignore[no-any-return]
        self.parents[found.id] = None
        return Relation.of(found)

    def _new_relation(
        self, database: str | None = None, schema: str | None = None, identifier: str | None = None, **options: object
    ) -> Relation:
        quote = self._view.relation_quote
        relation = Relation.named((database, schema, identifier), quote or "")
        return relation if quote is not None and options.keys() <= {"type"} else self._guess(relation)

    def _existing_relation(self, database: str, schema: str, identifier: str) -> Relation | None:
        """Look up a relation as in a full refresh, where a model does not find its own table."""
        key = relation_key(database, schema, identifier)
        is_there = key in self._view.tables and key != key_of(self._node)
        return self._new_relation(database, schema, identifier) if is_there else None

    def _type_label(self, name: str) -> Any:
        labels = _TYPE_LABELS.get(self._adapter)
        return self._guess(name) if labels is None else labels.get(name.upper(), name)

    def _numeric_type(self, name: str, precision: object, scale: object) -> Any:
        sized = name if precision is None or scale is None else f"{name}({precision},{scale})"
        return name if self._adapter == "bigquery" else sized if self._adapter in _TYPE_LABELS else self._guess(sized)

    def _config(self, name: str, default: object = None) -> Any:
        """Read a config value. osmo drops empty values from a config, so it cannot tell them from missing ones."""
        if name in self._node.config:
            return self._node.config[name]
        return default if not default and name not in UNREAD_CONFIG else self._guess(default)

    def _var(self, name: str, default: object = _UNSET) -> Any:
        if self._node.package not in self._view.packages:
            # Without the project files, a default could hide the real value.
            self.is_exact = False
        if name not in self._vars:
            return self._guess(name) if default is _UNSET else default
        value = self._vars[name]
        return self._templates.render(value, self.names) if isinstance(value, str) and "{" in value else value

    def _env_var(self, name: str, default: object = None) -> Any:
        value, is_sure = self._view.env_var(name)
        if value is None and default is None:
            return self._guess(name)
        answer = default if value is None else value
        return answer if is_sure else self._guess(answer)


class _Var(SimpleNamespace):
    def __init__(self, read: Callable[..., Any], has_var: Callable[[str], bool]) -> None:
        super().__init__(_read=read, has_var=has_var)

    def __call__(self, var_name: str, default: object = _UNSET) -> Any:
        return self._read(var_name, default)


class _Config(Stub):
    def __init__(self, calls: list[object], read: Callable[..., Any]) -> None:
        super().__init__(_calls=calls, get=read)

    def __call__(self, *args: object, **options: object) -> str:  # type: ignore[override]
        self._calls.append((args, options))
        return ""


class _Target(Stub):
    def __init__(self, fields: Mapping[str, Any], guess: Callable[[Any], Any]) -> None:
        super().__init__(_guess=guess, **fields)

    def __getattr__(self, name: str) -> Any:
        try:
            return super().__getattr__(name)
        except Unsupported:
            return self._guess(name)


def _constant(value: object) -> Callable[..., object]:
    return lambda *args, **options: value


def _raiser(error: type[Exception]) -> Callable[..., NoReturn]:
    def fail(*args: object, **options: object) -> NoReturn:
        raise error(*args, *options.values())

    return fail


def _or_default(convert: Callable[..., Any], failure: type[Exception]) -> Callable[..., Any]:
    def converted(value: object, default: object = None, **options: object) -> Any:
        try:
            return convert(value, **options)
        except failure:
            return default

    return converted
