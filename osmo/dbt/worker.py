"""This script runs under the interpreter of the user's dbt 1.x, and answers each JSON line with another.

Every private dbt name that osmo uses is in this file. It imports nothing from osmo, and must run on Python 3.8.
"""

from __future__ import annotations

import copy
import gc
import json
import marshal
import os
import sys
from collections.abc import Callable
from functools import partial
from importlib.util import MAGIC_NUMBER
from pathlib import Path
from types import SimpleNamespace
from typing import Any

# dbt, adapters and macros all print to stdout, so the replies use their own file descriptor.
ANSWERS = os.fdopen(os.dup(1), "w", encoding="utf-8") if __name__ == "__main__" else sys.stdout
# The versions of dbt whose parse is known to give the same manifest with `take_shortcuts`.
CHECKED_VERSIONS = [(1, minor) for minor in range(8, 13)]


def send(**message: Any) -> None:
    ANSWERS.write(json.dumps(message, default=str) + "\n")
    ANSWERS.flush()


def receive() -> Any:
    line = sys.stdin.readline()
    if not line:
        os._exit(0)
    return json.loads(line)


def explain(error: BaseException | None) -> str:
    text = str(error) or type(error).__name__
    for name, value in os.environ.items():
        if name.startswith("DBT_ENV_SECRET") and value:
            text = text.replace(value, "*****")
    return text


class Offline(Exception):
    def __str__(self) -> str:
        return "it queries the warehouse while it compiles"


def parse(context: Any) -> Any:
    from dbt.cli import requires

    step = requires.manifest(write=False)(lambda context: None)
    (requires.catalogs(step) if hasattr(requires, "catalogs") else step)(context)
    return context.obj["manifest"]


def write_manifest(config: Any, manifest: Any, path: str, only: list[str]) -> None:
    """Write the manifest. With `only`, include just those nodes and the macros, which saves about a second."""
    if only:
        manifest = copy.copy(manifest)
        manifest.nodes = {name: manifest.nodes[name] for name in only if name in manifest.nodes}
        manifest.sources, manifest.docs, manifest.disabled = {}, {}, {}
    manifest.write(path)
    send(variables=sorted({*manifest.env_vars, *config.project_env_vars}))


def keep_offline(adapter: Any, manifest: Any, current: SimpleNamespace) -> None:
    """Patch the adapter to answer relation lookups from what osmo knows, and to refuse any connection."""

    def key(*parts: str | None) -> tuple[str, ...]:
        return tuple((part or "").strip('"`').lower() for part in parts)

    nodes = [node for node in manifest.nodes.values() if node.is_relational and not node.is_ephemeral_model]
    known = {key(node.database, node.schema, node.identifier) for node in (*nodes, *manifest.sources.values())}

    def get_relation(database: str, schema: str, identifier: str, *args: Any, **options: Any) -> Any:
        asked, node = key(database, schema, identifier), current.node
        # Hiding the model's own table makes `is_incremental()` false.
        if asked not in known or asked == key(node.database, node.schema, node.identifier):
            return None
        quoting = adapter.config.quoting
        return adapter.Relation.create(database, schema, identifier, type="table", quote_policy=quoting)

    def get_columns_in_relation(relation: Any, *args: Any, **options: Any) -> list[Any]:
        send(ask=key(*(getattr(relation, part, None) for part in ("database", "schema", "identifier"))))
        return [adapter.Column(name, data_type or "text") for name, data_type in receive()]

    def refuse(*args: Any, **options: Any) -> None:
        raise Offline

    adapter.get_relation = get_relation
    adapter.get_columns_in_relation = get_columns_in_relation
    adapter.connections.get_thread_connection = adapter.connections.set_connection_name = refuse
    type(adapter.connections).open = refuse


def compile_node(config: Any, manifest: Any, node: Any) -> None:
    from dbt.clients.jinja import get_rendered
    from dbt.context.providers import generate_runtime_model_context

    try:
        send(sql=get_rendered(node.raw_code, generate_runtime_model_context(node, config, manifest), node))
    except Exception as error:  # A macro can raise anything, and that must fail only this model.
        send(problem=explain(error))


def remember(owner: Any, name: str, key: Callable[..., Any]) -> dict[Any, Any]:
    """Make a function return its earlier result for calls with the same `key`, unless that is None."""
    function, results = getattr(owner, name), {}

    def remembered(*args: Any, **options: Any) -> Any:
        known = None if options else key(*args)
        if known is None:
            return function(*args, **options)
        if known not in results:
            results[known] = function(*args)
        return results[known]

    setattr(owner, name, remembered)
    return results


def avoid_repeated_work(handover: Path) -> None:
    """dbt parses and compiles the same Jinja, and validates the same configs, many times over."""
    import jinja2
    from dbt.context import providers
    from dbt_common.clients.jinja import MacroFuzzEnvironment
    from dbt_common.dataclass_schema import dbtClassMixin

    taken = 0

    def template_key(environment: Any, source: Any, *more: Any) -> Any:
        nonlocal taken
        while (handover / str(taken)).exists():
            versions, batch = marshal.loads((handover / str(taken)).read_bytes())
            taken += 1
            # dbt renames any macro that a model defines.
            for text in (text for text in batch if "endmacro" not in text):
                if versions == f"{MAGIC_NUMBER.hex()} {jinja2.__version__}":
                    compiled[MacroFuzzEnvironment, text] = marshal.loads(batch[text])
        return (type(environment), source) if isinstance(source, str) and not more else None

    compiled = remember(jinja2.Environment, "compile", template_key)
    remember(jinja2.Environment, "parse", lambda environment, source, *more: None if more else source)
    remember(providers, "args_to_dict", id)
    checks = SimpleNamespace(validate=dbtClassMixin.validate.__func__)
    remember(checks, "validate", lambda kind, data: (kind, repr(data)) if "Config" in kind.__name__ else None)
    dbtClassMixin.validate = classmethod(checks.validate)


def build_macro_namespaces_once() -> None:
    """dbt wraps every macro anew for each model, which takes half of a parse. Let a package's models share them."""
    from dbt.clients.jinja import MacroGenerator
    from dbt.context.macros import MacroNamespace
    from dbt.context.providers import ModelContext

    build, define, current = ModelContext._build_namespace, MacroGenerator.get_macro, SimpleNamespace()
    namespaces: dict[str, Any] = {}

    # dbt is done with one model's context before it makes the next.
    class SharedMacro(MacroGenerator):  # type: ignore[misc]
        context = property(lambda self: current.owner._ctx)
        node = property(lambda self: current.owner.model)
        stack = property(lambda self: current.owner.macro_stack)

    class Namespace(dict):  # type: ignore[type-arg]
        get_from_package: Any

    def shared(owner: Any) -> Any:
        current.owner = owner
        if owner.search_package not in namespaces:
            built = build(owner)
            for package in (built.global_project_namespace, *built.packages.values()):
                for macro in package.values():
                    macro.__class__ = SharedMacro
            namespaces[owner.search_package] = Namespace(built)
            namespaces[owner.search_package].get_from_package = built.get_from_package
        return namespaces[owner.search_package]

    def get_macro(macro: Any) -> Any:
        """dbt also defines a macro anew for each call."""
        if vars(macro).get("defined_in") is not macro.context:
            macro.defined, macro.defined_in = define(macro), macro.context
        return macro.defined

    MacroGenerator.get_macro = get_macro
    # From 1.12 on, dbt's namespace wraps only the macros that are used.
    if hasattr(MacroNamespace, "_search_order"):
        ModelContext._build_namespace = shared


def postpone(owner: type, method: str) -> Callable[[], None]:
    """Make a method without arguments do nothing, and return a function that makes up for the last call."""
    original, callers = getattr(owner, method), []
    setattr(owner, method, lambda self: callers.append(self))

    def catch_up() -> None:
        for caller in callers[-1:]:
            original(caller)
        callers.clear()

    return catch_up


def take_shortcuts(handover: Path) -> tuple[Callable[[], None], Callable[[], None]]:
    """Speed up the parse, and return functions for two of its steps: saving its state, and building Jinja's `graph`."""
    from dbt.contracts.graph.manifest import Manifest
    from dbt.parser.manifest import ManifestLoader
    from dbt.version import __version__

    if tuple(map(int, __version__.split(".")[:2])) not in CHECKED_VERSIONS:
        return (lambda: None), (lambda: None)
    avoid_repeated_work(handover)
    build_macro_namespaces_once()
    return postpone(ManifestLoader, "write_manifest_for_partial_parse"), postpone(Manifest, "build_flat_graph")


def serve_project(context: Any, handover: Path) -> None:
    from dbt.adapters.factory import get_adapter
    from dbt.flags import get_flags

    save_parse, build_graph = take_shortcuts(handover)
    # dbt skips a YAML file whose mtime is unchanged, and a restored file may have its old mtime.
    os.path.getmtime = lambda filename: max(os.stat(filename).st_mtime, os.stat(filename).st_ctime)  # noqa: PTH116
    config, manifest, current = context.obj["runtime_config"], parse(context), SimpleNamespace(node=None)
    keep_offline(get_adapter(config), manifest, current)
    # Macros such as dbt_utils.star give other SQL under `dbt parse`.
    object.__setattr__(get_flags(), "WHICH", "compile")
    while True:
        request = receive()
        if "manifest" in request:
            write_manifest(config, manifest, request["manifest"], request["only"])
            save_parse()
        elif request["node"] in manifest.nodes:
            save_parse()
            build_graph()
            current.node = manifest.nodes[request["node"]]
            compile_node(config, manifest, current.node)
        else:
            send(problem="it is not in dbt's manifest")


def serve_catalog(context: Any) -> None:
    from dbt.adapters.factory import get_adapter, register_adapter
    from dbt.context.providers import generate_runtime_macro_context
    from dbt.context.query_header import generate_query_header_context
    from dbt.mp_context import get_mp_context
    from dbt.parser.manifest import ManifestLoader

    config = context.obj["runtime_config"]
    credentials = config.credentials
    path = getattr(credentials, "path", "") if credentials.type == "duckdb" else ""
    # Connecting would leave an empty database behind.
    if path and ":" not in path[2:] and not path.startswith("md:") and not Path(path).exists():
        raise FileNotFoundError(f"{Path(path).name} does not exist")
    # The project's query comment may call a package's macros, which are not loaded here.
    config.query_comment = type(config.query_comment)()
    register_adapter(config, get_mp_context())
    adapter = get_adapter(config)
    macros = ManifestLoader.load_macros(config, lambda manifest: None, base_macros_only=True)
    adapter.set_macro_context_generator(generate_runtime_macro_context)
    adapter.set_macro_resolver(macros)
    adapter.connections.set_query_header(generate_query_header_context(config, macros))

    request = receive()
    wanted = [
        SimpleNamespace(
            database=database or credentials.database,
            schema=schema,
            identifier=identifier,
            quoting_dict=quoting,
            resource_type="model",
            config={},
        )
        for database, schema, identifier, quoting in request["relations"]
    ]
    with adapter.connection_named("osmo"):
        if credentials.type == "duckdb":
            # In dbt-duckdb 1.8, the catalog macro needs a connection that is already open.
            adapter.execute("select 1")
        rows, errors = read_catalog(adapter, wanted, request["whole"])
        tagged = []
        try:
            add_sizes(adapter, rows)
            tagged = read_policy_tags(adapter, rows, request["policy_tags"])
        except Exception as error:  # The columns are still of use.
            errors = [*errors, error]
    adapter.cleanup_connections()
    send(database=credentials.database or "", rows=rows, tagged=tagged, errors=[explain(error) for error in errors])


def read_catalog(adapter: Any, wanted: list[Any], whole: bool) -> tuple[list[list[Any]], list[Exception]]:
    from dbt.adapters.base import BaseAdapter

    by_schema = {(relation.database, relation.schema): relation for relation in wanted}
    schemas = frozenset(by_schema)
    # dbt's own method reads whole schemas, whichever tables it is given. Databricks's reads only the named tables.
    if whole and type(adapter).get_catalog is BaseAdapter.get_catalog:
        wanted = list(by_schema.values())
    try:
        relations = None if whole else {adapter.Relation.create_from(adapter.config, one) for one in wanted}
        table, errors = adapter.get_filtered_catalog(wanted, schemas, relations)
    except Exception as error:  # An adapter may fail the query for all databases because of one.
        databases = {database for database, _ in schemas}
        if len(databases) < 2:
            return [], [error]
        parts = [read_catalog(adapter, [one for one in wanted if one.database == name], whole) for name in databases]
        return [row for rows, _ in parts for row in rows], [error for _, errors in parts for error in errors]
    fields = "table_database table_schema table_name table_comment column_index column_name column_type column_comment"
    places = [table.column_names.index(name) if name in table.column_names else None for name in fields.split()]
    return [[None if place is None else row[place] for place in places] for row in map(tuple, table.rows)], errors


def add_sizes(adapter: Any, rows: list[list[Any]]) -> None:
    """Add the sizes of numbers and strings, which these warehouses' catalogs omit, with a query for each database."""
    if adapter.type() not in ("snowflake", "sqlserver", "fabric", "synapse"):
        return
    sizes = {}
    for database in {row[0] for row in rows}:
        schemas = ", ".join("'{}'".format(one.replace("'", "''")) for one in {r[1] for r in rows if r[0] == database})
        query = (
            "select TABLE_SCHEMA, TABLE_NAME, COLUMN_NAME, NUMERIC_PRECISION, NUMERIC_SCALE, CHARACTER_MAXIMUM_LENGTH "
            f"from {adapter.quote(database)}.INFORMATION_SCHEMA.COLUMNS where TABLE_SCHEMA in ({schemas})"
        )
        sizes.update({(database, *one[:3]): one[3:] for one in map(tuple, adapter.execute(query, fetch=True)[1].rows)})
    for row in rows:
        precision, scale, length = sizes.get((*row[:3], row[5]), (None, None, None))
        kind = (row[6] or "").lower()
        if kind in ("number", "numeric", "decimal") and precision:
            row[6] += f"({int(precision)},{int(scale or 0)})"
        elif (kind.endswith("char") or (kind, adapter.type()) == ("text", "snowflake")) and length:
            row[6] += f"({int(length) if length > 0 else 'max'})"


def read_policy_tags(adapter: Any, rows: list[list[Any]], wanted: list[list[str]]) -> list[Any]:
    """Return each of these BigQuery tables that exists, with the names of its columns that have policy tags."""
    from concurrent.futures import ThreadPoolExecutor

    def tagged(fields: Any, prefix: str = "") -> list[str]:
        own = [prefix + field.name for field in fields if field.policy_tags and field.policy_tags.names]
        return own + [name for field in fields for name in tagged(field.fields, f"{prefix}{field.name}.")]

    tables = [one for one in {tuple(row[:3]) for row in rows} if wanted and [part.lower() for part in one] in wanted]
    client: Any = adapter.connections.get_thread_connection().handle if tables else None
    with ThreadPoolExecutor(8) as threads:
        return list(threads.map(lambda table: (table, tagged(client.get_table(".".join(table)).schema)), tables))


def main(job: str, handover: str, *arguments: str) -> None:
    os.dup2(2, 1)
    # Almost everything that dbt allocates lives until exit, so garbage collection rarely pays.
    gc.set_threshold(200_000, 1_000_000)
    try:
        import click
        from dbt.cli import requires
        from dbt.cli.main import cli, dbtRunner
    except ImportError:
        send(unsupported=True)
        return
    serve: Any = {"project": partial(serve_project, handover=Path(handover)), "catalog": serve_catalog}[job]

    def session(context: Any, **flags: Any) -> None:
        serve(context)
        os._exit(0)

    steps = requires.preflight(requires.profile(requires.project(requires.runtime_config(session))))
    cli.commands["parse"].callback = click.pass_context(steps)
    send(error=explain(dbtRunner().invoke(["parse", *arguments]).exception))


if __name__ == "__main__":
    # The other modules in this folder must not shadow the ones that dbt imports.
    sys.path[:] = [path for path in sys.path if Path(path) != Path(__file__).parent]
    main(*sys.argv[1:])
