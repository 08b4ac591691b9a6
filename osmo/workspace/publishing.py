from pathlib import Path

from osmo.errors import OsmoError
from osmo.export.export import export_files, write_if_changed
from osmo.export.instructions import block, with_block
from osmo.files import relative_path
from osmo.project.run_results import BUILDING_COMMANDS, last_results
from osmo.site.contents import Contents, site_contents
from osmo.site.project_renderer import ProjectRenderer
from osmo.workspace.discovery import Options
from osmo.workspace.inputs import Inputs
from osmo.workspace.projects import OpenProjects


def site_folder(inputs: Inputs) -> Path:
    """Return the site's folder: the setting `out`, relative to the project root, or osmo-docs in dbt's target."""
    config = inputs.projects[0].snapshot.config if inputs.home else None
    root, target = (config.root, config.target) if config and config.data else (Path.cwd(), Path.cwd())
    return root / inputs.settings.out if inputs.settings.out else target / "osmo-docs"


def contents_of(projects: OpenProjects, *, sql: bool) -> Contents:
    warn, renderers = projects.progress.notice, {}
    for project in projects.loaded:
        try:
            results = last_results(project, (*BUILDING_COMMANDS, "test"))
        except OsmoError as error:
            results = []
            warn(f"The site shows no test results. {error}")
        renderers[project] = ProjectRenderer(project, results, warn, sql=sql)
    labels = {project: one.label for project, one in projects.loaded.items()}
    return site_contents(projects.inheritance(), renderers, projects.inputs.settings, labels)


def export(
    projects: OpenProjects, options: Options, out: Path | None, instructions: Path | None, columns: bool
) -> list[Path]:
    """Build all the files before writing any, so that an error in building leaves the old export intact."""
    base = projects.inputs.home or Path.cwd()
    out = out or base / "graphify-out"
    texts = export_files(projects.dag, contents_of(projects, sql=True), base, projects.progress.notice, columns=columns)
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
