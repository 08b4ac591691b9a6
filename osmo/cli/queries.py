from importlib.util import find_spec
from typing import Any, Literal

import click

from osmo.cli import options
from osmo.cli.output import as_json, emit
from osmo.errors import OsmoError


@click.command()
@click.argument("column", metavar="MODEL.COLUMN")
@options.formats("text", "json")
@options.project(offline=True)
@options.settings(*options.INHERITANCE_SETTINGS)
def explain(**flags: Any) -> None:
    """Show where a column's description, tags and meta came from, and the line to edit."""
    from osmo.report.columns import explanation_text

    with options.workspace_from(flags) as workspace:
        answer = workspace.explain(flags["column"])
    emit(as_json(answer) if flags["form"] == "json" else explanation_text(answer))


@click.command()
@click.argument("subject", metavar="MODEL[.COLUMN]")
@click.option("--upstream", "up", is_flag=True, help="Show only the upstream lineage.")
@click.option("--downstream", "down", is_flag=True, help="Show only the downstream lineage.")
@click.option("--depth", type=click.IntRange(min=1), help="Follow at most this many steps.")
@options.formats("tree", "detail", "mermaid", "dot", "json")
@options.project(offline=True)
def lineage(**flags: Any) -> None:
    """Show the lineage of a model, exposure or metric, or the column-level lineage of MODEL.COLUMN."""
    from osmo.report.lineage import as_detail, as_dot, as_mermaid, as_tree

    direction: Literal["upstream", "downstream", "both"] = "both"
    if flags["up"] != flags["down"]:
        direction = "upstream" if flags["up"] else "downstream"
    with options.workspace_from(flags) as workspace:
        answer = workspace.lineage(
            flags["subject"], direction, flags["depth"], consumers=flags["form"] in ("detail", "json")
        )
    forms = {"tree": as_tree, "detail": as_detail, "mermaid": as_mermaid, "dot": as_dot}
    emit(forms.get(flags["form"], as_json)(answer))


@click.command()
@click.argument("subjects", nargs=-1, metavar="[MODEL[.COLUMN]]...")
@click.option("--base", metavar="REF", help="Show the impact of all changes since the branch left this commit.")
@options.formats("text", "json")
@options.project(offline=True)
def impact(**flags: Any) -> None:
    """Show what a change to these models, columns, macros, exposures or metrics would affect."""
    if bool(flags["subjects"]) == bool(flags["base"]):
        raise click.UsageError("Name models or columns, or pass --base REF, but not both.")
    with options.workspace_from(flags) as workspace:
        if flags["base"]:
            from osmo.report.branch import branch_text

            answer: object = (changes := workspace.changes())
            text = branch_text(changes, is_mesh=len(workspace.project_names) > 1)
        else:
            from osmo.report.queries import impact_text

            answer = found = workspace.impact(*flags["subjects"])
            text = impact_text(found, is_mesh=len(workspace.project_names) > 1)
    emit(as_json(answer) if flags["form"] == "json" else text)


@click.command()
@click.argument("tag", default="")
@options.formats("text", "csv", "markdown", "json")
@options.project(offline=True)
@options.settings(*options.INHERITANCE_SETTINGS)
def sensitive(**flags: Any) -> None:
    """List the columns that hold sensitive data, or only those with TAG, and where each got it from."""
    from osmo.report.sensitive import sensitive_csv, sensitive_markdown, sensitive_text

    with options.workspace_from(flags) as workspace:
        rows = workspace.sensitive(flags["tag"])
    forms = {"text": sensitive_text, "csv": sensitive_csv, "markdown": sensitive_markdown}
    emit(forms.get(flags["form"], as_json)(rows))


@click.command()
@options.project(offline=True)
@options.settings(*options.INHERITANCE_SETTINGS)
def mcp(**flags: Any) -> None:
    """Run an MCP server on standard input and output that answers AI agents' questions about the project."""
    try:
        has_sdk = find_spec("mcp.server.mcpserver")
    except ModuleNotFoundError:
        has_sdk = None
    if not has_sdk:
        raise OsmoError("The server needs version 2 of the MCP SDK. Install it with: pip install 'dbt-osmo[mcp]'")
    from osmo.cli.mcp_server import serve

    serve(options.options_from(flags))
