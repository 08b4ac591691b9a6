"""Write the graph to a folder that agents and their tools read."""

import os
import shutil
from pathlib import Path

import msgspec

from osmo.errors import OsmoError
from osmo.export.graph_json import graph_json
from osmo.export.graph_report import overview
from osmo.export.instructions import block, with_block
from osmo.export.inventory import inventory
from osmo.export.lineage_json import lineage_json
from osmo.inheritance.resolver import Resolver
from osmo.progress import Progress
from osmo.project.scope import Scope, home_of
from osmo.queries.asking import open_web
from osmo.site.contents import gather
from osmo.site.standalone import graph_page


def export(
    scope: Scope, progress: Progress, out: Path | None, instructions: Path | None, *, columns: bool
) -> list[Path]:
    """The files that now hold the export. All are made before any is written."""
    base = home_of(scope) or Path.cwd()
    out = out or base / "graphify-out"
    texts = {}
    if instructions:
        texts[instructions] = with_block(instructions, block(instructions, out, base, scope, columns=columns))
    with open_web(scope, progress, details=True) as web:
        resolver = Resolver(web.graph, web.lineage, progress)
        knowledge = resolver.resolve()
        contents = gather(resolver, knowledge, web.graph.projects[0].settings, {}, sql=True)
        items = inventory(web, contents.node_pages, base)
        files = {
            out / "graph.json": _json(graph_json(web, items, contents.node_pages, columns=columns)),
            out / "lineage.json": _json(lineage_json(web, progress)),
            out / "GRAPH_REPORT.md": overview(web, items),
            out / "graph.html": graph_page(contents),
        }
    if instructions in files:
        raise OsmoError(f"{os.path.relpath(out)} is rewritten at each export. Keep the instructions elsewhere.")
    for path, text in files.items():
        _replace(path, text)
    # One file of instructions is often a link to another, and must stay so.
    for path, text in texts.items():
        _replace(path.resolve(), text)
    return [*files, *texts]


def _json(data: dict[str, object]) -> str:
    """A line for each node and edge, so that a diff or a grep shows whole records."""

    def line(value: object) -> str:
        return msgspec.json.encode(value).decode()

    def spread(value: object) -> str:
        if value and isinstance(value, list):
            return "[\n" + ",\n".join(map(line, value)) + "\n]"
        if value and isinstance(value, dict):
            return "{\n" + ",\n".join(f"{line(key)}:{line(item)}" for key, item in value.items()) + "\n}"
        return line(value)

    return "{\n" + ",\n".join(f"{line(key)}:{spread(value)}" for key, value in data.items()) + "\n}\n"


def _replace(path: Path, text: str) -> None:
    """A reader finds the old file or the new one, and a full disk costs neither."""
    body = text.encode(errors="replace")
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        if path.is_file() and path.read_bytes() == body:
            return
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_bytes(body)
            if path.exists():
                shutil.copymode(path, draft)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise OsmoError(f"{os.path.relpath(path)}: {error.strerror}.") from None
