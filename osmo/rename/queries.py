"""Edit the queries that use a renamed column, and prove each edit."""

import json
from collections.abc import Sequence

from msgspec.structs import replace

from osmo.lineage.trace import ITSELF, Relation
from osmo.project.catalog import Columns
from osmo.project.manifest import RelationKey
from osmo.project.spelling import name_key, stored_name
from osmo.references.following import Action, Change
from osmo.references.index import References
from osmo.references.jinja_text import Word, word_pattern
from osmo.references.reading import IN_DATA, Reading
from osmo.references.renderings import Renderings
from osmo.references.uses import ColumnUses, macro_uses
from osmo.rename.files import Edits, spliced
from osmo.rename.proof import Outline, choices
from osmo.rename.sql_text import CannotEdit, Spelling, duckdb_spelling
from osmo.text import listing
from osmo.yaml_edit.document import Splice

_MOST_MACROS = 3


class QueryEditor:
    def __init__(self, references: References, uses: ColumnUses, new: str, edits: Edits) -> None:
        self._references, self._old, self._new, self._edits = references, uses.name, new, edits
        self._renamed = set(uses.nodes)
        self._tables = {references.graph.nodes[node].key for node in uses.nodes}
        # The columns of the nodes in which the new name has another position.
        self._reordered: dict[str, tuple[str, ...]] = {}

    def edit(self, reading: Reading) -> None:
        """Add a query's edits, or the reasons against them. Its parents must have been edited first."""
        query = reading.query
        problems = reading.problems
        if united := reading.united - reading.parents:
            others = listing(sorted(map(self._references.graph.label, united)), 3)
            problems = {f"unions it by name with {self._old} of {others}. Pass --unions to rename those too": 0}
        elif reading.gives_new and not reading.has_output and not problems:
            problems = {f"does not name the column {self._old} in its SQL": 0}
        if not problems and reading.is_relevant:
            problems = self._edit(reading)
        name = query.owner.name if query.owner.type == "model" else f"the {query.owner.type} {query.owner.name}"
        for message, offset in problems.items():
            self._edits.refuse(query.place(offset), f"{name} {message}")

    def _edit(self, reading: Reading) -> dict[str, int]:
        query, code = reading.query, reading.query.node.raw_code
        adapter = query.project.manifest.adapter
        kept = duckdb_spelling(self._references.lineage, query.node.id, self._old) if adapter == "duckdb" else ""
        spelling, splices = Spelling(self._old, self._new, adapter, kept), []
        for word, change in reading.changes.items():
            try:
                splices += spelling.splices(code, word, change)
            except CannotEdit as error:
                return {str(error): word.start}
        renamed = {*reading.parents, *[ITSELF] * bool(reading.gives_new)}
        before = Outline(reading.renderings.plain, reading.relations, (self._old, self._new), renamed)
        first = None
        actions: tuple[Action, ...] = ("rename", "alias", "keep name") if not query.lines else ("rename",)
        for words, action in [(some, one) for some in choices(reading.doubtful) for one in actions[: 3 if some else 1]]:
            chosen = [*splices, *(one for word in words for one in spelling.splices(code, word, Change(action)))]
            after = self._outline(reading, spliced(code, chosen))
            first = first or after
            if after and after.lineage == before.lineage and self._data(reading, after) == self._data(reading, before):
                self._keep(reading, chosen, before, after)
                return self._unproven(reading, words)
        return self._reason(reading, before, first)

    def _data(self, reading: Reading, outline: Outline) -> set[str]:
        """A generic test may name the column in the rows that it returns, and those are not kept as data."""
        pattern = word_pattern(self._old, self._new)
        return {pattern.sub("", text) for text in outline.strings} if reading.query.lines else outline.strings

    def _outline(self, reading: Reading, code: str) -> Outline | None:
        query = reading.query
        adapter = query.project.manifest.adapter

        def columns_of(key: RelationKey) -> Columns:
            columns = reading.columns_of(key)
            return [(self._name(name, adapter), kind) for name, kind in columns] if key in self._tables else columns

        renderer = self._references.lineage.compilers[query.project].renderer
        renderings = Renderings(renderer, replace(query.node, raw_code=code), columns_of)
        relations = [self._relation(relation, adapter) for relation in reading.relations]
        if renderings.complete < reading.renderings.complete:
            return None
        return Outline(renderings.plain, relations, (self._old, self._new))

    def _relation(self, relation: Relation, adapter: str) -> Relation:
        if relation.node not in self._renamed:
            return relation
        columns = tuple(self._name(name, adapter) for name in relation.columns)
        return replace(relation, columns=self._reordered.get(relation.node, columns))

    def _name(self, name: str, adapter: str) -> str:
        return stored_name(self._new, adapter) if name_key(name) == name_key(self._old) else name

    def _keep(self, reading: Reading, splices: Sequence[Splice], before: Outline, after: Outline) -> None:
        query, code = reading.query, reading.query.node.raw_code
        if reading.gives_new and after.models:
            old, new = ([column.name for column in one.models[0].columns] for one in (before, after))
            if [name_key(self._name(name, "")) for name in old] != list(map(name_key, new)):
                self._reordered[query.node.id] = tuple(new)
        for start, end, text in splices:
            file = self._edits.of(query.project, query.file, query.place(start))
            if query.lines:
                first = code.rfind("\n", 0, start) + 1
                # The line is the string as JSON, so the part before the word gives its offset in the string.
                value, shift = json.loads(code[first:].partition("\n")[0]), len(json.loads(f'{code[first:start]}"'))
                file.splice_value(
                    query.lines[code.count("\n", 0, start)], value, [Splice(shift, shift + end - start, text)]
                )
            elif query.start is None:
                self._edits.refuse(query.place(), f"the snapshot {query.owner.name} stores the column under its name")
            else:
                file.splices.add(Splice(query.start + start, query.start + end, text))

    def _unproven(self, reading: Reading, edited: Sequence[Word]) -> dict[str, int]:
        """A test may check a name while it renders, and so give the same SQL for a column that is gone."""
        left = [word for word in reading.doubtful if word not in edited and reading.query.lines]
        return {"has an argument that may name the column": left[0].start} if left else {}

    def _reason(self, reading: Reading, before: Outline, after: Outline | None) -> dict[str, int]:
        if reading.is_read_by_macro and (found := list(macro_uses(reading))[:_MOST_MACROS]):
            return {f"uses the column inside the macro {name}, at {place}": offset for name, offset, place in found}
        offset, new = reading.first_offset, name_key(self._new)
        if any(name_key(column.name) == new for trace in before.models for column in trace.columns):
            return {f"already has a column {self._new}": offset}
        if after and after.lineage == before.lineage:
            return {IN_DATA: offset}
        if reading.is_read_by_macro and not reading.parents:
            return {"gets the column from a macro. Rename it upstream, or select it by name": offset}
        if reading.is_read_by_macro and reading.passes_on:
            return {f"must keep the name {self._old}, but a macro lists its columns": offset}
        if reading.is_read_by_macro:
            return {"gets the column's name from Jinja, and would give other columns": offset}
        return {f"would not read the same columns with the name {self._new}": offset}
