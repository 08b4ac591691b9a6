"""Turn each description that several columns share into one doc block, which they all call."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection

from osmo.inheritance.resolver import Inheritance
from osmo.inheritance.values import ResolvedColumn, Value, is_draft
from osmo.plan.result import FileChange
from osmo.project.doc_blocks import DOC_CALL, has_jinja
from osmo.project.project import Project

_FILE = "_docs.md"


class SharedTexts:
    def __init__(self, inheritance: Inheritance, project: Project, selected: Collection[str]) -> None:
        self._inheritance, self._project, self._selected = inheritance, project, selected
        # The call that each column's description becomes.
        self.calls: dict[ResolvedColumn, str] = {}
        self._new_blocks: dict[str, dict[str, str]] = defaultdict(dict)
        self._names = project.blocks.names()
        self._by_text = {text: name for name, text in reversed(project.blocks.own().items())}
        for origin, columns in self._groups().items():
            if call := self._call(origin, columns):
                self.calls |= dict.fromkeys(columns, call)

    def files(self, written: Collection[str | None]) -> list[FileChange]:
        """Return the changes to Markdown files that add the blocks which these descriptions call."""
        changes = []
        for path, blocks in sorted(self._new_blocks.items()):
            old = self._project.listing.text(path) if self._project.listing.tree.stamp(path) else None
            if added := "\n".join(block for call, block in blocks.items() if call in written):
                gap = "" if not old else "\n" if old.endswith("\n") else "\n\n"
                line_end = "\r\n" if "\r\n" in (old or "") else "\n"
                changes.append(FileChange(path, old, (old or "") + (gap + added).replace("\n", line_end)))
        return changes

    def _groups(self) -> dict[Value, list[ResolvedColumn]]:
        """Group the columns that hold a text as such, or are about to, by its origin."""
        inheritance, groups = self._inheritance, defaultdict(list)
        rendered = inheritance.wording.rendered
        for node in (node for node in inheritance.lineage.order if node in self._selected):
            for column in inheritance.status.managed(node):
                text = column.description
                if (
                    not text
                    or has_jinja(text.value)
                    or is_draft(text.value)
                    or not inheritance.status.can_write(column)
                ):
                    continue
                is_skipped = column.settings.skip_inherit_descriptions and text.parent
                # Two texts count as copies even if their lines break differently, but a block would change one.
                is_same = rendered(text.value, node).strip() == rendered(text.origin.value, text.origin.node).strip()
                if is_same and not is_skipped and not inheritance.copies.is_repeated(column):
                    groups[text.origin].append(column)
        return groups

    def _call(self, origin: Value, columns: list[ResolvedColumn]) -> str:
        if DOC_CALL.fullmatch(origin.value.strip()):
            calls = {self._inheritance.wording.adapted(origin, column.node) for column in columns}
            return str(origin.value).strip() if calls == {origin.value} else ""
        text, first = str(origin.value).strip(), columns[0]
        # A text whose origin cannot call the block would then stand in two places.
        is_own = (first.node, first.name) == (origin.node, origin.column)
        if not is_own or len(columns) < 2 or "enddocs" in text or "\r" in text:
            return ""
        if text not in self._by_text and (path := self._path(first)):
            name = self._by_text[text] = self._new_name(first)
            self._new_blocks[path][_call_of(name)] = f"{{% docs {name} %}}\n{text}\n{{% enddocs %}}\n"
        return _call_of(self._by_text[text]) if text in self._by_text else ""

    def _new_name(self, column: ResolvedColumn) -> str:
        model = self._inheritance.graph.label(column.node)
        wanted = re.sub(r"\W+", "_", f"{model}__{column.name}".lower(), flags=re.ASCII).lstrip("0123456789")
        name, number = wanted, 1
        while name in self._names:
            number += 1
            name = f"{wanted}_{number}"
        self._names.add(name)
        return name

    def _path(self, column: ResolvedColumn) -> str:
        """Return the file beside the column's entry or, if dbt reads no docs there, in the first of the docs paths."""
        project, node = self._project, self._inheritance.graph.nodes[column.node]
        entry = project.entry(node)
        folders = (posixpath.dirname(entry.file if entry else project.file(node)), *project.config.docs_paths)
        paths = (posixpath.normpath(posixpath.join(folder, _FILE)) for folder in folders)
        return next((one for one in paths if project.listing.role_of(one) == "docs" and project.is_writable(one)), "")


def _call_of(name: str) -> str:
    return f'{{{{ doc("{name}") }}}}'
