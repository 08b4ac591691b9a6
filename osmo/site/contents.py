"""All that the site says, before it is cut into files."""

from collections.abc import Mapping

from msgspec import Struct

from osmo.graph.graph import Graph
from osmo.inheritance.resolver import Resolver
from osmo.inheritance.values import Knowledge
from osmo.project.project import Project
from osmo.settings.declarations import Settings
from osmo.site.erd import Diagram, diagram
from osmo.site.health import RuleResult, health
from osmo.site.overview import ProjectSection, lanes
from osmo.site.pages import node_pages_of
from osmo.site.project_renderer import ProjectRenderer
from osmo.site.shapes import NodePage, Test


class Contents(Struct, frozen=True):
    title: str
    graph: Graph
    lanes: list[ProjectSection]
    node_pages: dict[str, NodePage]
    diagram: Diagram
    health: list[RuleResult]
    # Each once, however many nodes it reads.
    tests: list[Test]
    # In lower case.
    sensitive_tags: list[str]
    sql: bool


def gather(
    resolver: Resolver, knowledge: Knowledge, settings: Settings, labels: Mapping[Project, str], *, sql: bool
) -> Contents:
    graph = resolver.graph
    renderers = {project: ProjectRenderer(project, sql=sql) for project in graph.projects}
    ordered = lanes(graph, renderers, labels, settings.layers)
    names = ", ".join(lane.label for lane in ordered[:3])
    return Contents(
        title=settings.title or (f"{names} and more" if len(ordered) > 3 else names),
        graph=graph,
        lanes=ordered,
        node_pages=node_pages_of(resolver, knowledge, renderers),
        diagram=diagram(graph, renderers),
        health=health(resolver, knowledge, renderers),
        tests=list({key: test for renderer in renderers.values() for key, test in renderer.tests.items()}.values()),
        sensitive_tags=sorted({tag.lower() for project in graph.projects for tag in project.settings.sensitive_tags}),
        sql=sql,
    )
