"""The test results, manifest details and redactor that all pages of one project share."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import cached_property
from typing import Any

from osmo.progress import Warn
from osmo.project.manifest import Consumer
from osmo.project.project import Project
from osmo.project.redaction import Redactor
from osmo.project.run_results import Run
from osmo.project.yaml_columns import unquoted
from osmo.site.results import error_text, plain_status
from osmo.site.shapes import Test

# Any other argument of a test may be SQL.
_PLAIN_ARGUMENTS = ("values", "field", "combination_of_columns")
_NAMES = ("column_name", "to")


class ProjectRenderer:
    def __init__(self, project: Project, run: Run, changed: Collection[str], warn: Warn, *, sql: bool) -> None:
        """`changed` holds the nodes and tests that may have changed since the run."""
        self.project, self.run, self.changed, self.warn, self.sql = project, run, changed, warn, sql
        self.results = {result.unique_id: result for result in run.results}
        self.details, self.redactor = project.details, Redactor(project)
        self._disabled = {one.id for one in self.details.disabled}

    @cached_property
    def tests(self) -> dict[str, Test]:
        return {key: self._test(test) for key, test in sorted(self.details.consumers.items()) if test.is_test}

    def status(self, key: str) -> str:
        """Return the status of a node or test in the last run, or "" if the run did not include it."""
        return plain_status(self.results[key].status) if key in self.results else ""

    def error(self, key: str, nodes: Iterable[str]) -> str:
        """Return why a node or test ended in an error. The message may quote the SQL of `nodes`."""
        if self.status(key) != "error":
            return ""
        known = self.project.manifest.nodes
        is_safe = self.sql and all(one in known and not self.redactor.may_leak_environment(known[one]) for one in nodes)
        return self.redactor.text(error_text(self.results[key].message or "", may_quote_code=is_safe))

    @cached_property
    def tests_by_node(self) -> dict[str, list[Consumer]]:
        """Group the tests by node. A singular test belongs to every node that it reads."""
        tests = defaultdict(list)
        for _, test in sorted(self.details.consumers.items()):
            if test.is_test and test.id not in self._disabled:
                for node in [test.attached] if test.attached else test.parents:
                    tests[node].append(test)
        return dict(tests)

    def _test(self, test: Consumer) -> Test:
        result = self.results.get(test.id)
        column = test.column or (test.tested_column if test.tested_column.isidentifier() else "")
        arguments = {key: value for key, value in test.arguments.items() if self.sql or key in _PLAIN_ARGUMENTS}
        if column:
            arguments.pop("column_name", None)
        status, shown = self.status(test.id), self.redactor.data(arguments)
        # dbt makes a generic test's name from its arguments.
        is_hidden = any(shown.get(key) != value for key, value in test.arguments.items() if key not in _NAMES)
        return Test(
            name=test.test or test.name,
            own_name=test.test if is_hidden and test.test in test.name else self.redactor.text(test.name),
            column=unquoted(column),
            status="disabled" if test.id in self._disabled else status,
            stale=status not in ("", "skipped") and any(one in self.changed for one in (test.id, *test.parents)),
            failures=(result.failures or 0) if result else 0,
            description=self.redactor.text(test.description),
            arguments=shown,
            path="" if test.test else test.path,
        )

    def facts(self, facts: dict[str, Any]) -> dict[str, str]:
        return {name: self.redactor.text(_fact(value)) for name, value in facts.items() if value}


def _fact(value: Any) -> str:
    if isinstance(value, dict | list):
        return ", ".join(_fact(part) for part in (value.values() if isinstance(value, dict) else value) if part)
    return str(value)
