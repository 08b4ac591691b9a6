"""Run the user's dbt in a child process, with a target and log path of its own."""

import importlib.util
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from osmo.cache import Cache, stamp
from osmo.errors import OsmoError
from osmo.progress import Progress
from osmo.project.complaints import complaint
from osmo.project.folder import Folder, Invocation, profiles_dir
from osmo.project.manifest import RelationKey

Columns = Sequence[tuple[str, str]]
_INTERPRETER = re.compile(rb"""\A#!(?:/bin/sh\n'''exec' ['"]?)?(/[^\n'"]*/python[\d.]*)(?=[\s'"])""")
_PARTIAL_PARSE = "partial_parse.msgpack"


class DbtError(OsmoError):
    """dbt is missing, or could not do what it was asked."""


class _NoWorker(DbtError):
    """This dbt is no Python library of the 1.x line, so only its command line is of use."""


class Worker:
    def __init__(self, command: list[str], root: Path) -> None:
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 - lives as long as the process
        self._process = subprocess.Popen(
            command, cwd=root, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=self._log, env=_environment()
        )

    def send(self, message: object) -> None:
        assert self._process.stdin
        # A worker that has ended tells why through `receive`.
        with suppress(OSError):
            self._process.stdin.write(json.dumps(message).encode() + b"\n")
            self._process.stdin.flush()

    def receive(self, timeout: float | None = None) -> dict[str, Any]:
        """The next answer; with a timeout, the last."""
        assert self._process.stdout
        try:
            line = self._process.communicate(timeout=timeout)[0] if timeout else self._process.stdout.readline()
        except subprocess.TimeoutExpired:
            raise DbtError(f"no answer in {timeout:.0f} seconds") from None
        if not line.endswith(b"\n"):
            self._log.seek(0)
            last = self._log.read().decode(errors="replace").strip().rpartition("\n")[2]
            raise DbtError(f"dbt stopped with status {self._process.wait()}. {complaint(last)}".strip())
        answer: dict[str, Any] = json.loads(line)
        if "unsupported" in answer:
            raise _NoWorker("this dbt cannot be asked for columns; pass its catalog with --catalog-path")
        if "error" in answer:
            raise DbtError(complaint(answer["error"]))
        return answer

    def close(self) -> None:
        self._process.kill()
        self._process.wait()
        for stream in (self._process.stdin, self._process.stdout, self._log):
            with suppress(OSError):
                stream and stream.close()


class Dbt:
    def __init__(self, folder: Folder, invocation: Invocation, cache: Cache, progress: Progress) -> None:
        self._folder, self._invocation, self._cache, self._progress = folder, invocation, cache, progress
        self._target = cache.folder / "dbt"
        self._open = ExitStack()
        self._worker: Worker | None = None
        self._command = shutil.which("dbt")

    @cached_property
    def _python(self) -> str | None:
        if not self._command:
            return sys.executable if importlib.util.find_spec("dbt") else None
        command = Path(self._command)
        with command.open("rb") as script:
            if named := _INTERPRETER.match(script.read(1000)):
                return os.fsdecode(named[1])
        # Windows launchers and version managers' shims stand beside their interpreter.
        return shutil.which("python", path=os.pathsep.join((str(command.parent), str(command.parent.parent))))

    @property
    def available(self) -> bool:
        return bool(self._folder.config and (self._command or self._python))

    @property
    def identity(self) -> object:
        return self._command and (self._command, stamp(self._command))

    def parse(self) -> tuple[Path, list[str]]:
        """Write a private manifest, and name the environment variables that dbt read."""
        try:
            worker = self._session()
            worker.send({})
            return self._target / "manifest.json", worker.receive()["variables"]
        except _NoWorker:
            self._python = None
            self._run("parse")
            return self._target / "manifest.json", []

    def compile(self, node: str, columns_of: Callable[[RelationKey], Columns]) -> tuple[str, str]:
        """A node's SQL, or else why it has none."""
        worker = self._session()
        worker.send({"node": node})
        while "ask" in (answer := worker.receive()):
            worker.send(columns_of(tuple(answer["ask"])))
        return answer.get("sql", ""), complaint(answer.get("problem", ""))

    def select(self, selectors: Sequence[str]) -> set[str]:
        self._progress.step("Asking dbt for the selection")
        listed = self._run("ls", "--quiet", "--output", "json", "--output-keys", "unique_id", "--select", *selectors)
        return set(re.findall(r'"unique_id":\s*"([^"]+)"', listed))

    def start(self, job: str) -> Worker:
        if not self.available:
            raise DbtError("dbt is not on the PATH. Activate the environment that has it")
        if not self._python:
            raise _NoWorker("this dbt cannot be asked for columns; pass its catalog with --catalog-path")
        script = str(Path(__file__).with_name("worker.py"))
        worker = Worker([self._python, script, job, *self._arguments(), "--log-level", "none"], self._folder.root)
        self._open.callback(worker.close)
        return worker

    def close(self) -> None:
        self._open.close()
        self._worker = None

    def _session(self) -> Worker:
        if self._worker is None:
            self._progress.step(f"Parsing {self._folder.name} with dbt")
            self._cache.create()
            self._target.mkdir(exist_ok=True)
            # dbt checks this file against the project before it trusts it.
            theirs, ours = self._folder.target / _PARTIAL_PARSE, self._target / _PARTIAL_PARSE
            if theirs.is_file() and not ours.is_file():
                shutil.copyfile(theirs, ours)
            self._worker = self.start("project")
        return self._worker

    def _run(self, *arguments: str) -> str:
        if not self.available:
            raise DbtError(f"This needs `dbt {arguments[0]}`, and dbt is not on the PATH.")
        program = [self._command] if self._command else [sys.executable, "-m", "dbt.cli.main"]
        command = [*program, *arguments, *self._arguments()]
        done = subprocess.run(command, cwd=self._folder.root, env=_environment(), capture_output=True, check=False)
        said = (done.stdout + done.stderr).decode(errors="replace")
        if done.returncode:
            raise DbtError(complaint(said[max(said.lower().find("error"), 0) :]))
        return said

    def _arguments(self) -> list[str]:
        asked = self._invocation
        options = {
            "--project-dir": self._folder.root,
            "--profiles-dir": profiles_dir(self._folder.root, asked),
            "--target-path": self._target,
            "--log-path": self._target,
            "--profile": asked.profile,
            "--target": asked.target,
            "--vars": asked.vars and json.dumps(asked.vars, default=str),
        }
        return [str(part) for option in options.items() if option[1] for part in option]


def _environment() -> dict[str, str]:
    settings = {"SEND_ANONYMOUS_USAGE_STATS": "false", "LOG_LEVEL_FILE": "none", "USE_COLORS": "false"}
    inherited = {name: value for name, value in os.environ.items() if name.removeprefix("DBT_ENGINE_") not in settings}
    return inherited | {f"DBT_{name}": value for name, value in settings.items()}
