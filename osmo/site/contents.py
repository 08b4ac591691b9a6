"""All that the site says, before it is cut into files."""

from collections.abc import Mapping

from msgspec import Struct

from osmo.graph.graph import Graph
from osmo.knowledge.resolver import Resolver
from osmo.knowledge.values import Knowledge
from osmo.project.project import Project
from osmo.settings.declarations import Settings
from osmo.site.articles import write_articles
from osmo.site.author import Author
from osmo.site.health import Verdict, health
from osmo.site.overview import Lane, lanes
from osmo.site.relations import Diagram, diagram
from osmo.site.shapes import Article, Test


class Contents(Struct, frozen=True):
    title: str
    graph: Graph
    lanes: list[Lane]
    articles: dict[str, Article]
    diagram: Diagram
    health: list[Verdict]
    # Each once, however many nodes it reads.
    tests: list[Test]
    # In lower case.
    sensitive_tags: list[str]
    sql: bool


def gather(
    resolver: Resolver, knowledge: Knowledge, settings: Settings, labels: Mapping[Project, str], *, sql: bool
) -> Contents:
    graph = resolver.graph
    authors = {project: Author(project, sql=sql) for project in graph.projects}
    ordered = lanes(graph, authors, labels, settings.layers)
    names = ", ".join(lane.label for lane in ordered[:3])
    return Contents(
        title=settings.title or (f"{names} and more" if len(ordered) > 3 else names),
        graph=graph,
        lanes=ordered,
        articles=write_articles(resolver, knowledge, authors),
        diagram=diagram(graph, authors),
        health=health(resolver, knowledge, authors),
        tests=list({key: test for author in authors.values() for key, test in author.tests.items()}.values()),
        sensitive_tags=sorted({tag.lower() for project in graph.projects for tag in project.settings.sensitive_tags}),
        sql=sql,
    )
