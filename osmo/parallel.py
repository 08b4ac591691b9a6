"""Spread work over the CPU cores. The worker processes start only when there is enough work."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, TypeVar, cast

if TYPE_CHECKING:
    from concurrent.futures import Executor

T = TypeVar("T")
R = TypeVar("R")


def cores() -> int:
    return min(16, len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1)


class Pool:
    def __init__(self, *, is_on: bool = True) -> None:
        self._is_on = is_on
        self._executor: Executor | None = None

    @property
    def size(self) -> int:
        """Return how many processes would work at once."""
        return cores() if self._is_on else 1

    def map(self, work: Callable[[T], R], items: Sequence[T], *, is_worthwhile: bool) -> Iterator[R]:
        if not is_worthwhile or len(items) < 2 or self.size < 2:
            return map(work, items)
        return self.executor().map(work, items, chunksize=1 + len(items) // (16 * self.size))

    def executor(self) -> "Executor":
        if not self._executor:
            from concurrent.futures import ProcessPoolExecutor

            self._executor = ProcessPoolExecutor(self.size, initializer=_prepare_worker)
        return self._executor

    def close(self) -> None:
        if self._executor:
            self._executor.shutdown(cancel_futures=True)
            self._executor = None


def in_background(work: Callable[[], T], *, is_worthwhile: bool) -> Callable[[], T]:
    """Start work on a copy of this process, and return a function that gives its result.

    Where processes are not forked, or the copy fails, that function does the work itself.
    """
    if not is_worthwhile or cores() < 2 or sys.platform != "linux":
        return work
    import multiprocessing

    reader, writer = multiprocessing.Pipe(duplex=False)

    def run() -> None:
        _prepare_worker()
        with suppress(Exception):
            writer.send(work())

    process = multiprocessing.get_context("fork").Process(target=run, daemon=True)
    process.start()
    writer.close()

    def result() -> T:
        try:
            return cast("T", reader.recv())
        except EOFError:
            return work()
        finally:
            process.join()

    return result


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
