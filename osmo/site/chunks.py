"""Split the site's data into compressed chunks that the browser loads on demand."""

import base64
import hashlib
import zlib
from collections import Counter

import msgspec
from msgspec import Struct

from osmo.site.contents import Contents
from osmo.site.indexes import search_index
from osmo.site.shapes import NodePage, Page

_PAGES_PER_CHUNK = 64
# The browser shortens a summary further, once it has taken out the Markdown.
_SUMMARY_LENGTH = 400


class Chunk(Struct, frozen=True):
    """A piece of the site's data. Its name includes a hash of its content, so a cache never mixes two builds."""

    name: str
    # The JSON, compressed and in base64.
    packed: str

    @classmethod
    def of(cls, stem: str, value: object) -> "Chunk":
        # A higher level takes twice as long, and saves only a few percent.
        packed = base64.b64encode(zlib.compress(msgspec.json.encode(value), 4))
        return cls(f"{stem}.{hashlib.sha256(packed).hexdigest()[:12]}", packed.decode())

    @property
    def path(self) -> str:
        return f"data/{self.name}.js"

    def script(self) -> bytes:
        """Wrap the data in a script, because a page on file:// may run a script but may not fetch a file."""
        return f'(self.osmoChunks??={{}})["{self.name}"]="{self.packed}"\n'.encode()


def split_into_chunks(contents: Contents) -> list[Chunk]:
    """Return all the chunks. The first is the index, which names the others."""
    node_pages = list(contents.node_pages.values())
    numbers = {node: number for number, node in enumerate(contents.node_pages)}
    parts: dict[str, object] = {
        "search": search_index(node_pages),
        "selection": contents.selectable,
        "erd": contents.diagram,
        "run": contents.run.items,
        "sensitive": contents.sensitive,
    }
    for number, start in enumerate(range(0, len(node_pages), _PAGES_PER_CHUNK)):
        batch = node_pages[start : start + _PAGES_PER_CHUNK]
        parts[f"pages-{number}"] = [node_page.page for node_page in batch]
        if contents.sql:
            parts[f"code-{number}"] = [node_page.code for node_page in batch]
    chunks = {stem: Chunk.of(stem, value) for stem, value in parts.items()}
    chunks["health"] = Chunk.of("health", contents.health().rules)
    index = {
        "title": contents.title,
        "projects": contents.sections,
        "sql": contents.sql,
        "rows": [_row(node_page, numbers) for node_page in node_pages],
        "inferred": sorted((numbers[p], numbers[c], why) for (p, c), why in contents.graph.undeclared.items()),
        "untraced": [(numbers[a.page.id], a.page.problem) for a in node_pages if a.page.problem],
        "figures": contents.health().figures,
        "sensitiveTags": contents.sensitive_tags,
        "sensitivePlaces": len({(one.node, one.column) for holders in contents.sensitive.values() for one in holders}),
        "runs": contents.run.summaries,
        "results": dict(sorted(Counter(item.group for item in contents.run.items).items())),
        "chunkSize": _PAGES_PER_CHUNK,
        "chunks": {stem: chunk.name for stem, chunk in chunks.items()},
    }
    return [Chunk.of("index", index), *chunks.values()]


def _summary(page: Page) -> str:
    line = " ".join(page.text.lstrip("# ").partition("\n\n")[0].split())
    return line if len(line) <= _SUMMARY_LENGTH else f"{line[: _SUMMARY_LENGTH - 1]}…"


def _row(node_page: NodePage, numbers: dict[str, int]) -> tuple[object, ...]:
    entry, page = node_page.entry, node_page.page
    return (
        entry.id,
        entry.kind,
        entry.label,
        entry.project,
        entry.package,
        entry.path,
        [numbers[parent] for parent in entry.parents],
        entry.tags,
        entry.database,
        entry.schema,
        entry.community,
        entry.materialized,
        _summary(page),
        len(page.columns),
        entry.coverage,
        len(page.tests),
        entry.status,
        entry.outcome,
    )
