"""`osmo docs`: the static site."""

import contextlib
from pathlib import Path
from typing import Any

import click

from osmo.cli.options import (
    KNOWLEDGE_SETTINGS,
    Options,
    progress_from,
    project_options,
    scope_from,
    setting_options,
    stacked,
)

_site_options = stacked(
    click.option(
        "-o",
        "--out",
        type=click.Path(path_type=Path),
        help="The site's folder. Default: the setting `out`, or target/osmo-docs.",
    ),
    click.option("--version-label", default="", metavar="LABEL", help="Keep this build beside those of other labels."),
    click.option("--no-sql", is_flag=True, help="Leave out all code, and the expressions of columns."),
    click.option("--no-api", is_flag=True, help="Leave out api/v1 and llms.txt, which are most of the size."),
    setting_options("title", *KNOWLEDGE_SETTINGS),
    project_options(offline=True),
)


@click.group()
def docs() -> None:
    """Build or serve the docs site."""


@docs.command()
@_site_options
def build(**options: Any) -> None:
    """Write a static site, which works from file:// and on any host."""
    click.echo(_build(options)[1])


@docs.command()
@click.option("--port", type=click.IntRange(0, 65535), default=8080, show_default=True, help="0 takes any free port.")
@click.option("--open", "opens", is_flag=True, help="Open the site in a browser.")
@click.option("--no-build", is_flag=True, help="Serve the site in --out as it is.")
@_site_options
def serve(**options: Any) -> None:
    """Build the site, and serve it on this machine until Ctrl-C."""
    import webbrowser

    from osmo.site.folder import LEDGER
    from osmo.site.server import HOST, open_server

    out = options["out"]
    if not options["no_build"]:
        out, said = _build(options)
        click.echo(said, err=True)
    elif not out or not (out / LEDGER).is_file():
        raise click.UsageError("With --no-build, --out must name a folder that `osmo docs build` wrote.")
    with open_server(out, options["port"]) as server, contextlib.suppress(KeyboardInterrupt):
        address = f"http://{HOST}:{server.server_port}/"
        click.echo(f"Serving {address} (Ctrl-C stops)")
        if options["opens"]:
            webbrowser.open(address)
        server.serve_forever()


def _build(options: Options) -> tuple[Path, str]:
    from osmo.site.build import build, default_folder, read_contents
    from osmo.site.versions import check_destination
    from osmo.workspace import Needs, open_workspace

    scope, version = scope_from(options), options["version_label"]
    with progress_from(options) as progress, open_workspace(scope, progress, Needs(details=True)) as workspace:
        out = options["out"] or default_folder(workspace, scope)
        check_destination(out, version)
        contents = read_contents(workspace, progress, sql=not options["no_sql"])
    return out, build(contents, out, version, api=not options["no_api"])
