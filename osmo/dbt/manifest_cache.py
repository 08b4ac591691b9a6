"""Keep the last manifest. Later edits are kept apart, since storing a large manifest takes longer than an edit."""

from msgspec import Struct
from msgspec.structs import replace

from osmo.cache import Cache, digest
from osmo.project.manifest import Manifest, Node
from osmo.project.snapshot import Fingerprint


class Parsed(Struct, frozen=True):
    manifest: Manifest
    fingerprint: Fingerprint
    # The digests of the model and macro files that the manifest reflects. It is empty for a file that has changed.
    files: dict[str, str]
    # The environment variables that dbt read, including those whose names appear in no file.
    variables: list[str]


class _Edits(Struct, frozen=True):
    nodes: dict[str, Node]
    files: dict[str, str]
    fingerprint: Fingerprint


class ManifestCache:
    def __init__(self, cache: Cache) -> None:
        self._parsed, self._edits = cache.table("manifest", Parsed), cache.table("manifest-edits", _Edits)

    def get(self) -> Parsed | None:
        base = self._parsed.get("last")
        if not base or not (edits := self._edits.get("last", _key(base))):
            return base
        manifest = replace(base.manifest, nodes=base.manifest.nodes | edits.nodes)
        return replace(base, manifest=manifest, files=base.files | edits.files, fingerprint=edits.fingerprint)

    def put(self, parsed: Parsed) -> Parsed:
        base, nodes = self._parsed.get("last"), parsed.manifest.nodes
        if not base or _all_but_edits(base) != _all_but_edits(parsed):
            base = self._parsed.put("last", "", parsed)
        edited = {name: node for name, node in nodes.items() if node is not base.manifest.nodes[name]}
        files = {path: content for path, content in parsed.files.items() if content != base.files[path]}
        self._edits.put("last", _key(base), _Edits(edited, files, parsed.fingerprint))
        return parsed


def _key(parsed: Parsed) -> str:
    return digest(parsed.manifest.generated_at, parsed.fingerprint, parsed.files)


def _all_but_edits(parsed: Parsed) -> object:
    return replace(parsed.manifest, nodes={}), parsed.manifest.nodes.keys(), parsed.files.keys(), parsed.variables
