from collections.abc import Collection, Iterator
from typing import Literal

from msgspec import Struct

from osmo.inheritance.resolver import Inheritance
from osmo.inheritance.values import ResolvedColumn
from osmo.project.data_types import is_same_type, is_widening
from osmo.project.spelling import name_key

Severity = Literal["safe", "moderate", "breaking"]
# Keyed by whether the new type is wider. None means that it is a different kind of type.
_RETYPED: dict[bool | None, Severity] = {True: "safe", False: "moderate", None: "breaking"}


class SchemaDifference(Struct, frozen=True):
    node: str
    model: str
    column: str
    change: Literal["added", "removed", "renamed", "retyped"]
    severity: Severity
    # The name or type in the YAML, and the real one.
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


def schema_differences(
    inheritance: Inheritance, nodes: Collection[str], rename_cutoff: float | None
) -> list[SchemaDifference]:
    """With no `rename_cutoff`, a rename shows as one column removed and one added."""
    graph = inheritance.graph
    return [
        difference
        for node in sorted(nodes, key=graph.label)
        for column in inheritance.status.managed(node)
        for difference in _of_column(inheritance, column, rename_cutoff)
    ]


def _of_column(
    inheritance: Inheritance, column: ResolvedColumn, rename_cutoff: float | None
) -> Iterator[SchemaDifference]:
    from rapidfuzz import fuzz

    graph, listed, status = inheritance.graph, column.listed, inheritance.status.of(column)
    place = column.node, graph.label(column.node)
    # Under an enforced contract, every difference is breaking.
    least: Severity | None = "breaking" if graph.nodes[column.node].contracted else None
    if not listed:
        yield SchemaDifference(*place, column.name, "added", least or "safe")
        return
    old = str(listed.data["name"])
    if status in ("gone", "unknown"):
        yield from [SchemaDifference(*place, old, "removed", least or "moderate")] if status == "gone" else []
        return
    if (
        listed.is_renamed
        and rename_cutoff is not None
        and fuzz.token_sort_ratio(old.lower().replace("_", " "), name_key(column.name).replace("_", " "))
        >= rename_cutoff
    ):
        yield SchemaDifference(*place, column.name, "renamed", "safe", old, column.name)
    elif listed.is_renamed:
        yield SchemaDifference(*place, old, "removed", "moderate")
        yield SchemaDifference(*place, column.name, "added", "safe")
    written, actual = listed.data_type, inheritance.lineage.data_type(column.node, column.name)
    adapter = graph.project_of[column.node].manifest.adapter
    if written and actual and "{" not in written and not is_same_type(written, actual, adapter):
        severity = _RETYPED[is_widening(written, actual, adapter)]
        yield SchemaDifference(*place, column.name, "retyped", least or severity, written, actual)
