"""Trace many models on all cores, and remember the results."""

from collections.abc import Sequence
from importlib import import_module
from importlib.util import find_spec
from typing import NamedTuple

import msgspec
from msgspec import Raw

from osmo.cache import Cache, digest, stamp
from osmo.lineage.trace import Relation, Trace
from osmo.parallel import Pool

# Below this much SQL, starting processes costs more than it saves.
_POOL_WORTHY = 100_000
_DECODER = msgspec.msgpack.Decoder(Trace)


class Job(NamedTuple):
    node: str
    sql: str
    adapter: str
    relations: tuple[Relation, ...]


class Tracer:
    def __init__(self, cache: Cache, name: str = "lineage") -> None:
        self._cache, self._name = cache, name
        self._stored = cache.load(name, dict[str, tuple[str, Raw]], _sqlglot_mark()) or {}
        self._changed = False
        self._traced = 0
        self._pool = Pool()

    def trace(self, jobs: Sequence[Job]) -> tuple[list[Trace], int]:
        """The trace of each job, and how many were not in the cache."""
        keys = {job.node: digest(*job) for job in jobs}
        new = [job for job in jobs if self._stored.get(job.node, ("",))[0] != keys[job.node]]
        new.sort(key=lambda job: -len(job.sql))
        self._traced += sum(len(job.sql) for job in new)
        if new:
            # Forked workers then start with sqlglot loaded.
            import_module("osmo.lineage.sql.tracer")
        packed = self._pool.map(
            _trace, list(map(msgspec.msgpack.encode, new)), is_worthwhile=self._traced > _POOL_WORTHY
        )
        for job, trace in zip(new, packed, strict=True):
            self._stored[job.node] = keys[job.node], Raw(trace)
            self._changed = True
        return [_DECODER.decode(self._stored[job.node][1]) for job in jobs], len(new)

    def close(self) -> None:
        self._pool.close()
        if self._changed:
            self._cache.store(self._name, self._stored, _sqlglot_mark())


def on_demand(cache: Cache, name: str) -> Tracer:
    """A tracer for work that is asked for bit by bit. It is saved when its project closes."""
    tracer = Tracer(cache, name)
    cache.savers.append(tracer.close)
    return tracer


def _trace(packed_job: bytes) -> bytes:
    from osmo.lineage.sql.tracer import trace_sql

    job = msgspec.msgpack.decode(packed_job, type=Job)
    return msgspec.msgpack.encode(trace_sql(job.sql, job.adapter, job.relations))


def _sqlglot_mark() -> object:
    """Changes when sqlglot is upgraded. Asking for its version would cost more than a cached run's lineage."""
    spec = find_spec("sqlglot")
    return stamp(spec.origin) if spec and spec.origin else None
