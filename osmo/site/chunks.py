"""Split the site's data into compressed chunks that the browser loads on demand."""

import base64
import hashlib
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

import msgspec
from msgspec import Struct, structs

from osmo.site.contents import Contents
from osmo.site.shapes import NodePage, Page

_PAGES_PER_CHUNK = 64
_SUMMARY_LENGTH = 160
# A node's status is the first of these that any of its tests has.
_STATUSES = ("error", "fail", "warn", "pass")


class Chunk(Struct, frozen=True):
    """A piece of the site's data. Its name includes a hash of its content, so a cache never mixes two builds."""

    name: str
    json: bytes

    @classmethod
    def of(cls, stem: str, value: object) -> "Chunk":
        json = msgspec.json.encode(value)
        return cls(f"{stem}.{hashlib.sha256(json).hexdigest()[:12]}", json)

    @property
    def path(self) -> str:
        return f"data/{self.name}.js"

    def packed(self) -> str:
        return base64.b64encode(zlib.compress(self.json)).decode()

    def script(self) -> bytes:
        """Wrap the data in a script, because a page on file:// may run a script but may not fetch a file."""
        return f'(self.osmoChunks??={{}})["{self.name}"]="{self.packed()}"\n'.encode()


def split_into_chunks(contents: Contents) -> list[Chunk]:
    """Return all the chunks. The first is the index, which names the others."""
    node_pages = list(contents.node_pages.values())
    numbers = {node: number for number, node in enumerate(contents.node_pages)}
    flows = _flows(contents)
    parts: dict[str, object] = {
        "search": _search(node_pages),
        "erd": contents.diagram,
        "health": contents.health,
        "flows": flows,
    }
    for number, start in enumerate(range(0, len(node_pages), _PAGES_PER_CHUNK)):
        batch = node_pages[start : start + _PAGES_PER_CHUNK]
        parts[f"pages-{number}"] = [node_page.page for node_page in batch]
        if contents.sql:
            parts[f"code-{number}"] = [node_page.code for node_page in batch]
    chunks = {stem: Chunk.of(stem, value) for stem, value in parts.items()}
    index = {
        "title": contents.title,
        "projects": contents.sections,
        "sql": contents.sql,
        "rows": [_row(node_page, numbers) for node_page in node_pages],
        "inferred": sorted((numbers[p], numbers[c], why) for (p, c), why in contents.graph.undeclared.items()),
        "untraced": [(numbers[a.page.id], a.page.problem) for a in node_pages if a.page.problem],
        "coverage": {**structs.asdict(contents.coverage), "described": contents.described},
        "sensitiveTags": contents.sensitive_tags,
        "sensitiveColumns": len({(node, name) for columns in flows.values() for node, name, _ in columns}),
        "findings": sum(len(result.findings) for result in contents.health if result.severity != "advice"),
        "testResults": dict(sorted(Counter(test.status for test in contents.tests).items())),
        "chunkSize": _PAGES_PER_CHUNK,
        "chunks": {stem: chunk.name for stem, chunk in chunks.items()},
    }
    return [Chunk.of("index", index), *chunks.values()]


def _summary(page: Page) -> str:
    line = " ".join(page.text.lstrip("# ").partition("\n\n")[0].split())
    return line if len(line) <= _SUMMARY_LENGTH else f"{line[: _SUMMARY_LENGTH - 1]}…"


def _row(node_page: NodePage, numbers: dict[str, int]) -> tuple[object, ...]:
    entry, page = node_page.entry, node_page.page
    statuses = {test.status for test in page.tests}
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
        sum(bool(column.text) for column in page.columns),
        len(page.tests),
        next((status for status in _STATUSES if status in statuses), ""),
    )


def _search(node_pages: Iterable[NodePage]) -> dict[str, Any]:
    """Index each column name and description once. A description points to its origin, not to its copies."""
    names = defaultdict(list)
    texts: dict[str, tuple[int, str]] = {}
    for number, node_page in enumerate(node_pages):
        texts.setdefault(node_page.page.text, (number, ""))
        for column in node_page.page.columns:
            names[column.name].append(number)
            if column.text not in texts or (not column.origin and texts[column.text][1]):
                texts[column.text] = number, column.name
    return {"columns": list(names.items()), "texts": [(text, *place) for text, place in texts.items() if text]}


def _flows(contents: Contents) -> dict[str, list[tuple[str, str, bool]]]:
    """Map each sensitive tag to the columns that have it, as (node, column, whether the tag starts there)."""
    flows = defaultdict(list)
    for node, node_page in contents.node_pages.items():
        for column in node_page.page.columns:
            for tag, origin in column.tags.items():
                if tag.lower() in contents.sensitive_tags:
                    flows[tag.lower()].append((node, column.name, not origin))
    return flows
