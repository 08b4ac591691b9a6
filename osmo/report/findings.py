from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import get_args

from osmo.checks.findings import CheckResult, Finding, Severity, severity_rank
from osmo.checks.rule import Rule
from osmo.files import relative_path
from osmo.report.markup import annotation
from osmo.text import aligned, counted, listing, percent

_SHOWN: dict[Severity, int] = {"error": 10, "warning": 3, "advice": 3}
_LEVELS: dict[Severity, str] = {"error": "error", "warning": "warning", "advice": "notice"}


def findings_text(findings: Sequence[Finding], rules: Sequence[Rule], *, verbose: bool, advice: bool = False) -> str:
    """Advice is only counted, unless `verbose` or `advice` is set."""
    advised = Counter(one.rule for one in findings if one.severity == "advice" and not (verbose or advice))
    findings = [one for one in findings if one.rule not in advised]
    by_rule = defaultdict(list)
    for finding in findings:
        by_rule[finding.rule].append(finding)
    lines, is_cut = [], False
    ran = (rule for rule in rules if rule.name in by_rule)
    for rule in sorted(ran, key=lambda rule: severity_rank(by_rule[rule.name][0].severity)):
        found = by_rule[rule.name]
        severity = found[0].severity
        # A short list is printed in full, which saves a second run with --verbose.
        shown = found if verbose or len(findings) <= 20 else found[: _SHOWN[severity]]
        lines += [f"{severity}: {rule.name} ({len(found):,})", f"  {rule.reason}"]
        lines += [f"    {one.file}:{one.line}: {one.sentence}" if one.file else f"    {one.sentence}" for one in shown]
        if left := len(found) - len(shown):
            lines.append(f"    and {left:,} more")
            is_cut = True
        lines.append("")
    if advised:
        lines.append(f"Advice: {listing([f'{rule} ({count:,})' for rule, count in advised.most_common()], 5)}.")
    if is_cut or advised:
        lines.append("Run with --verbose to list them all, or --only RULE for one rule.")
    return "\n".join(lines)


def findings_annotations(findings: Sequence[Finding], top: Path) -> str:
    """Paths are relative to `top`. The most severe findings come first, because GitHub shows only a few per step."""
    lines = []
    for one in sorted(findings, key=lambda one: severity_rank(one.severity)):
        where = {"file": relative_path(one.file, top), "line": one.line} if one.file else {}
        lines.append(annotation(_LEVELS[one.severity], one.sentence, **where, title=one.rule))
    return "\n".join(lines)


def totals_text(result: CheckResult, *, is_new: bool) -> str:
    counts, new = Counter(finding.severity for finding in result.findings), "new " if is_new else ""
    parts = [
        f"{counted(counts[severity], f'{new}piece')} of advice"
        if severity == "advice"
        else counted(counts[severity], new + severity)
        for severity in get_args(Severity)
        if counts[severity]
    ]
    older = f" {result.at_base:,} already at the base." if result.at_base else ""
    return f"{', '.join(parts) or f'No {new}findings'}.{older}"


def coverage_text(result: CheckResult, missed: float | None) -> str:
    """`missed` is the required percentage if the coverage is below it, and otherwise None."""
    columns, documented = result.coverage.columns, result.coverage.documented
    ending = "" if missed is None else f", which is under {missed:g}%"
    return f"{percent(documented, columns)} of {counted(columns, 'column')} documented{ending}."


def rules_text(rules: Sequence[Rule]) -> str:
    rows = aligned([(rule.name, rule.group, rule.severity, rule.reason) for rule in rules])
    return "\n".join(row.strip() for row in rows)
