import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import get_args

from msgspec.structs import replace

from osmo.checks import broken, lineage, modelling, practices, sensitive
from osmo.checks.findings import CheckResult, Finding, Group, Severity
from osmo.checks.rule import Flaw, Rule
from osmo.checks.survey import Survey, projects
from osmo.errors import OsmoError, suggestion
from osmo.inheritance.resolver import Inheritance
from osmo.inheritance.values import ResolvedColumn
from osmo.plugins import Plugins
from osmo.progress import Warn
from osmo.project.config import PROJECT_FILE
from osmo.project.manifest import Node
from osmo.project.project import Project
from osmo.queries.places import column_place, node_place
from osmo.references.breaks import Break
from osmo.references.owners import place_in

GROUPS: tuple[Group, ...] = get_args(Group)
RULES = tuple(
    member
    for module in (sensitive, lineage, broken, modelling, practices)
    for member in vars(module).values()
    if isinstance(member, Rule)
)
# A project does not follow a convention if this share of what the rule checks, and at least so many things, break it.
_SHARE, _FEWEST = 0.75, 10
# The findings of these rules and groups are fixed by editing or moving the SQL file.
_ABOUT_SQL = ("modelling", "performance", "model-name", "model-folder")


def all_rules(plugins: Plugins) -> list[Rule]:
    """Return the built-in rules and those of plugins, sorted by group."""
    rules = {rule.name: rule for rule in RULES}
    for added in (rule for answer in plugins.call("osmo_rules", list) for rule in answer):
        if not isinstance(added, Rule):
            raise OsmoError(f"A plugin's osmo_rules gave {added!r}. Make each rule with osmo.checks.rule.rule.")
        if added.name in rules or added.name in GROUPS:
            raise OsmoError(f"A plugin adds the rule '{added.name}', but that name is taken.")
        rules[added.name] = added
    return sorted(rules.values(), key=lambda rule: GROUPS.index(rule.group))


def skipped_rules(rules: Sequence[Rule], skip: Collection[str], only: Collection[str]) -> set[str]:
    if errors := unknown_names(sorted({*skip, *only}), rules):
        raise OsmoError(" ".join(errors))
    return {*skip, *(rule.name for rule in rules if only and rule.name not in only and rule.group not in only)}


def unknown_names(names: Iterable[str], rules: Iterable[Rule]) -> list[str]:
    """Return an error message for each name that is neither a rule nor a group."""
    known = {*GROUPS, *(rule.name for rule in rules)}
    return [f"'{name}' is not a rule or group.{suggestion(name, known)}" for name in names if name not in known]


def run_checks(survey: Survey, rules: Sequence[Rule], warn: Warn, skipped: Collection[str] = ()) -> CheckResult:
    """Run all rules but those in `skipped` or in the settings. Findings on nodes get their file from `located`."""
    _warn_of_misspellings(survey, rules, warn)
    rules = with_severities(rules, survey.inheritance.project.settings.severity)
    findings: list[Finding] = []
    checked = {}
    for rule in rules:
        if _is_off(rule, skipped) or all(_is_off(rule, project.settings.skip_rules) for project in projects(survey)):
            continue
        try:
            subjects = [subject for subject in rule.subjects(survey) if not _is_off(rule, _skips(survey, subject))]
            findings += _findings(survey, rule, subjects)
        except Exception as error:  # A plugin's rule can raise anything.
            if rule in RULES:
                raise
            raise OsmoError(f"The rule '{rule.name}' failed ({type(error).__name__}: {error}).") from None
        checked[rule.name] = len(subjects)
    return CheckResult(findings, checked, survey.coverage)


def with_severities(rules: Iterable[Rule], severities: Mapping[str, Severity]) -> list[Rule]:
    return [replace(one, severity=severities.get(one.name, severities.get(one.group, one.severity))) for one in rules]


def other_conventions(result: CheckResult) -> dict[str, int]:
    """Return the conventions that nearly everything breaks, each with its number of findings."""
    counts = Counter(
        one.rule
        for one in result.findings
        if one.severity == "advice" or (one.severity == "warning" and one.group in ("testing", "documentation"))
    )
    return {
        name: count for name, count in counts.items() if count >= max(_FEWEST, _SHARE * result.checked.get(name, 0))
    }


def with_conventions(result: CheckResult, project: str) -> CheckResult:
    """Turn the findings of each convention that the project does not follow into one."""
    counts = other_conventions(result)
    ignored = set(counts)
    findings = []
    for one in result.findings:
        if one.rule not in ignored:
            findings.append(one)
        elif count := counts.pop(one.rule, 0):
            message = f"does not follow this convention: {count:,} findings, such as that {one.sentence}"
            findings.append(replace(one, node="", column="", message=message, about=project, name=project))
    return replace(result, findings=findings)


def located(inheritance: Inheritance, finding: Finding) -> Finding:
    """Return the finding with the file and line where it can be fixed."""
    if not finding.node or finding.file:
        return finding
    node, project = inheritance.graph.nodes[finding.node], inheritance.graph.project_of[finding.node]
    if finding.column:
        place = column_place(inheritance, node.id, finding.column)
    elif node.kind == "model" and (finding.group in _ABOUT_SQL or finding.rule in _ABOUT_SQL):
        place = place_in(project, project.file(node)) if project.file(node) in project.listing.files else None
    else:
        place = node_place(inheritance, node.id)
    if not place:
        return finding
    word = finding.column or finding.about.rpartition(".")[2]
    code = project.listing.text(project.file(node)) if word and node.raw_code and not place.line else ""
    found = code and re.search(rf"(?<!\w){re.escape(word)}(?!\w)", code, re.IGNORECASE)
    return replace(
        finding, file=place.file, line=place.line or 1 + (code.count("\n", 0, found.start()) if found else 0)
    )


def _findings(survey: Survey, rule: Rule, subjects: list[Node | ResolvedColumn | Project]) -> Iterator[Finding]:
    for subject in subjects:
        for reported in rule.check(survey, subject) or ():
            flaw = Flaw(reported) if isinstance(reported, str) else reported
            if flaw.place:
                yield _placed(rule, flaw)
                continue
            node, column = "", flaw.column
            if isinstance(subject, ResolvedColumn):
                node, column = subject.node, subject.name
            elif isinstance(subject, Node):
                node = subject.id
                resolved = survey.inheritance.columns[node].find(column) if column else None
                if resolved and _is_off(rule, resolved.settings.skip_rules):
                    continue
            about, place = flaw.about, None
            if isinstance(subject, Project):
                about = about if flaw.at else subject.name
                place = place_in(subject, *(flaw.at or (PROJECT_FILE, 1))) if subject.config.data else None
            name = ".".join(filter(None, (survey.graph.label(node), column))) or about
            yield Finding(rule.name, rule.group, rule.severity, node, column, flaw.message, about, name, *(place or ()))


def _placed(rule: Rule, flaw: Flaw) -> Finding:
    place = flaw.place or ()
    return Finding(rule.name, rule.group, rule.severity, flaw.node, "", flaw.message, flaw.about, flaw.name, *place)


def other_breaks(
    survey: Survey, breaks: Iterable[Break], found: Iterable[Finding], skipped: Collection[str]
) -> list[Finding]:
    """Return findings for those of a branch's breaks that no rule has reported, such as those in other projects."""
    rules = {rule.name: rule for rule in with_severities(RULES, survey.inheritance.project.settings.severity)}
    reported = {(finding.rule, finding.node) for finding in found}
    return [
        _placed(rules[one.rule], broken.flaw_of(one))
        for one in breaks
        if (one.rule, one.node) not in reported and not _is_off(rules[one.rule], skipped)
        if not (node := survey.graph.nodes.get(one.node)) or not _is_off(rules[one.rule], _skips(survey, node))
    ]


def _skips(survey: Survey, subject: Node | ResolvedColumn | Project) -> tuple[str, ...]:
    return (survey.settings(subject) if isinstance(subject, Node) else subject.settings).skip_rules


def _is_off(rule: Rule, skipped: Collection[str]) -> bool:
    return bool(skipped) and (rule.name in skipped or rule.group in skipped)


def _warn_of_misspellings(survey: Survey, rules: Sequence[Rule], warn: Warn) -> None:
    """An unknown name is only a warning, because it may be the rule of a plugin that is not installed here."""
    places = {name: "osmo.yml" for project in projects(survey) for name in project.settings.skip_rules}
    for message in unknown_names(survey.inheritance.project.settings.severity, rules):
        warn(f"osmo.yml: severity: {message}")
    for node in survey.nodes:
        for name in survey.settings(node).skip_rules:
            places.setdefault(name, node.label)
        for column in survey.inheritance.columns[node.id].values():
            for name in column.settings.skip_rules:
                places.setdefault(name, f"{node.label}.{column.name}")
    for name, place in places.items():
        for message in unknown_names([name], rules):
            warn(f"{place}: skip-rules: {message}")
