"""The YAML against the real columns."""

from collections.abc import Collection, Iterator
from typing import Literal

from msgspec import Struct

from osmo.knowledge.resolver import Resolver
from osmo.knowledge.values import Knowledge, Known
from osmo.plan.datatypes import is_same_type, is_widening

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
        for known in knowledge[node].values()
        if not known.settings.ignores(known.name) and "{" not in known.name
        for difference in _of_column(resolver, known, rename_cutoff)
    ]


def _of_column(resolver: Resolver, known: Known, rename_cutoff: int | None) -> Iterator[Difference]:
    from rapidfuzz import fuzz

    graph, lineage, listed = resolver.graph, resolver.lineage, known.listed
    node, table = graph.nodes[known.node], lineage.table(graph, known.node)
    place = known.node, node.label
    # What a contract promises, any difference breaks.
    least: Severity | None = "breaking" if node.contracted else None
    if not listed:
        if known.name not in lineage.fields.get(known.node, ()) or (table and known.name in table.types):
            yield Difference(*place, known.name, "added", least or "safe")
        return
    old = str(listed.data["name"])
    if not known.traced:
        if resolver.is_gone(known):
            yield Difference(*place, old, "removed", least or "moderate")
        return
    if (
        listed.is_renamed
        and rename_cutoff is not None
        and fuzz.token_sort_ratio(old.lower().replace("_", " "), known.name.lower().replace("_", " ")) >= rename_cutoff
    ):
        yield Difference(*place, known.name, "renamed", "safe", old, known.name)
    elif listed.is_renamed:
        yield Difference(*place, old, "removed", "moderate")
        yield Difference(*place, known.name, "added", "safe")
    written, actual = str(listed.data.get("data_type") or ""), table.type_of(known.name) if table else ""
    adapter = graph.homes[known.node].manifest.adapter
    if written and actual and "{" not in written and not is_same_type(written, actual, adapter):
        severity = _RETYPED[is_widening(written, actual, adapter)]
        yield Difference(*place, known.name, "retyped", least or severity, written, actual)
