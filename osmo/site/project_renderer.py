"""What every page of one project is written from."""

from collections import defaultdict
from functools import cached_property
from typing import Any

from osmo.errors import OsmoError
from osmo.project.doc_blocks import has_jinja
from osmo.project.manifest import Consumer
from osmo.project.project import Project
from osmo.project.redaction import Redactor
from osmo.project.run_results import BUILDING_COMMANDS, Result, last_results
from osmo.project.yaml_columns import unquoted
from osmo.site.shapes import Test

# Any other argument of a test may be SQL.
_PLAIN_ARGUMENTS = ("values", "field", "combination_of_columns")


class ProjectRenderer:
    def __init__(self, project: Project, *, sql: bool) -> None:
        self.project, self.sql = project, sql
        self.details = project.manifest.details()
        self.redactor = Redactor(project)

    @cached_property
    def results(self) -> dict[str, Result]:
        try:
            return {result.unique_id: result for result in last_results(self.project, (*BUILDING_COMMANDS, "test"))}
        except OsmoError as error:
            self.project.progress.notice(f"The site shows no test results. {error}")
            return {}

    @cached_property
    def tests(self) -> dict[str, Test]:
        return {key: self._test(test) for key, test in self.details.consumers.items() if test.is_test}

    @cached_property
    def tests_by_node(self) -> dict[str, list[Consumer]]:
        """A singular test belongs to all that it reads."""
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

    def prose(self, written: str, package: str, rendered: str) -> str:
        """A description as YAML has it, with its doc blocks. For any other Jinja, dbt's own rendering serves."""
        if "{" in written:
            inlined = self.project.blocks.inlined(written, package)
            needs_dbt = rendered and has_jinja(inlined) and not self.redactor.reads_environment(inlined)
            written = rendered if needs_dbt else self.project.blocks.rendered(written, package)
        return self.redactor.text(written).strip()

    def facts(self, facts: dict[str, Any]) -> dict[str, str]:
        return {name: self.redactor.text(_fact(value)) for name, value in facts.items() if value}


def _fact(value: Any) -> str:
    if isinstance(value, dict | list):
        return ", ".join(_fact(part) for part in (value.values() if isinstance(value, dict) else value) if part)
    return str(value)
