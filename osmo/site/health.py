"""The findings of `osmo check`, by rule."""

from collections.abc import Mapping

from msgspec import Struct

from osmo.checks.rules import all_rules
from osmo.checks.runner import run_checks
from osmo.inheritance.resolver import Resolver
from osmo.inheritance.values import Knowledge
from osmo.project.project import Project
from osmo.site.project_renderer import ProjectRenderer


class Finding(Struct, array_like=True, gc=False):
    # Empty for a project as a whole.
    node: str
    column: str
    message: str


class RuleResult(Struct):
    rule: str
    group: str
    severity: str
    reason: str
    checked: int
    findings: list[Finding]


def health(resolver: Resolver, knowledge: Knowledge, renderers: Mapping[Project, ProjectRenderer]) -> list[RuleResult]:
    report = run_checks(resolver, knowledge)
    verdicts = {
        rule.name: RuleResult(rule.name, rule.group, rule.severity, rule.reason, report.checked[rule.name], [])
        for rule in all_rules(resolver.plugins)
        if rule.name in report.checked
    }
    graph = resolver.graph
    for found in report.findings:
        redactor = renderers[graph.project_of.get(found.node, graph.projects[0])].redactor
        message = found.message if found.node else f"{found.about} {found.message}"
        verdicts[found.rule].findings.append(Finding(found.node, found.column, redactor.text(message)))
    return list(verdicts.values())
