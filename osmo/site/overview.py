"""The words and the order of projects with which the site opens."""

import re
from collections.abc import Mapping

from msgspec import Struct

from osmo.errors import OsmoError
from osmo.files import read_text
from osmo.graph.graph import Graph
from osmo.project.doc_blocks import unescaped
from osmo.project.project import Project
from osmo.site.project_renderer import ProjectRenderer


class ProjectSection(Struct):
    name: str
    label: str
    adapter: str
    # Markdown.
    overview: str


def lanes(
    graph: Graph, renderers: Mapping[Project, ProjectRenderer], labels: Mapping[Project, str], layers: tuple[str, ...]
) -> list[ProjectSection]:
    """In the order of the first of `layers` that matches, and otherwise upstream first."""
    upstream: dict[Project, set[Project]] = {project: {project} for project in graph.projects}
    for node in graph.order if len(upstream) > 1 else ():
        for parent in graph.parents[node]:
            upstream[graph.project_of[node]] |= upstream[graph.project_of[parent]]

    def place(project: Project) -> tuple[int, int, str]:
        matching = (rank for rank, layer in enumerate(layers) if _matches(layer, project.name))
        return next(matching, len(layers)), len(upstream[project]), project.name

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
    return renderer.redactor.text(unescaped(block) if block else _readme(project))


def _readme(project: Project) -> str:
    """A link may lead out of the project, to a file that nobody meant to publish."""
    found = sorted(project.root.glob("[Rr][Ee][Aa][Dd][Mm][Ee].md")) if project.config.data else []
    if not found or not found[0].resolve().is_relative_to(project.root.resolve()):
        return ""
    try:
        return read_text(found[0]).removeprefix("\ufeff")
    except OsmoError as error:
        project.progress.notice(f"The overview is left empty. {error}")
        return ""
