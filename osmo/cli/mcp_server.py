"""Serve the queries as MCP tools. All calls share one workspace, which picks up any edits before each answer."""

import gc
import multiprocessing
import threading
from collections.abc import Callable, Sequence
from importlib.metadata import version
from typing import Annotated

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import Field

from osmo.checks.runner import all_rules
from osmo.errors import OsmoError
from osmo.plugins import installed_plugins
from osmo.queries.lineage import Direction
from osmo.report.columns import description_text, explanation_text, todo_csv
from osmo.report.findings import coverage_text, findings_text, totals_text
from osmo.report.lineage import as_short_tree
from osmo.report.queries import hits_text, impact_text
from osmo.report.rename import obstacles_text, rename_text
from osmo.workspace.discovery import Options
from osmo.workspace.workspace import Workspace

# This is about 10,000 tokens. The tools' own limits nearly always cut an answer sooner, and at a better place.
_MOST_CHARACTERS = 40_000
_INSTRUCTIONS = (
    "These tools answer questions about dbt models and their columns, traced from the SQL as it is on disk now. "
    "Name a subject as MODEL, MODEL.COLUMN or SOURCE.TABLE.COLUMN, or by its dbt unique id. "
    "Use search if you do not know the name."
)
Subject = Annotated[str, Field(description="MODEL or MODEL.COLUMN")]
Selectors = Annotated[Sequence[str], Field(description="dbt selectors, such as orders+. By default all nodes")]


def serve(options: Options) -> None:
    # The command line turns garbage collection off, but a server runs for long enough to need it.
    gc.set_threshold(100_000)
    gc.enable()
    # Tools run in threads, and a forked tracer could inherit a lock that another thread holds.
    multiprocessing.set_start_method("spawn", force=True)
    server = MCPServer("osmo", instructions=_INSTRUCTIONS, version=version("dbt-osmo"), log_level="WARNING")
    with Workspace(options) as workspace:
        tools, hints = _Tools(workspace), ToolAnnotations(read_only_hint=True, open_world_hint=False)
        for tool in (
            tools.search,
            tools.model,
            tools.explain,
            tools.lineage,
            tools.impact,
            tools.check,
            tools.todo,
            tools.rename,
        ):
            server.add_tool(tool, annotations=hints, structured_output=False)
        server.run("stdio")


class _Tools:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        # A workspace serves one thread at a time.
        self._lock = threading.Lock()

    def search(self, query: str, limit: Annotated[int, Field(ge=1)] = 20) -> str:
        """Find models, columns, metrics and exposures whose names, descriptions or tags contain all of these words."""
        return self._answer(lambda workspace: hits_text(workspace.search(query, limit)))

    def model(self, name: str) -> str:
        """Show a model's description, file and parents, and each column with its type, tags and description."""
        return self._answer(lambda workspace: description_text(workspace.describe(name)))

    def explain(self, column: Annotated[str, Field(description="MODEL.COLUMN")]) -> str:
        """Show a column's description, tags and meta, where each came from, and the file and line to edit."""
        return self._answer(lambda workspace: explanation_text(workspace.explain(column)))

    def lineage(
        self,
        subject: Subject,
        direction: Direction = "both",
        depth: Annotated[int | None, Field(ge=1, description="The maximum number of steps to follow")] = None,
        limit: Annotated[int, Field(ge=1, description="The maximum nodes in each direction, nearest first")] = 60,
    ) -> str:
        """Show the upstream and downstream lineage of a model or column as a tree."""
        return self._answer(
            lambda workspace: as_short_tree(workspace.lineage(subject, direction, depth, consumers=False), limit)
        )

    def impact(
        self,
        subjects: Annotated[list[Subject], Field(min_length=1)],
        limit: Annotated[int, Field(ge=1, description="The maximum number of rows in each section")] = 30,
    ) -> str:
        """List the models, columns, tests, exposures and incremental models that a change to these would affect."""
        return self._answer(
            lambda workspace: impact_text(
                workspace.impact(*subjects), is_mesh=len(workspace.project_names) > 1, most=limit
            )
        )

    def check(
        self,
        select: Selectors = (),
        only: Annotated[Sequence[str], Field(description="Names of rules or groups. By default all run")] = (),
    ) -> str:
        """Find what dbt would refuse, untagged sensitive data and wrong docs, each with its file and line."""

        def ask(workspace: Workspace) -> str:
            result = workspace.check(list(select), only=only)
            listed = findings_text(result.findings, all_rules(installed_plugins()), verbose=bool(only))
            return f"{listed}\n{totals_text(result, is_new=False)} {coverage_text(result, None)}".strip()

        return self._answer(ask)

    def todo(self, select: Selectors = (), limit: Annotated[int, Field(ge=1)] = 20) -> str:
        """List as CSV the blank columns whose description would propagate to the most other columns."""
        return self._answer(lambda workspace: todo_csv(workspace.todo(list(select))[:limit]))

    def rename(self, subject: Subject, new: str, unions: bool = False) -> str:
        """Show the diff that renames a model or column everywhere. Nothing is written; `osmo rename` does that."""

        def ask(workspace: Workspace) -> str:
            planned = workspace.rename(subject, new, unions=unions)
            if planned.obstacles:
                raise OsmoError(obstacles_text(planned, is_partial=False))
            return f"{rename_text(planned, written=False)}\n\n{planned.plan.diff()}"

        return self._answer(ask)

    def _answer(self, ask: Callable[[Workspace], str]) -> str:
        """Append the workspace's notices to the answer, because an agent never sees standard error."""
        with self._lock:
            try:
                self._workspace.refresh()
                return _with_notices(ask(self._workspace), self._workspace.notices)
            except (OsmoError, OSError) as error:
                raise ToolError(_with_notices(str(error), self._workspace.notices)) from None


def _with_notices(text: str, notices: list[str]) -> str:
    notes = "\n".join(f"Note: {notice}" for notice in notices)
    return "\n\n".join(filter(None, (_cut(text, _MOST_CHARACTERS), _cut(notes, _MOST_CHARACTERS // 10))))


def _cut(text: str, most: int) -> str:
    if len(text) <= most:
        return text
    kept = text[:most].rpartition("\n")[0] or text[:most]
    return f"{kept}\n(Cut here; {len(text) - len(kept):,} more characters are not shown. Ask a narrower question.)"
