from osmo.checks.rule import Flaws, rule
from osmo.checks.shares import shortfall
from osmo.checks.survey import Survey, models, projects, sources
from osmo.project.folder import mapping
from osmo.project.manifest import Node
from osmo.project.project import Project
from osmo.project.schemas import items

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
    tests = survey.tests(node)
    if any(test.test in _KEY_TESTS for test in tests):
        return
    promises = {(test.test, test.column.lower()) for test in tests}
    promises.update(
        (str(mapping(constraint).get("type")), column.name.lower())
        for column in survey.lineage.listed[node.id]
        if "constraints" in column.data
        for _, constraint in items(column.data, "constraints")
    )
    promises.update((str(constraint.get("type")), "") for constraint in survey.constraints(node))
    if not any(kind == "primary_key" or (kind == "unique" and ("not_null", on) in promises) for kind, on in promises):
        yield "has no column that is tested as unique and not null"


@rule("testing", "advice", sources)
def no_source_freshness(survey: Survey, node: Node) -> Flaws:
    """Without a freshness limit, nothing tells when a table has stopped loading."""
    if not node.has_freshness:
        yield "has no freshness limit"
