"""Wall time and peak memory of a command with all its child processes."""

import contextlib
import statistics
import subprocess
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from benchmarks.commands import ENVIRONMENT, failure

# A crash has the exit code of --check, and osmo goes on when the warehouse or the compiler fails it.
_SIGNS_OF_FAILURE = ("Traceback (most recent call last)", "warehouse was not read", "dbt could not compile")
_SHORTEST_PAUSE = 0.02
_PAUSE_PER_SAMPLING_TIME = 30


@dataclass(frozen=True)
class Measurement:
    seconds: float
    # Zero where the system has no /proc.
    peak_bytes: int


def measure(folder: Path, command: tuple[str, ...], *, may_find_work: bool = False) -> Measurement:
    """Time one run. `may_find_work` accepts the exit code 1, by which --check reports changes."""
    started = time.perf_counter()
    with (
        subprocess.Popen(
            command,
            cwd=folder,
            env=ENVIRONMENT,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        ) as process,
        _sampling(process.pid) as samples,
    ):
        said = process.communicate()[0]
        seconds = time.perf_counter() - started
    output = said.decode(errors="replace")
    accepted = (0, 1) if may_find_work else (0,)
    if process.returncode not in accepted or any(sign in output for sign in _SIGNS_OF_FAILURE):
        raise failure(command, process.returncode, output)
    return Measurement(seconds, max(samples, default=0))


def repeated(times: int, once: Callable[[], Measurement]) -> Measurement:
    """The median time and the highest peak."""
    runs = [once() for _ in range(times)]
    return Measurement(statistics.median(run.seconds for run in runs), max(run.peak_bytes for run in runs))


@contextlib.contextmanager
def _sampling(root: int) -> Iterator[list[int]]:
    samples: list[int] = []
    finished = threading.Event()

    def sample() -> None:
        pause = _SHORTEST_PAUSE
        while not finished.wait(pause):
            started = time.thread_time()
            samples.append(sum(map(_proportional_bytes, _process_tree(root))))
            # A large process is slow to sample, and sampling must not take a core from what is timed.
            pause = max(_SHORTEST_PAUSE, (time.thread_time() - started) * _PAUSE_PER_SAMPLING_TIME)

    sampler = threading.Thread(target=sample)
    sampler.start()
    try:
        yield samples
    finally:
        finished.set()
        sampler.join()


def _process_tree(root: int) -> list[int]:
    children = defaultdict(list)
    for folder in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError, IndexError):
            parent = (folder / "stat").read_bytes().rpartition(b")")[2].split()[1]
            children[int(parent)].append(int(folder.name))
    tree = [root]
    for process in tree:
        tree += children[process]
    return tree


def _proportional_bytes(process: int) -> int:
    """PSS, which unlike RSS counts the pages that forked workers share only once."""
    try:
        return int(Path(f"/proc/{process}/smaps_rollup").read_text().partition("\nPss:")[2].split()[0]) * 1024
    except (OSError, IndexError):
        return 0
