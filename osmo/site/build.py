"""From what the site says to the files on disk."""

import os
from pathlib import Path

from osmo.progress import Progress
from osmo.project.scope import Scope, home_of
from osmo.resolving import resolver_for
from osmo.site.api.files import api_files
from osmo.site.chunks import cut
from osmo.site.contents import Contents, gather
from osmo.site.folder import Files, synchronize
from osmo.site.shell import ASSETS, html_page, mount
from osmo.site.versions import check_destination, front_door, labels_with
from osmo.text import counted
from osmo.workspace import Workspace


def read_contents(workspace: Workspace, progress: Progress, *, sql: bool = True) -> Contents:
    resolver = resolver_for(workspace.graph, progress)
    knowledge = resolver.resolve()
    return gather(resolver, knowledge, workspace.settings, workspace.labels, sql=sql)


def build(contents: Contents, out: Path, version: str = "", *, api: bool = True) -> str:
    """Returns a line that says what was built."""
    check_destination(out, version)
    if version:
        labels = labels_with(out, version)
        synchronize(out, front_door(labels, contents.title), labels)
    size = synchronize(out / version, {**_pages(contents, version), **(api_files(contents) if api else {})})
    node_pages = contents.node_pages.values()
    pages, columns = len(node_pages), sum(len(node_page.page.columns) for node_page in node_pages)
    index = os.path.relpath(out / version / "index.html")
    said = f"Built {counted(pages, 'page')} with {counted(columns, 'column')} ({size / 1e6:,.1f} MB): {index}"
    if untraced := sum(bool(node_page.page.problem) for node_page in node_pages):
        said += f"\n{counted(untraced, 'model')} could not be traced; the site says why."
    return said


def default_folder(workspace: Workspace, scope: Scope) -> Path:
    """In a project, the setting is a path from its root, and the default lies among dbt's own output."""
    root, folder = home_of(scope), workspace.graph.projects[0].config
    is_in_project = root is not None and bool(folder.data)
    if workspace.settings.out:
        return (folder.root if is_in_project else Path.cwd()) / workspace.settings.out
    return (folder.target if is_in_project else Path.cwd()) / "osmo-docs"


def _pages(contents: Contents, version: str) -> Files:
    chunks = cut(contents)
    scripts = [chunks[0].path, "assets/app.js"]
    if version:
        scripts.insert(0, "../versions.js")
    head = ['<link rel="stylesheet" href="assets/app.css">', *(f'<script defer src="{s}"></script>' for s in scripts)]
    return {
        **{chunk.path: chunk.script for chunk in chunks},
        **{f"assets/{name}": (ASSETS / name).read_bytes() for name in ("app.js", "app.css", "LICENSES.txt")},
        "index.html": html_page(contents.title, "\n".join(head), mount(chunks[0].name, version=version)).encode(),
    }
