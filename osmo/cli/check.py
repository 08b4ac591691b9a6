from pathlib import Path
from typing import Any

import click
from msgspec.structs import asdict

from osmo.checks.runner import all_rules
from osmo.cli import options
from osmo.cli.output import as_json, emit
from osmo.files import repository_root
from osmo.plugins import installed_plugins
from osmo.report import findings as report
from osmo.report.markup import annotation


@click.command()
@options.selection
@options.formats("text", "json", "github")
@click.option(
    "--base", metavar="REF", help="Report only the findings that are new since this commit, including stale copies."
)
@click.option(
    "--fail-on",
    type=click.Choice(["error", "warning", "advice", "never"]),
    default="error",
    show_default=True,
    help="Exit 1 if there is a finding of this severity or higher.",
)
@click.option(
    "--fail-under",
    type=click.FloatRange(0, 100),
    default=0,
    metavar="PERCENT",
    help="Exit 1 if less than this percentage of columns have a description.",
)
@click.option("--skip", multiple=True, metavar="RULE", help="Skip these rules or groups.")
@click.option("--only", multiple=True, metavar="RULE", help="Run only these rules or groups, and list every finding.")
@click.option("--list-rules", is_flag=True, help="List the rules without running them.")
@click.option("-v", "--verbose", is_flag=True, help="List every finding, including advice.")
@options.project(offline=True)
@options.settings(*(name for name in options.INHERITANCE_SETTINGS if name != "base"))
def check(**flags: Any) -> int:
    """Check for untagged sensitive data, wrong or stale docs, and modelling problems."""
    rules = all_rules(installed_plugins())
    if flags["list_rules"]:
        listed = [{key: getattr(rule, key) for key in ("name", "group", "severity", "reason")} for rule in rules]
        emit(as_json(listed) if flags["form"] == "json" else report.rules_text(rules))
        return 0
    skip, only = ({name.strip() for given in flags[key] for name in given.split(",")} for key in ("skip", "only"))
    with options.workspace_from(flags) as workspace:
        result = workspace.check(options.selection_from(flags), skip=skip, only=only, only_new=bool(flags["base"]))
    is_short = result.coverage.documented * 100 < flags["fail_under"] * result.coverage.columns
    failed = is_short or (flags["fail_on"] != "never" and result.fails(flags["fail_on"]))
    coverage = report.coverage_text(result, flags["fail_under"] if is_short else None)
    ending = f"{report.totals_text(result, is_new=bool(flags['base']))} {coverage}"
    verbose, has_advice = flags["verbose"] or bool(only), flags["fail_on"] == "advice"
    if flags["form"] == "json":
        lines = [as_json(asdict(result) | {"failed": failed})]
    elif flags["form"] == "github":
        top = repository_root(flags["project_dir"] or Path.cwd()) or Path.cwd()
        gate = annotation("error", coverage, title="coverage") if is_short else ""
        shown = [one for one in result.findings if one.severity != "advice" or verbose or has_advice]
        lines = [gate, report.findings_annotations(shown, top), ending]
    else:
        lines = [report.findings_text(result.findings, rules, verbose=verbose, advice=has_advice), ending]
    emit("\n".join(filter(None, lines)))
    return int(failed)
