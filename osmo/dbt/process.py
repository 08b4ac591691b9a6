"""The child process that runs worker.py."""

import json
import subprocess
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from osmo.errors import OsmoError

_SAVING_SECONDS = 10


class DbtError(OsmoError):
    """dbt is missing, or could not do what it was asked."""


class CloudError(DbtError):
    """The dbt Cloud CLI failed before it read the project, as it does with no network or no login."""


class NoWorker(DbtError):
    """This dbt cannot be imported as a dbt 1.x library, so only its command line can be used."""


class Worker:
    def __init__(
        self, command: list[str], root: Path, environment: dict[str, str], summarize_error: Callable[[str], str]
    ) -> None:
        self._summarize_error = summarize_error
        self._has_answered = False
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 - lives as long as the process
        try:
            self._process = subprocess.Popen(
                command, cwd=root, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=self._log, env=environment
            )
        except OSError as error:
            raise DbtError(
                f"dbt's interpreter {command[0]} does not start ({error.strerror}). Reinstall dbt."
            ) from None

    def send(self, message: object) -> None:
        assert self._process.stdin
        self._has_answered = False
        # If the worker has exited, `receive` reports why.
        with suppress(OSError):
            self._process.stdin.write(json.dumps(message).encode() + b"\n")
            self._process.stdin.flush()

    def receive(self, timeout: float | None = None) -> dict[str, Any]:
        """Return the next reply. With a timeout, wait for the process to exit and return its final reply."""
        assert self._process.stdout
        try:
            line = self._process.communicate(timeout=timeout)[0] if timeout else self._process.stdout.readline()
        except subprocess.TimeoutExpired:
            raise DbtError(f"no answer in {timeout:.0f} seconds") from None
        if not line.endswith(b"\n"):
            status = self._process.wait()
            self._log.seek(0)
            last = self._log.read().decode(errors="replace").strip().rpartition("\n")[2]
            raise DbtError(f"dbt stopped with status {status}. {self._summarize_error(last)}".strip())
        answer: dict[str, Any] = json.loads(line)
        if "unsupported" in answer:
            raise NoWorker
        if "error" in answer:
            raise DbtError(self._summarize_error(answer["error"]))
        self._has_answered = True
        return answer

    def close(self) -> None:
        # A worker that has answered may still be saving dbt's parse, and ends when its input does.
        if self._has_answered and self._process.stdin:
            with suppress(OSError, subprocess.TimeoutExpired):
                self._process.stdin.close()
                self._process.wait(_SAVING_SECONDS)
        self._process.kill()
        self._process.wait()
        for stream in (self._process.stdin, self._process.stdout, self._log):
            if stream:
                with suppress(OSError):
                    stream.close()
