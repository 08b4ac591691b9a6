"""Trace many models in parallel, and cache the results."""

from collections import deque
from collections.abc import Callable, Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import msgspec

from osmo.cache import Table, digest
from osmo.lineage.trace import Relation, Trace
from osmo.parallel import Pool

if TYPE_CHECKING:
    from concurrent.futures import Future

# Below this many characters of SQL, starting processes costs more time than it saves.
_MIN_POOL_SIZE = 100_000
_BATCH = 16
_DECODER = msgspec.msgpack.Decoder(Trace)


class Job(NamedTuple):
    # The name of the job's slot in the cache.
    name: str
    sql: str
    adapter: str
    relations: tuple[Relation, ...]


class Tracer:
    """Traces each job that it is given: from the cache, in this process or, once there is enough work, in the pool."""

    def __init__(
        self, table: Table[Trace], pool: Pool | None = None, known: Callable[[str, str], Trace | None] | None = None
    ) -> None:
        """`known` looks for a trace elsewhere, by its name and key."""
        self._table, self._pool, self._known = table, pool or Pool(is_on=False), known
        self._sql_size = self.misses = 0
        self._done: dict[str, Trace] = {}
        # Jobs with their keys in the cache.
        self._queue: deque[tuple[Job, str]] = deque()
        self._running: dict[Future[list[bytes]], list[tuple[Job, str]]] = {}

    def trace_now(self, jobs: Sequence[Job]) -> list[Trace]:
        """Trace these jobs in this process, whatever other jobs have been started."""
        tracer = Tracer(self._table, known=self._known)
        for job in jobs:
            tracer.start(job)
        return [tracer._done[job.name] for job in jobs]

    def start(self, job: Job) -> None:
        key = digest(*job[1:], _sqlglot_version())
        if trace := self._table.get(job.name, key):
            self._done[job.name] = trace
            return
        if self._known and (trace := self._known(job.name, key)):
            self._done[job.name] = self._table.put(job.name, key, trace)
            return
        self._sql_size, self.misses = self._sql_size + len(job.sql), self.misses + 1
        # The first jobs also import sqlglot, so the workers start with it loaded.
        if self.misses > 1 and self._sql_size > _MIN_POOL_SIZE and self._pool.size > 1:
            self._queue.append((job, key))
        else:
            self._keep([(job, key)], _trace_all(msgspec.msgpack.encode([job])))

    def finished(self, *, wait: bool) -> dict[str, Trace]:
        """Return the traces that are new since the last call, by name. With `wait`, there is at least one."""
        self._dispatch()
        if wait and not self._done:
            from concurrent import futures

            futures.wait(self._running, return_when=futures.FIRST_COMPLETED)
        for future in [future for future in self._running if future.done()]:
            self._keep(self._running.pop(future), future.result())
        self._dispatch()
        done, self._done = self._done, {}
        return done

    def _dispatch(self) -> None:
        """Give each worker a batch to work on and one to start next."""
        while self._queue and len(self._running) < 2 * self._pool.size:
            count = min(_BATCH, 1 + len(self._queue) // (2 * self._pool.size))
            batch = [self._queue.popleft() for _ in range(count)]
            packed = msgspec.msgpack.encode([job for job, _ in batch])
            self._running[self._pool.executor().submit(_trace_all, packed)] = batch

    def _keep(self, batch: list[tuple[Job, str]], results: list[bytes]) -> None:
        for (job, key), packed in zip(batch, results, strict=True):
            self._done[job.name] = self._table.put(job.name, key, _DECODER.decode(packed))


def _trace_all(packed: bytes) -> list[bytes]:
    from osmo.lineage.sql.tracer import trace_sql

    jobs = msgspec.msgpack.decode(packed, type=list[Job])
    return [msgspec.msgpack.encode(trace_sql(job.sql, job.adapter, job.relations)) for job in jobs]


@cache
def _sqlglot_version() -> str:
    """Hash sqlglot's version file, because importing sqlglot takes longer than loading all lineage from the cache."""
    spec = find_spec("sqlglot")
    return digest(Path(str(spec and spec.origin)).with_name("_version.py").read_bytes())
