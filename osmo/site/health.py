"""The findings and figures of `osmo check`, as the site shows them."""

from collections.abc import Mapping

from msgspec import Struct

from osmo.checks.runner import all_rules, located, other_conventions, run_checks, with_conventions, with_severities
from osmo.checks.survey import Survey, models
from osmo.project.project import Project
from osmo.references.owners import Place
from osmo.report.findings import totals_text
from osmo.site.places import FileLines
from osmo.site.project_renderer import ProjectRenderer
from osmo.site.shapes import FileLine


class SiteFinding(Struct, array_like=True, gc=False):
    # Empty for a finding about a whole project.
    node: str
    column: str
    message: str
    place: FileLine | None


class RuleResult(Struct):
    rule: str
    group: str
    severity: str
    reason: str
    checked: int
    findings: list[SiteFinding]
    # Whether the findings count as one, because the project plainly has another convention.
    ignored: bool = False


class Figures(Struct):
    # The last line of `osmo check`, and the number of errors and warnings in it.
    totals: str
    findings: int
    # `documented` counts the descriptions in the YAML. `described` also counts those that can be inherited.
    columns: int
    documented: int
    described: int
    models: int
    described_models: int
    tested_models: int


class Health(Struct):
    rules: list[RuleResult]
    figures: Figures
    warnings: list[str]


def health_of(survey: Survey, renderers: Mapping[Project, ProjectRenderer]) -> Health:
    lines, warnings = FileLines(renderers), list[str]()
    inheritance, graph = survey.inheritance, survey.graph
    rules = all_rules(inheritance.plugins)
    report = run_checks(survey, rules, warnings.append)
    results = {
        rule.name: RuleResult(rule.name, rule.group, rule.severity, rule.reason, report.checked[rule.name], [])
        for rule in with_severities(rules, inheritance.project.settings.severity)
        if rule.name in report.checked
    }
    for found in report.findings:
        redactor = renderers[graph.project_of.get(found.node, inheritance.project)].redactor
        # A finding may be about something other than its node, such as a test.
        is_own = found.node and found.name == ".".join(filter(None, (graph.label(found.node), found.column)))
        # Advice is mostly about a node, whose page names its files.
        placed = found if found.severity == "advice" else located(inheritance, found)
        place = lines.of(Place(placed.file, placed.line or 0)) if placed.file else None
        message = redactor.text(
            found.message if is_own else f"has a fault: {found.sentence}" if found.node else found.sentence
        )
        results[found.rule].findings.append(SiteFinding(found.node, found.column, message, place))
    for name in other_conventions(report):
        results[name].ignored = True
    shown = with_conventions(report, inheritance.project.name)
    own = models(survey)
    figures = Figures(
        totals=totals_text(shown, is_new=False),
        findings=sum(found.severity != "advice" for found in shown.findings),
        columns=report.coverage.columns,
        documented=report.coverage.documented,
        described=sum(bool(column.description) for column in inheritance.status.counted(survey.selected)),
        models=len(own),
        described_models=sum(map(survey.is_described, own)),
        tested_models=sum(bool(survey.tests(node)) for node in own),
    )
    return Health(list(results.values()), figures, warnings)
