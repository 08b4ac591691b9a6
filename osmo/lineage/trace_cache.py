"""Trace many models in parallel, and cache the results."""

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

# Below this many characters of SQL, starting processes costs more time than it saves.
_MIN_POOL_SIZE = 100_000
_DECODER = msgspec.msgpack.Decoder(Trace)


class Job(NamedTuple):
    # The name of the job's slot in the cache.
    name: str
    sql: str
    adapter: str
    relations: tuple[Relation, ...]


class Tracer:
    def __init__(self, table: Table[Trace], pool: Pool | None = None) -> None:
        self._table, self._pool = table, pool or Pool(is_on=False)
        self._sql_size = 0
        self.misses = 0

    def trace(self, jobs: Sequence[Job]) -> list[Trace]:
        keys = {job.name: digest(*job, _sqlglot_version()) for job in jobs}
        traces = {name: trace for name, key in keys.items() if (trace := self._table.get(name, key))}
        if new := sorted((job for job in jobs if job.name not in traces), key=lambda job: -len(job.sql)):
            self._sql_size += sum(len(job.sql) for job in new)
            self.misses += len(new)
            # Import this before forking, so that the workers start with sqlglot loaded.
            import_module("osmo.lineage.sql.tracer")
            packed = list(map(msgspec.msgpack.encode, new))
            results = self._pool.map(_trace, packed, is_worthwhile=self._sql_size > _MIN_POOL_SIZE)
            for job, result in zip(new, results, strict=True):
                traces[job.name] = self._table.put(job.name, keys[job.name], _DECODER.decode(result))
        return [traces[job.name] for job in jobs]


def _trace(packed_job: bytes) -> bytes:
    from osmo.lineage.sql.tracer import trace_sql

    job = msgspec.msgpack.decode(packed_job, type=Job)
    return msgspec.msgpack.encode(trace_sql(job.sql, job.adapter, job.relations))


@cache
def _sqlglot_version() -> str:
    """Hash sqlglot's version file, because importing sqlglot takes longer than loading all lineage from the cache."""
    spec = find_spec("sqlglot")
    return digest(Path(str(spec and spec.origin)).with_name("_version.py").read_bytes())
