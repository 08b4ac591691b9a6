from typing import Any

import click
from msgspec.structs import replace

from osmo.cli import options
from osmo.text import aligned
from osmo.workspace.adoption import outcomes, project_root, set_up


@click.command()
@click.option("--include", "included", multiple=True, metavar="SELECTOR", help="Write and check only these nodes.")
@click.option("--exclude", "excluded", multiple=True, metavar="SELECTOR", help="Never write or check these nodes.")
@options.settings("add_columns", "upstream", "doc_blocks")
@click.option("--pre-commit", is_flag=True, help="Also add the hook to .pre-commit-config.yaml.")
@click.option("--workflow", is_flag=True, help="Also write a GitHub workflow for pull requests.")
@click.option("-d", "--dry-run", is_flag=True, help="Only show what each choice would write.")
@options.project(offline=True)
def init(**flags: Any) -> None:
    """Show what each way to adopt osmo would write, and put your choice in osmo.yml.

    It changes no schema file, and overwrites nothing. By default it chooses `add-columns: described`.
    """
    given = options.options_from(flags)
    scope = {key: flags[f"{key}d"] for key in ("include", "exclude") if flags[f"{key}d"]}
    given = replace(given, settings={**given.settings, **scope})
    project_root(given)
    with options.progress_from(flags) as progress:
        rows = [
            (
                " ".join(
                    f"--{key.replace('_', '-')}" + f" {value}" * (value is not True)
                    for key, value in one.settings.items()
                ),
                *(f"{count:,}" for count in one[1:]),
            )
            for one in outcomes(given, progress)
        ]
    click.echo(
        "\n".join(
            [
                "A first `osmo yaml refactor` would change:",
                *aligned([("With", "Files", "Lines", "Descriptions gained"), *rows]),
                "",
            ]
        )
    )
    adapter = ""
    if flags["workflow"]:
        with options.workspace_from(flags) as workspace:
            adapter = workspace.adapter
    said = set_up(given, hook=flags["pre_commit"], adapter=adapter, dry_run=flags["dry_run"])
    said += ["Set the repository variable OSMO_REPOSITORY to the address of your copy of osmo."] * flags["workflow"]
    said += ["Run `pre-commit install` to turn the hook on."] * flags["pre_commit"]
    click.echo("\n".join([*said, "Next, read the diff of `osmo yaml refactor --dry-run`."]))
