"""The nodes and columns that rules check, and the lookups that several rules share."""

from collections.abc import Callable, Collection
from functools import cache, cached_property
from typing import Any, TypeVar, cast

from osmo.graph.groups import layer_of
from osmo.inheritance.resolver import Inheritance
from osmo.inheritance.status import Coverage
from osmo.inheritance.values import ResolvedColumn
from osmo.project.descriptions import written_description
from osmo.project.manifest import Consumer, Node
from osmo.project.project import Project
from osmo.project.redaction import Redactor
from osmo.project.yaml_columns import is_placeholder
from osmo.queries.lineage_graph import LineageGraph
from osmo.references.breaks import Break
from osmo.references.owners import place_in
from osmo.settings.declarations import Settings

T = TypeVar("T")


class Survey:
    def __init__(self, inheritance: Inheritance, selected: Collection[str] | None = None) -> None:
        self.inheritance, self.graph, self.lineage = inheritance, inheritance.graph, inheritance.lineage
        self.dag, self.redactor = LineageGraph(self.lineage), cache(Redactor)
        chosen = (self.graph.nodes[node] for node in inheritance.lineage.order if selected is None or node in selected)
        # The nodes of installed packages are not the user's to fix.
        self.nodes = [node for node in chosen if node.package == self.graph.project_of[node.id].name]
        self.selected: Collection[str] = self.lineage.order if selected is None else selected
        self._is_all = selected is None
        self._computed: dict[object, object] = {}

    @cached_property
    def columns(self) -> list[ResolvedColumn]:
        return [column for node in self.nodes for column in self.columns_of(node)]

    def columns_of(self, node: Node) -> list[ResolvedColumn]:
        return self.inheritance.status.existing(node.id)

    @cached_property
    def breaks(self) -> list[Break]:
        """Return what dbt would refuse in the selected nodes and in what reads them."""
        is_all = all(map(self.is_whole, projects(self)))
        found = self.dag.breaks if is_all else self.dag.broken.find(self.selected)
        # A test is the user's to fix if it is in their files, whichever node it reads.
        packages = [
            place_in(one, prefix).file
            for one in self.graph.projects
            for prefix in one.listing.prefixes.values()
            if prefix
        ]
        return [one for one in found if not one.file.startswith(tuple(f"{folder}/" for folder in packages))]

    @property
    def coverage(self) -> Coverage:
        return self.inheritance.status.coverage(self.selected)

    def is_whole(self, project: Project) -> bool:
        """Return whether the selection includes every node of the project."""
        own = (node for node in self.graph.nodes if self.graph.project_of[node] is project)
        return self._is_all or all(node in self.selected for node in own)

    def once(self, compute: "Callable[[Survey], T]") -> T:
        """Compute a value once and reuse it, for a rule that needs an index of the whole graph."""
        if compute not in self._computed:
            self._computed[compute] = compute(self)
        return cast(T, self._computed[compute])

    def home(self, node: Node) -> Project:
        return self.graph.project_of[node.id]

    def settings(self, node: Node) -> Settings:
        return self.home(node).settings_of(node)

    def parents(self, node: Node, kind: str = "") -> list[Node]:
        """Return the parents that a `ref` or `source` names, optionally only those of one kind."""
        found = (self.graph.nodes[parent] for parent in node.parents if parent in self.graph.nodes)
        return [parent for parent in found if parent.id != node.id and kind in ("", parent.kind)]

    def children(self, node: Node, kind: str = "") -> list[Node]:
        declared = (child for child in self.graph.children[node.id] if (node.id, child) not in self.graph.undeclared)
        return [child for child in map(self.graph.nodes.__getitem__, declared) if kind in ("", child.kind)]

    def readers(self, node: Node, kind: str = "") -> list[Consumer]:
        """Return the tests, exposures, metrics and other consumers of the node."""
        return [reader for reader in self.dag.consumers_by_parent.get(node.id, ()) if kind in ("", reader.kind)]

    def tests(self, node: Node) -> list[Consumer]:
        """Return the node's own tests, without the relationships tests of other models that point to it."""
        return [test for test in self.readers(node, "test") if test.attached in ("", node.id)]

    def constraints(self, node: Node) -> list[dict[str, Any]]:
        return next((one.constraints[node.id] for one in reversed(self.dag.details) if node.id in one.constraints), [])

    def is_described(self, node: Node) -> bool:
        return not is_placeholder(written_description(self.home(node), node))

    def layer(self, node: Node) -> str:
        return layer_of(node, self.settings(node))


def projects(survey: Survey) -> list[Project]:
    return list(dict.fromkeys(map(survey.home, survey.nodes)))


def nodes(survey: Survey) -> list[Node]:
    return survey.nodes


def models(survey: Survey) -> list[Node]:
    return [node for node in survey.nodes if node.kind == "model"]


def public_models(survey: Survey) -> list[Node]:
    return [node for node in survey.nodes if node.access == "public"]


def exposed_nodes(survey: Survey) -> list[Node]:
    return [node for node in survey.nodes if survey.readers(node, "exposure")]


def sources(survey: Survey) -> list[Node]:
    return [node for node in survey.nodes if node.source]


def columns(survey: Survey) -> list[ResolvedColumn]:
    return survey.columns
