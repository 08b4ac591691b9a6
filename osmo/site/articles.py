"""An article for each node, exposure, metric and macro."""

from collections.abc import Iterator, Mapping

from osmo.graph.communities import communities
from osmo.knowledge.resolver import Resolver
from osmo.knowledge.values import Knowledge
from osmo.project.folder import mapping
from osmo.project.manifest import Consumer, Macro, Node
from osmo.project.project import Project
from osmo.questions.descriptions import written_description
from osmo.site.author import Author
from osmo.site.columns import ColumnWriter, add_readers
from osmo.site.shapes import Article, Code, Column, Entry, Page


def write_articles(resolver: Resolver, knowledge: Knowledge, authors: Mapping[Project, Author]) -> dict[str, Article]:
    """Neighbours in the project's folders come out next to each other, and so share a chunk."""
    graph, columns = resolver.graph, ColumnWriter(resolver, knowledge, authors)
    community = communities(graph)
    articles = {}
    for node in graph.nodes.values():
        author = authors[graph.homes[node.id]]
        entry = _entry(node, author, graph.parents[node.id], community[node.id])
        try:
            articles[node.id] = Article(entry, *_page_and_code(node, author, resolver, columns))
        except Exception as error:  # One odd model must not cost the whole site.
            problem = f"its page could not be made ({type(error).__name__})"
            author.project.progress.notice(f"{node.label}: {problem}.")
            articles[node.id] = Article(entry, Page(node.id, problem=problem), Code())
    add_readers({node: articles[node].page for node in sorted(articles)})
    for author in authors.values():
        for article in _beside_nodes(author):
            if article.entry.id not in articles or article.entry.package == author.project.name:
                articles[article.entry.id] = article
    for _, article in sorted(articles.items()):
        article.entry.parents = tuple(sorted(parent for parent in article.entry.parents if parent in articles))
        for macro in article.page.macros:
            articles[macro].page.callers.append(article.entry.id)
    return {article.entry.id: article for article in sorted(articles.values(), key=_place)}


def _place(article: Article) -> tuple[object, ...]:
    entry = article.entry
    return entry.kind == "macro", entry.project, entry.package, entry.path, entry.id


def _entry(node: Node, author: Author, parents: tuple[str, ...], community: str) -> Entry:
    return Entry(
        id=node.id,
        kind=node.kind,
        label=node.label,
        project=author.project.name,
        package=node.package,
        path=node.path,
        parents=parents,
        tags=tuple(sorted(set(map(author.discretion.text, node.tags)))),
        database=node.database,
        schema=node.schema,
        community=author.discretion.text(community),
        materialized=node.materialized,
    )


def _page_and_code(node: Node, author: Author, resolver: Resolver, columns: ColumnWriter) -> tuple[Page, Code]:
    discretion, entry = author.discretion, author.project.entry(node)
    written = entry.data if entry else {}
    shows_compiled = author.sql and not discretion.withholds(node)
    problem = resolver.lineage.traces[node.id].problem
    result = author.results.get(node.id)
    meta = node.meta | mapping(node.config.get("meta"))
    page = Page(
        id=node.id,
        text=author.prose(written_description(author.project, node), node.package, node.description),
        facts=author.facts(
            {
                "Table": "" if node.ephemeral else node.table_name,
                "Access": node.access,
                "Group": node.config.get("group"),
                "Version": f"{node.version} (latest)" if node.version and node.latest else node.version,
                "Contract": node.contracted and "enforced",
                "Freshness": node.has_freshness and "checked",
                "Last run": result and result.status,
            }
        ),
        meta=discretion.data(meta | mapping(written.get("meta")) | mapping(mapping(written.get("config")).get("meta"))),
        columns=columns.columns(node.id, expressions=shows_compiled),
        filters=columns.filters(node.id),
        tests=[author.tests[test.id] for test in author.tests_by_node.get(node.id, ())],
        # What follows a colon is dbt's complaint, which may quote the code.
        problem=discretion.text(problem if shows_compiled else problem.partition(":")[0]),
        macros=sorted(author.details.macro_calls.get(node.id, ())),
    )
    if not shows_compiled:
        return page, Code(node.raw_code, withheld=True) if author.sql else Code()
    compiled = resolver.lineage.sql.get(node.id, "")
    # Only SQL that osmo compiled holds a moment that would differ from build to build.
    if compiled != node.compiled_code and discretion.reads_clock(node):
        compiled = discretion.timeless(compiled, node)
        for column in page.columns:
            column.expression = discretion.timeless(column.expression, node)
    return page, Code(node.raw_code, discretion.text(compiled))


def _beside_nodes(author: Author) -> Iterator[Article]:
    yield from (_consumer(one, author) for one in author.details.consumers.values() if not one.is_test)
    yield from (_macro(macro, author) for macro in author.details.macros.values())


def _consumer(consumer: Consumer, author: Author) -> Article:
    facts, parameters = consumer.facts, mapping(consumer.facts.get("type_params"))
    page = Page(
        id=consumer.id,
        text=author.discretion.text(consumer.description).strip(),
        facts=author.facts(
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
    entry = Entry(
        consumer.id,
        consumer.kind,
        consumer.name,
        author.project.name,
        consumer.package,
        consumer.path,
        consumer.parents,
        tuple(map(author.discretion.text, consumer.tags)),
    )
    code = consumer.raw_code or author.discretion.text(str(parameters.get("expr") or ""))
    return Article(entry, page, Code(code if author.sql else ""))


def _macro(macro: Macro, author: Author) -> Article:
    arguments = [
        Column(str(argument.get("name")), str(argument.get("type") or ""), str(argument.get("description") or ""))
        for argument in author.discretion.data(macro.arguments)
    ]
    calls = sorted(author.details.macro_calls.get(macro.id, ()))
    page = Page(macro.id, author.discretion.text(macro.description).strip(), macros=calls, arguments=arguments)
    entry = Entry(macro.id, "macro", macro.name, author.project.name, macro.package, macro.path)
    return Article(entry, page, Code(macro.sql if author.sql else ""))
