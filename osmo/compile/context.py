"""Provide dbt's Jinja context for one node, apart from the macros: `ref`, `var`, `adapter` and so on."""

from collections.abc import Callable, Mapping
from types import SimpleNamespace
from typing import Any, TypeVar

from osmo.compile.adapters import ADAPTERS, Column, adapter_named
from osmo.compile.builtins import BUILTINS, constant, flags, raiser
from osmo.compile.macros import Namespace
from osmo.compile.objects import PARTS, UNKNOWN_VALUE, QueriesWarehouse, Relation, Stub, Unsupported, key_of
from osmo.compile.project_view import ProjectView, Reference
from osmo.compile.query_results import result_with
from osmo.compile.templates import Templates
from osmo.project.catalog import Columns
from osmo.project.manifest import UNREAD_CONFIG, Node, RelationKey, relation_key, release_line

T = TypeVar("T")
_UNSET: Any = object()
# dbt gives an empty mapping or list for these if they are not set.
_CONFIG_COLLECTIONS = ("meta", "grants", "persist_docs", "quoting", "packages")


class Context:
    """The context for one rendering, as under `dbt compile`."""

    def __init__(
        self, node: Node, view: ProjectView, templates: Templates, columns_of: Callable[[RelationKey], Columns]
    ) -> None:
        self._node, self._view, self._templates, self._columns_of = node, view, templates, columns_of
        self._adapter, self._vars = adapter_named(view.manifest.adapter), view.vars_of(node.package)
        # This turns False once a value is guessed. The SQL is then good enough to trace, but dbt's could differ.
        self.is_exact = True
        # The arguments of each `config` call, and the SQL of each query whose result was made up.
        self.configs: list[dict[str, Any]] = []
        self.queries: list[str] = []
        # The names in `ref` calls that no enabled node has.
        self.unknown_refs: set[str] = set()
        builtins = self._builtins()
        packages = node.package, view.manifest.project
        self.names = Namespace(templates, view.macros, view.manifest.adapter, packages, builtins)
        builtins |= {"builtins": dict(builtins), "context": self.names}

    def _builtins(self) -> dict[str, Any]:
        node, target = self._node, _Target(self._view.target, self._unknown)
        return {
            **BUILTINS,
            "ref": self._ref,
            "source": self._source,
            "this": Relation.of(node),
            "config": _Config(self._add_config, get=self._config),
            "var": _Var(self._var, self._vars.__contains__),
            "env_var": self._env_var,
            "target": target,
            "env": target,
            "flags": flags("compile"),
            "execute": True,
            "graph": self._view.graph,
            "adapter": self._adapter_object(self._existing_relation),
            "api": Stub(
                Relation=Stub(create=self._new_relation),
                Column=Stub(translate_type=self._type_label, numeric_type=self._numeric_type),
            ),
            "model": self._view.fields(node, self._config),
            "database": node.database,
            "schema": node.schema,
            "project_name": self._view.manifest.project,
            "dbt_version": self._view.manifest.dbt_version,
            "run_started_at": self._view.started_at,
            "render": lambda text: self._templates.render(text, self.names),
        }

    def _adapter_object(self, get_relation: Callable[..., object]) -> Stub:
        def get_columns_in_relation(relation: object) -> list[Column]:
            columns = self._columns_of(key_of(relation))
            return [Column(name, dtype or "text", self._adapter, self._by_adapter) for name, dtype in columns]

        return Stub(
            dispatch=self._dispatch,
            quote=lambda identifier: self._by_adapter(f"{self._adapter.quote}{identifier}{self._adapter.quote}"),
            type=constant(self._view.manifest.adapter),
            get_relation=get_relation,
            get_columns_in_relation=get_columns_in_relation,
            execute=raiser(QueriesWarehouse),
        )

    def _dispatch(self, macro_name: str, macro_namespace: str | None = None) -> Callable[..., Any]:
        return self.names.dispatch(macro_name, macro_namespace, self._view.search_orders)

    def _guess(self, value: T) -> T:
        self.is_exact = False
        return value

    def _unknown(self, guess: object) -> Any:
        """Stand in for a part of the target or the environment that osmo cannot see."""
        return self._guess(guess)

    def _by_adapter(self, value: T) -> T:
        return value if self._view.manifest.adapter in ADAPTERS else self._guess(value)

    def _ref(self, *names: str, version: object = None, v: object = None) -> Relation:
        package = names[0] if len(names) == 2 else None
        return self._relation(Reference("", names[-1], package, v if version is None else version))

    def _source(self, source_name: str, table_name: str) -> Relation:
        return self._relation(Reference(source_name, table_name))

    def _relation(self, reference: Reference) -> Relation:
        found, quote = self._view.find(self._node, reference), self._adapter.quote
        if found is None:
            # A branch that is not taken may read a model that is disabled.
            self.unknown_refs.update(() if reference.source else [reference.name])
            return self._guess(Relation.named((None, reference.source or "disabled", reference.name), [quote] * 3))
        if not (found.source and found.table_name and self._view.has_quoting):
            return Relation.of(found)
        # The manifest's name for a source follows the project's `quoting`, but since dbt 1.9 its SQL does not.
        quotes = [quote if found.quoting.get(part, self._adapter.quotes_by_default) else "" for part in PARTS]
        relation = self._by_adapter(Relation.named((found.database, found.schema, found.identifier), quotes))
        return relation if release_line(self._view.manifest.dbt_version) >= (1, 9) else self._guess(relation)

    def _new_relation(
        self, database: str | None = None, schema: str | None = None, identifier: str | None = None, **options: object
    ) -> Relation:
        quotes = self._view.relation_quotes
        relation = Relation.named((database, schema, identifier), quotes or [""] * 3)
        return relation if quotes and options.keys() <= {"type"} else self._guess(relation)

    def _existing_relation(self, database: str, schema: str, identifier: str) -> Relation | None:
        """Look up a relation as in a full refresh, where a model does not find its own table."""
        key = relation_key(database, schema, identifier)
        is_there = key in self._view.tables and key != key_of(self._node)
        return self._new_relation(database, schema, identifier) if is_there else None

    def _type_label(self, name: str) -> str:
        return self._by_adapter(dict(self._adapter.type_labels).get(name.upper(), name))

    def _numeric_type(self, name: str, precision: object, scale: object) -> str:
        is_bare = precision is None or scale is None or self._view.manifest.adapter == "bigquery"
        return self._by_adapter(name if is_bare else f"{name}({precision},{scale})")

    def _add_config(self, *mappings: dict[str, Any], **options: object) -> str:
        self.configs += [*mappings, options]
        return ""

    def _config(self, name: str, default: object = None) -> Any:
        """Read a config value. osmo drops empty values from a config, so it cannot tell them from missing ones."""
        if name in self._node.config:
            return self._node.config[name]
        is_unknown = name in UNREAD_CONFIG or name in self._node.meta or default not in (None, [], {}, "", False)
        return self._guess(default) if is_unknown or (default is None and name in _CONFIG_COLLECTIONS) else default

    def _var(self, name: str, default: object = _UNSET) -> Any:
        if self._node.package not in self._view.packages:
            # Without the project files, a default could hide the real value.
            self.is_exact = False
        if name not in self._vars:
            return self._missing_var(name) if default is _UNSET else default
        value = self._vars[name]
        return self._templates.render(value, self.names) if isinstance(value, str) else value

    def _missing_var(self, name: str) -> Any:
        return self._guess(name)

    def _env_var(self, name: str, default: object = None) -> Any:
        value, is_sure = self._view.env_var(name)
        if value is None and default is None:
            return self._unknown(name)
        answer = default if value is None else value
        return answer if is_sure else self._unknown(answer)


class SampleContext(Context):
    """The context that makes up what only dbt has: query results, and parts of the target and environment."""

    def __init__(
        self,
        node: Node,
        view: ProjectView,
        templates: Templates,
        columns_of: Callable[[RelationKey], Columns],
        rows: int,
        note_unknown: Callable[[], None],
    ) -> None:
        self._result, self._note_unknown = result_with(rows), note_unknown
        super().__init__(node, view, templates, columns_of)

    def _builtins(self) -> dict[str, Any]:
        builtins = super()._builtins()
        builtins["adapter"].execute = self._execute
        return builtins | {"store_result": constant(""), "load_result": self._load_result}

    def _execute(self, sql: str, *args: object, **options: object) -> tuple[Stub, object]:
        self.queries.append(sql)
        return Stub(), self._result["table"]

    def _load_result(self, name: str) -> dict[str, Any]:
        self._note_unknown()
        return self._result

    def _unknown(self, guess: object) -> Any:
        self._note_unknown()
        return UNKNOWN_VALUE

    def _by_adapter(self, value: T) -> T:
        """How a name is quoted or a type is spelt changes no column."""
        return value

    def _dispatch(self, macro_name: str, macro_namespace: str | None = None) -> Callable[..., Any]:
        # A series of any length has the same column. `date_spine` asks the warehouse for its length.
        return constant(1) if macro_name == "get_powers_of_two" else super()._dispatch(macro_name, macro_namespace)


class ParseContext(Context):
    """The context as under `dbt parse`, which learns a node's parents and config from the calls that it records."""

    def __init__(self, node: Node, view: ProjectView, templates: Templates) -> None:
        self.references: list[Reference] = []
        self.variables: set[str] = set()
        super().__init__(node, view, templates, lambda relation: ())

    def _builtins(self) -> dict[str, Any]:
        return super()._builtins() | {
            "config": _Config(self._add_config, get=constant(""), require=constant(""), meta_get=constant("")),
            "flags": flags("parse"),
            "execute": False,
            "graph": {},
            "adapter": self._adapter_object(constant(None)),
        }

    def _relation(self, reference: Reference) -> Relation:
        self.references.append(reference)
        return Relation.named((self._node.database, self._node.schema, self._node.name), [self._adapter.quote] * 3)

    def _missing_var(self, name: str) -> Any:
        return None

    def _env_var(self, name: str, default: object = None) -> Any:
        self.variables.add(name)
        return super()._env_var(name, default)


class _Var(SimpleNamespace):
    def __init__(self, read: Callable[..., Any], has_var: Callable[[str], bool]) -> None:
        super().__init__(_read=read, has_var=has_var)

    def __call__(self, var_name: str, default: object = _UNSET) -> Any:
        return self._read(var_name, default)


class _Config(Stub):
    def __init__(self, call: Callable[..., object], **methods: object) -> None:
        super().__init__(_call=call, **methods)

    def __call__(self, *args: object, **options: object) -> Any:
        return self._call(*args, **options)


class _Target(Stub):
    def __init__(self, fields: Mapping[str, Any], guess: Callable[[Any], Any]) -> None:
        super().__init__(_guess=guess, **fields)

    def __getattr__(self, name: str) -> Any:
        try:
            return super().__getattr__(name)
        except Unsupported:
            return self._guess(name)
