"""Doc blocks, read from the Markdown files so that editing one never starts dbt."""

import re
from functools import cached_property

from osmo.project.listing import Listing
from osmo.project.manifest import Manifest

_BLOCK = re.compile(r"\{%[-+]?\s*docs\s+(\w+)\s*[-+]?%\}(.*?)\{%[-+]?\s*enddocs\s*[-+]?%\}", re.DOTALL)
DOC_CALL = re.compile(r"""\{\{-?\s*doc\s*\(\s*(?:['"]+(\w+)['"]+\s*,\s*)?['"]+(\w+)['"]+\s*\)\s*-?\}\}""")
_OPENER = re.compile(r"\{(?=[{%#])")
_LITERAL = re.compile(r"\{%-?\s*raw\s*-?%\}(.*?)\{%-?\s*endraw\s*-?%\}|\{#.*?#\}|\{\{ '(\{)' \}\}", re.DOTALL)


def blocks_in(markdown: str) -> dict[str, str]:
    return {name: text.strip().replace("\r\n", "\n") for name, text in _BLOCK.findall(markdown)}


def escaped(text: str) -> str:
    """Return Jinja that renders to exactly this text."""
    if not _OPENER.search(text):
        return text
    return _OPENER.sub("{{ '{' }}", text) if "endraw" in text else f"{{% raw %}}{text}{{% endraw %}}"


def unescaped(text: str) -> str:
    return _LITERAL.sub(lambda literal: literal[1] or literal[2] or "", text)


def has_jinja(text: str) -> bool:
    """Return whether the text contains Jinja that must be rendered, as opposed to only unescaped."""
    return "{" in text and bool(_OPENER.search(_LITERAL.sub("", text)))


class DocBlocks:
    def __init__(self, listing: Listing, manifest: Manifest, *, package_first: bool) -> None:
        self._listing, self._manifest, self._package_first = listing, manifest, package_first

    @cached_property
    def _texts(self) -> dict[str, dict[str, str]]:
        texts: dict[str, dict[str, str]] = {}
        if any(node.package not in self._listing.packages for node in self._manifest.nodes.values()):
            for full_name, text in self._manifest.details().blocks.items():
                package, _, name = full_name.partition(".")
                if package not in self._listing.packages:
                    texts.setdefault(name, {})[package] = escaped(text)
        for path in self._listing.having("docs"):
            for name, text in blocks_in(self._listing.text(path)).items():
                texts.setdefault(name, {})[self._listing.files[path].package] = text
        return texts

    def names(self) -> set[str]:
        return set(self._texts)

    def own(self) -> dict[str, str]:
        """Return the root project's blocks."""
        root = self._manifest.project
        return {name: texts[root] for name, texts in self._texts.items() if root in texts}

    def text(self, name: str, reader: str, package: str | None = None) -> str | None:
        """Return the unrendered block that `doc()` resolves to for a node in the package `reader`."""
        return self._texts.get(name, {}).get(package or self._owner(name, reader))

    def place(self, name: str, reader: str, package: str | None = None) -> tuple[str, int] | None:
        """Return the file and line of the block that `doc()` resolves to."""
        return self._places.get((package or self._owner(name, reader), name))

    @cached_property
    def _places(self) -> dict[tuple[str, str], tuple[str, int]]:
        places: dict[tuple[str, str], tuple[str, int]] = {}
        for path in self._listing.having("docs"):
            text, line, start = self._listing.text(path), 1, 0
            for block in _BLOCK.finditer(text):
                line, start = line + text.count("\n", start, block.start()), block.start()
                places.setdefault((self._listing.files[path].package, block[1]), (path, line))
        return places

    def _owner(self, name: str, reader: str) -> str:
        found = self._texts.get(name, {})
        order = (reader, self._manifest.project) if self._package_first else (self._manifest.project, reader)
        return next((owner for owner in (*order, *found) if owner in found), "")

    def rendered(self, text: str, reader: str) -> str:
        """Resolve `doc()` calls and escapes, and leave other Jinja unchanged."""
        return unescaped(self.inlined(text, reader))

    def inlined(self, text: str, reader: str) -> str:
        def block(call: re.Match[str]) -> str:
            found = self.text(call[2], reader, call[1])
            return call[0] if found is None else found

        return DOC_CALL.sub(block, text)
