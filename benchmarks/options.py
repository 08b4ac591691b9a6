"""What the scripts' command lines share."""

from collections.abc import Callable
from typing import Any

import click

from benchmarks.cases import CASES
from benchmarks.commands import BenchmarkError

Command = Callable[..., None]


class Script(click.Command):
    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except (BenchmarkError, OSError) as error:
            raise click.ClickException(str(error)) from error


def several(name: str, each: "click.ParamType[Any]", default: str) -> Callable[[Command], Command]:
    """An option whose values are separated by commas."""

    def split(context: click.Context, option: click.Parameter, value: str) -> list[object]:
        return [each.convert(part, option, context) for part in value.split(",")]

    return click.option(name, metavar="A,B,...", default=default, show_default=True, callback=split)


seed = click.option("--seed", default=0, show_default=True, help="The same seed gives the same choices.")
repeat = click.option("--repeat", type=click.IntRange(1), default=5, show_default=True, help="Runs of each warm case.")
cases = several("--cases", click.Choice(list(CASES)), ",".join(CASES))
