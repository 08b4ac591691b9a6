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
    for former in then.values():
        if former.id not in nodes and sketched.file(former) in changed:
            nodes[former.id] = _with_code(_placed(former, now.manifest), former, sketched)
    return replace(now.manifest, nodes=nodes)


def _with_code(node: Node, former: Node, sketched: Project) -> Node:
    path = sketched.file(former)
    if not path.endswith((".sql", ".py")) or (code := sketched.listing.text(path).strip()) == node.raw_code.strip():
        return node
    language = "python" if path.endswith(".py") else "sql"
    return replace(node, raw_code=code, compiled_code="", parents=former.parents, language=language)


def _placed(node: Node, manifest: Manifest) -> Node:
    """A deleted node was most likely built where its nearest neighbour is."""

    def nearness(other: Node) -> tuple[bool, ...]:
        return other.source == node.source, other.package == node.package, other.fqn[:-1] == node.fqn[:-1]

    built = (other for other in manifest.nodes.values() if not other.ephemeral)
    neighbour = max(built, key=nearness, default=node)
    parts = neighbour.database, neighbour.schema, node.identifier
    name = ".".join(part for part in parts if part)
    return replace(node, database=parts[0], schema=parts[1], relation_name=name, key=relation_key(*parts))
