"""Trace many models on all cores, and remember the results."""

from collections.abc import Sequence
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import msgspec

from osmo.cache import Table, digest
from osmo.lineage.trace import Relation, Trace
from osmo.parallel import Pool

# Below this much SQL, starting processes costs more than it saves.
_POOL_WORTHY = 100_000
_DECODER = msgspec.msgpack.Decoder(Trace)


class Job(NamedTuple):
    # Its place in the cache.
    name: str
    sql: str
    adapter: str
    relations: tuple[Relation, ...]


class Tracer:
    def __init__(self, table: Table[Trace], pool: Pool | None = None) -> None:
        self._table, self._pool = table, pool or Pool(is_on=False)
        self._sql_size = 0
        # How many traces the cache lacked.
        self.misses = 0

    def trace(self, jobs: Sequence[Job]) -> list[Trace]:
        keys = {job.name: digest(*job, _sqlglot_version()) for job in jobs}
        traces = {name: trace for name, key in keys.items() if (trace := self._table.get(name, key))}
        if new := sorted((job for job in jobs if job.name not in traces), key=lambda job: -len(job.sql)):
            self._sql_size += sum(len(job.sql) for job in new)
            self.misses += len(new)
            # Forked workers then start with sqlglot loaded.
            import_module("osmo.lineage.sql.tracer")
            packed = list(map(msgspec.msgpack.encode, new))
            results = self._pool.map(_trace, packed, is_worthwhile=self._sql_size > _POOL_WORTHY)
            for job, result in zip(new, results, strict=True):
                traces[job.name] = self._table.put(job.name, keys[job.name], _DECODER.decode(result))
        return [traces[job.name] for job in jobs]


def _trace(packed_job: bytes) -> bytes:
    from osmo.lineage.sql.tracer import trace_sql

    job = msgspec.msgpack.decode(packed_job, type=Job)
    return msgspec.msgpack.encode(trace_sql(job.sql, job.adapter, job.relations))


@cache
def _sqlglot_version() -> str:
    """A digest of its version file, since importing sqlglot costs more than a cached run's whole lineage."""
    spec = find_spec("sqlglot")
    return digest(Path(str(spec and spec.origin)).with_name("_version.py").read_bytes())
