"""Findings with their files and lines: as text, as data, and as GitHub's annotations."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import get_args

from msgspec import Struct, structs

from osmo.checks.findings import Finding, Severity
from osmo.checks.rule import Rule
from osmo.inheritance.resolver import Resolver
from osmo.inheritance.values import Knowledge
from osmo.project.config import PROJECT_FILE
from osmo.project.git import repository_root
from osmo.report.annotations import annotation
from osmo.report.places import Place, column_place, node_place, place_in
from osmo.text import aligned, counted

_SHOWN: dict[Severity, int] = {"error": 10, "warning": 3, "advice": 1}
_LEVELS: dict[Severity, str] = {"error": "error", "warning": "warning", "advice": "notice"}
# What these find is put right in the SQL, or by moving its file.
_ABOUT_SQL = ("modelling", "performance", "missing-input", "model-name", "model-folder")


class Findings(Struct, frozen=True):
    resolver: Resolver
    knowledge: Knowledge
    found: list[Finding]

    def as_text(self, rules: Sequence[Rule], *, verbose: bool) -> str:
        by_rule = defaultdict(list)
        for finding in self.found:
            by_rule[finding.rule].append(finding)
        lines, is_cut = [], False
        for rule in sorted((rule for rule in rules if rule.name in by_rule), key=_gravity):
            found = by_rule[rule.name]
            # A handful is quicker to read than to ask for.
            shown = found if verbose or len(self.found) <= 20 else found[: _SHOWN[rule.severity]]
            lines += [f"{rule.severity}: {rule.name} ({len(found):,})", f"  {rule.reason}"]
            for finding in shown:
                place, sentence = self.place(finding), self.sentence(finding)
                lines.append(f"    {place}: {sentence}" if place else f"    {sentence}")
            if left := len(found) - len(shown):
                lines.append(f"    and {left:,} more")
                is_cut = True
            lines.append("")
        if is_cut:
            lines.append("Run with --verbose to list them all, or --only RULE for one rule.")
        return "\n".join(lines)

    def as_data(self) -> list[dict[str, object]]:
        places = (self.place(finding) or Place("") for finding in self.found)
        return [
            {
                **{key: value for key, value in structs.asdict(finding).items() if key != "at"},
                "name": self.name(finding),
                "file": place.file or None,
                "line": place.line or None,
            }
            for finding, place in zip(self.found, places, strict=True)
        ]

    def as_annotations(self) -> str:
        """The gravest first, since GitHub shows only the first few of a step's."""
        top = repository_root(self.resolver.graph.projects[0].root) or Path.cwd()
        lines = []
        for finding in sorted(self.found, key=_gravity):
            place = self.place(finding)
            where = (
                {"file": Path(os.path.relpath(place.file, top)).as_posix(), "line": place.line or 1} if place else {}
            )
            lines.append(annotation(_LEVELS[finding.severity], self.sentence(finding), **where, title=finding.rule))
        return "\n".join(lines)

    def name(self, finding: Finding) -> str:
        return ".".join(filter(None, (self.resolver.graph.label(finding.node), finding.column))) or finding.about

    def sentence(self, finding: Finding) -> str:
        return " ".join(f"{self.name(finding)} {finding.message}".split())

    def place(self, finding: Finding) -> Place | None:
        graph = self.resolver.graph
        if not finding.node:
            name, file, line = finding.at or (finding.about, PROJECT_FILE, 1)
            project = next(project for project in graph.projects if project.name == name)
            return place_in(project, file, line) if project.config.data else None
        node, project = graph.nodes[finding.node], graph.project_of[finding.node]
        if finding.column:
            place = column_place(self.resolver, self.knowledge, node.id, finding.column)
        elif node.kind == "model" and (finding.group in _ABOUT_SQL or finding.rule in _ABOUT_SQL):
            place = place_in(project, project.file(node)) if project.file(node) in project.listing.files else None
        else:
            place = node_place(self.resolver, node.id)
        if not place or place.line:
            return place
        word = finding.column or finding.about.rpartition(".")[2]
        if not word or not node.raw_code:
            return place._replace(line=1)
        return place._replace(line=_first_line(word, project.listing.text(project.file(node))))


def _first_line(word: str, code: str) -> int:
    found = re.search(rf"(?<!\w){re.escape(word)}(?!\w)", code, re.IGNORECASE)
    return code.count("\n", 0, found.start()) + 1 if found else 1


def totals(found: Iterable[Finding], *, is_new: bool) -> str:
    counts = Counter(finding.severity for finding in found)
    new = "new " if is_new else ""
    parts = [
        f"{counted(counts[severity], f'{new}piece')} of advice"
        if severity == "advice"
        else counted(counts[severity], new + severity)
        for severity in get_args(Severity)
        if counts[severity]
    ]
    return f"{', '.join(parts) or f'No {new}findings'}."


def rules_text(rules: Sequence[Rule]) -> str:
    rows = aligned([(rule.name, rule.group, rule.severity, rule.reason) for rule in rules])
    return "\n".join(row.strip() for row in rows)


def _gravity(one: Finding | Rule) -> int:
    return get_args(Severity).index(one.severity)
