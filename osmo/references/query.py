"""SQL with Jinja that reads nodes: a model, a snapshot, an analysis, a singular test or the call of a generic test."""

from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from osmo.project.macros import snapshots_in
from osmo.project.manifest import Node
from osmo.project.project import Project
from osmo.project.static_manifest import defined_nodes
from osmo.references.model_calls import Call, NodeFinder, calls_in
from osmo.references.owners import Owner, Place, place_in
from osmo.references.unit_tests import is_fixture
from osmo.yaml_edit.edits import Location

DISABLED = "disabled model"


class Query(Struct, frozen=True, eq=False):
    # Its code is as in the file. For what is not in the graph, this is made up, and has the parents.
    node: Node
    owner: Owner
    project: Project
    file: str
    # The offset of the code in the file, or None if the file does not hold it.
    start: int | None = None
    # For a generic test, the location in the file that each line of the code comes from.
    lines: list[Location] = []
    # For such a test, its arguments other than the column that it is declared on.
    arguments: dict[str, Any] = {}

    def place(self, offset: int = 0) -> Place:
        line = self.node.raw_code.count("\n", 0, offset)
        if self.lines:
            return place_in(self.project, self.file, self.project.document(self.file).line(self.lines[line]))
        if self.start is not None:
            return place_in(self.project, self.file, 1 + line + self.project.text(self.file).count("\n", 0, self.start))
        entry = self.project.entry(self.node) if self.file.endswith((".yml", ".yaml")) else None
        return place_in(self.project, self.file, self.project.document(self.file).line(entry.at) if entry else 0)


def query_of(project: Project, node: Node) -> Query:
    file = project.file(node)
    if file not in project.listing.files or project.listing.files[file].role == "schema":
        return Query(node, Owner.of(node), project, file)
    text = project.text(file)
    code = snapshots_in(text).get(node.name, "") if node.kind == "snapshot" else text.strip()
    start = text.find(code, text.find(node.name) if node.kind == "snapshot" else 0)
    return Query(replace(node, raw_code=code), Owner.of(node), project, file, start)


def made_up_node(project: Project, key: str, package: str, code: str, finder: NodeFinder, *more: str) -> Node:
    """Return a node for code that builds no table. `more` are the parents that its own text does not name."""
    name = PurePosixPath(key).stem
    node = Node(id=f"{project.name} {key}", kind="model", name=name, package=package, relation_name="osmo_this")
    node = project.macros.with_code(node, code)
    calls = (*calls_in(code), *(Call(source, "", table, "", 0) for source, table in sorted(node.references)))
    parents = (found.id for call in calls if (found := finder.find(project, call)))
    return replace(node, parents=tuple(dict.fromkeys((*parents, *more))))


def unbuilt_queries(project: Project, finder: NodeFinder) -> Iterator[Query]:
    """Yield the singular tests and the analyses."""
    files = [
        (kind, path)
        for kind in ("test", "analysis")
        for path in project.listing.in_folders(kind)
        if path.lower().endswith(".sql") and not is_fixture(path) and "/generic/" not in path
    ]
    consumers = project.details.consumers.values() if files else ()
    # dbt also knows the parents whose names Jinja builds.
    parents = {(one.package, one.path): one.parents for one in consumers if one.raw_code}
    for kind, path in files:
        package, text = project.listing.files[path].package, project.text(path)
        known = parents.get((package, path.removeprefix(project.listing.prefixes[package])), ())
        node = made_up_node(project, path, package, text, finder, *known)
        yield Query(node, Owner(kind, node.name), project, path, 0)


def disabled_queries(project: Project, finder: NodeFinder) -> Iterator[Query]:
    """Yield the models and snapshots that other vars or another target may enable."""
    if not project.manifest.disabled:
        return
    built = {project.file(node) for node in project.manifest.nodes.values()}
    paths = [path for path in project.listing.having("model", "code") if path not in built]
    for path, _, name, code in defined_nodes(project.listing, paths):
        if name in project.manifest.disabled:
            node = made_up_node(project, f"{path}/{name}", project.listing.files[path].package, code, finder)
            node = replace(node, language="python" if path.endswith(".py") else "sql")
            yield Query(node, Owner(DISABLED, name), project, path, project.text(path).find(code))
