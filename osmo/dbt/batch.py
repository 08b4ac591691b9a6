"""Compile through dbt's command line, where there is no worker to cut it off from the warehouse.

The flags that forbid a connection are not honoured by every dbt, so a model that could ask for one is left out.
"""

from collections.abc import Iterable, Mapping
from pathlib import PurePosixPath

from osmo.dbt.runner import CommandError, Dbt
from osmo.project.manifest import Manifest, Node, release_line
from osmo.project.manifest_json import read_manifest

# Windows allows a command 32,767 characters.
_BATCH = 200
_FLAGS = ("--no-introspect", "--no-populate-cache", "--indirect-selection", "empty")
_UNSAFE = "only dbt's own `dbt compile` can answer its macros"


def compile_all(dbt: Dbt, manifest: Manifest, nodes: Iterable[Node]) -> dict[str, tuple[str, str]]:
    """Each node's SQL, or else why it has none."""
    results = {node.id: ("", _UNSAFE) for node in nodes}
    safe = [manifest.nodes[node] for node in results if _is_safe(manifest.nodes[node], manifest.nodes)]
    # dbt 2's analysis would fetch the sources' columns.
    flags = (*_FLAGS, "--static-analysis", "off") if release_line(manifest.dbt_version) >= (2,) else _FLAGS
    batches = [safe[first : first + _BATCH] for first in range(0, len(safe), _BATCH)]
    while batches:
        batch = batches.pop()
        try:
            with dbt.run("compile", *flags, "--select", *map(_selector, batch)) as (target, _):
                compiled = read_manifest(target / "manifest.json").nodes
        except CommandError as error:
            output = error.output.replace("\\", "/")
            blamed = {node.id for node in batch if any(part.path in output for part in _inlined(node, manifest.nodes))}
            if not blamed:
                raise
            results |= dict.fromkeys(blamed, ("", str(error)))
            if rest := [node for node in batch if node.id not in blamed]:
                batches.append(rest)
        else:
            results |= {node.id: (compiled[node.id].compiled_code, "") for node in batch if node.id in compiled}
    return results


def _is_safe(node: Node, nodes: Mapping[str, Node]) -> bool:
    is_selectable = node.kind == "model" and node.language == "sql" and PurePosixPath(node.path).stem.isidentifier()
    return is_selectable and not any("warehouse" in part.uses for part in _inlined(node, nodes))


def _inlined(node: Node, nodes: Mapping[str, Node]) -> list[Node]:
    """The node, and the ephemeral models that dbt compiles into it."""
    parts, seen = [node], {node.id}
    for part in parts:
        parts += [nodes[id] for id in part.parents if id in nodes and nodes[id].ephemeral and id not in seen]
        seen.update(part.parents)
    return parts


def _selector(node: Node) -> str:
    return f"package:{node.package},file:{PurePosixPath(node.path).name},resource_type:model"
