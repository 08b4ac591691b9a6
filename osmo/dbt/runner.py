"""Run the user's dbt in a child process, with a target and log path of its own."""

import json
import marshal
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from functools import cached_property
from pathlib import Path

from msgspec.structs import replace

from osmo.cache import Cache, create_folder
from osmo.dbt.errors import blames_project, error_in, summarize_error
from osmo.dbt.installation import Installation
from osmo.dbt.process import CloudError, DbtError, NoWorker, Worker
from osmo.dbt.project_copy import texts_for_v2, write_copy
from osmo.files import relative_path, replace_file
from osmo.progress import Progress
from osmo.project.catalog import Columns
from osmo.project.config import profiles_dir
from osmo.project.credentials import MASK, credentials_in, is_credential, masked, texts_in
from osmo.project.manifest import Manifest, RelationKey
from osmo.project.manifest_json import read_manifest
from osmo.project.snapshot import Snapshot, variable_names

# Yields batches of code by its Jinja source, each with the versions of Python and Jinja that it is for.
CompiledJinja = Callable[[], Iterable[tuple[str, dict[str, bytes]]]]
PARTIAL_PARSE = "partial_parse.msgpack"
# The user's values for these variables would change dbt's output, or point dbt at the user's own files.
_DROPPED = re.compile(
    r"DBT_(ENGINE_)?(SEND_ANONYMOUS_USAGE_STATS|USE_COLORS|DEBUG|QUIET|LOG_\w+|WRITE_\w+|WARN_ERROR\w*|DEFER|EMPTY"
    r"|PARTIAL_PARSE_FILE_\w+|PROJECT_DIR|TARGET_PATH)"
)


class CommandError(DbtError):
    def __init__(self, message: str, output: str) -> None:
        super().__init__(message)
        self.output = output


class Dbt:
    def __init__(self, snapshot: Snapshot, cache: Cache, progress: Progress) -> None:
        self._snapshot, self._config, self._options = snapshot, snapshot.config, snapshot.options
        self._cache, self._progress = cache, progress
        self._open = ExitStack()
        self._worker: Worker | None = None
        self._variables: set[str] = set()
        # Whether dbt started from a saved parse; None until it has started.
        self._is_partial: bool | None = None
        self.installation = Installation(cache)
        # Whether the result depends on something that can change while all files and variables stay the same.
        self.is_volatile = False

    @property
    def available(self) -> bool:
        return bool(self._config.data and self.installation.program)

    @property
    def credentials(self) -> list[str]:
        """Return the secret values that the project could leak into its SQL or its manifest."""
        # If only a project's manifest is available, no file shows which variables it reads.
        read = self._read_variables() if self._config.data else os.environ
        given = (*read.items(), *texts_in(self._options.vars))
        return [value for name, value in given if is_credential(name, value)]

    def add_variables(self, variables: Iterable[str]) -> None:
        """Note that the project reads these environment variables. Credentials are masked to parse and compile."""
        self._variables.update(variables)

    def parse(self, only: Sequence[str] = (), meanwhile: CompiledJinja = tuple) -> tuple[Manifest, list[str]]:
        """Return the manifest and the environment variables that dbt read. With `only`, it may lack other nodes."""
        try:
            return self._parse(only, meanwhile)
        except DbtError:
            # dbt's partial parsing can fail repeatedly where a full parse succeeds.
            if not self.forget_partial_parse():
                raise
        return self._parse(only)

    def forget_partial_parse(self) -> bool:
        """Force the next parse to be a full one. Return whether the last one was partial."""
        self.stop_worker()
        was_partial, self._is_partial = bool(self._is_partial), False
        (self._target / PARTIAL_PARSE).unlink(missing_ok=True)
        return was_partial

    def _parse(self, only: Sequence[str], meanwhile: CompiledJinja = tuple) -> tuple[Manifest, list[str]]:
        already_masked = self.credentials
        with self._scratch() as folder:
            try:
                worker = self._session()
                worker.send({"manifest": str(folder / "manifest.json"), "only": only})
                for number, batch in enumerate(() if self._is_partial else meanwhile()):
                    replace_file(self._handover / str(number), marshal.dumps(batch))
                variables = worker.receive()["variables"]
            except NoWorker:
                with self.run("parse") as (target, _):
                    if self.installation.is_cloud and not (target / "manifest.json").is_file():
                        raise CloudError("it downloaded no manifest.json") from None
                    manifest = read_manifest(target / "manifest.json", self._config.name)
                    return replace(manifest, is_from_cloud=self.installation.is_cloud), []
            self.add_variables(variables)
            if self.credentials == already_masked:
                return read_manifest(folder / "manifest.json", self._config.name), variables
        # dbt read a credential that no file names, so it was not masked. Discard the saved parse that holds it.
        self.forget_partial_parse()
        return self._parse(only)

    def compile(self, node: str, columns_of: Callable[[RelationKey], Columns]) -> tuple[str, str]:
        """Return (SQL, problem) for a node. The problem says why there is no SQL."""
        worker = self._session()
        worker.send({"node": node})
        while "ask" in (answer := worker.receive()):
            worker.send(columns_of(tuple(answer["ask"])))
        return answer.get("sql", ""), self.summarize_error(answer["problem"]) if "problem" in answer else ""

    def select(self, selectors: Sequence[str]) -> set[str]:
        self._progress.step("Asking dbt for the selection")
        self.is_volatile = True
        listing = ("ls", "--quiet", "--output", "json", "--output-keys", "unique_id", "--select", *selectors)
        with self.run(*listing) as (_, listed):
            chosen = set(re.findall(r'"unique_id":\s*"([^"]+)"', listed))
        if all(node.startswith("test.") for node in chosen):
            self._progress.notice(f"dbt selects nothing for '{' '.join(selectors)}'.")
        return chosen

    def start(self, job: str, *, connecting: bool = False) -> Worker:
        if not self.available:
            raise DbtError("dbt is not on the PATH. Activate the environment that has it")
        if not self.installation.python or self.installation.is_v2 or self.installation.is_cloud:
            raise NoWorker
        command = [self.installation.python, str(Path(__file__).with_name("worker.py")), job, str(self._handover)]
        command += [*self._arguments(self._target, connecting), "--log-level", "none", "--log-level-file", "none"]
        worker = Worker(command, self._project_dir, self._environment(connecting), self.summarize_error)
        self._open.callback(worker.close)
        return worker

    @contextmanager
    def run(
        self, *arguments: str, connecting: bool = False, timeout: float | None = None
    ) -> Iterator[tuple[Path, str]]:
        """Run dbt and yield its target folder and output. The folder is then deleted: its log may hold secrets."""
        if not self.available:
            raise DbtError(f"This needs `dbt {arguments[0]}`, but dbt is not on the PATH.")
        with self._scratch() as scratch:
            target = self._cloud_target if self.installation.is_cloud else scratch
            if not self.installation.is_cloud:
                _copy(self._target / PARTIAL_PARSE, target)
            command = [*self.installation.program, *arguments, *self._arguments(target, connecting)]
            try:
                done = subprocess.run(
                    command,
                    cwd=self._working_dir,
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
            printed = (done.stdout + b"\n" + done.stderr).decode(errors="replace")
            if self._project_dir != self._config.root:
                printed = printed.replace(f"{relative_path(self._project_dir, self._config.root)}/", "")
            if done.returncode:
                cause = self.summarize_error(error_in(printed)) or f"dbt stopped with status {done.returncode}."
                is_unreachable = self.installation.is_cloud and not blames_project(printed)
                raise CloudError(cause) if is_unreachable else CommandError(cause, printed)
            if not connecting and not self.installation.is_cloud:
                _copy(target / PARTIAL_PARSE, self._target)
            yield target, printed

    def summarize_error(self, error: str) -> str:
        profiles = self._snapshot.profiles
        variables = self._read_variables(*variable_names(profiles))
        hidden = [value for name, value in os.environ.items() if is_credential(name, value)]
        hidden += [*self.credentials, *credentials_in(profiles.decode(errors="replace"))]
        replacements = {value: f"<var {name}>" for name, value in texts_in(self._options.vars)}
        replacements |= {value: f"${name}" for name, value in variables.items()}
        return summarize_error(error, replacements | dict.fromkeys(hidden, MASK))

    def stop_worker(self) -> None:
        """Stop the process that parses and compiles, to free its memory. It restarts when it is needed."""
        if self._worker:
            self._worker.close()
        self._worker = None

    def close(self) -> None:
        self._open.close()
        self._worker = None

    @cached_property
    def _target(self) -> Path:
        with suppress(OSError):
            if self._cache.folder and os.access(target := create_folder(self._cache.folder / "dbt"), os.W_OK):
                return target
        return self._open.enter_context(_temporary_folder())

    @cached_property
    def _handover(self) -> Path:
        """Return the folder in which the worker finds the Jinja that osmo has compiled while it waits."""
        return self._open.enter_context(self._scratch())

    @cached_property
    def _project_dir(self) -> Path:
        """Return the project that dbt reads. dbt 2 and the Cloud CLI write into it, so they never get the user's."""
        listing, is_cloud = self._snapshot.listing, self.installation.is_cloud
        if self.installation.is_v2:
            listing = listing.with_texts(texts_for_v2(listing))
        elif not is_cloud and not listing.tree.texts:
            return self._config.root
        # The Cloud CLI uploads the project, perhaps without its symlinks or what git ignores.
        folder = self._open.enter_context(_temporary_folder() if is_cloud else self._scratch())
        return write_copy(listing, folder, links_packages=not is_cloud)

    @property
    def _working_dir(self) -> Path:
        """A relative path in a profile, such as DuckDB's, starts from here."""
        return self._config.root if self.installation.is_v2 else self._project_dir

    @property
    def _cloud_target(self) -> Path:
        return self._project_dir / str(self._config.data.get("target-path") or "target")

    def _scratch(self) -> AbstractContextManager[Path]:
        return _temporary_folder(self._target)

    def _session(self) -> Worker:
        if self._worker is None:
            if self.available:
                how = "the dbt Cloud CLI" if self.installation.is_cloud else "dbt"
                self._progress.step(f"Parsing {self._config.name} with {how}")
            # Reusing a saved parse is safe, since dbt validates it, unless it would hold unmasked credentials.
            if self.available and self._is_partial is None:
                work_tree = self._cache.fallback.folder if self._cache.fallback else None
                for folder in (work_tree / "dbt" if work_tree else self._config.target, self._config.target):
                    if not self.credentials and not (self._target / PARTIAL_PARSE).exists():
                        _copy(folder / PARTIAL_PARSE, self._target)
                self._is_partial = (self._target / PARTIAL_PARSE).exists()
            self._worker = self.start("project")
        return self._worker

    def _read_variables(self, *more: str) -> dict[str, str]:
        values = self._snapshot.variables
        return {name: values[name] for name in sorted({*self._variables, *more}) if name in values}

    def _arguments(self, target: Path, connecting: bool) -> list[str]:
        asked = self._options
        variables = json.dumps(asked.vars if connecting else masked(asked.vars), default=str) if asked.vars else ""
        if self.installation.is_cloud:
            if asked.profile or asked.target:
                raise DbtError("The dbt Cloud CLI takes no --profile or --target. Leave them out, or pass --manifest.")
            return ["--vars", variables] if variables else []
        options = {
            "--project-dir": self._project_dir,
            "--profiles-dir": profiles_dir(self._config.root, asked),
            "--target-path": target,
            "--log-path": target,
            "--profile": asked.profile,
            "--target": asked.target,
            "--vars": variables,
        }
        return [str(part) for option in options.items() if option[1] for part in option]

    def _environment(self, connecting: bool) -> dict[str, str]:
        inherited = {name: value for name, value in os.environ.items() if not _DROPPED.fullmatch(name)}
        read = {} if connecting else self._read_variables()
        masks = {name: MASK for name, value in read.items() if is_credential(name, value)}
        return inherited | masks | {"DBT_SEND_ANONYMOUS_USAGE_STATS": "false", "DBT_USE_COLORS": "false"}


@contextmanager
def _temporary_folder(parent: Path | None = None) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(dir=parent, ignore_cleanup_errors=True) as folder:
        yield Path(folder)


def _copy(file: Path, folder: Path) -> None:
    with suppress(OSError):
        shutil.copyfile(file, folder / file.name)
