"""Have dbt compile the models that osmo's own renderer cannot, without a connection to the warehouse."""

from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from pathlib import PurePosixPath

from osmo.compile.compiler import DbtCompiler
from osmo.dbt.process import DbtError, NoWorker
from osmo.dbt.runner import CommandError, Dbt
from osmo.dbt.target_folder import TargetFolder
from osmo.progress import Warn
from osmo.project.catalog import Columns
from osmo.project.manifest import Manifest, Node, RelationKey, release_line
from osmo.project.manifest_json import read_manifest
from osmo.project.project import Project

# Windows limits a command line to 32,767 characters.
_BATCH = 200
_FLAGS = ("--no-introspect", "--indirect-selection", "empty")
_UNSAFE = "only dbt's own `dbt compile` can run its macros"


class InstalledDbtCompiler(DbtCompiler):
    def __init__(self, project: Project, dbt: Dbt, target: TargetFolder, warn: Warn) -> None:
        self._project, self._dbt, self._target, self._warn = project, dbt, target, warn
        self._by_command: dict[str, tuple[str, str]] = {}
        reason = "dbt is not on the PATH" if project.config.data else "only the project's manifest is available"
        self.failure = "" if dbt.available else f"it needs dbt to compile, and {reason}"

    def compile(
        self, node: Node, columns_of: Callable[[RelationKey], Columns], others: Iterable[Node]
    ) -> tuple[str, str] | None:
        if self.failure or node.id in self._by_command:
            return self._by_command.get(node.id)
        try:
            try:
                return self._dbt.compile(node.id, columns_of)
            except NoWorker:
                # The Cloud CLI has no flag that keeps it from connecting.
                if self._dbt.installation.is_cloud:
                    return "", _UNSAFE
                # Each command parses the whole project, so compile all the models that need dbt at once.
                waiting = (node, *(other for other in others if other.id not in self._by_command))
                self._by_command |= _compile_by_command(self._dbt, self._project.manifest, waiting)
                return self._by_command[node.id]
        except DbtError as error:
            self._dbt.is_volatile, self.failure = True, "dbt could not compile it"
            self._warn(f"dbt could not compile the models that call macros: {error}")
            return None

    @cached_property
    def users_sql(self) -> Mapping[str, str]:
        return self._target.compiled_sql(self._project.fingerprint.settings)


def _compile_by_command(dbt: Dbt, manifest: Manifest, nodes: Iterable[Node]) -> dict[str, tuple[str, str]]:
    """Return (SQL, problem) for each node, using `dbt compile`.

    Some dbt versions ignore the flags that forbid a connection, so models that might open one are left out.
    """
    results = {node.id: ("", _UNSAFE) for node in nodes}
    safe = [manifest.nodes[node] for node in results if _is_safe(manifest.nodes[node], manifest.nodes)]
    # dbt 2's static analysis would fetch the sources' columns from the warehouse.
    is_v2 = release_line(manifest.dbt_version) >= (2,)
    flags = (*_FLAGS, *(("--static-analysis", "off") if is_v2 else ("--no-populate-cache",)))
    batches = [safe[first : first + _BATCH] for first in range(0, len(safe), _BATCH)]
    while batches:
        batch = batches.pop()
        try:
            with dbt.run("compile", *flags, "--select", *map(_selector, batch)) as (target, _):
                compiled = read_manifest(target / "manifest.json").nodes
        except CommandError as error:
            output = error.output.replace("\\", "/")
            failed = {node.id for node in batch if any(part.path in output for part in _inlined(node, manifest.nodes))}
            if not failed:
                raise
            results |= dict.fromkeys(failed, ("", str(error)))
            if rest := [node for node in batch if node.id not in failed]:
                batches.append(rest)
        else:
            results |= {node.id: (compiled[node.id].compiled_code, "") for node in batch if node.id in compiled}
    return results


def _is_safe(node: Node, nodes: Mapping[str, Node]) -> bool:
    is_selectable = node.kind == "model" and node.language == "sql" and PurePosixPath(node.path).stem.isidentifier()
    return is_selectable and not any("warehouse" in part.uses for part in _inlined(node, nodes))


def _inlined(node: Node, nodes: Mapping[str, Node]) -> list[Node]:
    """Return the node and the ephemeral models that dbt inlines into it."""
    parts, seen = [node], {node.id}
    for part in parts:
        parts += [nodes[id] for id in part.parents if id in nodes and nodes[id].ephemeral and id not in seen]
        seen.update(part.parents)
    return parts


def _selector(node: Node) -> str:
    return f"package:{node.package},file:{PurePosixPath(node.path).name},resource_type:model"
