"""The test results, manifest details and redactor that all pages of one project share."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from typing import Any

from osmo.progress import Warn
from osmo.project.manifest import Consumer
from osmo.project.project import Project
from osmo.project.redaction import Redactor
from osmo.project.run_results import Result
from osmo.project.yaml_columns import unquoted
from osmo.site.shapes import Test

# Any other argument of a test may be SQL.
_PLAIN_ARGUMENTS = ("values", "field", "combination_of_columns")


class ProjectRenderer:
    def __init__(self, project: Project, results: Iterable[Result], warn: Warn, *, sql: bool) -> None:
        self.project, self.warn, self.sql = project, warn, sql
        self.results = {result.unique_id: result for result in results}
        self.details = project.manifest.details()
        self.redactor = Redactor(project)

    @cached_property
    def tests(self) -> dict[str, Test]:
        return {key: self._test(test) for key, test in self.details.consumers.items() if test.is_test}

    @cached_property
    def tests_by_node(self) -> dict[str, list[Consumer]]:
        """Group the tests by node. A singular test belongs to every node that it reads."""
        tests = defaultdict(list)
        for _, test in sorted(self.details.consumers.items()):
            if test.is_test:
                for node in [test.attached] if test.attached else test.parents:
                    tests[node].append(test)
        return dict(tests)

    def _test(self, test: Consumer) -> Test:
        result = self.results.get(test.id)
        column = test.column or (test.tested_column if test.tested_column.isidentifier() else "")
        arguments = {key: value for key, value in test.arguments.items() if self.sql or key in _PLAIN_ARGUMENTS}
        if column:
            arguments.pop("column_name", None)
        return Test(
            name=test.test or test.name,
            column=unquoted(column),
            status=result.status.replace("success", "pass") if result else "",
            failures=(result.failures or 0) if result else 0,
            description=self.redactor.text(test.description),
            arguments=self.redactor.data(arguments),
            path="" if test.test else test.path,
        )

    def facts(self, facts: dict[str, Any]) -> dict[str, str]:
        return {name: self.redactor.text(_fact(value)) for name, value in facts.items() if value}


def _fact(value: Any) -> str:
    if isinstance(value, dict | list):
        return ", ".join(_fact(part) for part in (value.values() if isinstance(value, dict) else value) if part)
    return str(value)
