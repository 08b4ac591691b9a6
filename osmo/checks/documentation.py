from osmo.checks.rule import Flaw, Flaws, rule
from osmo.checks.shares import shortfall
from osmo.checks.survey import Survey, columns, models, projects, sources
from osmo.inheritance.values import ResolvedColumn
from osmo.project.manifest import Node
from osmo.project.project import Project


def _first_tables(survey: Survey) -> list[Node]:
    """One table to stand for each source whose YAML is at hand."""
    tables = sorted((node for node in sources(survey) if survey.home(node).entry(node)), key=lambda node: node.id)
    return list({(node.package, node.source): node for node in reversed(tables)}.values())


@rule("documentation", "advice", projects)
def low_documentation_coverage(survey: Survey, project: Project) -> Flaws:
    """People trust and reuse the models that say what they hold."""
    return shortfall(survey, project, survey.is_described, "descriptions", project.settings.min_documented_models)


@rule("documentation", "warning", models)
def undocumented_model(survey: Survey, node: Node) -> Flaws:
    """Without a description, a reader must work out from the SQL what one row is."""
    if not survey.is_described(node):
        yield "has no description"


@rule("documentation", "advice", _first_tables)
def undocumented_source(survey: Survey, node: Node) -> Flaws:
    """A source's description tells which system the data comes from."""
    project = survey.home(node)
    entry = project.entry(node)
    if entry and not project.schemas.data[entry.file]["sources"][entry.at[1]].get("description"):
        yield Flaw(f"belongs to the source {node.source}, which has no description", node.source)


@rule("documentation", "advice", sources)
def undocumented_source_table(survey: Survey, node: Node) -> Flaws:
    """A raw table has no SQL from which to work out what it holds."""
    if not survey.is_described(node):
        yield "has no description"


@rule("documentation", "advice", columns)
def undocumented_column(survey: Survey, column: ResolvedColumn) -> Flaws:
    """A column that is described where it first appears is described everywhere that it goes."""
    if not column.description and not column.inherits_from:
        yield "starts here and has no description"
