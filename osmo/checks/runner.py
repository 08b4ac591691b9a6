"""Run the rules."""

from collections.abc import Collection, Iterator

from osmo.checks.findings import Coverage, Finding, Report
from osmo.checks.rule import Flaw, Rule
from osmo.checks.rules import RULES, all_rules, unknown_names
from osmo.checks.survey import Survey, projects
from osmo.errors import OsmoError
from osmo.inheritance.resolver import Resolver
from osmo.inheritance.values import Knowledge, ResolvedColumn
from osmo.project.manifest import Node
from osmo.project.project import Project


def run_checks(
    resolver: Resolver, knowledge: Knowledge, selected: Collection[str] | None = None, skipped: Collection[str] = ()
) -> Report:
    """The graph must have been opened with its details. `skipped` names rules and groups, beyond the settings'."""
    survey, rules = Survey(resolver, knowledge, selected), all_rules(resolver.plugins)
    _tell_misspellings(survey, rules)
    findings: list[Finding] = []
    checked = {}
    for rule in rules:
        if _is_off(rule, skipped) or all(_is_off(rule, home.settings.skip_rules) for home in projects(survey)):
            continue
        try:
            subjects = [subject for subject in rule.subjects(survey) if not _is_off(rule, _skips(survey, subject))]
            findings += _findings(survey, rule, subjects)
        except Exception as error:  # A plugin's rule can raise anything.
            if rule in RULES:
                raise
            raise OsmoError(f"The rule '{rule.name}' failed ({type(error).__name__}: {error}).") from None
        checked[rule.name] = len(subjects)
    return Report(findings, checked, coverage(survey))


def coverage(survey: Survey) -> Coverage:
    """As the YAML stands, whatever could be inherited."""
    return Coverage(len(survey.columns), sum(bool(k.listed and k.listed.description) for k in survey.columns))


def _findings(survey: Survey, rule: Rule, subjects: list[Node | ResolvedColumn | Project]) -> Iterator[Finding]:
    for subject in subjects:
        for said in rule.check(survey, subject) or ():
            flaw = Flaw(said) if isinstance(said, str) else said
            node, column = "", flaw.column
            if isinstance(subject, ResolvedColumn):
                node, column = subject.node, subject.name
            elif isinstance(subject, Node):
                node = subject.id
                resolved = survey.knowledge[node].find(column) if column else None
                if resolved and _is_off(rule, resolved.settings.skip_rules):
                    continue
            about, at = flaw.about, None
            if isinstance(subject, Project):
                about, at = (about, (subject.name, *flaw.at)) if flaw.at else (subject.name, None)
            yield Finding(rule.name, rule.group, rule.severity, node, column, flaw.message, about, at)


def _skips(survey: Survey, subject: Node | ResolvedColumn | Project) -> tuple[str, ...]:
    return (survey.settings(subject) if isinstance(subject, Node) else subject.settings).skip_rules


def _is_off(rule: Rule, skipped: Collection[str]) -> bool:
    return bool(skipped) and (rule.name in skipped or rule.group in skipped)


def _tell_misspellings(survey: Survey, rules: list[Rule]) -> None:
    """No error, since the name may be that of a plugin's rule which is installed elsewhere."""
    places = {name: "osmo.yml" for home in projects(survey) for name in home.settings.skip_rules}
    for node in survey.nodes:
        for name in survey.settings(node).skip_rules:
            places.setdefault(name, node.label)
        for column in survey.knowledge[node.id].values():
            for name in column.settings.skip_rules:
                places.setdefault(name, f"{node.label}.{column.name}")
    for name, place in places.items():
        for complaint in unknown_names([name], rules):
            survey.graph.projects[0].progress.notice(f"{place}: skip-rules: {complaint}")
