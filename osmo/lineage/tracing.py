"""Trace many models on all cores, and remember the results."""

import os
from collections.abc import Sequence
from importlib.util import find_spec
from typing import TYPE_CHECKING, NamedTuple

import msgspec
from msgspec import Raw

from osmo.cache import Cache, digest, stamp
from osmo.lineage.trace import Relation, Trace

if TYPE_CHECKING:
    from concurrent.futures import Executor

# Below this much SQL, starting processes costs more than it saves.
_POOL_WORTHY = 100_000
_DECODER = msgspec.msgpack.Decoder(Trace)


class Job(NamedTuple):
    node: str
    sql: str
    adapter: str
    relations: tuple[Relation, ...]


class Tracer:
    def __init__(self, cache: Cache) -> None:
        self._cache = cache
        self._stored = cache.load("lineage", dict[str, tuple[str, Raw]], _sqlglot_mark()) or {}
        self._changed = False
        self._traced = 0
        self._pool: Executor | None = None

    def trace(self, jobs: Sequence[Job]) -> tuple[list[Trace], int]:
        """The trace of each job, and how many were not in the cache."""
        keys = {job.node: digest(*job) for job in jobs}
        new = [job for job in jobs if self._stored.get(job.node, ("",))[0] != keys[job.node]]
        new.sort(key=lambda job: -len(job.sql))
        self._traced += sum(len(job.sql) for job in new)
        cores = _cores()
        if len(new) > 1 and cores > 1 and self._traced > _POOL_WORTHY:
            self._pool = self._pool or _start_pool(cores)
            batches = [new[first :: 4 * cores] for first in range(min(len(new), 4 * cores))]
            new = [job for batch in batches for job in batch]
            packed = [
                trace for done in self._pool.map(_trace_packed, map(msgspec.msgpack.encode, batches)) for trace in done
            ]
        else:
            packed = [_trace(job) for job in new]
        for job, trace in zip(new, packed, strict=True):
            self._stored[job.node] = keys[job.node], Raw(trace)
            self._changed = True
        return [_DECODER.decode(self._stored[job.node][1]) for job in jobs], len(new)

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)
        if self._changed:
            self._cache.store("lineage", self._stored, _sqlglot_mark())


def _trace(job: Job) -> bytes:
    from osmo.lineage.sql.tracer import trace_sql

    return msgspec.msgpack.encode(trace_sql(job.sql, job.adapter, job.relations))


def _trace_packed(batch: bytes) -> list[bytes]:
    return [_trace(job) for job in msgspec.msgpack.decode(batch, type=list[Job])]


def _cores() -> int:
    return min(16, len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1)


def _start_pool(cores: int) -> "Executor":
    from concurrent.futures import ProcessPoolExecutor

    import osmo.lineage.sql.tracer  # noqa: F401 - forked workers then start with sqlglot loaded

    return ProcessPoolExecutor(cores, initializer=_prepare_worker)


def _prepare_worker() -> None:
    import gc
    import multiprocessing
    import signal
    import threading

    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_parent, daemon=True).start()
    gc.freeze()
    gc.set_threshold(100_000)
    gc.enable()


def _sqlglot_mark() -> object:
    """Changes when sqlglot is upgraded. Asking for its version would cost more than a cached run's lineage."""
    spec = find_spec("sqlglot")
    return stamp(spec.origin) if spec and spec.origin else None
