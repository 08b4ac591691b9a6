"""The `osmo` command. Each subcommand is imported only when it is called."""

import gc
import os
import sys
from importlib import import_module
from typing import Any, NoReturn

import click

from osmo.errors import OsmoError

# Name, then module and summary. The module holds a command of the same name.
COMMANDS = {
    "yaml": ("yaml", "Keep schema YAML in step with the SQL."),
    "check": ("check", "Find untagged sensitive data, wrong docs and unhealthy models."),
    "explain": ("queries", "Show where a column's description, tags and meta came from."),
    "lineage": ("queries", "Show what a model or column comes from, and what comes from it."),
    "impact": ("queries", "Show what a change would reach."),
    "graph": ("graph", "Ask about the graph as a whole, or export it."),
    "hook": ("hook", "Refactor what a commit's files affect. For pre-commit."),
    "mcp": ("queries", "Serve search, explain, lineage and impact to an agent."),
    "docs": ("docs", "Build or serve the docs site."),
    "diff": ("yaml", "Compare the YAML with the real columns."),
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> Any:
        if cmd_name not in COMMANDS:
            return None
        return getattr(import_module(f"osmo.cli.{COMMANDS[cmd_name][0]}"), cmd_name)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """As in dbt, `--exclude a b` leaves out both. `--exclude=a b` selects b."""
        spread: list[str] = []
        for word in args:
            is_further = spread[-2:-1] == ["--exclude"] and not word.startswith("-")
            spread += ["--exclude", word] if is_further else [word]
        return super().parse_args(ctx, spread)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            # click would exit with 1, which means that --check found work. A shell gives 141 for SIGPIPE.
            os._exit(141)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, summary) for name, (_, summary) in COMMANDS.items()])


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="dbt-osmo", prog_name="osmo")
def osmo() -> None:
    """Describe a dbt column once, and carry its docs to every model that it reaches.

    Exit codes: 0 done; 1 --check found work, or a check failed; 2 could not do the job.
    """


def main() -> NoReturn:
    # A run builds one large structure and keeps it to the end, so collecting and freeing it are time lost.
    gc.disable()
    try:
        status = osmo.main(prog_name="osmo", standalone_mode=False)
    except click.ClickException as error:
        error.show()
        status = error.exit_code
    except (click.Abort, KeyboardInterrupt):
        status = 130
    except (OsmoError, OSError) as error:
        click.echo(f"Error: {error}", err=True)
        status = 2
    except Exception:  # Exit code 1 would read as "--check found work".
        import traceback

        traceback.print_exc()
        click.echo("Error: this is a bug in osmo. Please report it with the lines above.", err=True)
        status = 2
    gc.freeze()
    sys.exit(status or 0)
