"""What a column said earlier, which is how a stale copy is told from an author's own words."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache, partial
from typing import Any

from osmo.cache import digest
from osmo.errors import OsmoError
from osmo.graph.graph import Graph
from osmo.knowledge.archive import Archive
from osmo.knowledge.dictionary import DICTIONARY, Dictionary, read_rows
from osmo.knowledge.pieces import Piece, piece_of, read_piece, schema_pieces
from osmo.knowledge.wording import Wording
from osmo.project.blocks import DOC_CALL, blocks_in, escaped, unescaped
from osmo.project.listed import ListedColumn, read_column
from osmo.project.project import Project

_PLAIN_WORD = re.compile(r"[A-Za-z]{2,}")
_BLOCKS = "blocks"


class History:
    def __init__(self, graph: Graph, wording: Wording, dictionary: Dictionary) -> None:
        self._graph, self._wording = graph, wording
        self._schemas, self._blocks = {}, {}
        for project in graph.projects:
            self._schemas[project] = _archive(project, "schemas", ("yml", "yaml"), schema_pieces)
            self._blocks[project] = _archive(project, "blocks", ("md",), _block_pieces)
            for role, archive in (("schema", self._schemas[project]), ("docs", self._blocks[project])):
                paths = project.listing.having(role)  # type: ignore[arg-type]
                archive.remember({project.contents[path].digest: partial(project.listing.text, path) for path in paths})
        cut = partial(_dictionary_pieces, dictionary.file)
        self._dictionary = Archive(graph.projects[0], "dictionary", [dictionary.file] if dictionary.text else [], cut)
        if dictionary.text:
            self._dictionary.remember({digest(dictionary.text): lambda: dictionary.text})

    def remember(self, project: Project, texts: Mapping[str, str]) -> None:
        """Keep what osmo has just written: a copy may be reworded by hand before the next run sees it."""
        self._schemas[project].remember({digest(text.encode()): partial(str, text) for text in texts.values()})

    def said_text(self, node: str, column: str | None, text: str, holder: str) -> bool:
        """Whether a column, or with None any of the node's, once had the description that `holder` has."""
        meaning, clues = self._wording.meaning(text, holder), _clues(text)
        for piece in self._pieces(node, column):
            if all(clue in piece for clue in clues):
                if (then := _column(piece).description) and self._wording.meaning(then, node) == meaning:
                    return True
            elif "doc(" in piece and "doc(" not in text and self._block_said(node, piece, meaning):
                return True
        return False

    def said_tag(self, node: str, column: str | None, tag: str) -> bool:
        return any(tag in then.tags for then in self._mentioning(node, column, tag))

    def said_meta(self, node: str, column: str | None, key: Any, value: object) -> bool:
        return any(key in then.meta and then.meta[key] == value for then in self._mentioning(node, column, str(key)))

    def _mentioning(self, node: str, column: str | None, text: str) -> Iterator[ListedColumn]:
        clues = _clues(text)
        return (_column(piece) for piece in self._pieces(node, column) if all(clue in piece for clue in clues))

    def _pieces(self, node: str, column: str | None) -> Iterator[str]:
        if node == DICTIONARY:
            return self._dictionary.pieces(DICTIONARY, column)
        return self._schemas[self._graph.homes[node]].pieces(".".join(self._graph.nodes[node].entry_names[1:]), column)

    def _block_said(self, node: str, piece: str, meaning: str) -> bool:
        """Whether the text is a doc block's, as it was written out for a reader that could not call it."""
        if node == DICTIONARY:
            return False
        archive = self._blocks[self._graph.homes[node]]
        for _, name in DOC_CALL.findall(piece.replace("\\", "")):
            for block in archive.pieces(_BLOCKS, name):
                if block and " ".join(unescaped(block).split()) in meaning:
                    then = DOC_CALL.sub(lambda call: block if call[2] == name else call[0], _column(piece).description)  # noqa: B023
                    if self._wording.meaning(then, node) == meaning:
                        return True
        return False


def _archive(project: Project, name: str, endings: tuple[str, ...], cut: Any) -> Archive:
    paths = [path for path in project.folder.resource_paths if not path.startswith(("..", "/"))]
    patterns = [f":(glob){path}/**/*.{ending}" for path in paths for ending in endings] if project.folder.config else []
    return Archive(project, name, patterns, cut)


@lru_cache(maxsize=4096)
def _clues(text: str) -> list[str]:
    """Words that any YAML for this text must hold as they are, the most telling first."""
    return sorted(set(_PLAIN_WORD.findall(text)), key=len, reverse=True)


@lru_cache(maxsize=4096)
def _column(piece: str) -> ListedColumn:
    return read_column(read_piece(piece))


def _block_pieces(text: str, seen: set[int]) -> Iterator[Piece]:
    return ((_BLOCKS, name.lower(), block) for name, block in blocks_in(text).items())


def _dictionary_pieces(file: str, text: str, seen: set[int]) -> Iterator[Piece]:
    try:
        rows = read_rows(text, file)
    except OsmoError:
        return
    for row in rows:
        yield DICTIONARY, row.key.lower(), piece_of({"description": escaped(row.description), "tags": list(row.tags)})
