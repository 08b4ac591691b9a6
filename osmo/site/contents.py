"""Collect the content of the site, before it is split into files."""

import re
from collections.abc import Mapping

from msgspec import Struct

from osmo.checks.runner import all_rules, run_checks
from osmo.checks.survey import Survey
from osmo.errors import OsmoError
from osmo.files import read_text
from osmo.graph.graph import Graph
from osmo.inheritance.resolver import Inheritance
from osmo.inheritance.status import Coverage
from osmo.progress import Warn
from osmo.project.doc_blocks import unescaped
from osmo.project.project import Project
from osmo.settings.declarations import Settings
from osmo.site.erd import Diagram, diagram
from osmo.site.pages import node_pages_of
from osmo.site.project_renderer import ProjectRenderer
from osmo.site.shapes import NodePage, Test


class ProjectSection(Struct):
    name: str
    label: str
    adapter: str
    # Markdown.
    overview: str


def sections(
    graph: Graph, renderers: Mapping[Project, ProjectRenderer], labels: Mapping[Project, str], layers: tuple[str, ...]
) -> list[ProjectSection]:
    """Sort the projects by the first pattern in `layers` that matches their name, and then upstream first."""

    def place(project: Project) -> tuple[int, int, str]:
        matching = (rank for rank, layer in enumerate(layers) if _matches(layer, project.name))
        return next(matching, len(layers)), len(graph.upstream_projects(project)), project.name

    return [
        ProjectSection(
            project.name, labels.get(project, project.name), project.manifest.adapter, _overview(renderers[project])
        )
        for project in sorted(graph.projects, key=place)
    ]


def _matches(layer: str, name: str) -> bool:
    try:
        return bool(re.search(layer, name, re.IGNORECASE))
    except re.error as error:
        raise OsmoError(f"layers: '{layer}' is not a regular expression ({error}).") from None


def _overview(renderer: ProjectRenderer) -> str:
    project = renderer.project
    block = project.blocks.text("__overview__", project.name, project.name)
    return renderer.redactor.text(unescaped(block) if block else _readme(project, renderer.warn))


def _readme(project: Project, warn: Warn) -> str:
    """Read the project's README, unless it is a symlink out of the project, which could publish a private file."""
    found = sorted(project.root.glob("[Rr][Ee][Aa][Dd][Mm][Ee].md")) if project.config.data else []
    if not found or not found[0].resolve().is_relative_to(project.root.resolve()):
        return ""
    try:
        return read_text(found[0]).removeprefix("\ufeff")
    except OsmoError as error:
        warn(f"The overview is left empty. {error}")
        return ""


class SiteFinding(Struct, array_like=True, gc=False):
    # Empty for a finding about a whole project.
    node: str
    column: str
    message: str


class RuleResult(Struct):
    rule: str
    group: str
    severity: str
    reason: str
    checked: int
    findings: list[SiteFinding]


def health(inheritance: Inheritance, renderers: Mapping[Project, ProjectRenderer]) -> list[RuleResult]:
    rules = all_rules(inheritance.plugins)
    report = run_checks(Survey(inheritance), rules, renderers[inheritance.project].warn)
    results = {
        rule.name: RuleResult(rule.name, rule.group, rule.severity, rule.reason, report.checked[rule.name], [])
        for rule in rules
        if rule.name in report.checked
    }
    graph = inheritance.graph
    for found in report.findings:
        redactor = renderers[graph.project_of.get(found.node, inheritance.project)].redactor
        message = found.message if found.node else f"{found.about} {found.message}"
        results[found.rule].findings.append(SiteFinding(found.node, found.column, redactor.text(message)))
    return list(results.values())


class Contents(Struct, frozen=True):
    title: str
    graph: Graph
    sections: list[ProjectSection]
    node_pages: dict[str, NodePage]
    diagram: Diagram
    health: list[RuleResult]
    # Each test appears once, however many nodes it reads.
    tests: list[Test]
    # In lower case.
    sensitive_tags: list[str]
    # `coverage` counts the descriptions in the YAML. `described` also counts those that can be inherited.
    coverage: Coverage
    described: int
    sql: bool


def site_contents(
    inheritance: Inheritance,
    renderers: Mapping[Project, ProjectRenderer],
    settings: Settings,
    labels: Mapping[Project, str],
) -> Contents:
    graph, counted = inheritance.graph, inheritance.status.counted(inheritance.graph.nodes)
    ordered = sections(graph, renderers, labels, settings.layers)
    names = ", ".join(section.label for section in ordered[:3])
    return Contents(
        title=settings.title or (f"{names} and more" if len(ordered) > 3 else names),
        graph=graph,
        sections=ordered,
        node_pages=node_pages_of(inheritance, renderers),
        diagram=diagram(graph, renderers),
        health=health(inheritance, renderers),
        tests=list({key: test for renderer in renderers.values() for key, test in renderer.tests.items()}.values()),
        sensitive_tags=sorted({tag.lower() for project in graph.projects for tag in project.settings.sensitive_tags}),
        coverage=inheritance.status.coverage(graph.nodes),
        described=sum(bool(column.description) for column in counted),
        sql=renderers[inheritance.project].sql,
    )
