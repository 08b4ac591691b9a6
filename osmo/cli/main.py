"""The `osmo` command. Each subcommand is imported only when it is called."""

import gc
import os
import sys
from importlib import import_module
from typing import Any, NoReturn

import click

from osmo.cli.output import use_utf8
from osmo.errors import OsmoError

# The module and the summary of each command. The module defines a function with the command's name.
COMMANDS = {
    "init": ("init", "Show what each way to adopt osmo would write, and set it up."),
    "yaml": ("yaml", "Keep schema files in step with the SQL, and propagate column docs."),
    "check": ("check", "Check for untagged sensitive data, wrong or stale docs, and modelling problems."),
    "sensitive": ("queries", "List the columns that hold sensitive data."),
    "explain": ("queries", "Show where a column's description, tags and meta came from."),
    "lineage": ("queries", "Show the upstream and downstream lineage of a model or column."),
    "impact": ("queries", "Show what a change to a model or column would affect."),
    "rename": ("rename", "Rename a model or a column in all the SQL and YAML that uses it."),
    "graph": ("graph", "Query the project's DAG as a whole, or export it."),
    "hook": ("hook", "Update the schema files that a commit affects (for pre-commit)."),
    "mcp": ("queries", "Run an MCP server that answers AI agents' questions about the project."),
    "docs": ("docs", "Build or serve the docs site."),
    "diff": ("yaml", "Compare the schema files with the real columns."),
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> Any:
        if cmd_name not in COMMANDS:
            return None
        return getattr(import_module(f"osmo.cli.{COMMANDS[cmd_name][0]}"), cmd_name)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """As in dbt, `--exclude a b` excludes both models, while `--exclude=a b` excludes a and selects b."""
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
    """Describe a dbt column once, and propagate its description, tags and meta along column-level lineage.

    The exit code is 0 on success, 1 if --check found changes or a check failed, and 2 on an error.
    """


def main() -> NoReturn:
    # A run builds one large structure and keeps it to the end, so garbage collection only costs time.
    gc.disable()
    use_utf8()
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
