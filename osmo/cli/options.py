from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar, get_args

import click
from click.core import ParameterSource

from osmo.cli.output import TerminalProgress
from osmo.graph.selection import Selection
from osmo.project.config import DbtOptions
from osmo.settings.declarations import Declaration, Words, declarations
from osmo.workspace.discovery import Options
from osmo.workspace.workspace import Workspace
from osmo.yaml_edit.reading import load

F = TypeVar("F", bound=Callable[..., Any])
Flags = dict[str, Any]
FILE = click.Path(exists=True, dir_okay=False, resolve_path=True, path_type=Path)
PATH = click.Path(exists=True, resolve_path=True, path_type=Path)
FOLDER = click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path)
# These settings change what columns inherit, so read-only commands accept them too.
INHERITANCE_SETTINGS = ("upstream", "glossary", "dictionary", "inherit_by", "fuzzy_match", "base")


def stacked(*options: Callable[[Any], Any]) -> Callable[[F], F]:
    def decorate(command: F) -> F:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def project(*, offline: bool) -> Callable[[F], F]:
    """Add the options that locate and read a project. With `offline`, the command does not connect by default."""
    if offline:
        connection = click.option(
            "--offline/--online", default=True, help="With --online, query the warehouse for columns and types first."
        )
    else:
        connection = click.option(
            "--offline", "--disable-introspection", is_flag=True, help="Never connect to the warehouse."
        )
    return stacked(
        click.option("--project-dir", type=FOLDER, help="The dbt project's folder. Default: the one you are in."),
        click.option("--profiles-dir", type=FOLDER, help="The folder with profiles.yml, as in dbt."),
        click.option("--profile", help="The dbt profile to use."),
        click.option("-t", "--target", help="The dbt target to use."),
        click.option("--vars", "variables", metavar="YAML", help="Project variables as a YAML mapping, as in dbt."),
        click.option("--manifest", type=FILE, help="Use this manifest.json as it is, even if it is out of date."),
        click.option("--catalog-path", type=FILE, help="Take columns and types from this catalog.json."),
        connection,
        click.option(
            "--project", "others", multiple=True, type=PATH, help="Also read this project, target folder or manifest."
        ),
        click.option(
            "--search-root", "tops", multiple=True, type=FOLDER, help="Also read the projects below this folder."
        ),
        click.option("--config", type=FILE, help="Read projects and links from this dbt-multidocs config file."),
        click.option(
            "--stitch-scope", type=click.Choice(["all", "cross"]), help=declarations()["stitch_scope"].about.help
        ),
        click.option("--no-stitch", is_flag=True, help="Do not link sources to the models that build their tables."),
        click.option("--threads", type=int, hidden=True, expose_value=False),
        click.option("--log-level", hidden=True),
    )


selection = stacked(
    click.argument("models", nargs=-1, metavar="[MODELS or PATHS]..."),
    click.option(
        "-s", "--select", multiple=True, metavar="SELECTOR", help="Select nodes as in dbt, e.g. orders+ or tag:pii."
    ),
    click.option("--exclude", multiple=True, metavar="SELECTOR", help="Exclude the nodes that match this selector."),
    click.option("-f", "--fqn", multiple=True, metavar="A.B", help="Select only nodes under this dotted folder path."),
    click.option("--include-external", is_flag=True, hidden=True),
)


def formats(*names: str) -> Callable[[F], F]:
    choice = click.Choice(names, case_sensitive=False)
    return click.option(
        "--format",
        "--output-format",
        "form",
        type=choice,
        default=names[0],
        show_default=True,
        help="The output format.",
    )


def settings(*names: str) -> Callable[[F], F]:
    """Add the flags of these settings or, if none are named, of every setting that has a flag."""
    chosen = [declarations()[name] for name in names] or [d for d in declarations().values() if d.about.flag]
    return stacked(*map(_setting_option, chosen))


def _setting_option(declaration: Declaration) -> Callable[[Any], Any]:
    about, hint = declaration.about, declaration.type.__origin__
    names = [f"--{declaration.key}", declaration.name]
    if about.short:
        names.insert(0, f"-{about.short}")
    common: dict[str, Any] = {"help": about.help.replace("`", ""), "hidden": about.hidden}
    if hint is bool:
        # A `--x/--no-x` pair would double the length of the help, so the negative flag is hidden.
        opposite = click.option(f"--no-{declaration.key}", f"no_{declaration.name}", is_flag=True, hidden=True)
        return stacked(click.option(*names, is_flag=True, **common), opposite)
    if hint == Words:
        return click.option(*names, multiple=True, metavar="KEY", **common)
    if hint is int:
        return click.option(*names, type=click.IntRange(0, 100), **common)
    if choices := get_args(hint):
        return click.option(*names, type=click.Choice(choices), **common)
    return click.option(
        *names,
        type=FILE if declaration.name == "dictionary" else str,
        metavar="REF" if declaration.name == "base" else None,
        **common,
    )


def options_from(flags: Flags) -> Options:
    variables = load(flags["variables"], "--vars") if flags["variables"] else {}
    if not isinstance(variables, dict):
        raise click.BadParameter("give a YAML mapping, such as '{key: value}'.", param_hint="--vars")
    source = click.get_current_context().get_parameter_source
    # The flags `--out` and `--exclude` are not the settings of those names.
    names = declarations().keys() - {"out", "exclude"}
    given = {name: flags[name] for name in sorted(names) if source(name) == ParameterSource.COMMANDLINE}
    given |= {name: False for name in declarations() if flags.get(f"no_{name}")}
    given |= {name: str(value) for name, value in given.items() if isinstance(value, Path)}
    dbt = DbtOptions(
        profiles_dir=flags["profiles_dir"],
        profile=flags["profile"],
        target=flags["target"],
        vars=variables,
        manifest=flags["manifest"],
        catalog=flags["catalog_path"],
        offline=flags["offline"],
    )
    return Options(flags["project_dir"], dbt, given, flags["others"], flags["tops"], flags["config"])


def selection_from(flags: Flags) -> Selection:
    return Selection((*flags["models"], *flags["select"]), flags["exclude"], flags["fqn"])


@contextmanager
def progress_from(flags: Flags) -> Iterator[TerminalProgress]:
    progress = TerminalProgress(quiet=str(flags["log_level"]).upper() in ("WARNING", "WARN", "ERROR", "CRITICAL"))
    try:
        yield progress
    finally:
        progress.end_bar()


@contextmanager
def workspace_from(flags: Flags) -> Iterator[Workspace]:
    with progress_from(flags) as progress, Workspace(options_from(flags), progress) as workspace:
        yield workspace
