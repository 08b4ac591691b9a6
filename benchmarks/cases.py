"""What is timed: each case as osmo does it, and the dbt-osmosis run that it is compared with."""

import os
import shutil
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

import yaml

from benchmarks import commands
from benchmarks.commands import BenchmarkError, run
from benchmarks.copies import commit, copy_project
from benchmarks.edits import add_column, add_reader, reword_description
from benchmarks.subjects import Choices, Model, Subjects
from benchmarks.timing import Measurement, measure, repeated

_PEER_REPEATS = 3


class Bench:
    """Hands out copies of a project, all under `scratch`, that have artifacts and a commit."""

    def __init__(self, project: Path, scratch: Path, choices: Choices) -> None:
        if not (project / "dbt_project.yml").is_file():
            raise BenchmarkError(f"{project} has no dbt_project.yml.")
        self._target = yaml.safe_load((project / "dbt_project.yml").read_bytes()).get("target-path", "target")
        if Path(self._target).is_absolute() or ".." in Path(self._target).parts:
            raise BenchmarkError(f"{project}: target-path leaves the project, so its copies would share artifacts.")
        self._scratch = scratch
        self._template = copy_project(project, scratch / "template")
        manifest = self._template / self._target / "manifest.json"
        if not manifest.exists():
            run(self._template, "dbt", "docs", "generate")
        commit(self._template, "Start the benchmark")
        self.subjects = Subjects(manifest, choices)

    def copy(self, *, artifacts: bool = True) -> Path:
        copy = copy_project(self._template, Path(tempfile.mkdtemp(dir=self._scratch)) / "project")
        if not artifacts:
            shutil.rmtree(copy / self._target)
        return copy


class Tool:
    """The cases that osmo and dbt-osmosis go through alike."""

    def __init__(self, bench: Bench, refactor: tuple[str, ...]) -> None:
        self._bench, self._refactor = bench, refactor

    @cached_property
    def _first_run(self) -> tuple[Path, Measurement]:
        copy = self._bench.copy()
        measurement = measure(copy, self._refactor)
        commit(copy, "Refactor")
        return copy, measurement

    @property
    def _settled(self) -> Path:
        return self._first_run[0]

    def first(self) -> Measurement:
        return self._first_run[1]


class Osmo(Tool):
    def __init__(self, bench: Bench, repeat: int, *, offline: bool = False) -> None:
        super().__init__(bench, (*commands.REFACTOR, *["--offline"] * offline))
        self._repeat = repeat

    def first_offline(self) -> Measurement:
        return measure(self._bench.copy(), (*self._refactor, "--offline"))

    def from_nothing(self) -> Measurement:
        return measure(self._bench.copy(artifacts=False), (*self._refactor, "--offline"))

    def pull_request(self) -> Measurement:
        """The two commands of the Action, in a fresh clone of a branch that edits two models and adds one."""
        copy, subjects = self._bench.copy(artifacts=False), self._bench.subjects
        for edit, model in (
            (add_column, subjects.plain()),
            (add_column, subjects.with_macro()),
            (add_reader, subjects.plain()),
        ):
            edit(copy, model)
        commit(copy, "A pull request")
        report, check = (measure(copy, command, may_find_work=True) for command in commands.PULL_REQUEST)
        return Measurement(report.seconds + check.seconds, max(report.peak_bytes, check.peak_bytes))

    def unchanged_offline(self) -> Measurement:
        return self._warm(commands.UNCHANGED_OFFLINE)

    def unchanged_online(self) -> Measurement:
        return self._warm(commands.UNCHANGED)

    def yaml_edit(self) -> Measurement:
        return self._hook(reword_description, self._bench.subjects.described())

    def sql_edit(self) -> Measurement:
        return self._hook(add_column, self._bench.subjects.plain())

    def macro_edit(self) -> Measurement:
        return self._hook(add_column, self._bench.subjects.with_macro())

    def first_macro_edit(self) -> Measurement:
        copy = self._bench.copy()
        run(copy, *self._refactor, "--offline")
        commit(copy, "Refactor")
        return measure(copy, (*commands.HOOK, add_column(copy, self._bench.subjects.with_macro())), may_find_work=True)

    def upstream_edit(self) -> Measurement:
        return self._hook(add_column, self._bench.subjects.furthest_upstream())

    def ask(self, question: tuple[str, ...]) -> Measurement:
        model, column = self._bench.subjects.column()
        command = tuple(part.format(model=model, column=column) for part in question)
        run(self._settled, *command)
        return self._warm(command)

    def _warm(self, command: tuple[str, ...]) -> Measurement:
        return repeated(self._repeat, lambda: measure(self._settled, command))

    def _hook(self, edit: Callable[[Path, Model], str], model: Model) -> Measurement:
        def once() -> Measurement:
            command = (*commands.HOOK, edit(self._settled, model))
            measurement = measure(self._settled, command, may_find_work=True)
            # What the hook left for other files would otherwise be charged to the next run.
            run(self._settled, *commands.REFACTOR, "--offline")
            commit(self._settled, f"Edit {model.name}")
            return measurement

        return repeated(self._repeat, once)


class Peer(Tool):
    """dbt-osmosis. Its runs take minutes, so they are shared by the cases that show them."""

    def __init__(self, bench: Bench, executable: Path, options: list[str]) -> None:
        super().__init__(bench, (str(executable), *commands.PEER_REFACTOR, "--threads", str(cores()), *options))

    def from_nothing(self) -> Measurement:
        return measure(self._bench.copy(artifacts=False), self._refactor)

    @cached_property
    def second(self) -> Measurement:
        return measure(self._settled, self._refactor)

    @cached_property
    def one_model(self) -> Measurement:
        """After an edit to the model's SQL, with dbt's partial parsing warm."""
        copy, model = self._bench.copy(), self._bench.subjects.plain()
        command = (*self._refactor, model.name)
        run(copy, *command)

        def once() -> Measurement:
            add_column(copy, model)
            return measure(copy, command)

        return repeated(_PEER_REPEATS, once)


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _without_subject(command: tuple[str, ...]) -> str:
    return " ".join(part for part in command if "{" not in part)


@dataclass(frozen=True)
class Case:
    title: str
    osmo: Callable[[Osmo], Measurement]
    peer: Callable[[Peer], Measurement] | None = None


CASES = {
    "first": Case("First run, artifacts exist", Osmo.first, Peer.first),
    "first-offline": Case("First run, artifacts exist, offline", Osmo.first_offline, Peer.first),
    "from-nothing": Case("First run from nothing, offline", Osmo.from_nothing, Peer.from_nothing),
    "pull-request": Case("Pull request report and check, from nothing", Osmo.pull_request),
    "unchanged-offline": Case("Nothing changed, offline", Osmo.unchanged_offline, lambda peer: peer.second),
    "unchanged-online": Case("Nothing changed, asking the warehouse", Osmo.unchanged_online, lambda peer: peer.second),
    "yaml-edit": Case("Hook after a description edit", Osmo.yaml_edit, lambda peer: peer.one_model),
    "sql-edit": Case("Hook after an edit to plain SQL", Osmo.sql_edit, lambda peer: peer.one_model),
    "macro-edit": Case("Hook after an edit to SQL with a macro", Osmo.macro_edit, lambda peer: peer.one_model),
    "first-macro-edit": Case(
        "The first such edit after a first run", Osmo.first_macro_edit, lambda peer: peer.one_model
    ),
    "upstream-edit": Case("Hook after an edit near the sources", Osmo.upstream_edit, lambda peer: peer.one_model),
    **{
        name: Case(f"`{_without_subject(question)}`, warm", partial(Osmo.ask, question=question))
        for name, question in commands.QUESTIONS.items()
    },
}
