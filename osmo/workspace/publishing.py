from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path

from osmo.checks.survey import Survey
from osmo.errors import OsmoError
from osmo.export.export import export_files, write_if_changed
from osmo.export.instructions import block, with_block
from osmo.files import relative_path
from osmo.graph.selection import Selection
from osmo.lineage.trace import without_start_time
from osmo.parallel import in_background
from osmo.progress import Warn
from osmo.project.project import Project
from osmo.project.run_results import BUILDING_COMMANDS, Run, changed_since, last_run
from osmo.site.contents import Contents, sections, site_contents
from osmo.site.health import Health, health_of
from osmo.site.project_renderer import ProjectRenderer
from osmo.workspace.discovery import Options
from osmo.workspace.inputs import Inputs
from osmo.workspace.projects import OpenProjects
from osmo.workspace.remote import file_url

_MANY_NODES = 200


def site_folder(inputs: Inputs) -> Path:
    """Return the site's folder: the setting `out`, relative to the project root, or osmo-docs in dbt's target."""
    config = inputs.projects[0].snapshot.config if inputs.home else None
    root, target = (config.root, config.target) if config and config.data else (Path.cwd(), Path.cwd())
    return root / inputs.settings.out if inputs.settings.out else target / "osmo-docs"


def contents_of(projects: OpenProjects, save_caches: Callable[[], None], *, sql: bool) -> Contents:
    survey, settings = Survey(projects.inheritance(), projects.select_own(Selection())), projects.inputs.settings
    warn, renderers = projects.progress.notice, {}

    def is_current(node: str, ran: str) -> bool:
        return without_start_time(ran).split() == without_start_time(survey.lineage.sql.get(node, "")).split()

    for project in projects.loaded:
        try:
            run = last_run(project, (*BUILDING_COMMANDS, "test"))
            changed = changed_since(run, project, is_current)
        except OsmoError as error:
            run, changed = Run([]), set()
            warn(f"The site shows no test results. {error}")
        renderers[project] = ProjectRenderer(project, run, changed, warn, sql=sql)
    health = _start_checks(survey, renderers, save_caches, warn)
    labels = {project: one.label for project, one in projects.loaded.items()}
    urls = {project: _file_url(project) for project in projects.loaded}
    return site_contents(
        survey, renderers, settings, sections(survey.graph, renderers, labels, urls, settings.layers), health
    )


def _start_checks(
    survey: Survey, renderers: Mapping[Project, ProjectRenderer], save_caches: Callable[[], None], warn: Warn
) -> Callable[[], Health]:
    """Run the rules on another core while the pages are made. That process saves what it adds to the caches."""

    def work() -> Health:
        health = health_of(survey, renderers)
        save_caches()
        return health

    @cache
    def result() -> Health:
        health = finish()
        for warning in health.warnings:
            warn(warning)
        return health

    save_caches()
    finish = in_background(work, is_worthwhile=len(survey.nodes) > _MANY_NODES)
    return result


def _file_url(project: Project) -> str:
    given = project.settings.file_url
    return "" if given == "none" or not project.config.data else given or file_url(project.root)


def export(
    projects: OpenProjects,
    contents: Contents,
    options: Options,
    out: Path | None,
    instructions: Path | None,
    columns: bool,
) -> list[Path]:
    """Build all the files before writing any, so that an error in building leaves the old export intact."""
    base = projects.inputs.home or Path.cwd()
    out = out or base / "graphify-out"
    texts = export_files(projects.dag, contents, base, projects.progress.notice, columns=columns)
    files = {out / name: text for name, text in texts.items()}
    if instructions in files:
        raise OsmoError(f"{relative_path(out)} is rewritten at each export. Keep the instructions elsewhere.")
    if instructions:
        lines = block(instructions, out, options.location_flags(instructions.parent), columns=columns)
        files[instructions] = with_block(instructions, lines)
    for path, text in files.items():
        # An instructions file is often a symlink to another, and must stay one.
        write_if_changed(path.resolve() if path == instructions else path, text)
    return list(files)
