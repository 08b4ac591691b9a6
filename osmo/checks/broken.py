"""The rules for what dbt would refuse. They report the one list that the hook and the pull request report show too."""

from collections import defaultdict
from collections.abc import Iterator

from osmo.checks.rule import Flaw, Flaws, rule
from osmo.checks.survey import Survey, projects
from osmo.project.manifest import Node
from osmo.project.project import Project
from osmo.project.spelling import name_key
from osmo.references.breaks import Break
from osmo.references.owners import Place


def _by_rule(survey: Survey) -> dict[tuple[str, str], list[Break]]:
    found: dict[tuple[str, str], list[Break]] = defaultdict(list)
    for one in survey.breaks:
        found[one.rule, one.project if one.rule == "broken-reference" else one.node].append(one)
    return found


def _flaws(survey: Survey, name: str, holder: str) -> Iterator[Flaw]:
    return map(flaw_of, survey.once(_by_rule).get((name, holder), ()))


def flaw_of(one: Break) -> Flaw:
    about = name_key(one.missing) if one.id == one.node else f"{one.label}: {name_key(one.missing)}"
    return Flaw(one.message, about, place=Place(one.file, one.line), name=one.label, node=one.node)


def _queries(survey: Survey) -> list[Node]:
    return [node for node in survey.nodes if node.kind in ("model", "snapshot")]


def _contracted_models(survey: Survey) -> list[Node]:
    return [node for node in survey.nodes if node.contracted]


@rule("lineage", "error", _queries)
def missing_input(survey: Survey, node: Node) -> Flaws:
    """SQL that reads a column that its parent does not have fails at the next build."""
    return _flaws(survey, "missing-input", node.id)


@rule("lineage", "error", projects)
def broken_reference(survey: Survey, project: Project) -> Flaws:
    """A test, config or semantic model that names a column or model that does not exist fails, or never runs."""
    for flaw in _flaws(survey, "broken-reference", project.name):
        node = survey.graph.nodes.get(flaw.node)
        if not node or {"broken-reference", "lineage"}.isdisjoint(survey.settings(node).skip_rules):
            yield flaw


@rule("lineage", "error", _contracted_models)
def unmet_contract(survey: Survey, node: Node) -> Flaws:
    """dbt does not build a model whose columns differ from those of its enforced contract."""
    return _flaws(survey, "unmet-contract", node.id)


@rule("lineage", "error", _queries)
def unparsable_sql(survey: Survey, node: Node) -> Flaws:
    """SQL that parsed before an edit and does not after it most likely has a syntax error."""
    return _flaws(survey, "unparsable-sql", node.id)


@rule("lineage", "error", _queries)
def invalid_query(survey: Survey, node: Node) -> Flaws:
    """The warehouse refuses a name that two joined tables have, and a union whose sides differ in width."""
    return _flaws(survey, "invalid-query", node.id)
