"""Get each model's SQL from the cheapest correct source: the cache, the manifest, osmo's renderer or dbt."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import closing
from functools import cached_property, partial
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from msgspec import Struct

from osmo.cache import Cache, Table, digest
from osmo.parallel import Pool
from osmo.project.catalog import Catalog, Columns
from osmo.project.manifest import Manifest, Node, RelationKey, Use
from osmo.project.project import Project
from osmo.project.spelling import name_key
from osmo.project.yaml_columns import listed_columns

if TYPE_CHECKING:
    from osmo.compile.renderer import Renderer

# These inputs may have differed when the user's dbt compiled, and its artifacts do not record them.
_UNRECORDED: frozenset[Use] = frozenset(("incremental", "target", "environment", "yaml", "data"))
_MIN_POOL_SIZE = 40
NEEDS_WAREHOUSE = "it queries the warehouse while it compiles"


class KnownColumns(NamedTuple):
    columns: Columns
    complete: bool


ColumnsOf = Callable[[RelationKey], KnownColumns]
# The relations whose columns a macro asked for, each with a digest of the answer.
ColumnLookups = tuple[tuple[RelationKey, str], ...]


class Compiled(Struct, frozen=True, array_like=True):
    sql: str = ""
    problem: str = ""
    column_lookups: ColumnLookups = ()
    # Whether the SQL is from an earlier `dbt compile`, so that its macros may give other columns by now.
    may_be_stale: bool = False
    # If the SQL depends on values that only dbt has, such as a query's result, its forms for some made-up values.
    samples: tuple[str, ...] = ()


class Branches(Struct, frozen=True, array_like=True):
    """All the SQL that a model can compile to, with other vars, another target or in an incremental run."""

    sql: list[str]
    # Whether every branch could be rendered.
    complete: bool
    column_lookups: ColumnLookups = ()


R = TypeVar("R", Compiled, Branches)


class _ColumnLookup(dict[RelationKey, str]):
    """Looks up a relation's columns for a macro, and records a digest of each result."""

    def __init__(self, columns_of: ColumnsOf) -> None:
        self._columns_of = columns_of

    def __call__(self, relation: RelationKey) -> Columns:
        self[relation] = digest(known := self._columns_of(relation))
        return known.columns


class DbtCompiler:
    """The compiler's interface to dbt. This base class acts as if dbt were missing; `osmo.dbt` has the real one."""

    # The reason why dbt cannot compile anything. It is empty while dbt works.
    failure = "it needs dbt to compile"

    def compile(
        self, node: Node, columns_of: Callable[[RelationKey], Columns], others: Iterable[Node]
    ) -> tuple[str, str] | None:
        """Return (SQL, problem) for a node, or None if dbt is unusable. `others` may be requested next."""
        return None

    @cached_property
    def users_sql(self) -> Mapping[str, str]:
        """Return the SQL that the user's own dbt compiled while connected to the warehouse, by `code_key`."""
        return {}


class Compiler:
    def __init__(self, project: Project, cache: Cache | None = None, dbt: DbtCompiler | None = None) -> None:
        self._project, self._cache, self._dbt = project, cache or Cache(), dbt or DbtCompiler()
        self._keys: dict[str, str] = {}

    def prepare(self, nodes: Iterable[Node]) -> None:
        """If many of these models will be rendered, compile their Jinja now, on all cores."""
        new = [node for node in nodes if node.raw_code and node.language == "sql" and not self._is_cached(node)]
        sources = [node.raw_code for node in new if not node.compiled_code or _may_differ(node)]
        if len(sources) >= _MIN_POOL_SIZE:
            with closing(Pool()) as pool:
                self.renderer.templates.compile_models(sources, pool)

    def compile(
        self, node: Node, columns_of: ColumnsOf, catalog: Catalog, name: str, *, start_dbt: bool = True
    ) -> Compiled:
        """`name` is the result's place in the cache."""
        key = self._key(node)
        known = _if_current(self._compiled.get(node.id, key), columns_of)
        known = known or _if_current(self._compiled.get(name, key), columns_of)
        if not known:
            known = self._adopted(node, columns_of, catalog) or self._rendered(node, columns_of)
            # Without a connection, dbt could not improve on the earlier SQL.
            has_earlier_sql = "data" in node.uses and self._earlier_sql(node)
            if not known and start_dbt and not has_earlier_sql:
                known = self._with_dbt(node, columns_of)
            if known:
                self._compiled.put(name, key, known)
        if known and known.sql:
            return known
        sql = self._earlier_sql(node)
        problem = known.problem if known else self._dbt.failure or "it has not been compiled"
        # The earlier SQL of a star macro lists the columns that the warehouse had then.
        is_better = bool(sql) and ("data" in node.uses or "columns" not in node.uses)
        if not is_better and start_dbt and node.raw_code and (samples := self._samples(node, columns_of)).sql:
            return Compiled(samples.sql[0], problem, samples=tuple(samples.sql), column_lookups=samples.column_lookups)
        return Compiled(sql, "" if sql else problem, may_be_stale=True)

    def branches(self, node: Node, columns_of: ColumnsOf) -> Branches:
        return self._cached("branches", node, columns_of, lambda lookup: self.renderer.branches(node, lookup))

    def buildable(self, node: Node, columns_of: ColumnsOf) -> Branches:
        """Return the branches apart from those in which a macro picks columns that no var would."""
        if "columns" not in node.uses:
            return self.branches(node, columns_of)
        return self._cached("buildable", node, columns_of, lambda lookup: self.renderer.outcomes(node, lookup)[:2])

    def _samples(self, node: Node, columns_of: ColumnsOf) -> Branches:
        return self._cached("samples", node, columns_of, lambda lookup: (self.renderer.samples(node, lookup), True))

    def _cached(
        self, name: str, node: Node, columns_of: ColumnsOf, render: Callable[[_ColumnLookup], tuple[list[str], bool]]
    ) -> Branches:
        table, key, lookup = self._cache.table(name, Branches), self._key(node), _ColumnLookup(columns_of)
        known = _if_current(table.get(node.id, key), columns_of)
        return known or table.put(node.id, key, Branches(*render(lookup), tuple(lookup.items())))

    @cached_property
    def renderer(self) -> "Renderer":
        from osmo.compile.renderer import Renderer

        project = self._project
        return Renderer(project.manifest, project.snapshot, self._cache, partial(listed_columns, project))

    @cached_property
    def _compiled(self) -> Table[Compiled]:
        return self._cache.table("sql", Compiled)

    def _is_cached(self, node: Node) -> bool:
        return self._compiled.has(node.id, self._key(node))

    def _key(self, node: Node) -> str:
        if node.id not in self._keys:
            self._keys[node.id] = self._new_key(node)
        return self._keys[node.id]

    def _new_key(self, node: Node) -> str:
        project = self._project
        # A model that finds relations other than through its parents is affected when any node is added or removed.
        reads_others = node.uses & {"graph", "warehouse"} or len(node.references) > len(node.parents)
        shared = reads_others and self._relation_names, "graph" in node.uses and self._graph_digest
        given = project.options.manifest and (node.compiled_code, True), "yaml" in node.uses and self._yaml_digest
        return digest(project.fingerprint.settings, _code_inputs(node, project.manifest), node.config, shared, given)

    @cached_property
    def _relation_names(self) -> str:
        return digest(sorted((node.id, node.relation_name) for node in self._project.manifest.nodes.values()))

    @cached_property
    def _graph_digest(self) -> str:
        nodes = sorted(self._project.manifest.nodes.items())
        return digest(self._project.fingerprint.nodes, [(node.parents, node.tags, node.config) for _, node in nodes])

    @cached_property
    def _yaml_digest(self) -> str:
        listing = self._project.listing
        return digest([listing.tree.read(path) for path in listing.having("schema", "docs")])

    def _adopted(self, node: Node, columns_of: ColumnsOf, catalog: Catalog) -> Compiled | None:
        """Reuse the compiled SQL in the manifest, if it is valid for this run."""
        if not node.compiled_code:
            return None
        nodes = self._project.manifest.nodes
        parents = [nodes[parent] for parent in node.parents if parent in nodes] if "columns" in node.uses else []
        adopted = Compiled(
            node.compiled_code, column_lookups=tuple((one.key, digest(columns_of(one.key))) for one in parents)
        )
        if self._project.options.manifest:
            # A second `dbt run` compiles the incremental SQL, so prefer to render the full-refresh SQL.
            return ("incremental" in node.uses and self._rendered(node, columns_of)) or adopted
        if node.uses & _UNRECORDED or (parents and not _saw_current_columns(node, parents, columns_of, catalog)):
            return None
        return (_may_differ(node) and self._rendered(node, columns_of)) or adopted

    def _rendered(self, node: Node, columns_of: ColumnsOf) -> Compiled | None:
        if not node.raw_code:
            return None
        lookup = _ColumnLookup(columns_of)
        rendered = self.renderer.render(node, lookup)
        if not rendered or not rendered.is_exact:
            return None
        return Compiled(rendered.sql or "", "" if rendered.sql is not None else NEEDS_WAREHOUSE, tuple(lookup.items()))

    def _with_dbt(self, node: Node, columns_of: ColumnsOf) -> Compiled | None:
        lookup = _ColumnLookup(columns_of)
        answer = self._dbt.compile(node, lookup, filter(self._needs_dbt, self._project.manifest.nodes.values()))
        return answer and Compiled(*answer, tuple(lookup.items()))

    def _needs_dbt(self, node: Node) -> bool:
        is_known = not node.raw_code or self._is_cached(node)
        return not is_known and not self._rendered(node, lambda _: KnownColumns((), False))

    def _earlier_sql(self, node: Node) -> str:
        if self._project.options.manifest and node.compiled_code:
            return node.compiled_code
        return self._dbt.users_sql.get(code_key(node, self._project.manifest), "")


def code_key(node: Node, manifest: Manifest) -> str:
    return digest(_code_inputs(node, manifest))


def _code_inputs(node: Node, manifest: Manifest) -> object:
    """Return everything in the manifest that a node's SQL is compiled from."""
    related = [node, *(manifest.nodes[parent] for parent in node.parents if parent in manifest.nodes)]
    return node.id, node.raw_code, node.macros, [(one.relation_name, one.identifier) for one in related]


def _may_differ(node: Node) -> bool:
    """Return whether to render a model though dbt has, as the warehouse may have changed. A walk of `graph` is slow."""
    return bool(node.uses & (_UNRECORDED | {"warehouse", "command"})) and "graph" not in node.uses


def _if_current(known: R | None, columns_of: ColumnsOf) -> R | None:
    return known if known and all(digest(columns_of(key)) == then for key, then in known.column_lookups) else None


def _saw_current_columns(node: Node, parents: list[Node], columns_of: ColumnsOf, catalog: Catalog) -> bool:
    """Return whether the user's dbt saw the same columns in the warehouse as the parents' code gives."""
    for parent in (parent for parent in parents if not parent.ephemeral):
        table = catalog.table(parent)
        names = {name_key(name) for name, _ in columns_of(parent.key).columns}
        if not table or names != {name_key(name) for name in table.types if "." not in name}:
            return False
    return "no columns returned from star" not in node.compiled_code.lower().replace("were ", "")
