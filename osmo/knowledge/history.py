"""What a column said earlier, which is how a stale copy is told from an author's own words."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cache, partial
from typing import TypeVar

from osmo.cache import digest
from osmo.errors import OsmoError
from osmo.graph.graph import Graph
from osmo.graph.upstream import UpstreamIndex
from osmo.knowledge.archive import Archive, Reader
from osmo.knowledge.dictionary import DICTIONARY, Dictionary, read_rows
from osmo.knowledge.statements import (
    BLOCKS,
    TEXT,
    Statement,
    block_statements,
    data_statements,
    schema_statements,
    tag_fact,
    text_fact,
)
from osmo.knowledge.wording import Wording
from osmo.project.blocks import DOC_CALL, escaped
from osmo.project.inputs import Role
from osmo.project.listed import escaped_data
from osmo.project.manifest import Node
from osmo.project.project import Project

# Up to this many columns, asking each costs less than reading the history of all the ancestors.
_SHORT_WALK = 50
T = TypeVar("T")


class History:
    def __init__(self, graph: Graph, wording: Wording, dictionary: Dictionary) -> None:
        self._graph, self._wording = graph, wording
        self._facts, self._readings = cache(self._find_facts), cache(self._find_readings)
        self._schemas = {p: _archive(p, "schema", ("yml", "yaml"), schema_statements) for p in graph.projects}
        self._blocks = {p: _archive(p, "docs", ("md",), block_statements) for p in graph.projects}
        self._upstream = UpstreamIndex(graph, partial(self._find_facts, column=None))
        self._dictionary = None
        if dictionary.text:
            read = partial(_dictionary_statements, dictionary.file)
            self._dictionary = Archive(graph.projects[0], "dictionary", [f":(literal){dictionary.file}"], read)
            self._dictionary.remember({digest(dictionary.text): partial(read, dictionary.text, set())})

    def remember(self, project: Project, texts: Mapping[str, str]) -> None:
        """Keep what osmo has just written: a copy may be reworded by hand before the next run sees it."""
        self._schemas[project].remember_later(texts.values())

    def facts(self, node: str, column: str | None) -> set[str]:
        """All that one column of a node, or with None any of them, has ever said."""
        return self._facts(node, column)

    def said_upstream(self, node: str, fact: str) -> bool:
        """Whether any column of any ancestor has ever said this."""
        return self._upstream.has(node, fact)

    def worth_asking(self, walk: Iterable[T], node: str, fact: str) -> Iterator[T]:
        """A walk up from a node, which is cut short if it is long and no ancestor has ever said this."""
        for steps, place in enumerate(walk):
            if steps == _SHORT_WALK and not self.said_upstream(node, fact):
                return
            yield place

    def _find_facts(self, node: str, column: str | None) -> set[str]:
        if node == DICTIONARY:
            project, package = self._graph.projects[0], ""
            columns = self._dictionary.columns(DICTIONARY) if self._dictionary else {}
        else:
            project, package = self._graph.homes[node], self._graph.nodes[node].package
            columns = self._schemas[project].columns(".".join(self._graph.nodes[node].entry_names[1:]))
        if column is None:
            facts = {fact for said in columns.values() for fact in said}
        else:
            facts = set(columns.get(column.lower(), ()))
        for fact in [fact for fact in facts if "{" in fact and fact.startswith(TEXT)]:
            facts |= self._readings(project, package, fact)
        return facts

    def _find_readings(self, project: Project, package: str, fact: str) -> set[str]:
        """What a description has rendered to: its doc blocks have a history of their own."""
        text = fact.removeprefix(TEXT)
        versions = self._blocks[project].columns(BLOCKS) if DOC_CALL.search(text) else {}
        former = (
            text.replace(call[0], block) for call in DOC_CALL.finditer(text) for block in versions.get(call[2], ())
        )
        return {text_fact(project.blocks.rendered(then, package)) for then in (text, *former)}


def _archive(project: Project, role: Role, endings: tuple[str, ...], read: Reader) -> Archive:
    paths = [
        path
        for path in (*project.folder.resource_paths, *project.folder.docs_paths)
        if not path.startswith(("..", "/"))
    ]
    patterns = [f":(glob){path}/**/*.{ending}" for path in paths for ending in endings] if project.folder.config else []
    archive = Archive(project, role, patterns, read)

    def statements(path: str) -> Iterable[Statement]:
        return (
            data_statements(project.schemas.data[path]) if role == "schema" else read(project.listing.text(path), set())
        )

    archive.remember(
        {project.contents[path].digest: partial(statements, path) for path in project.listing.having(role)}
    )
    if role == "schema" and not project.folder.config:
        # Yesterday's manifest is all the history that a project without files has.
        nodes = project.manifest.nodes.values()
        archive.remember({digest(node.id, node.packed_columns): partial(_manifest_statements, node) for node in nodes})
    return archive


def _manifest_statements(node: Node) -> Iterator[Statement]:
    entry = {"name": node.name, "columns": escaped_data(node.columns)}
    return data_statements(
        {"sources": [{"name": node.source, "tables": [entry]}]} if node.source else {"models": [entry]}
    )


def _dictionary_statements(file: str, text: str, seen: set[int]) -> Iterator[Statement]:
    try:
        rows = read_rows(text, file)
    except OsmoError:
        return
    for row in rows:
        if row.description:
            yield DICTIONARY, row.key.lower(), text_fact(escaped(row.description))
        for tag in row.tags:
            yield DICTIONARY, row.key.lower(), tag_fact(tag)
