import contextlib
from pathlib import Path
from typing import Any

import click

from osmo.cli import options
from osmo.errors import OsmoError
from osmo.files import relative_path
from osmo.site.build import BuiltSite
from osmo.site.folder import LEDGER

_site_options = options.stacked(
    click.option(
        "-o",
        "--out",
        type=click.Path(path_type=Path),
        help="Write the site to this folder. Default: the setting `out`, or target/osmo-docs.",
    ),
    click.option("--version-label", default="", metavar="LABEL", help="Build this version, and keep the others."),
    click.option("--no-sql", is_flag=True, help="Leave out all code, including the SQL expressions of columns."),
    click.option("--no-api", is_flag=True, help="Leave out api/v1 and llms.txt, which are most of the site's size."),
    options.settings("title", *options.INHERITANCE_SETTINGS),
    options.project(offline=True),
)


@click.group()
def docs() -> None:
    """Build or serve the docs site."""


@docs.command()
@_site_options
def build(**flags: Any) -> None:
    """Build a static docs site that works from file:// and on any web host."""
    click.echo(_build(flags))


@docs.command()
@click.option("--port", type=click.IntRange(0, 65535), default=8080, show_default=True, help="0 picks a free port.")
@click.option("--open", "opens", is_flag=True, help="Open the site in a browser.")
@click.option("--no-build", is_flag=True, help="Serve the site without rebuilding it.")
@_site_options
def serve(**flags: Any) -> None:
    """Build the docs site, and serve it on localhost until you press Ctrl-C."""
    import webbrowser

    from osmo.site.server import HOST, open_server

    out = flags["out"]
    if not flags["no_build"]:
        click.echo(site := _build(flags), err=True)
        out = site.folder
    elif not out:
        with options.workspace_from(flags) as workspace:
            out = workspace.docs_folder()
    if not (out / LEDGER).is_file():
        raise OsmoError(f"{relative_path(out)} holds no site. Run `osmo docs build`, or name its folder with --out.")
    with open_server(out, flags["port"]) as server, contextlib.suppress(KeyboardInterrupt):
        address = f"http://{HOST}:{server.server_port}/"
        click.echo(f"Serving {address} (Ctrl-C stops)")
        if flags["opens"]:
            webbrowser.open(address)
        server.serve_forever()


def _build(flags: options.Flags) -> BuiltSite:
    with options.workspace_from(flags) as workspace:
        return workspace.build_docs(
            flags["out"], version=flags["version_label"], sql=not flags["no_sql"], api=not flags["no_api"]
        )
