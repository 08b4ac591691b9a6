"""Ask the warehouse for its columns and types in one query, or read them from a catalog.json."""

import time
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from msgspec.structs import replace

from osmo.cache import Cache, digest
from osmo.dbt.process import DbtError, NoWorker, Worker
from osmo.dbt.runner import Dbt
from osmo.errors import OsmoError
from osmo.files import relative_path, stamp
from osmo.progress import Progress
from osmo.project.catalog import Catalog
from osmo.project.catalog_json import read_catalog, tables_of
from osmo.project.manifest import Node, relation_key, release_line
from osmo.project.persisted import resets_policy_tags
from osmo.project.project import Project, managed_sources, source_schema
from osmo.project.snapshot import Snapshot
from osmo.text import counted, listing

TIMEOUT = 300
# Up to this many relations, adapters can ask for them by name rather than for whole schemas.
_BY_NAME = 100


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
        self._nodes = [node for node in nodes if not node.ephemeral and node.schema]
        self._version = project.manifest.dbt_version
        wanted = self._nodes
        if self._options.catalog:
            given = self._note_failure(self._read(self._options.catalog), self._options.catalog)
            self._given = replace(given, current=True)
            wanted = [node for node in wanted if node.key not in self._given.tables]
            if (wanted or schemas) and not self._options.offline:
                self._start()
        if self._worker:
            relations = [(node.database, node.schema, node.identifier, node.quoting) for node in wanted]
            relations += [(database, schema, "*", {}) for database, schema in schemas]
            whole = bool(schemas) or len(wanted) > _BY_NAME
            policy_tags = [node.key for node in wanted if resets_policy_tags(project, node)]
            self._worker.send({"relations": relations, "whole": whole, "policy_tags": policy_tags})

    @cached_property
    def answer(self) -> Catalog:
        live = self._live()
        if self._given:
            return replace(live, tables=live.tables | self._given.tables) if live else self._given
        return live or self._note_failure(self.last_known, self._users_catalog)

    @property
    def answer_to_keep(self) -> Catalog | None:
        """Return the catalog to store for later offline runs, if it came from the warehouse itself."""
        if not self.answer.current or self._given:
            return None
        kept = self.last_known.tables if self.answer.failure else {}
        return replace(self.answer, tables=kept | self.answer.tables, failure="")

    @cached_property
    def last_known(self) -> Catalog:
        """Return the stored catalog, updated by the user's if that is newer, so that going offline undoes nothing."""
        if self._given:
            return self._given
        last = replace(self._saved(), current=False)
        if (written := stamp(self._users_catalog)) and written[0] > last.taken_at * 1e9:
            key = digest(str(self._users_catalog), written, [(node.id, node.key) for node in self._nodes])
            table = self._cache.table("catalog", Catalog)
            try:
                from_target = table.get("user's", key) or table.put("user's", key, self._read(self._users_catalog))
            except OsmoError as error:
                self._progress.notice(str(error))
            else:
                kept = last.tables if from_target.failure else {}
                return replace(from_target, tables=kept | from_target.tables, database=last.database)
        return last

    def _start(self) -> None:
        try:
            self._worker = self._dbt.start("catalog", connecting=True)
        except NoWorker:
            self._by_command = True
        except DbtError as error:
            self._failure = str(error)

    def _live(self) -> Catalog | None:
        live = Catalog(failure=self._failure) if self._failure else None
        if self._worker or self._by_command:
            route = ", through the dbt Cloud CLI" if self._by_command and self._dbt.installation.is_cloud else ""
            self._progress.step(f"Asking the warehouse for columns and types{route}")
            try:
                live = self._query_result()
            except DbtError as error:
                live = Catalog(failure=str(error))
            self._worker = None
        if live and live.failure:
            part = "Part of the" if live.tables else "The"
            self._progress.notice(
                f"{part} warehouse was not read, so some columns and types may be missing: {live.failure}"
            )
        elif live:
            self._note_missing_sources(live)
        return replace(live, current=True, taken_at=time.time()) if live and (live.tables or not live.failure) else None

    def _query_result(self) -> Catalog:
        if self._worker:
            with suppress(NoWorker):
                answer = self._worker.receive(TIMEOUT)
                tables = tables_of(answer["rows"])
                for name, columns in answer["tagged"]:
                    tables[relation_key(*name)] = replace(tables[relation_key(*name)], policy_tagged=tuple(columns))
                failure = self._dbt.variables.summarize_error(answer["errors"][0]) if answer["errors"] else ""
                return Catalog(tables, database=answer["database"], failure=failure)
        # Neither command compiles the models.
        command = "parse --write-catalog" if release_line(self._version) >= (2,) else "docs generate --no-compile"
        with self._dbt.run(*command.split(), connecting=True, timeout=TIMEOUT) as (target, _):
            if not (target / "catalog.json").is_file():
                raise DbtError(f"`dbt {command}` wrote no catalog. Pass one with --catalog-path.")
            return self._read(target / "catalog.json")

    def _read(self, path: Path) -> Catalog:
        catalog = read_catalog(path, self._nodes)
        return replace(catalog, failure=catalog.failure and self._dbt.variables.summarize_error(catalog.failure))

    def _note_failure(self, catalog: Catalog, path: Path) -> Catalog:
        if catalog.failure:
            self._progress.notice(
                f"{relative_path(path)} is incomplete, so some columns and types may be missing: {catalog.failure}"
            )
        return catalog

    def _note_missing_sources(self, catalog: Catalog) -> None:
        known = catalog.tables.keys() | (self._given.tables if self._given else ())
        if missing := [node.label for node in self._nodes if node.source and node.table_name and node.key not in known]:
            self._progress.notice(
                f"The warehouse shows no table for {counted(len(missing), 'source')}: {listing(missing, 3)}."
            )
