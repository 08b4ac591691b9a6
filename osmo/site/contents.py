"""Collect the content of the site, before it is split into files."""

import re
from collections.abc import Callable, Mapping

from msgspec import Struct

from osmo.checks.survey import Survey
from osmo.errors import OsmoError
from osmo.files import read_text
from osmo.graph.graph import Graph
from osmo.progress import Warn
from osmo.project.doc_blocks import unescaped
from osmo.project.project import Project
from osmo.settings.declarations import Settings
from osmo.site.erd import Diagram, diagram
from osmo.site.health import Health
from osmo.site.indexes import Selectable, selection_index
from osmo.site.last_run import LastRun, last_run_of
from osmo.site.pages import node_pages_of
from osmo.site.places import FileLines
from osmo.site.project_renderer import ProjectRenderer
from osmo.site.sensitive import Holder, holders_by_tag
from osmo.site.shapes import NodePage


class ProjectSection(Struct):
    name: str
    label: str
    adapter: str
    # Markdown.
    overview: str
    # The address of one of its files on the web, with `{path}` and `{line}` to fill in, or "" if there is none.
    file_url: str
    # The folders that hold its packages, which are not in its repository.
    packages: list[str]


def sections(
    graph: Graph,
    renderers: Mapping[Project, ProjectRenderer],
    labels: Mapping[Project, str],
    file_urls: Mapping[Project, str],
    layers: tuple[str, ...],
) -> list[ProjectSection]:
    """Sort the projects by the first pattern in `layers` that matches their name, and then upstream first."""

    def place(project: Project) -> tuple[int, int, str]:
        matching = (rank for rank, layer in enumerate(layers) if _matches(layer, project.name))
        return next(matching, len(layers)), len(graph.upstream_projects(project)), project.name

    return [
        ProjectSection(
            project.name,
            labels.get(project, project.name),
            project.manifest.adapter,
            _overview(renderers[project]),
            file_urls[project],
            sorted(filter(None, project.listing.prefixes.values())),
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


class Contents(Struct, frozen=True):
    title: str
    graph: Graph
    sections: list[ProjectSection]
    node_pages: dict[str, NodePage]
    selectable: list[Selectable]
    diagram: Diagram
    # Another process may still be working on this, so ask for it last.
    health: Callable[[], Health]
    run: LastRun
    # In lower case.
    sensitive_tags: list[str]
    sensitive: dict[str, list[Holder]]
    sql: bool


def site_contents(
    survey: Survey,
    renderers: Mapping[Project, ProjectRenderer],
    settings: Settings,
    ordered: list[ProjectSection],
    health: Callable[[], Health],
) -> Contents:
    graph, lines, run = survey.graph, FileLines(renderers), last_run_of(renderers.values())
    names = ", ".join(section.label for section in ordered[:3])
    node_pages = node_pages_of(survey, renderers, lines, {key: number for number, key in enumerate(run.tests)})
    marks = (one.settings for one in graph.projects)
    return Contents(
        title=settings.title or (f"{names} and more" if len(ordered) > 3 else names),
        graph=graph,
        sections=ordered,
        node_pages=node_pages,
        selectable=selection_index(graph, node_pages, renderers),
        diagram=diagram(graph, renderers),
        health=health,
        run=run,
        sensitive_tags=sorted({tag.lower() for one in marks for tag in one.sensitive_tags}),
        sensitive=holders_by_tag(survey.inheritance, renderers),
        sql=renderers[survey.inheritance.project].sql,
    )
