"""Bring a manifest up to date with edited models and macros, where dbt's parser would learn nothing else from them."""

from collections.abc import Collection, Iterator

from jinja2 import TemplateError
from msgspec import Raw, msgpack
from msgspec.structs import replace

from osmo.cache import Cache
from osmo.compile.renderer import ParseCalls, Renderer
from osmo.project.macros import MacroIndex, has_only_macros, macros_in, with_macros_of
from osmo.project.manifest import MacroSources, Manifest, Node
from osmo.project.snapshot import Snapshot
from osmo.project.static_manifest import defined_nodes

# dbt calls these for every node.
_NAMING_CALLS = "{{ generate_database_name() }}{{ generate_schema_name() }}{{ generate_alias_name() }}"


class Edits:
    def __init__(self, old: Manifest, snapshot: Snapshot, cache: Cache, paths: Collection[str]) -> None:
        """`paths` are the models' files that were edited, and the macro files that were edited, added or deleted."""
        self._old, self._listing = old, snapshot.listing
        self._models = set(self._listing.having("model")).intersection(paths)
        self._macro_files = set(paths) - self._models
        self._old_macros = self._macros = old.macro_sources()
        self._new = old
        if self._macro_files:
            self._macros = with_macros_of(self._old_macros, self._listing, self._macro_files)
            self._new = replace(old, packed_macros=Raw(msgpack.encode(self._macros)))
        self._old_index, self._index = MacroIndex(self._old_macros), MacroIndex(self._macros)
        self._old_renderer, self._renderer = Renderer(old, snapshot, cache), Renderer(self._new, snapshot, cache)

    def manifest(self, *, force: bool = False) -> Manifest | None:
        """Return None if dbt must parse the project. With `force`, keep what cannot be known as it was."""
        if not force and not (self._are_macros_safe() and self._stay_disabled()):
            return None
        nodes = without_dependent_sql(self._old.nodes)
        for old, new in self._changed_nodes():
            parents = self._parents(old, new)
            if parents is None and not force:
                return None
            nodes[old.id] = replace(new, parents=old.parents if parents is None else parents, compiled_code="")
        return replace(self._new, nodes=nodes)

    def _file(self, node: Node) -> str:
        return self._listing.prefixes.get(node.package, f"{node.package}://") + node.path

    def _changed_nodes(self) -> Iterator[tuple[Node, Node]]:
        for old in self._old.nodes.values():
            is_edited = old.kind == "model" and self._file(old) in self._models
            if is_edited or (self._macro_files and old.raw_code and old.language == "sql"):
                code = self._listing.text(self._file(old)).strip() if is_edited else old.raw_code
                new = self._index.with_code(old, code)
                if code.strip() != old.raw_code.strip() or new.macros != old.macros:
                    yield old, new

    def _parents(self, old: Node, new: Node) -> tuple[str, ...] | None:
        """Return the new parents, or None if the edit may have changed more of the node."""
        then, now = self._old_renderer.parse(old), self._renderer.parse(new)
        if not then or not now or then.configs != now.configs or now.variables - then.variables:
            return None
        if then.references == now.references:
            return old.parents
        parents = self._resolved(new, now)
        # If osmo's answer for the old code is not dbt's, something else adds parents, as a hook may.
        is_reliable = set(self._resolved(old, then) or [""]) == set(old.parents or [""]) and not self._hooks_read(old)
        return parents if is_reliable else None

    def _resolved(self, node: Node, calls: ParseCalls) -> tuple[str, ...] | None:
        """Return the parents in dbt's order, or None if dbt may refuse one of them."""
        found = [
            self._renderer.view.find(node, one) for one in sorted(calls.references, key=lambda one: not one.source)
        ]
        allowed = [one.id for one in found if one and (one.access != "private" or one.id in node.parents)]
        return tuple(dict.fromkeys(allowed)) if len(allowed) == len(found) else None

    def _hooks_read(self, node: Node) -> bool:
        return any("parents" in index.usage(node.hook_calls).uses for index in (self._old_index, self._index))

    def _is_affected(self, code: str) -> bool:
        return self._old_index.usage(code).digest != self._index.usage(code).digest

    def _are_macros_safe(self) -> bool:
        """Return whether dbt would accept the macro files, and name every table and find every hook's parents alike."""
        if not self._macro_files:
            return True
        texts = [self._listing.text(path) for path in self._macro_files & self._listing.files.keys()]
        try:
            for text in texts:
                self._renderer.templates.environment.parse(text)
        except TemplateError:
            return False
        # A macro that another file of its package defines too has replaced that one, and so is not counted.
        expected = sum(map(len, map(macros_in, texts))) + self._count_unedited(self._old_macros)
        hooks = {node.hook_calls: node for node in self._old.nodes.values()}
        return (
            all(map(has_only_macros, texts))
            and sum(map(len, self._macros.values())) == expected
            and not self._is_affected(_NAMING_CALLS)
            and not any(self._is_affected(calls) and self._hooks_read(node) for calls, node in hooks.items())
        )

    def _count_unedited(self, macros: MacroSources) -> int:
        prefixes = self._listing.prefixes
        return sum(
            prefixes.get(package, "://") + path not in self._macro_files
            for package, own in macros.items()
            for path, _ in own.values()
        )

    def _stay_disabled(self) -> bool:
        enabled = {self._file(node) for node in self._old.nodes.values() if node.kind == "model"}
        # The manifest has no code for a disabled model, so there is nothing to compare an edited one with.
        if not self._models <= enabled:
            return False
        if not self._macro_files or not self._old.disabled:
            return True
        files = [*self._listing.having("model"), *self._listing.in_folders("snapshot")]
        for path, kind, name, code in defined_nodes(self._listing, (path for path in files if path not in enabled)):
            if self._is_affected(code):
                node = Node(id=name, kind=kind, name=name, package=self._listing.files[path].package, raw_code=code)
                then, now = self._old_renderer.parse(node), self._renderer.parse(node)
                if not then or not now or then.configs != now.configs:
                    return False
        return True


def without_dependent_sql(nodes: dict[str, Node]) -> dict[str, Node]:
    """Drop SQL that was compiled from other nodes' columns or configs, since an edit may have made it stale."""
    dependent = (node for node in nodes.values() if node.compiled_code and node.uses & {"columns", "graph"})
    return nodes | {node.id: replace(node, compiled_code="") for node in dependent}
