from collections.abc import Iterator, Mapping

from osmo.checks.survey import Survey
from osmo.graph.groups import communities
from osmo.inheritance.resolver import Inheritance
from osmo.project.config import mapping
from osmo.project.descriptions import node_description
from osmo.project.manifest import Consumer, Macro, Node
from osmo.project.project import Project
from osmo.queries.places import node_place
from osmo.site.columns import ColumnWriter
from osmo.site.edges import add_edges
from osmo.site.places import FileLines
from osmo.site.project_renderer import ProjectRenderer
from osmo.site.results import outcome
from osmo.site.shapes import Code, FileLine, NodePage, NodeSummary, Page, PageColumn


def node_pages_of(
    survey: Survey, renderers: Mapping[Project, ProjectRenderer], lines: FileLines, test_numbers: Mapping[str, int]
) -> dict[str, NodePage]:
    """Build a page for each node, consumer and macro. They are sorted by path, so that one folder shares a chunk."""
    inheritance, graph = survey.inheritance, survey.graph
    columns, community = ColumnWriter(inheritance, renderers, lines), communities(graph)
    node_pages, checked = {}, {node.id for node in survey.nodes}
    for node in graph.nodes.values():
        renderer = renderers[graph.project_of[node.id]]
        entry = _entry(node, renderer, inheritance, community[node.id])
        try:
            page, code = _page_and_code(node, renderer, inheritance, columns)
        except Exception as error:  # One failing model must not stop the whole build.
            problem = f"its page could not be made ({type(error).__name__})"
            renderer.warn(f"{node.label}: {problem}.")
            page, code = Page(node.id, problem=problem), Code()
        place = node_place(inheritance, node.id) if renderer.project.entry(node) else None
        page.entry, page.unchecked = lines.of(place) if place else None, node.id not in checked
        entry.status, entry.outcome = outcome(renderer.status(node.id), node.id in renderer.changed, page.tests)
        node_pages[node.id] = NodePage(entry, page, code)
    add_edges(survey.dag, {node: node_pages[node].page for node in sorted(node_pages)}, test_numbers)
    for renderer in renderers.values():
        for node_page in _consumer_and_macro_pages(renderer):
            if node_page.entry.id not in node_pages or node_page.entry.package == renderer.project.name:
                node_pages[node_page.entry.id] = node_page
    for _, node_page in sorted(node_pages.items()):
        node_page.entry.parents = tuple(sorted(parent for parent in node_page.entry.parents if parent in node_pages))
        for macro in node_page.page.macros:
            node_pages[macro].page.callers.append(node_page.entry.id)
    return {node_page.entry.id: node_page for node_page in sorted(node_pages.values(), key=_place)}


def _place(node_page: NodePage) -> tuple[object, ...]:
    entry = node_page.entry
    return entry.kind == "macro", entry.project, entry.package, entry.path, entry.id


def _entry(node: Node, renderer: ProjectRenderer, inheritance: Inheritance, community: str) -> NodeSummary:
    counted = inheritance.status.existing(node.id)
    return NodeSummary(
        id=node.id,
        kind=node.kind,
        label=node.label,
        project=renderer.project.name,
        package=node.package,
        path=node.path,
        parents=inheritance.graph.parents[node.id],
        tags=tuple(sorted(set(map(renderer.redactor.text, node.tags)))),
        database=node.database,
        schema=node.schema,
        community=renderer.redactor.text(community),
        materialized=node.materialized,
        coverage=(
            len(counted),
            sum(column.is_documented for column in counted),
            sum(bool(column.description) for column in counted),
        ),
    )


def _page_and_code(
    node: Node, renderer: ProjectRenderer, inheritance: Inheritance, columns: ColumnWriter
) -> tuple[Page, Code]:
    redactor, entry = renderer.redactor, renderer.project.entry(node)
    written = entry.data if entry else {}
    shows_compiled = renderer.sql and not redactor.may_leak_environment(node)
    problem = inheritance.lineage.traces[node.id].problem
    meta = node.meta | mapping(node.config.get("meta"))
    page = Page(
        id=node.id,
        text=node_description(redactor, node),
        facts=renderer.facts(
            {
                "Table": "" if node.ephemeral else node.table_name,
                "Access": node.access,
                "Group": node.config.get("group"),
                "Version": f"{node.version} (latest)" if node.version and node.latest else node.version,
                "Contract": node.contracted and "enforced",
                "Freshness": node.has_freshness and "checked",
                "Last build": renderer.status(node.id).replace("pass", "succeeded"),
            }
        ),
        meta=redactor.data(meta | mapping(written.get("meta")) | mapping(mapping(written.get("config")).get("meta"))),
        columns=columns.columns(node.id, expressions=shows_compiled),
        tests=[renderer.tests[test.id] for test in renderer.tests_by_node.get(node.id, ())],
        # The text after the colon is dbt's error message, which may quote the code.
        problem=redactor.text(problem if shows_compiled else problem.partition(":")[0]),
        error=renderer.error(node.id, [node.id]),
        file=_file(renderer, renderer.project.file(node)),
        macros=sorted(renderer.details.macro_calls.get(node.id, ())),
    )
    if not shows_compiled:
        return page, Code(node.raw_code, withheld=True) if renderer.sql else Code()
    compiled = "" if node.id in inheritance.lineage.sampled else inheritance.lineage.sql.get(node.id, "")
    # Only SQL that osmo compiled can hold a timestamp that differs from build to build.
    if compiled != node.compiled_code and redactor.reads_clock(node):
        compiled = redactor.without_timestamps(compiled, node)
        for column in page.columns:
            column.expression = redactor.without_timestamps(column.expression, node)
    return page, Code(node.raw_code, redactor.text(compiled))


def _file(renderer: ProjectRenderer, path: str) -> FileLine | None:
    return FileLine(renderer.project.name, path, 0) if path in renderer.project.listing.files else None


def _consumer_and_macro_pages(renderer: ProjectRenderer) -> Iterator[NodePage]:
    yield from (_consumer(one, renderer) for one in renderer.details.consumers.values() if not one.is_test)
    yield from (_macro(macro, renderer) for macro in renderer.details.macros.values())


def _consumer(consumer: Consumer, renderer: ProjectRenderer) -> NodePage:
    facts, parameters = consumer.facts, mapping(consumer.facts.get("type_params"))
    page = Page(
        id=consumer.id,
        file=_file(renderer, renderer.project.listing.prefixes.get(consumer.package, "") + consumer.path),
        text=renderer.redactor.text(consumer.description).strip(),
        facts=renderer.facts(
            {
                "Label": facts.get("label"),
                "Type": facts.get("type"),
                "Owner": [mapping(facts.get("owner")).get(key) for key in ("name", "email") if facts.get("owner")],
                "Maturity": facts.get("maturity"),
                "Link": facts.get("url"),
                "Measures": [mapping(measure).get("name") for measure in parameters.get("input_measures") or ()],
            }
        ),
    )
    entry = NodeSummary(
        consumer.id,
        consumer.kind,
        consumer.name,
        renderer.project.name,
        consumer.package,
        consumer.path,
        consumer.parents,
        tuple(map(renderer.redactor.text, consumer.tags)),
    )
    code = consumer.raw_code or renderer.redactor.text(str(parameters.get("expr") or ""))
    return NodePage(entry, page, Code(code if renderer.sql else ""))


def _macro(macro: Macro, renderer: ProjectRenderer) -> NodePage:
    arguments = [
        PageColumn(str(argument.get("name")), str(argument.get("type") or ""), str(argument.get("description") or ""))
        for argument in renderer.redactor.data(macro.arguments)
    ]
    calls = sorted(renderer.details.macro_calls.get(macro.id, ()))
    page = Page(macro.id, renderer.redactor.text(macro.description).strip(), macros=calls, arguments=arguments)
    page.file = _file(renderer, renderer.project.listing.prefixes.get(macro.package, "") + macro.path)
    entry = NodeSummary(macro.id, "macro", macro.name, renderer.project.name, macro.package, macro.path)
    return NodePage(entry, page, Code(macro.sql if renderer.sql else ""))
