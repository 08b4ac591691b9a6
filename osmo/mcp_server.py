"""The questions as MCP tools. Each call reads the projects anew, through the caches, so it sees every edit."""

import gc
import multiprocessing
import threading
from collections.abc import Callable
from importlib.metadata import version
from typing import Annotated

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import Field

from osmo.errors import OsmoError
from osmo.progress import Progress
from osmo.project.scope import Scope
from osmo.queries import impact as impacts
from osmo.queries import search as searches
from osmo.queries.asking import open_web
from osmo.queries.explaining import explain_column
from osmo.queries.lineage import Direction, family
from osmo.report.explanation import as_text
from osmo.report.lineage import as_short_tree
from osmo.report.queries import hits_text, impact_text

# About 10,000 tokens. The tools' own limits nearly always end an answer sooner, and at a better place.
_MOST_CHARACTERS = 40_000
_INSTRUCTIONS = (
    "Answers about dbt models and their columns, traced from the SQL as it is on disk now. Name a subject as MODEL, "
    "MODEL.COLUMN or SOURCE.TABLE.COLUMN, or by its dbt unique id. Use search if you do not know the name."
)
Subject = Annotated[str, Field(description="MODEL or MODEL.COLUMN")]


def serve(scope: Scope) -> None:
    # The command line turns collection off, since a command ends soon.
    gc.set_threshold(100_000)
    gc.enable()
    # Tools run in threads, and a forked tracer could inherit a lock that another thread holds.
    multiprocessing.set_start_method("spawn", force=True)
    server = MCPServer("osmo", instructions=_INSTRUCTIONS, version=version("dbt-osmo"), log_level="WARNING")
    tools, hints = _Tools(scope), ToolAnnotations(read_only_hint=True, open_world_hint=False)
    for tool in (tools.search, tools.explain, tools.lineage, tools.impact):
        server.add_tool(tool, annotations=hints, structured_output=False)
    server.run("stdio")


class _Tools:
    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        # The caches expect one run to a process.
        self._turn = threading.Lock()

    def search(self, query: str, limit: Annotated[int, Field(ge=1)] = 20) -> str:
        """Find models and columns whose names, descriptions or tags hold all of these words."""

        def ask(progress: Progress) -> str:
            with open_web(self._scope, progress) as web:
                return hits_text(searches.search(web, query, limit, progress))

        return self._answer(ask)

    def explain(self, column: Annotated[str, Field(description="MODEL.COLUMN")]) -> str:
        """A column's description, tags and meta, where each came from, and the file and line to edit."""
        return self._answer(lambda progress: as_text(explain_column(self._scope, column, progress)))

    def lineage(
        self,
        subject: Subject,
        direction: Direction = "both",
        depth: Annotated[int | None, Field(ge=1, description="At most this many steps")] = None,
        limit: Annotated[int, Field(ge=1, description="At most this many in each direction, nearest first")] = 60,
    ) -> str:
        """What a model or column comes from, and what comes from it, as a tree."""

        def ask(progress: Progress) -> str:
            with open_web(self._scope, progress) as web:
                return as_short_tree(family(web, web.find(subject), direction, depth), limit)

        return self._answer(ask)

    def impact(
        self,
        subjects: Annotated[list[Subject], Field(min_length=1)],
        limit: Annotated[int, Field(ge=1, description="At most this many rows in each section")] = 30,
    ) -> str:
        """The models, columns, tests, exposures and incremental models that a change to these would reach."""

        def ask(progress: Progress) -> str:
            with open_web(self._scope, progress, details=True) as web:
                answer = impacts.impact(web, [web.find(subject) for subject in subjects])
            return impact_text(answer, is_mesh=len(web.graph.projects) > 1, most=limit)

        return self._answer(ask)

    def _answer(self, ask: Callable[[Progress], str]) -> str:
        """An agent never sees standard error, so the run's notices go with the answer."""
        progress = Progress()
        progress.quiet = True
        try:
            with self._turn:
                text = ask(progress)
        except (OsmoError, OSError) as error:
            raise ToolError(_with_notices(str(error), progress)) from None
        return _with_notices(text, progress)


def _with_notices(text: str, progress: Progress) -> str:
    notes = "\n".join(f"Note: {notice}" for notice in progress.notices)
    return "\n\n".join(filter(None, (_cut(text, _MOST_CHARACTERS), _cut(notes, _MOST_CHARACTERS // 10))))


def _cut(text: str, most: int) -> str:
    if len(text) <= most:
        return text
    kept = text[:most].rpartition("\n")[0] or text[:most]
    return f"{kept}\n(Cut here, with {len(text) - len(kept):,} characters to go. Ask a narrower question.)"
