"""List every test and every result of dbt's last run, for the page that shows them."""

from collections.abc import Iterable
from datetime import datetime

from msgspec import Struct

from osmo.site.project_renderer import ProjectRenderer
from osmo.site.shapes import Shape, Test

_GROUPS = {"": "not-run", "warn": "warning", "skipped": "skipped", "disabled": "disabled"}


class RunSummary(Struct):
    project: str
    command: str
    time: datetime | None


class Item(Shape):
    """A test, or something else that the run built."""

    name: str
    kind: str
    # One of "error", "failing", "skipped", "warning", "stale", "passed", "not-run" and "disabled".
    group: str
    # The node that it is or belongs to, or else those that it reads.
    nodes: tuple[str, ...] = ()
    column: str = ""
    failures: int = 0
    error: str = ""


class LastRun(Struct):
    summaries: list[RunSummary]
    # A test appears once, however many nodes it reads. The tests come first among the items.
    tests: dict[str, Test]
    items: list[Item]


def last_run_of(renderers: Iterable[ProjectRenderer]) -> LastRun:
    summaries, tests, items, others = [], dict[str, Test](), dict[str, Item](), dict[str, Item]()
    for renderer in renderers:
        project, run = renderer.project, renderer.run
        summaries += [RunSummary(project.name, run.command, run.metadata.generated_at)] if run.results else []
        # Another project's test may be here as part of a package. A result counts more than none.
        for key, test in (one for one in renderer.tests.items() if one[0] not in tests or one[1].status):
            tests[key], items[key] = test, _test(renderer, key, test)
        for key in sorted(renderer.results.keys() - renderer.tests.keys()):
            # Hooks and exposures are worth a row only if they went wrong.
            if key.partition(".")[0] in ("model", "seed", "snapshot", "test") or renderer.status(key) == "error":
                others[key] = _other(renderer, key)
    return LastRun(summaries, tests, [*items.values(), *others.values()])


def _test(renderer: ProjectRenderer, key: str, test: Test) -> Item:
    consumer = renderer.details.consumers[key]
    nodes = (consumer.attached,) if consumer.attached else consumer.parents
    is_plain = test.own_name == consumer.name and not renderer.redactor.reads_environment(consumer.raw_code)
    error = renderer.error(key, consumer.parents if is_plain else [key])
    return Item(
        test.own_name, "test", _group("test", test.status, test.stale), nodes, test.column, test.failures, error
    )


def _other(renderer: ProjectRenderer, key: str) -> Item:
    kind, node, status = key.partition(".")[0], renderer.project.manifest.nodes.get(key), renderer.status(key)
    name = node.label if node else "A test that no longer exists" if kind == "test" else key.split(".", 2)[-1]
    group = _group(kind, status, not node or key in renderer.changed)
    return Item(name, kind, group, (key,) if node else (), error=renderer.error(key, [key]))


def _group(kind: str, status: str, is_stale: bool) -> str:
    if status == "pass":
        return "stale" if is_stale else "passed"
    # A status that osmo does not know must not look like a pass.
    return _GROUPS.get(status, "failing" if kind == "test" else "error")
