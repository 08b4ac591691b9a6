"""Decide which of a query's declarations follow a column that gets a new name, and what that changes in the SQL."""

from collections.abc import Collection, Iterator
from typing import Literal, NamedTuple

from osmo.lineage.names import THIS, Declaration, Names, Using

Action = Literal[
    "rename",
    "alias",  # `old` becomes `old as new`.
    "keep name",  # `old` becomes `new as old`.
    "drop alias",  # `old as new` becomes `new`.
    "drop old alias",  # `new as old` becomes `new`.
    "star alias",
    "star keep name",
    "join on",
    "qualify",
]


class Change(NamedTuple):
    action: Action
    # For "qualify", the qualifier.
    text: str = ""
    # For "join on", the join and whether it is the left side that is renamed.
    using: Using | None = None
    is_left: bool = False


class Following:
    def __init__(self, names: Names, parents: Collection[str], editable: Collection[int]) -> None:
        """`parents` are the nodes whose column is renamed. `editable` are the places that are in the source text."""
        self._names, self._declarations, self._parents, self._editable = names, names.declarations, parents, editable
        self._forced: dict[str, bool] = {}
        self._renamed: set[str] = set()
        self._propagate()

    def is_renamed(self, *columns: str) -> bool:
        return not self._renamed.isdisjoint(columns)

    def _is_from_macro(self, column: str) -> bool:
        """Return whether a column is named by text that is not in the source, here or before any stars."""
        named = next((one for one in self._chain(column) if one.kind in ("alias", "bare")), None)
        return bool(named and named.place not in self._editable)

    def force(self, column: str, is_renamed: bool, *, at_origin: bool = False) -> None:
        """Give a column its new name, or keep its old one, at the last part of the query that names it.

        With `at_origin`, prefer an earlier alias that makes the name up.
        """
        declared = self._declarations.get(column)
        if not declared or self.is_renamed(column) == is_renamed or column in self._forced:
            return
        first = "".join(declared.inputs[:1])
        if declared.kind == "union by name":
            for branch in declared.inputs:
                self.force(branch, is_renamed, at_origin=at_origin)
        elif declared.kind == "union" or (declared.kind == "star" and self._is_named(first)):
            self.force(first, is_renamed, at_origin=at_origin)
        elif declared.kind == "bare" and at_origin and self._is_made_up(first):
            self.force(first, is_renamed, at_origin=True)
        elif declared.kind == "bare" and declared.place not in self._editable and self._is_named(first):
            self.force(first, is_renamed)
        else:
            self._forced[column] = is_renamed
            self._propagate()

    def align_unions(self, *, may_spread: bool) -> None:
        """With `may_spread`, a union takes the new name from any branch, and not only from its first."""
        for key, union in self._declarations.items():
            if not union.kind.startswith("union") or not union.inputs:
                continue
            is_by_name, first = union.kind == "union by name", union.inputs[0]
            may_take = self._is_from_macro(first) or (may_spread and (is_by_name or self._is_named(first)))
            if may_take and self.is_renamed(*union.inputs):
                self.force(first, True)
            for branch in union.inputs[1:]:
                # A later branch's alias means nothing to SQL, but a reader expects it to be the column's name.
                if is_by_name or (branch in self._declarations and self._declarations[branch].kind == "alias"):
                    self.force(branch, self.is_renamed(key))

    def united_by_macro(self) -> Iterator[str]:
        """Yield the parents' columns in each renamed union whose columns are all named by a macro."""
        for key, union in self._declarations.items():
            if union.kind == "union" and self.is_renamed(key) and all(map(self._is_from_macro, union.inputs)):
                read = (column for branch in union.inputs for column in self._declarations[branch].inputs)
                yield from (column for column in read if column not in self._declarations)

    def changes(self, new: str) -> dict[int, Change]:
        changes = {
            read.place: Change("drop alias" if new and read.alias.lower() == new.lower() else "rename")
            for read in self._names.reads
            if self.is_renamed(*read.columns)
        }
        for key, declared in self._declarations.items():
            if action := self._action(declared, self.is_renamed(key), new):
                changes[declared.place] = Change(action)
        for using in self._names.usings:
            changes.update(self._join_changes(using))
        return changes

    def _action(self, declared: Declaration, is_renamed: bool, new: str) -> Action | None:
        if declared.kind == "alias" and is_renamed:
            return "drop old alias" if new and declared.aliased.lower() == new.lower() else "rename"
        if declared.kind not in ("bare", "star") or is_renamed == self.is_renamed(*declared.inputs):
            return None
        if declared.kind == "star":
            return "star alias" if is_renamed else "star keep name"
        return "alias" if is_renamed else "keep name"

    def _join_changes(self, using: Using) -> Iterator[tuple[int, Change]]:
        is_left, is_right = self.is_renamed(*using.left), self.is_renamed(*using.right)
        if is_left and is_right:
            yield using.place, Change("rename")
        elif is_left or is_right:
            yield using.place, Change("join on", using=using, is_left=is_left)
            yield from ((place, Change("qualify", qualifier)) for place, qualifier in using.unqualified)

    def _propagate(self) -> None:
        self._renamed = {*self._parents, *(key for key, is_renamed in self._forced.items() if is_renamed)}
        free = [item for item in self._declarations.items() if item[0] not in self._forced and not item[1].is_field]
        # Only a recursive CTE needs a second round.
        count = -1
        while count < len(self._renamed):
            count = len(self._renamed)
            for key, declared in free:
                if self._follows(declared):
                    self._renamed.add(key)

    def _follows(self, declared: Declaration) -> bool:
        if declared.kind == "alias":
            # `coalesce(a.tax, b.tax) as tax` is as much the other table's column.
            return self.is_renamed(*declared.inputs) and self._renamed.issuperset(set(declared.inputs) - {THIS})
        return self.is_renamed(*declared.inputs[: 1 if declared.kind.startswith("union") else None])

    def _is_named(self, column: str) -> bool:
        """Return whether the source text spells the name out, here or before any stars."""
        return any(one.kind in ("alias", "bare") and one.place in self._editable for one in self._chain(column))

    def _is_made_up(self, column: str) -> bool:
        return any(one.kind == "alias" and one.place in self._editable for one in self._chain(column))

    def _chain(self, column: str) -> Iterator[Declaration]:
        """Yield the declarations through which a column has its name, the last one first."""
        seen = set()
        while (declared := self._declarations.get(column)) and column not in seen:
            yield declared
            seen.add(column)
            column = "" if declared.kind == "alias" else "".join(declared.inputs[:1])
