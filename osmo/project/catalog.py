"""The columns and types that the warehouse has: asked for in one query, or read from a catalog."""

import time
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from msgspec import Struct, field
from msgspec.structs import replace

from osmo.cache import Cache, stamp
from osmo.dbt.process import DbtError, NoWorker, Worker
from osmo.dbt.runner import Dbt
from osmo.errors import OsmoError
from osmo.progress import Progress
from osmo.project.config import DbtOptions, ProjectConfig
from osmo.project.manifest import Manifest, Node, RelationKey, relation_key, release_line
from osmo.project.manifest_json import read_json

TIMEOUT = 300
# Up to this many relations, adapters can ask for them by name rather than for whole schemas.
_BY_NAME = 100


class Table(Struct, frozen=True, array_like=True, gc=False):
    name: str
    comment: str
    # Types by column name, in the table's order.
    types: dict[str, str]
    comments: dict[str, str]

    def type_of(self, column: str) -> str:
        folded = (data_type for name, data_type in self.types.items() if name.lower() == column.lower())
        return self.types.get(column) or next(folded, "")


class Catalog(Struct, frozen=True):
    tables: dict[RelationKey, Table] = field(default_factory=dict)
    # Whether this is the warehouse as it is now. An older one adds to the YAML, and never takes from it.
    current: bool = False
    taken_at: float = 0
    # The profile's own database.
    database: str = ""

    def table(self, node: Node) -> Table | None:
        return None if node.ephemeral else self.tables.get(node.key)


class _Column(Struct):
    name: str
    type: str | None = None
    index: float = 0
    comment: str | None = None


class _Relation(Struct):
    metadata: dict[str, Any]
    columns: dict[str, _Column]


class _Artifact(Struct):
    nodes: dict[str, _Relation]
    sources: dict[str, _Relation] = {}


class Warehouse:
    """Starts the query at once, so that it runs while osmo does other work."""

    def __init__(self, folder: ProjectConfig, options: DbtOptions, cache: Cache, dbt: Dbt, progress: Progress) -> None:
        self._options, self._cache, self._dbt, self._progress = options, cache, dbt, progress
        self._users_catalog = (options.manifest.parent if options.manifest else folder.target) / "catalog.json"
        self._worker: Worker | None = None
        self._by_command = False
        self._failure = self._version = ""
        self._given: Catalog | None = None
        self._nodes: list[Node] = []
        if not options.offline and not options.catalog:
            self._start()

    @property
    def is_asking(self) -> bool:
        return self._worker is not None

    def ask(self, manifest: Manifest, schemas: list[tuple[str, str]], *, sized: bool) -> None:
        """`schemas` are wanted whole, by (database, schema); an empty database is the profile's."""
        self._nodes = [node for node in manifest.nodes.values() if not node.ephemeral and node.schema]
        self._version = manifest.dbt_version
        wanted = self._nodes
        if self._options.catalog:
            self._given = replace(self._read(self._options.catalog), current=True)
            wanted = [node for node in wanted if node.key not in self._given.tables]
            if (wanted or schemas) and not self._options.offline:
                self._start()
        if self._worker:
            whole = bool(schemas) or len(wanted) > _BY_NAME
            if whole:
                wanted = list({(node.database, node.schema): node for node in wanted}.values())
            relations = [(node.database, node.schema, node.identifier, node.quoting) for node in wanted]
            relations += [(database, schema, "any", {}) for database, schema in schemas]
            self._worker.send({"relations": relations, "whole": whole, "sized": sized})

    @cached_property
    def answer(self) -> Catalog:
        live = self._live()
        if self._given:
            return replace(live, tables=live.tables | self._given.tables) if live else self._given
        return live or self.last_known

    def keep_answer(self) -> None:
        """For later offline runs. It changes their results, so only a run that writes calls this."""
        if self.answer.current and not self._given:
            self._cache.store("catalog", self.answer, lasting=True)

    @cached_property
    def last_known(self) -> Catalog:
        """The newer of the last answer and the user's catalog, so that going offline undoes nothing."""
        if self._given:
            return self._given
        last = replace(self._cache.load("catalog", Catalog, lasting=True) or Catalog(), current=False)
        if (written := stamp(self._users_catalog)) and written[0] > last.taken_at * 1e9:
            key = str(self._users_catalog), written, [(node.id, node.key) for node in self._nodes]
            try:
                if not (theirs := self._cache.load("users-catalog", Catalog, key)):
                    self._cache.store("users-catalog", theirs := self._read(self._users_catalog), key)
                return replace(theirs, database=last.database)
            except OsmoError as error:
                self._progress.notice(str(error))
        return last

    def _start(self) -> None:
        try:
            self._worker = self._dbt.start("catalog", connecting=True)
        except NoWorker:
            self._by_command = True
        except DbtError as error:
            self._failure = str(error)

    def _live(self) -> Catalog | None:
        live = None
        if self._worker or self._by_command:
            self._progress.step("Asking the warehouse for columns and types")
            try:
                live = self._asked()
            except DbtError as error:
                self._failure = str(error)
            self._worker = None
        if self._failure:
            live = live if live and live.tables else None
            part = "Part of the" if live else "The"
            self._progress.notice(
                f"{part} warehouse was not read, so some columns and types may be missing: {self._failure}"
            )
        return live and replace(live, current=True, taken_at=time.time())

    def _asked(self) -> Catalog:
        if self._worker:
            with suppress(NoWorker):
                answer = self._worker.receive(TIMEOUT)
                self._failure = self._dbt.complaint(answer["errors"][0]) if answer["errors"] else ""
                return Catalog(_tables(answer["rows"]), database=answer["database"])
        # Neither command compiles.
        command = "parse --write-catalog" if release_line(self._version) >= (2,) else "docs generate --no-compile"
        with self._dbt.run(*command.split(), connecting=True, timeout=TIMEOUT) as (target, _):
            if not (target / "catalog.json").is_file():
                raise DbtError(f"`dbt {command}` wrote no catalog. Pass one with --catalog-path.")
            return self._read(target / "catalog.json")

    def _read(self, path: Path) -> Catalog:
        artifact = read_json(path, _Artifact, "Run `dbt docs generate` to write a catalog.")
        # By id first: a catalog from production names other schemas than the target here.
        keys = {node.id: node.key for node in self._nodes}
        rows = []
        for node, relation in (artifact.nodes | artifact.sources).items():
            place = relation.metadata
            table = (*(keys.get(node) or map(place.get, ("database", "schema", "name"))), place.get("comment"))
            rows += [
                (*table, column.index, column.name, column.type, column.comment) for column in relation.columns.values()
            ]
        return Catalog(_tables(rows))


def _tables(rows: Iterable[Any]) -> dict[RelationKey, Table]:
    grouped = defaultdict(list)
    for database, schema, name, comment, *column in rows:
        grouped[database, schema, name, comment].append(column)
    tables = {}
    for (database, schema, name, comment), columns in grouped.items():
        columns.sort(key=lambda column: float(column[0] or 0))
        types = {str(column): str(data_type or "") for _, column, data_type, _ in columns}
        comments = {str(column): str(said) for _, column, _, said in columns if said}
        tables[relation_key(database, schema, name)] = Table(str(name), str(comment or ""), types, comments)
    return tables
