"""Each model's SQL, from the cheapest place that is right: the cache, the manifest, osmo's renderer or dbt."""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from msgspec import Struct

from osmo.cache import digest
from osmo.dbt.errors import NEEDS_WAREHOUSE
from osmo.dbt.process import DbtError, NoWorker
from osmo.dbt.runner import Columns
from osmo.dbt.target_folder import code_key
from osmo.progress import Progress
from osmo.project.catalog import Catalog
from osmo.project.manifest import Node, RelationKey, Use
from osmo.project.project import Project

if TYPE_CHECKING:
    from osmo.compile.renderer import Renderer

# The user's dbt may have answered these otherwise than this run would, and its artifacts do not tell.
_UNRECORDED: frozenset[Use] = frozenset(("incremental", "target", "environment", "yaml", "data"))


class KnownColumns(NamedTuple):
    columns: Columns
    complete: bool


ColumnsOf = Callable[[RelationKey], KnownColumns]
# The relations whose columns a macro asked for, each with a digest of the answer.
Asked = tuple[tuple[RelationKey, str], ...]


class Compiled(Struct, frozen=True, array_like=True):
    key: str
    sql: str = ""
    problem: str = ""
    asked: Asked = ()
    # The SQL is from an earlier `dbt compile`, and its macros may give other columns by now.
    is_dated: bool = False


class Branches(Struct, frozen=True, array_like=True):
    """All the SQL that a model can compile to, with other vars, another target or in an incremental run."""

    key: str
    sql: list[str]
    # Whether every branch could be rendered.
    complete: bool
    asked: Asked = ()


R = TypeVar("R", Compiled, Branches)


class _Asking:
    """Answers a macro's questions about columns, and notes the answers."""

    def __init__(self, columns_of: ColumnsOf) -> None:
        self._columns_of = columns_of
        self._asked: dict[RelationKey, str] = {}

    def __call__(self, relation: RelationKey) -> Columns:
        known = self._columns_of(relation)
        self._asked[relation] = digest(known)
        return known.columns

    @property
    def asked(self) -> Asked:
        return tuple(self._asked.items())


class Compiler:
    def __init__(self, project: Project, progress: Progress) -> None:
        self._project, self._progress = project, progress
        self._stored = project.cache.load("compiled", dict[str, Compiled]) or {}
        self._compiled = dict(self._stored)
        self._has_new_branches = False
        self._batched: dict[str, tuple[str, str]] = {}
        lack = "dbt is not on the PATH" if project.config.data else "only its manifest is here"
        self._failure = "" if project.dbt.available else f"it needs dbt to compile, and {lack}"

    def compile(self, node: Node, columns_of: ColumnsOf, catalog: Catalog, *, start_dbt: bool = True) -> Compiled:
        key = self._key(node)
        known = _if_current(self._compiled.get(node.id), key, columns_of)
        if not known:
            known = self._adopted(node, key, columns_of, catalog) or self._rendered(node, key, columns_of)
            # dbt could do no better without a connection.
            is_answered = "data" in node.uses and self._earlier_sql(node)
            if not known and start_dbt and not is_answered:
                known = self._with_dbt(node, key, columns_of)
            if known:
                self._compiled[node.id] = known
        if known and known.sql:
            return known
        sql = self._earlier_sql(node)
        problem = known.problem if known else self._failure or "it has not been compiled"
        return Compiled(key, sql, "" if sql else problem, is_dated=True)

    def branches(self, node: Node, columns_of: ColumnsOf) -> Branches:
        key = self._key(node)
        if not (known := _if_current(self._branches.get(node.id), key, columns_of)):
            asking = _Asking(columns_of)
            known = self._branches[node.id] = Branches(key, *self.renderer.branches(node, asking), asking.asked)
            self._has_new_branches = True
        return known

    def save(self) -> None:
        nodes, cache = self._project.manifest.nodes, self._project.cache
        kept = {node: compiled for node, compiled in self._compiled.items() if node in nodes}
        if kept != self._stored:
            cache.store("compiled", kept)
            self._stored = kept
        if self._has_new_branches:
            cache.store("branches", {node: branches for node, branches in self._branches.items() if node in nodes})
            self._has_new_branches = False

    @cached_property
    def renderer(self) -> "Renderer":
        from osmo.compile.renderer import Renderer

        return Renderer(self._project.manifest, self._project.listing.packages, self._project.options)

    @cached_property
    def _branches(self) -> dict[str, Branches]:
        return self._project.cache.load("branches", dict[str, Branches]) or {}

    def _key(self, node: Node) -> str:
        project = self._project
        # Any relation that is named by other means than a parent's `ref` may come or go with any node.
        looks_around = node.uses & {"graph", "warehouse"} or len(node.references) > len(node.parents)
        return digest(
            project.fingerprint.settings,
            code_key(node, project.manifest),
            node.config,
            project.options.manifest and (node.compiled_code, True),
            looks_around and self._relation_names,
            "graph" in node.uses and self._graph_digest,
            "yaml" in node.uses and self._yaml_digest,
        )

    @cached_property
    def _relation_names(self) -> str:
        return digest(sorted((node.id, node.relation_name) for node in self._project.manifest.nodes.values()))

    @cached_property
    def _graph_digest(self) -> str:
        nodes = sorted(self._project.manifest.nodes.items())
        return digest(self._project.fingerprint.nodes, [(node.parents, node.tags, node.config) for _, node in nodes])

    @cached_property
    def _yaml_digest(self) -> str:
        return digest([self._project.contents[path].digest for path in self._project.listing.having("schema", "docs")])

    def _adopted(self, node: Node, key: str, columns_of: ColumnsOf, catalog: Catalog) -> Compiled | None:
        """The SQL that the manifest came with."""
        if not node.compiled_code:
            return None
        nodes = self._project.manifest.nodes
        parents = [nodes[parent] for parent in node.parents if parent in nodes] if "columns" in node.uses else []
        adopted = Compiled(
            key, node.compiled_code, asked=tuple((one.key, digest(columns_of(one.key))) for one in parents)
        )
        if self._project.options.manifest:
            # The SQL of a second `dbt run` is not the model's full-refresh SQL, if that can be had.
            return ("incremental" in node.uses and self._rendered(node, key, columns_of)) or adopted
        if node.uses & _UNRECORDED or (parents and not _was_in_step(node, parents, columns_of, catalog)):
            return None
        return (node.uses & {"warehouse", "command"} and self._rendered(node, key, columns_of)) or adopted

    def _rendered(self, node: Node, key: str, columns_of: ColumnsOf) -> Compiled | None:
        if not node.raw_code:
            return None
        asking = _Asking(columns_of)
        rendered = self.renderer.render(node, asking)
        if not rendered or not rendered.is_exact:
            return None
        return Compiled(key, rendered.sql or "", "" if rendered.sql is not None else NEEDS_WAREHOUSE, asking.asked)

    def _with_dbt(self, node: Node, key: str, columns_of: ColumnsOf) -> Compiled | None:
        if self._failure:
            return None
        asking = _Asking(columns_of)
        try:
            sql, problem = self._compile(node, asking)
        except DbtError as error:
            self._project.dbt.is_volatile = True
            self._failure = "dbt could not compile it"
            self._progress.notice(f"dbt could not compile the models that call macros: {error}")
            return None
        return Compiled(key, sql, problem, asking.asked)

    def _compile(self, node: Node, columns_of: Callable[[RelationKey], Columns]) -> tuple[str, str]:
        if node.id not in self._batched:
            try:
                return self._project.dbt.compile(node.id, columns_of)
            except NoWorker:
                from osmo.dbt.batch import compile_all

                # Each command parses the project, so one must serve all the models that will need it.
                others = [other for other in self._project.manifest.nodes.values() if self._awaits_dbt(other)]
                self._batched |= compile_all(self._project.dbt, self._project.manifest, (node, *others))
        return self._batched[node.id]

    def _awaits_dbt(self, node: Node) -> bool:
        known, key = self._compiled.get(node.id), self._key(node)
        is_known = node.id in self._batched or (known and known.key == key)
        return bool(node.raw_code) and not is_known and not self._rendered(node, key, lambda _: KnownColumns((), False))

    def _earlier_sql(self, node: Node) -> str:
        """What the user's own dbt compiled, with the warehouse at hand."""
        if self._project.options.manifest and node.compiled_code:
            return node.compiled_code
        return self._users_sql.get(code_key(node, self._project.manifest), "")

    @cached_property
    def _users_sql(self) -> dict[str, str]:
        return self._project.users.compiled_sql(self._project.cache, self._project.fingerprint.settings)


def _if_current(known: R | None, key: str, columns_of: ColumnsOf) -> R | None:
    is_current = known and known.key == key and all(digest(columns_of(asked)) == then for asked, then in known.asked)
    return known if is_current else None


def _was_in_step(node: Node, parents: list[Node], columns_of: ColumnsOf, catalog: Catalog) -> bool:
    """Whether the user's dbt, which asks the warehouse, saw the columns that the parents' code gives."""
    for parent in (parent for parent in parents if not parent.ephemeral):
        table = catalog.table(parent)
        names = {name.lower() for name, _ in columns_of(parent.key).columns}
        if not table or names != {name.lower() for name in table.types if "." not in name}:
            return False
    return "no columns returned from star" not in node.compiled_code.lower().replace("were ", "")
