from pathlib import Path

import msgspec

from osmo.errors import OsmoError
from osmo.export.graph_report import graph_report
from osmo.export.inventory import inventory
from osmo.export.json_files import graph_json, lineage_json
from osmo.files import relative_path, replace_file
from osmo.progress import Warn
from osmo.queries.lineage_graph import LineageGraph
from osmo.site.build import graph_page
from osmo.site.contents import Contents


def export_files(dag: LineageGraph, contents: Contents, base: Path, warn: Warn, *, columns: bool) -> dict[str, str]:
    """Return the text of each file by its name. The paths in the files are relative to `base`."""
    items = inventory(dag, contents.node_pages, base)
    return {
        "graph.json": _json(graph_json(dag, items, contents.node_pages, columns=columns)),
        "lineage.json": _json(lineage_json(dag, warn)),
        "GRAPH_REPORT.md": graph_report(dag, items),
        "graph.html": graph_page(contents),
    }


def write_if_changed(path: Path, text: str) -> None:
    body = text.encode(errors="replace")
    try:
        if not path.is_file() or path.read_bytes() != body:
            replace_file(path, body)
    except OSError as error:
        raise OsmoError(f"{relative_path(path)}: {error.strerror}.") from None


def _json(data: dict[str, object]) -> str:
    """Write one node or edge per line, so that a diff or a grep shows whole records."""

    def line(value: object) -> str:
        return msgspec.json.encode(value).decode()

    def spread(value: object) -> str:
        if value and isinstance(value, list):
            return "[\n" + ",\n".join(map(line, value)) + "\n]"
        if value and isinstance(value, dict):
            return "{\n" + ",\n".join(f"{line(key)}:{line(item)}" for key, item in value.items()) + "\n}"
        return line(value)

    return "{\n" + ",\n".join(f"{line(key)}:{spread(value)}" for key, value in data.items()) + "\n}\n"
