"""Each model's SQL, from the cheapest place that is right: the cache, the manifest, osmo's renderer or dbt."""

from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from msgspec import Struct

from osmo.cache import Cache, Table, digest
from osmo.project.catalog import Catalog, Columns
from osmo.project.manifest import Manifest, Node, RelationKey, Use
from osmo.project.project import Project
from osmo.project.spelling import name_key

if TYPE_CHECKING:
    from osmo.compile.renderer import Renderer

# The user's dbt may have answered these otherwise than this run would, and its artifacts do not tell.
_UNRECORDED: frozenset[Use] = frozenset(("incremental", "target", "environment", "yaml", "data"))


NEEDS_WAREHOUSE = "it queries the warehouse while it compiles"


class KnownColumns(NamedTuple):
    columns: Columns
    complete: bool


ColumnsOf = Callable[[RelationKey], KnownColumns]
# The relations whose columns a macro asked for, each with a digest of the answer.
Asked = tuple[tuple[RelationKey, str], ...]


class Compiled(Struct, frozen=True, array_like=True):
    sql: str = ""
    problem: str = ""
    asked: Asked = ()
    # The SQL is from an earlier `dbt compile`, and its macros may give other columns by now.
    is_dated: bool = False


class Branches(Struct, frozen=True, array_like=True):
    """All the SQL that a model can compile to, with other vars, another target or in an incremental run."""

    sql: list[str]
    # Whether every branch could be rendered.
    complete: bool
    asked: Asked = ()


R = TypeVar("R", Compiled, Branches)


class _Asking(dict[RelationKey, str]):
    """Answers a macro's questions about columns, and keeps a digest of each answer."""

    def __init__(self, columns_of: ColumnsOf) -> None:
        self._columns_of = columns_of

    def __call__(self, relation: RelationKey) -> Columns:
        self[relation] = digest(known := self._columns_of(relation))
        return known.columns


class DbtCompiler:
    """What the compiler may ask of dbt. This class stands for no dbt at all, and `osmo.dbt` has the real one."""

    # Why dbt compiles nothing. It is empty as long as it does.
    failure = "it needs dbt to compile"

    def compile(
        self, node: Node, columns_of: Callable[[RelationKey], Columns], others: Iterable[Node]
    ) -> tuple[str, str] | None:
        """The node's SQL, or else why it has none. The `others` may be asked for next."""
        return None

    @cached_property
    def users_sql(self) -> Mapping[str, str]:
        """What the user's own dbt compiled with the warehouse at hand, by `code_key`."""
        return {}


class Compiler:
    def __init__(self, project: Project, cache: Cache | None = None, dbt: DbtCompiler | None = None) -> None:
        self._project, self._cache, self._dbt = project, cache or Cache(), dbt or DbtCompiler()

    def compile(self, node: Node, columns_of: ColumnsOf, catalog: Catalog, *, start_dbt: bool = True) -> Compiled:
        key = self._key(node)
        known = _if_current(self._compiled.get(node.id, key), columns_of)
        if not known:
            known = self._adopted(node, columns_of, catalog) or self._rendered(node, columns_of)
            # dbt could do no better without a connection.
            is_answered = "data" in node.uses and self._earlier_sql(node)
            if not known and start_dbt and not is_answered:
                known = self._with_dbt(node, columns_of)
            if known:
                self._compiled.put(node.id, key, known)
        if known and known.sql:
            return known
        sql = self._earlier_sql(node)
        problem = known.problem if known else self._dbt.failure or "it has not been compiled"
        return Compiled(sql, "" if sql else problem, is_dated=True)

    def branches(self, node: Node, columns_of: ColumnsOf) -> Branches:
        table, key, asking = self._cache.table("branches", Branches), self._key(node), _Asking(columns_of)
        known = _if_current(table.get(node.id, key), columns_of)
        return known or table.put(node.id, key, Branches(*self.renderer.branches(node, asking), tuple(asking.items())))

    @cached_property
    def renderer(self) -> "Renderer":
        from osmo.compile.renderer import Renderer

        return Renderer(self._project.manifest, self._project.snapshot)

    @cached_property
    def _compiled(self) -> Table[Compiled]:
        return self._cache.table("sql", Compiled)

    def _key(self, node: Node) -> str:
        project = self._project
        # Any relation that is named by other means than a parent's `ref` may come or go with any node.
        looks_around = node.uses & {"graph", "warehouse"} or len(node.references) > len(node.parents)
        shared = looks_around and self._relation_names, "graph" in node.uses and self._graph_digest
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
        return digest(
            [self._project.listing.tree.read(path) for path in self._project.listing.having("schema", "docs")]
        )

    def _adopted(self, node: Node, columns_of: ColumnsOf, catalog: Catalog) -> Compiled | None:
        """The SQL that the manifest came with."""
        if not node.compiled_code:
            return None
        nodes = self._project.manifest.nodes
        parents = [nodes[parent] for parent in node.parents if parent in nodes] if "columns" in node.uses else []
        adopted = Compiled(node.compiled_code, asked=tuple((one.key, digest(columns_of(one.key))) for one in parents))
        if self._project.options.manifest:
            # The SQL of a second `dbt run` is not the model's full-refresh SQL, if that can be had.
            return ("incremental" in node.uses and self._rendered(node, columns_of)) or adopted
        if node.uses & _UNRECORDED or (parents and not _was_in_step(node, parents, columns_of, catalog)):
            return None
        # The warehouse may have been in another state then, so osmo renders what it can. It has no `graph`.
        may_differ = node.uses & {"warehouse", "command"} and "graph" not in node.uses
        return (may_differ and self._rendered(node, columns_of)) or adopted

    def _rendered(self, node: Node, columns_of: ColumnsOf) -> Compiled | None:
        if not node.raw_code:
            return None
        asking = _Asking(columns_of)
        rendered = self.renderer.render(node, asking)
        if not rendered or not rendered.is_exact:
            return None
        return Compiled(rendered.sql or "", "" if rendered.sql is not None else NEEDS_WAREHOUSE, tuple(asking.items()))

    def _with_dbt(self, node: Node, columns_of: ColumnsOf) -> Compiled | None:
        asking = _Asking(columns_of)
        answer = self._dbt.compile(node, asking, filter(self._needs_dbt, self._project.manifest.nodes.values()))
        return answer and Compiled(*answer, tuple(asking.items()))

    def _needs_dbt(self, node: Node) -> bool:
        is_known = not node.raw_code or self._compiled.get(node.id, self._key(node))
        return not is_known and not self._rendered(node, lambda _: KnownColumns((), False))

    def _earlier_sql(self, node: Node) -> str:
        if self._project.options.manifest and node.compiled_code:
            return node.compiled_code
        return self._dbt.users_sql.get(code_key(node, self._project.manifest), "")


def code_key(node: Node, manifest: Manifest) -> str:
    return digest(_code_inputs(node, manifest))


def _code_inputs(node: Node, manifest: Manifest) -> object:
    """Everything in a manifest that a node's SQL is compiled from."""
    related = [node, *(manifest.nodes[parent] for parent in node.parents if parent in manifest.nodes)]
    return node.id, node.raw_code, node.macros, [(one.relation_name, one.identifier) for one in related]


def _if_current(known: R | None, columns_of: ColumnsOf) -> R | None:
    return known if known and all(digest(columns_of(asked)) == then for asked, then in known.asked) else None


def _was_in_step(node: Node, parents: list[Node], columns_of: ColumnsOf, catalog: Catalog) -> bool:
    """Whether the user's dbt, which asks the warehouse, saw the columns that the parents' code gives."""
    for parent in (parent for parent in parents if not parent.ephemeral):
        table = catalog.table(parent)
        names = {name_key(name) for name, _ in columns_of(parent.key).columns}
        if not table or names != {name_key(name) for name in table.types if "." not in name}:
            return False
    return "no columns returned from star" not in node.compiled_code.lower().replace("were ", "")
