"""Each model's SQL, from the cheapest place that is right: the cache, the manifest, plain Jinja or dbt."""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from msgspec import Struct

from osmo.cache import digest, stamp
from osmo.errors import OsmoError
from osmo.progress import Progress
from osmo.project.artifacts.reading import read_manifest
from osmo.project.catalog import Catalog
from osmo.project.dbt.process import DbtError, NoWorker
from osmo.project.dbt.runner import Columns
from osmo.project.manifest import Node, RelationKey
from osmo.project.project import Project

if TYPE_CHECKING:
    from osmo.project.rendering import Renderer


class KnownColumns(NamedTuple):
    columns: Columns
    complete: bool


ColumnsOf = Callable[[RelationKey], KnownColumns]


class Compiled(Struct, frozen=True, array_like=True):
    key: str
    sql: str = ""
    problem: str = ""
    # The relations whose columns a macro asked for, each with a digest of the answer.
    asked: tuple[tuple[RelationKey, str], ...] = ()
    # The SQL is from an earlier `dbt compile`, and its macros may give other columns by now.
    is_dated: bool = False


class Compiler:
    def __init__(self, project: Project, progress: Progress) -> None:
        self._project, self._progress = project, progress
        self._stored = project.cache.load("compiled", dict[str, Compiled]) or {}
        self._compiled = dict(self._stored)
        self._batched: dict[str, tuple[str, str]] = {}
        lack = "dbt is not on the PATH" if project.folder.config else "only its manifest is here"
        self._failure = "" if project.dbt.available else f"it needs dbt to compile, and {lack}"

    def compile(self, node: Node, columns_of: ColumnsOf, catalog: Catalog, *, start_dbt: bool = True) -> Compiled:
        key = self._key(node)
        known = self._compiled.get(node.id)
        if not known or known.key != key or any(digest(columns_of(asked)) != then for asked, then in known.asked):
            known = self._without_dbt(node, key, columns_of, catalog)
            if not known and start_dbt:
                known = self._with_dbt(node, key, columns_of)
            if known:
                self._compiled[node.id] = known
        if known and known.sql:
            return known
        sql = node.compiled_code or self._users_sql.get(digest(node.id, node.raw_code), "")
        problem = known.problem if known else self._failure or "it has not been compiled"
        return Compiled(key, sql, "" if sql else problem, is_dated=True)

    def save(self) -> None:
        kept = {node: compiled for node, compiled in self._compiled.items() if node in self._project.manifest.nodes}
        if kept != self._stored:
            self._project.cache.store("compiled", kept)
            self._stored = kept

    @cached_property
    def renderer(self) -> "Renderer":
        from osmo.project.rendering import Renderer

        return Renderer(self._project.manifest, self._project.listing.packages, self._project.invocation.vars)

    def _key(self, node: Node) -> str:
        nodes, fingerprint = self._project.manifest.nodes, self._project.fingerprint
        names = [(nodes[parent].relation_name, nodes[parent].cte) for parent in node.parents if parent in nodes]
        trusted = self._project.invocation.manifest and node.compiled_code
        graph = node.reads_graph and fingerprint.nodes
        return digest(fingerprint.settings, graph, node.raw_code, node.macros, node.config, names, trusted)

    def _parents_now(self, node: Node, columns_of: ColumnsOf) -> tuple[tuple[RelationKey, str], ...]:
        nodes = self._project.manifest.nodes
        return tuple(
            (nodes[parent].key, digest(columns_of(nodes[parent].key))) for parent in node.parents if parent in nodes
        )

    def _without_dbt(self, node: Node, key: str, columns_of: ColumnsOf, catalog: Catalog) -> Compiled | None:
        # Incremental SQL from a second `dbt run` is not the model's full-refresh SQL, if that can be had.
        is_wanting = "is_incremental" in node.raw_code or not node.compiled_code
        if is_wanting and (rendered := self.renderer.render(node, node.raw_code)):
            return Compiled(key, rendered.sql)
        if not node.compiled_code:
            return None
        if not node.reads_columns:
            return Compiled(key, node.compiled_code)
        asked = self._parents_now(node, columns_of)
        was_adopted = (earlier := self._compiled.get(node.id)) and earlier.sql == node.compiled_code
        if self._project.invocation.manifest or (not was_adopted and self._was_in_step(node, columns_of, catalog)):
            return Compiled(key, node.compiled_code, asked=asked)
        return None

    def _was_in_step(self, node: Node, columns_of: ColumnsOf, catalog: Catalog) -> bool:
        """Whether the user's dbt, which asks the warehouse, saw the columns that the parents' code gives."""
        nodes = self._project.manifest.nodes
        for parent in (nodes[parent] for parent in node.parents if parent in nodes and not nodes[parent].ephemeral):
            table = catalog.table(parent)
            names = {name.lower() for name, _ in columns_of(parent.key).columns}
            if not table or names != {name.lower() for name in table.types if "." not in name}:
                return False
        return "no columns returned from star" not in node.compiled_code.lower().replace("were ", "")

    def _with_dbt(self, node: Node, key: str, columns_of: ColumnsOf) -> Compiled | None:
        if self._failure:
            return None
        asked = {}

        def answer(relation: RelationKey) -> Columns:
            known = columns_of(relation)
            asked[relation] = digest(known)
            return known.columns

        try:
            sql, problem = self._compile(node, answer)
        except DbtError as error:
            self._project.dbt.is_volatile = True
            self._failure = "dbt could not compile it"
            self._progress.notice(f"dbt could not compile the models that call macros: {error}")
            return None
        return Compiled(key, sql, problem, tuple(asked.items()))

    def _compile(self, node: Node, columns_of: Callable[[RelationKey], Columns]) -> tuple[str, str]:
        if node.id not in self._batched:
            try:
                return self._project.dbt.compile(node.id, columns_of)
            except NoWorker:
                from osmo.project.dbt.batch import compile_all

                # Each command parses the project, so one must serve all the models that will need it.
                others = [other for other in self._project.manifest.nodes.values() if self._awaits_dbt(other)]
                self._batched |= compile_all(self._project.dbt, self._project.manifest, (node, *others))
        return self._batched[node.id]

    def _awaits_dbt(self, node: Node) -> bool:
        known = self._compiled.get(node.id)
        is_known = node.compiled_code or node.id in self._batched or (known and known.key == self._key(node))
        return bool(node.raw_code) and not is_known and not self.renderer.render(node, node.raw_code)

    @cached_property
    def _users_sql(self) -> dict[str, str]:
        """What the user's own dbt compiled, with the warehouse at hand, by a digest of the node and its source."""
        path, cache = self._project.folder.target / "manifest.json", self._project.cache
        known = cache.load("users-sql", dict[str, str], stamp(path))
        if known is None:
            try:
                nodes = list(read_manifest(path, credentials=self._project.dbt.credentials).nodes.values())
            except OsmoError:
                nodes = []
            known = {digest(node.id, node.raw_code): node.compiled_code for node in nodes if node.compiled_code}
            cache.store("users-sql", known, stamp(path))
        return known
