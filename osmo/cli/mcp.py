from importlib.util import find_spec
from typing import Any

import click

from osmo.cli.options import KNOWLEDGE_SETTINGS, project_options, scope_from, setting_options
from osmo.errors import OsmoError


@click.command()
@project_options(offline=True)
@setting_options(*KNOWLEDGE_SETTINGS)
def mcp(**options: Any) -> None:
    """Serve search, explain, lineage and impact to an agent, over MCP on standard input and output."""
    try:
        has_sdk = find_spec("mcp.server.mcpserver")
    except ModuleNotFoundError:
        has_sdk = None
    if not has_sdk:
        raise OsmoError("The server needs version 2 of the MCP SDK. Install it with: pip install 'dbt-osmo[mcp]'")
    from osmo.mcp_server import serve

    serve(scope_from(options))
