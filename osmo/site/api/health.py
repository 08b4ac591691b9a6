"""The health document."""

from collections.abc import Iterable

from osmo.site.api.documents import Dimension, Finding, Health, TestResults
from osmo.site.contents import Contents
from osmo.site.health import RuleResult
from osmo.site.shapes import Test

_STATUSES = ("pass", "fail", "warn", "error", "skipped")
_CATEGORIES = {
    "integrity": ("unique", "not_null", "unique_combination_of_columns"),
    "referential": ("relationships", "relationships_where"),
    "validity": ("accepted_values", "accepted_range", "not_accepted_values", "not_empty_string"),
    "business_logic": ("expression_is_true",),
    "freshness": ("recency",),
    "unit": (),
    "other": (),
}


def health_document(contents: Contents) -> Health:
    dimensions: dict[str, Dimension] = {}
    for verdict in contents.health:
        dimension = dimensions.setdefault(verdict.group, Dimension(0, 0, []))
        dimension.checked += verdict.checked
        dimension.issues += len(verdict.findings)
        dimension.findings += _findings(verdict)
    tests = contents.tests
    categories = {name: _tally(test for test in tests if _category(test) == name) for name in _CATEGORIES}
    return Health(True, dimensions, TestResults(_tally(tests), categories), schema_url="schema/health.schema.json")


def _findings(verdict: RuleResult) -> list[Finding]:
    columns: dict[tuple[str, str], list[str]] = {}
    for found in verdict.findings:
        columns.setdefault((found.node, found.message), []).extend([found.column] if found.column else [])
    link = f"#/health?rule={verdict.rule}"
    return [
        Finding(verdict.rule, verdict.severity, node, node.partition(".")[0] or "project", message, link, names)
        for (node, message), names in columns.items()
    ]


def _category(test: Test) -> str:
    if test.path:
        return "business_logic" if test.path.endswith(".sql") else "unit"
    return next((category for category, names in _CATEGORIES.items() if test.name in names), "other")


def _tally(tests: Iterable[Test]) -> dict[str, int]:
    statuses = [test.status for test in tests if test.status]
    return {status: statuses.count(status) for status in _STATUSES} | {"total": len(statuses)}
