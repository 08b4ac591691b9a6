"""Edit the places that spell out a model's name: `ref` calls, YAML keys, selectors and meta."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from osmo.project.config import PROJECT_FILE, mapping
from osmo.project.manifest import Node
from osmo.project.project import Project
from osmo.references.jinja_text import split
from osmo.references.mention import strings_at
from osmo.references.model_calls import NodeFinder, calls_in
from osmo.references.owners import Place, place_in
from osmo.rename.files import Edits, FileEdits
from osmo.settings.layers import SETTINGS_FILES
from osmo.yaml_edit.document import Document, Splice
from osmo.yaml_edit.edits import Location
from osmo.yaml_edit.reading import load

_SELECTORS = "selectors.yml"
_SELECTOR = (
    r"(?:^|[\s,])[\d+@]*(?:(?:fqn|path|file):)?(?:[\w.-]+/)*(?:\w+\.)*"
    r"(OLD)(?=(?:\.v\w+|\.sql|\.py)?(?:\+\d*)?(?:[\s,]|$))"
)
# The values of these keys name a model, alone or as part of a dotted name.
_NAMING_KEY = re.compile(r"origin|.*progenitor|join|from|to|parent|child")


class ModelNames:
    def __init__(self, finder: NodeFinder, versions: Sequence[Node], new: str, edits: Edits) -> None:
        self._finder, self._versions, self._new, self._edits = finder, versions, new, edits
        self._model, self._old = versions[0], versions[0].name

    def ref_splices(self, project: Project, package: str, code: str, *, is_jinja: bool = True) -> list[Splice]:
        """Outside Jinja's tags, a `ref` is only text."""
        spans = [(tag.start, tag.end) for tag in split(code)[1]] if is_jinja else [(0, len(code))]
        calls = (call for span in spans for call in calls_in(code, *span) if call.name == self._old)
        # A package's own model of that name is what its authors meant.
        is_shadowed = package != self._model.package and f"model.{package}.{self._old}" in project.manifest.nodes
        return [
            Splice(call.start, call.start + len(self._old), self._new)
            for call in calls
            if self._finder.find(project, call) in self._versions and (call.package or not is_shadowed)
        ]

    def edit_files(self, project: Project) -> None:
        for path in project.listing.having("model", "code"):
            if self._old in (text := project.listing.text(path)):
                package, is_jinja = project.listing.files[path].package, not path.endswith(".py")
                for splice in self.ref_splices(project, package, text, is_jinja=is_jinja):
                    place = place_in(project, path, 1 + text.count("\n", 0, splice.start))
                    self._edits.of(project, path, place).splices.add(splice)
        for path in (*project.schemas.data, PROJECT_FILE, "vars.yml", _SELECTORS, *SETTINGS_FILES):
            if project.listing.tree.stamp(path) and self._old in (text := project.listing.text(path)):
                self._edit_yaml(project, path, project.schemas.data.get(path) or load(text, path))

    def _edit_yaml(self, project: Project, path: str, data: Any) -> None:
        package = project.listing.package_of(path)
        is_own = self._model.id in project.manifest.nodes
        for at, text in strings_at(data, ()):
            if self._old not in text or at[-1] == "description":
                continue
            splices = self.ref_splices(project, package, text, is_jinja=False)
            patterns = self._patterns(path, data, at) if is_own else ()
            found = (
                one for pattern in patterns for one in re.finditer(pattern.replace("OLD", re.escape(self._old)), text)
            )
            if splices := [*splices, *(Splice(*one.span(1), self._new) for one in found)]:
                self._file(project, path, at).splice_value(at, text, splices)
        for section in ("models", "unit_tests") if path == PROJECT_FILE and is_own else ():
            self._edit_config_key(project, (section, *self._model.fqn[: -1 if self._model.version else None]))

    def _patterns(self, path: str, data: Any, at: Location) -> Iterator[str]:
        """Yield the patterns whose first group is the model's name in the string at this location."""
        if path == _SELECTORS:
            holder = _at(data, at[:-1])
            method = holder.get("method", at[-1]) if isinstance(holder, dict) else "fqn"
            if at[-1] != "method" and method in ("fqn", "path", "file", "definition"):
                yield _SELECTOR
        elif len(at) == 3 and (at[0], at[2]) in (("models", "name"), ("unit_tests", "model")):
            yield r"^(OLD)$"
        elif {"meta", "+meta", "links"}.intersection(at):
            yield r"\$\{(OLD)\."
            if _NAMING_KEY.fullmatch(str(at[-1])):
                yield rf"^(?:model\.)?(?:{self._model.package}\.)?(OLD)(?:\.|$)"

    def _edit_config_key(self, project: Project, at: Location) -> None:
        if at[-1] not in mapping(_at(project.config.data, at[:-1])):
            return
        others = (
            node for node in project.manifest.nodes.values() if node.kind == "model" and node not in self._versions
        )
        if any(node.fqn[: len(at) - 1] == at[1:] for node in others):
            message = f"the key {self._old} also applies to the models in the folder of that name"
            self._edits.refuse(self._place(project, PROJECT_FILE, at), message)
        else:
            self._file(project, PROJECT_FILE, at).keys[at] = self._new

    def _file(self, project: Project, path: str, at: Location) -> FileEdits:
        return self._edits.of(project, path, self._place(project, path, at))

    def _place(self, project: Project, path: str, at: Location) -> Place:
        is_listed = path in project.listing.files
        document = project.document(path) if is_listed else Document(project.listing.text(path), path)
        return place_in(project, path, document.line(at))


def _at(data: Any, at: Location) -> Any:
    for key in at:
        data = data[key] if isinstance(data, list) else mapping(data).get(key)
    return data
