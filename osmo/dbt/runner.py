"""Run the user's dbt in a child process, with a target and log path of its own."""

import json
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from pathlib import Path

from osmo.cache import Cache
from osmo.dbt.errors import complaint
from osmo.dbt.installation import Installation
from osmo.dbt.process import DbtError, NoWorker, Worker
from osmo.progress import Progress
from osmo.project.config import DbtOptions, ProjectConfig, profiles_dir, read_profiles
from osmo.project.credentials import MASK, credentials_in, dotenv, is_credential, masked, texts_in
from osmo.project.listing import variable_names
from osmo.project.manifest import Manifest, RelationKey
from osmo.project.manifest_json import read_manifest

Columns = Sequence[tuple[str, str]]
PARTIAL_PARSE = "partial_parse.msgpack"
# The user's values for these would change what dbt says or writes, or send it to the user's own files.
_DROPPED = re.compile(
    r"DBT_(ENGINE_)?(SEND_ANONYMOUS_USAGE_STATS|USE_COLORS|DEBUG|QUIET|LOG_\w+|WRITE_\w+|WARN_ERROR\w*|DEFER|EMPTY"
    r"|PARTIAL_PARSE_FILE_\w+)"
)


class CommandError(DbtError):
    def __init__(self, message: str, output: str) -> None:
        super().__init__(message)
        self.output = output


class Dbt:
    def __init__(self, folder: ProjectConfig, options: DbtOptions, cache: Cache, progress: Progress) -> None:
        self._folder, self._options, self._cache, self._progress = folder, options, cache, progress
        self._open = ExitStack()
        self._worker: Worker | None = None
        self._variables: set[str] = set()
        # Whether dbt started from a saved parse; None until it has started.
        self._is_partial: bool | None = None
        self.installation = Installation()
        # Whether the run rests on something that may differ next time, though no file or variable does.
        self.is_volatile = False

    @property
    def available(self) -> bool:
        return bool(self._folder.data and self.installation.program)

    @property
    def credentials(self) -> list[str]:
        """The values that the project could put into its SQL or its manifest, and must not."""
        # Of a project that is known by its manifest alone, no file tells which variables it reads.
        read = self._read_variables() if self._folder.data else os.environ
        given = (*read.items(), *texts_in(self._options.vars))
        return [value for name, value in given if is_credential(name, value)]

    def learn(self, variables: Iterable[str]) -> None:
        """The project reads these environment variables. Parsing and compiling get a mask for a credential."""
        self._variables.update(variables)

    def parse(self, only: Sequence[str] = ()) -> tuple[Manifest, list[str]]:
        """The manifest, which may lack all but the nodes in `only`, and the environment variables that dbt read."""
        try:
            return self._parse(only)
        except DbtError:
            # dbt's partial parsing can fail, and go on failing, where a full parse passes.
            if not self.forget_partial_parse():
                raise
        return self._parse(only)

    def forget_partial_parse(self) -> bool:
        """Make the next parse a full one. False if the last one was."""
        if self._worker:
            self._worker.close()
        was_partial, self._worker, self._is_partial = bool(self._is_partial), None, False
        (self._target / PARTIAL_PARSE).unlink(missing_ok=True)
        return was_partial

    def _parse(self, only: Sequence[str]) -> tuple[Manifest, list[str]]:
        withheld = self.credentials
        with self._scratch() as folder:
            try:
                worker = self._session()
                worker.send({"manifest": str(folder / "manifest.json"), "only": only})
                variables = worker.receive()["variables"]
            except NoWorker:
                with self.run("parse") as (target, _):
                    return read_manifest(target / "manifest.json", self._folder.name), []
            self.learn(variables)
            if self.credentials == withheld:
                return read_manifest(folder / "manifest.json", self._folder.name), variables
        # No file spells out this credential's name, so dbt has seen and saved its value.
        self.forget_partial_parse()
        return self._parse(only)

    def compile(self, node: str, columns_of: Callable[[RelationKey], Columns]) -> tuple[str, str]:
        """A node's SQL, or else why it has none."""
        worker = self._session()
        worker.send({"node": node})
        while "ask" in (answer := worker.receive()):
            worker.send(columns_of(tuple(answer["ask"])))
        return answer.get("sql", ""), self.complaint(answer["problem"]) if "problem" in answer else ""

    def select(self, selectors: Sequence[str]) -> set[str]:
        self._progress.step("Asking dbt for the selection")
        self.is_volatile = True
        listing = ("ls", "--quiet", "--output", "json", "--output-keys", "unique_id", "--select", *selectors)
        with self.run(*listing) as (_, listed):
            return set(re.findall(r'"unique_id":\s*"([^"]+)"', listed))

    def start(self, job: str, *, connecting: bool = False) -> Worker:
        if not self.available:
            raise DbtError("dbt is not on the PATH. Activate the environment that has it")
        if not self.installation.python:
            raise NoWorker
        command = [self.installation.python, str(Path(__file__).with_name("worker.py")), job]
        command += [*self._arguments(self._target, connecting), "--log-level", "none", "--log-level-file", "none"]
        worker = Worker(command, self._folder.root, self._environment(connecting), self.complaint)
        self._open.callback(worker.close)
        return worker

    @contextmanager
    def run(
        self, *arguments: str, connecting: bool = False, timeout: float | None = None
    ) -> Iterator[tuple[Path, str]]:
        """A dbt command's target folder and output. The folder goes with the block, as its log may hold anything."""
        if not self.available:
            raise DbtError(f"This needs `dbt {arguments[0]}`, and dbt is not on the PATH.")
        with self._scratch() as target:
            _copy(self._target / PARTIAL_PARSE, target)
            command = [*self.installation.program, *arguments, *self._arguments(target, connecting)]
            try:
                done = subprocess.run(
                    command,
                    cwd=self._folder.root,
                    env=self._environment(connecting),
                    stdin=subprocess.DEVNULL,
                    capture_output=True,
                    timeout=timeout,
                    check=False,
                )
            except subprocess.TimeoutExpired:
                raise DbtError(f"no answer in {timeout:.0f} seconds") from None
            except OSError as error:
                raise DbtError(f"{command[0]} does not start ({error.strerror}). Reinstall dbt.") from None
            said = (done.stdout + done.stderr).decode(errors="replace")
            if done.returncode:
                cause = self.complaint(said[max(said.lower().find("error"), 0) :])
                raise CommandError(cause or f"dbt stopped with status {done.returncode}.", said)
            if not connecting:
                _copy(target / PARTIAL_PARSE, self._target)
            yield target, said

    def complaint(self, error: str) -> str:
        profiles = read_profiles(self._folder.root, self._options)
        variables = self._read_variables(*variable_names(profiles))
        hidden = [value for name, value in os.environ.items() if is_credential(name, value)]
        hidden += [*self.credentials, *credentials_in(profiles.decode(errors="replace"))]
        stand_ins = {value: f"<var {name}>" for name, value in texts_in(self._options.vars)}
        stand_ins |= {value: f"${name}" for name, value in variables.items()}
        return complaint(error, stand_ins | dict.fromkeys(hidden, MASK))

    def close(self) -> None:
        self._open.close()
        self._worker = None

    @cached_property
    def _target(self) -> Path:
        with suppress(OSError):
            (target := self._cache.create() / "dbt").mkdir(exist_ok=True)
            if os.access(target, os.W_OK):
                return target
        return Path(self._open.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))

    @contextmanager
    def _scratch(self) -> Iterator[Path]:
        with tempfile.TemporaryDirectory(dir=self._target, ignore_cleanup_errors=True) as folder:
            yield Path(folder)

    def _session(self) -> Worker:
        if self._worker is None:
            if self.available:
                self._progress.step(f"Parsing {self._folder.name} with dbt")
            # dbt checks this file against the project before it trusts it. It holds the variables' real values.
            if self.available and self._is_partial is None:
                if not self.credentials and not (self._target / PARTIAL_PARSE).exists():
                    _copy(self._folder.target / PARTIAL_PARSE, self._target)
                self._is_partial = (self._target / PARTIAL_PARSE).exists()
            self._worker = self.start("project")
        return self._worker

    def _read_variables(self, *more: str) -> dict[str, str]:
        names = sorted({*self._variables, *more})
        values = dotenv(self._folder.root) | os.environ if names else {}
        return {name: values[name] for name in names if name in values}

    def _arguments(self, target: Path, connecting: bool) -> list[str]:
        asked = self._options
        options = {
            "--project-dir": self._folder.root,
            "--profiles-dir": profiles_dir(self._folder.root, asked),
            "--target-path": target,
            "--log-path": target,
            "--profile": asked.profile,
            "--target": asked.target,
            "--vars": asked.vars and json.dumps(asked.vars if connecting else masked(asked.vars), default=str),
        }
        return [str(part) for option in options.items() if option[1] for part in option]

    def _environment(self, connecting: bool) -> dict[str, str]:
        inherited = {name: value for name, value in os.environ.items() if not _DROPPED.fullmatch(name)}
        read = {} if connecting else self._read_variables()
        masks = {name: MASK for name, value in read.items() if is_credential(name, value)}
        return inherited | masks | {"DBT_SEND_ANONYMOUS_USAGE_STATS": "false", "DBT_USE_COLORS": "false"}


def _copy(file: Path, folder: Path) -> None:
    with suppress(OSError):
        shutil.copyfile(file, folder / file.name)
