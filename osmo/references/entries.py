"""Find the columns that a node's entry names: its own, and those of the nodes that it refers to."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import reduce
from operator import getitem
from typing import Any

from osmo.errors import OsmoError
from osmo.graph.selection import find_subject
from osmo.lineage.lineage import Lineage
from osmo.project.config import mapping
from osmo.project.manifest import Node
from osmo.project.schemas import items
from osmo.project.yaml_columns import YamlColumn, version_of
from osmo.references.data_tests import DataTest, column_arguments, tests_of
from osmo.references.mention import Form, Mention, strings_at
from osmo.references.model_calls import Call, NodeFinder
from osmo.references.owners import Owner, Place, place_in
from osmo.references.semantic import part_strings
from osmo.yaml_edit.edits import Location

# The groups are the model, which may be missing, and the column. `${TABLE}.column` has neither braces nor a model.
LIGHTDASH = re.compile(r"""\$\{(?:(\w+)\.)?(?!TABLE\})(\w+)\}|\$\{TABLE\}\.["`]?(\w+)""")


class EntryReader:
    def __init__(self, lineage: Lineage, finder: NodeFinder, node: Node) -> None:
        self._lineage, self._finder, self._node = lineage, finder, node
        self._project = lineage.graph.project_of[node.id]
        self._entry = entry = self._project.entry(node)
        self._holders = list(filter(None, ((entry.at, entry.data), version_of(entry, node)))) if entry else []
        listed = (one for column in lineage.listed.get(node.id, ()) for one in (column, column.shared) if one)
        self._columns = [one for column in listed for one in (*column.duplicates, column) if one.at]

    def tests(self) -> Iterator[tuple[DataTest, Owner, YamlColumn | None]]:
        holders = [(at, data, None) for at, data in self._holders]
        for at, data, column in (*holders, *((column.at, column.data, column) for column in self._columns)):
            for test in tests_of(data, at):
                name = column.written_name if column else ""
                label = ".".join(filter(None, (self._node.label, name)))
                yield test, Owner("test", f"{test.short_name} on {label}", self._node.id, test.short_name, name), column

    def place(self, at: Location) -> Place:
        assert self._entry
        return place_in(self._project, self._entry.file, self._project.document(self._entry.file).line(at))

    def mentions(self) -> Iterator[Mention]:
        for column in self._columns:
            yield self._mention((*column.at, "name"), str(column.data["name"]), "entry", "its entry", is_required=False)
            yield from self._constraints(column.data, column.at)
            yield from self._meta(column.data, column.at)
        for at, data in self._holders:
            yield from self._constraints(data, at)
            yield from self._meta(data, at)
            yield from self._semantic(data, at)
            for index, rule in (item for item in items(data, "columns") if "name" not in item[1]):
                for place, text in strings_at(rule, (*at, "columns", index)):
                    yield self._mention(place, text, "name", "include", is_required=False)
        yield from self._freshness()
        for test, owner, tested in self.tests():
            yield from self._test(test, owner, tested)

    def _mention(self, at: Location, text: str, form: Form, key: str, node: Node | None = None, **more: Any) -> Mention:
        assert self._entry
        owner = more.pop("owner", Owner.of(self._node))
        return Mention((node or self._node).id, text, form, key, owner, self._project, self._entry.file, at, **more)

    def _test(self, test: DataTest, owner: Owner, column: YamlColumn | None) -> Iterator[Mention]:
        if column:
            yield self._mention((*column.at, "name"), str(column.data["name"]), "entry", "", owner=owner)
        other = self._finder.first_in(self._project, test.other_node)
        for key, at, text, is_other in column_arguments(test):
            if other or not is_other:
                is_required = key != "exclude_columns"
                node = other if is_other else None
                yield self._mention(at, text, "expression", key, node, owner=owner, is_required=is_required)

    def _constraints(self, holder: dict[str, Any], start: Location) -> Iterator[Mention]:
        is_required = self._node.contracted
        for index, constraint in items(holder, "constraints"):
            at, other = (*start, "constraints", index), self._finder.first_in(self._project, constraint.get("to"))
            own = ["columns", *["expression"] * (constraint.get("type") == "check")]
            for key, node in (*((key, self._node) for key in own), ("to_columns", other)):
                for place, text in strings_at(constraint.get(key), (*at, key)) if node else ():
                    yield self._mention(place, text, "expression", "constraints", node, is_required=is_required)

    def _freshness(self) -> Iterator[Mention]:
        """A table's own setting takes the place of its source's."""
        if not self._entry or not self._node.source:
            return
        tops = [self._entry.at, self._entry.at[:2]]
        holders = [(top, reduce(getitem, top, self._project.schemas.data[self._entry.file])) for top in tops]
        holders = [pair for at, one in holders for pair in (((*at, "config"), mapping(one.get("config"))), (at, one))]
        for key in ("loaded_at_field", "freshness"):
            at, holder = next((pair for pair in holders if key in pair[1]), holders[0])
            for place, text in strings_at(holder.get(key), (*at, key)):
                if place[-1] in ("loaded_at_field", "filter"):
                    yield self._mention(place, text, "expression", key, is_required=self._node.has_freshness)

    def _semantic(self, data: dict[str, Any], at: Location) -> Iterator[Mention]:
        derived = mapping(data.get("derived_semantics")), (*at, "derived_semantics")
        for place, text, form, name in (*part_strings(*derived), *part_strings(data, at, ("metrics",))):
            yield self._mention(place, text, form, name)
        for place, text in strings_at(data.get("time_spine"), (*at, "time_spine")):
            if place[-1] in ("standard_granularity_column", "column_name"):
                yield self._mention(place, text, "name", "time_spine")

    def _meta(self, holder: dict[str, Any], start: Location) -> Iterator[Mention]:
        if "meta" not in holder and "config" not in holder:
            return
        metas = ((*start, "meta"), holder), ((*start, "config", "meta"), mapping(holder.get("config")))
        for at, text in (found for top, one in metas for found in strings_at(one.get("meta"), top)):
            if at[-2:] == ("osmo", "origin"):
                with suppress(OsmoError):
                    origin = find_subject(self._lineage.graph, text)[0]
                    yield self._mention(at, text, "origin", "origin", origin, is_required=False)
            for model in dict.fromkeys(found[1] or "" for found in LIGHTDASH.finditer(text)):
                is_own = model in ("", self._node.name)
                if node := self._node if is_own else self._finder.find(self._project, Call("", "", model, "", 0)):
                    yield self._mention(at, text, "lightdash", "meta", node, is_required=str(at[-1]).startswith("sql"))
