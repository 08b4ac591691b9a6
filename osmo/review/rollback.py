"""A manifest for the base without dbt: the branch's own, with the branch's edits taken back."""

from collections.abc import Collection

from msgspec.structs import replace

from osmo.project.manifest import Manifest, Node, relation_key
from osmo.project.project import Project


def rolled_back(now: Project, sketched: Project, changed: Collection[str]) -> Manifest:
    """`sketched` is the base as its files alone show it. Configs and tests stay the branch's."""
    then = sketched.manifest.nodes
    nodes = {}
    for node in now.manifest.nodes.values():
        if now.file(node) not in changed:
            nodes[node.id] = node
        elif former := then.get(node.id):
            nodes[node.id] = _with_code(replace(node, path=former.path), former, sketched)
    # Nodes of one folder, package and source are equally near to any other, so the first stands for them all.
    neighbours: dict[object, Node] = {}
    for node in now.manifest.nodes.values():
        if not node.ephemeral:
            neighbours.setdefault(_neighbourhood(node), node)
    for former in then.values():
        if former.id not in nodes and sketched.file(former) in changed:
            nodes[former.id] = _with_code(_placed(former, neighbours.values()), former, sketched)
    return replace(now.manifest, nodes=nodes)


def _with_code(node: Node, former: Node, sketched: Project) -> Node:
    path = sketched.file(former)
    if not path.endswith((".sql", ".py")) or (code := sketched.listing.text(path).strip()) == node.raw_code.strip():
        return node
    language = "python" if path.endswith(".py") else "sql"
    return replace(node, raw_code=code, compiled_code="", parents=former.parents, language=language)


def _neighbourhood(node: Node) -> tuple[object, ...]:
    return node.source, node.package, node.fqn[:-1]


def _placed(node: Node, neighbours: Collection[Node]) -> Node:
    """A deleted node was most likely built where its nearest neighbour is."""

    def nearness(other: Node) -> tuple[bool, ...]:
        return tuple(ours == theirs for ours, theirs in zip(_neighbourhood(node), _neighbourhood(other), strict=True))

    neighbour = max(neighbours, key=nearness, default=node)
    parts = neighbour.database, neighbour.schema, node.identifier
    name = ".".join(part for part in parts if part)
    return replace(node, database=parts[0], schema=parts[1], relation_name=name, key=relation_key(*parts))
