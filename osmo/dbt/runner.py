"""Run the user's dbt in a child process, with a target and log path of its own."""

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
from osmo.dbt.errors import blames_project, error_in
from osmo.dbt.installation import Installation
from osmo.dbt.process import CloudError, DbtError, NoWorker, Worker
from osmo.dbt.project_copy import texts_for_v2, write_copy
from osmo.dbt.variables import Variables
from osmo.files import relative_path, replace_file
from osmo.progress import Progress
from osmo.project.catalog import Columns
from osmo.project.config import profiles_dir
from osmo.project.manifest import Manifest, RelationKey
from osmo.project.manifest_json import read_manifest
from osmo.project.snapshot import Snapshot

# Yields batches of code by its Jinja source, each with the versions of Python and Jinja that it is for.
CompiledJinja = Callable[[], Iterable[tuple[str, dict[str, bytes]]]]
PARTIAL_PARSE = "partial_parse.msgpack"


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
        # Whether dbt started from a saved parse; None until it has started.
        self._is_partial: bool | None = None
        self.installation, self.variables = Installation(cache), Variables(snapshot)
        # Whether the result depends on something that can change while all files and variables stay the same.
        self.is_volatile = False

    @property
    def available(self) -> bool:
        return bool(self._config.data and self.installation.program)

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
        already_masked = self.variables.credentials
        with self._scratch() as folder:
            try:
                worker = self._session()
                worker.send({"manifest": str(folder / "manifest.json"), "only": only})
                for number, batch in enumerate(() if self._is_partial else meanwhile()):
                    replace_file(self._handover / str(number), marshal.dumps(batch))
                variables = worker.receive()["variables"]
            except NoWorker:
                return self._parse_by_command(), []
            self.variables.add(variables)
            if self.variables.credentials == already_masked:
                return read_manifest(folder / "manifest.json", self._config.name), variables
        # dbt read a credential that no file names, so it was not masked. Discard the saved parse that holds it.
        self.forget_partial_parse()
        return self._parse(only)

    def _parse_by_command(self) -> Manifest:
        is_cloud = self.installation.is_cloud
        self._progress.step(f"Parsing {self._config.name} with {'the dbt Cloud CLI' if is_cloud else 'dbt'}")
        with self.run("parse") as (target, _):
            if is_cloud and not (target / "manifest.json").is_file():
                raise CloudError("it downloaded no manifest.json")
            return replace(read_manifest(target / "manifest.json", self._config.name), is_from_cloud=is_cloud)

    def compile(self, node: str, columns_of: Callable[[RelationKey], Columns]) -> tuple[str, str]:
        """Return (SQL, problem) for a node. The problem says why there is no SQL."""
        worker = self._session()
        worker.send({"node": node})
        while "ask" in (answer := worker.receive()):
            worker.send(columns_of(tuple(answer["ask"])))
        problem = self.variables.summarize_error(answer["problem"]) if "problem" in answer else ""
        return answer.get("sql", ""), problem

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
        if not self.installation.python or self.installation.line >= (2,):
            raise NoWorker
        command = [self.installation.python, str(Path(__file__).with_name("worker.py")), job, str(self._handover)]
        command += self._arguments(self._project_dir, self._target, connecting)
        command += ["--log-level", "none", "--log-level-file", "none"]
        worker = Worker(
            command, self._project_dir, self.variables.environment(connecting), self.variables.summarize_error
        )
        self._open.callback(worker.close)
        return worker

    @contextmanager
    def run(
        self, *arguments: str, connecting: bool = False, timeout: float | None = None
    ) -> Iterator[tuple[Path, str]]:
        """Run dbt and yield its target folder and output. The folder is then deleted: its log may hold secrets."""
        if not self.available:
            raise DbtError(f"This needs `dbt {arguments[0]}`, but dbt is not on the PATH.")
        if self.installation.is_cloud:
            project, variables = self._copy_for_cloud, self.variables.vars_argument(connecting)
            printed = self._output([*arguments, *variables], project, connecting, timeout)
            yield project / str(self._config.data.get("target-path") or "target"), printed
            return
        # A relative path in a profile, such as DuckDB's, starts from the folder that dbt runs in.
        is_v2 = self.installation.is_v2
        project, start = (self._copy_for_v2, self._config.root) if is_v2 else (self._project_dir,) * 2
        with self._scratch() as target:
            _copy(self._target / PARTIAL_PARSE, target)
            printed = self._output(
                [*arguments, *self._arguments(project, target, connecting)], start, connecting, timeout
            )
            if not connecting:
                _copy(target / PARTIAL_PARSE, self._target)
            yield target, printed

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
        """Return the project that dbt 1.x reads. dbt reads only from disk, so anything but the work tree is copied."""
        listing = self._snapshot.listing
        return (
            write_copy(listing, self._open.enter_context(self._scratch())) if listing.tree.texts else self._config.root
        )

    @cached_property
    def _copy_for_v2(self) -> Path:
        listing = self._snapshot.listing
        return write_copy(listing.with_texts(texts_for_v2(listing)), self._open.enter_context(self._scratch()))

    @cached_property
    def _copy_for_cloud(self) -> Path:
        """The Cloud CLI uploads the project, perhaps without its symlinks or what git ignores."""
        if self._options.profile or self._options.target:
            raise DbtError("The dbt Cloud CLI takes no --profile or --target. Leave them out, or pass --manifest.")
        return write_copy(self._snapshot.listing, self._open.enter_context(_temporary_folder()), links_packages=False)

    def _output(self, arguments: list[str], folder: Path, connecting: bool, timeout: float | None) -> str:
        command = [*self.installation.program, *arguments]
        try:
            done = subprocess.run(
                command,
                cwd=folder,
                env=self.variables.environment(connecting),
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
        if self.installation.is_v2:
            printed = printed.replace("\\", "/").replace(f"{relative_path(self._copy_for_v2, folder)}/", "")
        if not done.returncode:
            return printed
        cause = self.variables.summarize_error(error_in(printed)) or f"dbt stopped with status {done.returncode}."
        if self.installation.is_cloud and not blames_project(printed):
            raise CloudError(cause)
        raise CommandError(cause, printed)

    def _scratch(self) -> AbstractContextManager[Path]:
        return _temporary_folder(self._target)

    def _session(self) -> Worker:
        if self._worker is None:
            if self.available and self.installation.python:
                self._progress.step(f"Parsing {self._config.name} with dbt")
            # Reusing a saved parse is safe, since dbt validates it, unless it would hold unmasked credentials.
            if self.available and self._is_partial is None:
                work_tree = self._cache.fallback.folder if self._cache.fallback else None
                for folder in (work_tree / "dbt" if work_tree else self._config.target, self._config.target):
                    if not self.variables.credentials and not (self._target / PARTIAL_PARSE).exists():
                        _copy(folder / PARTIAL_PARSE, self._target)
                self._is_partial = (self._target / PARTIAL_PARSE).exists()
            self._worker = self.start("project")
        return self._worker

    def _arguments(self, project: Path, target: Path, connecting: bool) -> list[str]:
        options = {
            "--project-dir": project,
            "--profiles-dir": profiles_dir(self._config.root, self._options),
            "--target-path": target,
            "--log-path": target,
            "--profile": self._options.profile,
            "--target": self._options.target,
        }
        given = [str(part) for option in options.items() if option[1] for part in option]
        return given + self.variables.vars_argument(connecting)


@contextmanager
def _temporary_folder(parent: Path | None = None) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(dir=parent, ignore_cleanup_errors=True) as folder:
        yield Path(folder)


def _copy(file: Path, folder: Path) -> None:
    with suppress(OSError):
        shutil.copyfile(file, folder / file.name)
