"""Maintain a marked block in an agent instructions file, such as AGENTS.md, on how to query the graph."""

import re
import shlex
from collections.abc import Sequence
from pathlib import Path

from osmo.errors import OsmoError
from osmo.files import read_text, relative_path
from osmo.report.markup import code

START, END = "<!-- osmo start -->", "<!-- osmo end -->"
_MARKER = re.compile(rf"^\ufeff?[ \t]*({START}|{END})[ \t]*\r?$", re.MULTILINE)


def with_block(path: Path, lines: list[str]) -> str:
    """Return the file's text with these lines between its markers, or appended if it has no markers."""
    name = relative_path(path)
    text = read_text(path, name) if path.exists() else ""
    markers = list(_MARKER.finditer(text))
    if markers and [marker[1] for marker in markers] != [START, END]:
        line = text.count("\n", 0, markers[0].start()) + 1
        raise OsmoError(f"{name}:{line}: there must be one {START} and, after it, one {END}. Nothing was written.")
    first_end = text.find("\n", markers[0].start() if markers else 0)
    newline = "\r\n" if first_end > 0 and text[first_end - 1] == "\r" else "\n"
    body = "".join(line + newline for line in lines)
    if markers:
        return text[: markers[0].end() + 1] + body + text[markers[1].start() :]
    gap = ""
    if text.lstrip("\ufeff"):
        gap = newline if text.endswith("\n") else newline * 2
    return f"{text}{gap}{START}{newline}{body}{END}{newline}"


def block(file: Path, out: Path, places: Sequence[tuple[str, Path]], *, columns: bool) -> list[str]:
    """Return the block's lines, with paths relative to the file. `places` are the flags that locate the projects."""

    def near(path: Path) -> str:
        return relative_path(path, file.parent)

    options = [word for flag, path in places for word in (flag, near(path))]

    def command(*words: str) -> str:
        return code(shlex.join(["osmo", *words, *options]))

    flags = ["--columns"] if columns else []
    rebuild = command("graph", "export", "--out", near(out), *flags, "--instructions", file.name)
    return [
        "## dbt lineage",
        "",
        f"Read {code(near(out / 'GRAPH_REPORT.md'))} for an overview of the dbt graph. Instead of searching the SQL,",
        "use these commands. They read the files as they are now, and accept `--format json`:",
        "",
        f"- {command('graph', 'search', 'WORDS')}: models and columns by name, description or tag",
        f"- {command('lineage', 'MODEL.COLUMN', '--depth', '2')}: upstream and downstream lineage",
        f"- {command('impact', 'MODEL.COLUMN')}: what a change to a model or column would affect",
        f"- {command('explain', 'MODEL.COLUMN')}: where a description comes from, and the line to edit",
        "",
        f"`graphify query`, `path` and `explain` read {code(near(out / 'graph.json'))}.",
        f"After changing models, rebuild it with {rebuild}.",
    ]
