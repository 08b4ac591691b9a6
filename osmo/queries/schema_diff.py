"""The YAML against the real columns."""

from collections.abc import Collection, Iterator
from typing import Literal

from msgspec import Struct

from osmo.inheritance.resolver import Resolver
from osmo.inheritance.values import Knowledge, ResolvedColumn
from osmo.project.data_types import is_same_type, is_widening

Severity = Literal["safe", "moderate", "breaking"]
# By whether the new type is wider; None is a type of another kind.
_RETYPED: dict[bool | None, Severity] = {True: "safe", False: "moderate", None: "breaking"}


class Difference(Struct, frozen=True):
    node: str
    model: str
    column: str
    change: Literal["added", "removed", "renamed", "retyped"]
    severity: Severity
    # The YAML's name or type, and the real one.
    old: str = ""
    new: str = ""

    @property
    def sentence(self) -> str:
        return {
            "added": "is not in the YAML",
            "removed": "is in the YAML, but gone",
            "renamed": f"is still {self.old} in the YAML",
            "retyped": f"is {self.new}, but {self.old} in the YAML",
        }[self.change]


def differences(
    resolver: Resolver, knowledge: Knowledge, nodes: Collection[str], rename_cutoff: int | None
) -> list[Difference]:
    """With no `rename_cutoff`, a rename shows as one column removed and one added."""
    graph = resolver.graph
    return [
        difference
        for node in sorted(nodes, key=graph.label)
        if not graph.nodes[node].ephemeral or resolver.lineage.listed[node]
        for column in knowledge[node].values()
        if not column.settings.ignores(column.name) and "{" not in column.name
        for difference in _of_column(resolver, column, rename_cutoff)
    ]


def _of_column(resolver: Resolver, column: ResolvedColumn, rename_cutoff: int | None) -> Iterator[Difference]:
    from rapidfuzz import fuzz

    graph, lineage, listed = resolver.graph, resolver.lineage, column.listed
    node, table = graph.nodes[column.node], lineage.table(graph, column.node)
    place = column.node, node.label
    # What a contract promises, any difference breaks.
    least: Severity | None = "breaking" if node.contracted else None
    if not listed:
        if column.name not in lineage.fields.get(column.node, ()) or (table and column.name in table.types):
            yield Difference(*place, column.name, "added", least or "safe")
        return
    old = str(listed.data["name"])
    if not column.traced:
        if resolver.is_gone(column):
            yield Difference(*place, old, "removed", least or "moderate")
        return
    if (
        listed.is_renamed
        and rename_cutoff is not None
        and fuzz.token_sort_ratio(old.lower().replace("_", " "), column.name.lower().replace("_", " ")) >= rename_cutoff
    ):
        yield Difference(*place, column.name, "renamed", "safe", old, column.name)
    elif listed.is_renamed:
        yield Difference(*place, old, "removed", "moderate")
        yield Difference(*place, column.name, "added", "safe")
    written, actual = str(listed.data.get("data_type") or ""), table.type_of(column.name) if table else ""
    adapter = graph.project_of[column.node].manifest.adapter
    if written and actual and "{" not in written and not is_same_type(written, actual, adapter):
        severity = _RETYPED[is_widening(written, actual, adapter)]
        yield Difference(*place, column.name, "retyped", least or severity, written, actual)
