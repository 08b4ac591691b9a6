from collections import defaultdict
from collections.abc import Iterator

from osmo.checks.rule import Flaws, rule
from osmo.checks.shares import shortfall
from osmo.checks.survey import Survey, models, projects, sources
from osmo.project.manifest import Node
from osmo.project.project import Project
from osmo.project.schemas import items
from osmo.project.yaml_columns import as_list, unquoted

_KEY_TESTS = ("unique_combination_of_columns", "expect_compound_columns_to_be_unique")


def _built_models(survey: Survey) -> list[Node]:
    return [node for node in models(survey) if not node.ephemeral]


@rule("testing", "advice", projects)
def low_test_coverage(survey: Survey, project: Project) -> Flaws:
    """A model with no test can go wrong unnoticed."""
    return shortfall(survey, project, survey.tests, "tests", project.settings.min_tested_models)


@rule("testing", "warning", _built_models)
def no_primary_key_test(survey: Survey, node: Node) -> Flaws:
    """Without a tested key, a join that multiplies rows goes unnoticed."""
    if any(test.test in _KEY_TESTS for test in survey.tests(node)):
        return
    promised: dict[str, list[set[str]]] = defaultdict(list)
    for kind, names in _promises(survey, node):
        promised[kind].append({unquoted(name).lower() for name in names})
    never_null = {name for names in promised["not_null"] for name in names}
    if not promised["primary_key"] and not any(key and key <= never_null for key in promised["unique"]):
        yield "has no column that is tested as unique and not null"


def _promises(survey: Survey, node: Node) -> Iterator[tuple[str, list[str]]]:
    """Each test's name or constraint's type, with its columns."""
    for test in survey.tests(node):
        yield test.test, [test.tested_column]
    for constraint in survey.constraints(node):
        yield str(constraint.get("type")), as_list(constraint.get("columns"))
    for column in survey.lineage.listed[node.id]:
        if "constraints" in column.data:
            for _, constraint in items(column.data, "constraints"):
                yield str(constraint.get("type")), [column.name]


@rule("testing", "advice", sources)
def no_source_freshness(survey: Survey, node: Node) -> Flaws:
    """Without a freshness limit, nothing tells when a table has stopped loading."""
    if not node.has_freshness:
        yield "has no freshness limit"
