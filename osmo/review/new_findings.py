"""Tell the findings that a branch brought from those that were there."""

from collections.abc import Collection, Iterable

from osmo.checks.findings import Finding
from osmo.checks.runner import run_checks
from osmo.queries.lineage_graph import ColumnRef, LineageGraph
from osmo.review.base import Base


def new_findings(findings: Iterable[Finding], now: LineageGraph, base: Base, skipped: Collection[str]) -> list[Finding]:
    """A finding is known by its rule and subject, so moved lines and renamed models or columns bring none."""
    matching = base.matched_with(now)
    if not matching or not base.resolver:
        return list(findings)
    known = {
        (old.rule, point, matching.node(old.about))
        for old in run_checks(base.resolver, base.knowledge(), skipped=skipped).findings
        for point in (matching.point(old.node, old.column), ColumnRef(matching.node(old.node), old.column.lower()))
    }
    return [one for one in findings if (one.rule, ColumnRef(one.node, one.column.lower()), one.about) not in known]
