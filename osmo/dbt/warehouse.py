"""Ask the warehouse for its columns and types in one query, or read them from a catalog.json."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from osmo.cache import Cache, digest
from osmo.dbt.process import DbtError, NoWorker, Worker
from osmo.dbt.runner import Dbt
from osmo.errors import OsmoError
from osmo.files import stamp
from osmo.progress import Progress
from osmo.project.catalog import Catalog, Table
from osmo.project.manifest import Node, RelationKey, relation_key, release_line
from osmo.project.manifest_json import read_json
from osmo.project.project import Project, managed_sources, source_schema
from osmo.project.snapshot import Snapshot

TIMEOUT = 300
# Up to this many relations, adapters can ask for them by name rather than for whole schemas.
_BY_NAME = 100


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
    """The catalog query, which runs in its own process while osmo does other work."""

    def __init__(
        self, snapshot: Snapshot, saved: Callable[[], Catalog], cache: Cache, dbt: Dbt, progress: Progress
    ) -> None:
        """`saved` returns the catalog that the last run stored."""
        self._options, self._saved, self._cache, self._dbt = snapshot.options, saved, cache, dbt
        self._users_catalog, self._progress = snapshot.options.artifacts(snapshot.config) / "catalog.json", progress
        self._worker: Worker | None = None
        self._by_command = False
        self._failure = self._version = ""
        self._given: Catalog | None = None
        self._nodes: list[Node] = []

    def connect(self) -> None:
        """Start the worker. Call this early, since loading dbt takes longer than the query."""
        if not self._options.offline and not self._options.catalog:
            self._start()

    @property
    def is_querying(self) -> bool:
        return self._worker is not None

    @property
    def has_answered(self) -> bool:
        return "answer" in vars(self)

    def ask(self, project: Project) -> None:
        nodes = project.manifest.nodes.values()
        # Managed sources need every table of their schemas. An empty database means the profile's database.
        schemas = [source_schema(project, name, rule) for name, rule in managed_sources(project.settings).items()]
        everywhere = (project.settings, *map(project.settings_of, nodes))
        sized = any(settings.string_length or settings.numeric_precision_and_scale for settings in everywhere)
        self._nodes = [node for node in nodes if not node.ephemeral and node.schema]
        self._version = project.manifest.dbt_version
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

    @property
    def answer_to_keep(self) -> Catalog | None:
        """Return the catalog to store for later offline runs, if it came from the warehouse itself."""
        return self.answer if self.answer.current and not self._given else None

    @cached_property
    def last_known(self) -> Catalog:
        """Return the newer of the stored catalog and the user's, so that an offline run undoes no online run."""
        if self._given:
            return self._given
        last = replace(self._saved(), current=False)
        if (written := stamp(self._users_catalog)) and written[0] > last.taken_at * 1e9:
            key = digest(str(self._users_catalog), written, [(node.id, node.key) for node in self._nodes])
            table = self._cache.table("catalog", Catalog)
            try:
                from_target = table.get("user's", key) or table.put("user's", key, self._read(self._users_catalog))
                return replace(from_target, database=last.database)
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
                live = self._query_result()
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

    def _query_result(self) -> Catalog:
        if self._worker:
            with suppress(NoWorker):
                answer = self._worker.receive(TIMEOUT)
                self._failure = self._dbt.summarize_error(answer["errors"][0]) if answer["errors"] else ""
                return Catalog(_tables(answer["rows"]), database=answer["database"])
        # Neither command compiles the models.
        command = "parse --write-catalog" if release_line(self._version) >= (2,) else "docs generate --no-compile"
        with self._dbt.run(*command.split(), connecting=True, timeout=TIMEOUT) as (target, _):
            if not (target / "catalog.json").is_file():
                raise DbtError(f"`dbt {command}` wrote no catalog. Pass one with --catalog-path.")
            return self._read(target / "catalog.json")

    def _read(self, path: Path) -> Catalog:
        artifact = read_json(path, _Artifact, "Run `dbt docs generate` to write a catalog.")
        # Match by node id first, because a production catalog names other schemas than the current target.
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
        comments = {str(column): str(text) for _, column, _, text in columns if text}
        tables[relation_key(database, schema, name)] = Table(str(name), str(comment or ""), types, comments)
    return tables
