"""The findings of `osmo check`, by rule."""

from collections.abc import Mapping

from msgspec import Struct

from osmo.checks.rules import all_rules
from osmo.checks.runner import run_checks
from osmo.knowledge.resolver import Resolver
from osmo.knowledge.values import Knowledge
from osmo.project.project import Project
from osmo.site.author import Author


class Finding(Struct, array_like=True, gc=False):
    # Empty for a project as a whole.
    node: str
    column: str
    message: str


class Verdict(Struct):
    rule: str
    group: str
    severity: str
    reason: str
    checked: int
    findings: list[Finding]


def health(resolver: Resolver, knowledge: Knowledge, authors: Mapping[Project, Author]) -> list[Verdict]:
    report = run_checks(resolver, knowledge)
    verdicts = {
        rule.name: Verdict(rule.name, rule.group, rule.severity, rule.reason, report.checked[rule.name], [])
        for rule in all_rules(resolver.plugins)
        if rule.name in report.checked
    }
    graph = resolver.graph
    for found in report.findings:
        discretion = authors[graph.homes.get(found.node, graph.projects[0])].discretion
        message = found.message if found.node else f"{found.about} {found.message}"
        verdicts[found.rule].findings.append(Finding(found.node, found.column, discretion.text(message)))
    return list(verdicts.values())
