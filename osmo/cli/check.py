from typing import TYPE_CHECKING, Any

import click

from osmo.cli.options import (
    KNOWLEDGE_SETTINGS,
    Options,
    format_option,
    progress_from,
    project_options,
    scope_from,
    selection_from,
    selection_options,
    setting_options,
)
from osmo.cli.output import as_json, emit

if TYPE_CHECKING:
    from osmo.checks.findings import Report
    from osmo.checks.rule import Rule
    from osmo.report.findings import Findings

_FAILING = {"error": 1, "warning": 2, "advice": 3, "never": 0}


@click.command()
@selection_options
@format_option("text", "json", "github")
@click.option(
    "--base", metavar="REF", help="Report only what the branch has brought since this commit, stale copies too."
)
@click.option(
    "--fail-on",
    type=click.Choice(list(_FAILING)),
    default="error",
    show_default=True,
    help="The mildest finding that exits 1.",
)
@click.option(
    "--fail-under",
    type=click.FloatRange(0, 100),
    default=0,
    metavar="PERCENT",
    help="Exit 1 if a smaller share of columns has a description.",
)
@click.option("--skip", multiple=True, metavar="RULE", help="Leave out these rules or groups.")
@click.option("--only", multiple=True, metavar="RULE", help="Run only these rules or groups, and list all they find.")
@click.option("--list-rules", is_flag=True, help="List the rules, and check nothing.")
@click.option("-v", "--verbose", is_flag=True, help="List every finding.")
@project_options(offline=True)
@setting_options(*(name for name in KNOWLEDGE_SETTINGS if name != "base"))
def check(**options: Any) -> int:
    """Find untagged sensitive data, docs that are wrong, and unhealthy models."""
    from typing import get_args

    from osmo.checks.findings import Severity
    from osmo.checks.rules import all_rules
    from osmo.plugins import Plugins
    from osmo.report.annotations import annotation
    from osmo.report.findings import rules_text, totals
    from osmo.text import counted, percent

    rules = all_rules(Plugins())
    if options["list_rules"]:
        listed = [{key: getattr(rule, key) for key in ("name", "group", "severity", "reason")} for rule in rules]
        emit(as_json(listed) if options["form"] == "json" else rules_text(rules))
        return 0
    report, findings = _run(options, _skipped(options, rules))
    covered, older = report.coverage, len(report.findings) - len(findings.found)
    is_short = covered.documented * 100 < options["fail_under"] * covered.columns
    failing = get_args(Severity)[: _FAILING[options["fail_on"]]]
    failed = is_short or any(finding.severity in failing for finding in findings.found)
    share = f"{percent(covered.documented, covered.columns)} of {counted(covered.columns, 'column')} documented"
    share += f", which is under {options['fail_under']:g}%." if is_short else "."
    ending = totals(findings.found, is_new=bool(options["base"]))
    ending += f" {older:,} already at the base. {share}" if older else f" {share}"
    if options["form"] == "json":
        facts = {"checked": report.checked, "coverage": covered, "at_base": older, "failed": failed}
        emit(as_json({"findings": findings.as_data(), **facts}))
    elif options["form"] == "github":
        gate = annotation("error", share, title="coverage") if is_short else ""
        emit("\n".join(filter(None, (gate, findings.as_annotations(), ending))))
    else:
        text = findings.as_text(rules, verbose=options["verbose"] or bool(options["only"]))
        emit(f"{text}\n{ending}" if text else ending)
    return int(failed)


def _skipped(options: Options, rules: "list[Rule]") -> set[str]:
    from osmo.checks.rules import unknown_names

    skip, only = ({name.strip() for given in options[key] for name in given.split(",")} for key in ("skip", "only"))
    for flag, names in (("--skip", skip), ("--only", only)):
        if complaints := unknown_names(sorted(names), rules):
            raise click.BadParameter(" ".join(complaints), param_hint=flag)
    return skip | {rule.name for rule in rules if only and only.isdisjoint((rule.name, rule.group))}


def _run(options: Options, skipped: set[str]) -> "tuple[Report, Findings]":
    from osmo.checks.runner import run_checks
    from osmo.graph.selection import select
    from osmo.queries.lineage_graph import LineageGraph
    from osmo.report.findings import Findings
    from osmo.resolving import resolver_for
    from osmo.review.base import find_fork, read_base
    from osmo.review.new_findings import new_findings
    from osmo.workspace import Needs, open_workspace

    scope = scope_from(options)
    fork = find_fork(scope, options["base"])
    with progress_from(options) as progress, open_workspace(scope, progress, Needs(details=True)) as workspace:
        graph, homes = workspace.graph, workspace.homes or workspace.graph.projects
        selected = {node for node in select(graph, selection_from(options)) if graph.project_of[node] in homes}
        resolver = resolver_for(graph, progress)
        knowledge = resolver.resolve()
        report = run_checks(resolver, knowledge, selected, skipped)
        found = report.findings
        if fork and found:
            base = read_base(workspace, fork, progress, detailed=True)
            found = new_findings(found, LineageGraph(resolver.graph, resolver.lineage), base, skipped)
    return report, Findings(resolver, knowledge, found)
