"""Build a fallback manifest from the `ref` and `source` calls in a project's files, when dbt cannot provide one."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from typing import Any

from msgspec.structs import replace

from osmo.project.config import mapping
from osmo.project.listing import Listing
from osmo.project.macros import snapshots_in
from osmo.project.manifest import Manifest, NodeKind
from osmo.project.manifest_json import manifest_of
from osmo.project.schemas import Schemas, items
from osmo.project.yaml_columns import as_list

Resource = dict[str, Any]
_COMMENT = re.compile(r"\{#.*?#\}", re.DOTALL)
_CALL = re.compile(
    r"""\b(ref|source)\s*\(\s*['"]([^'"]+)['"](?:\s*,\s*['"]([^'"]+)['"])?(?:\s*,\s*v(?:ersion)?\s*=\s*['"]?([\w.]+))?"""
)
_MATERIALIZED = re.compile(r"""materialized\s*=\s*['"](\w+)""")


def static_manifest(listing: Listing, schemas: Schemas, last: Manifest | None) -> Manifest:
    """Build the manifest. Table names, which link it to other projects, can only come from dbt's `last` manifest."""
    found = [*_from_files(listing, schemas), *_from_yaml(listing, schemas)]
    named = {
        (resource.get("source_name"), resource["name"], resource.get("version")): resource
        for resource, _ in reversed(found)
    }
    # A `ref` with no version means the latest.
    named |= {(None, r["name"], None): r for r, _ in found if r.get("version") and r["version"] == r["latest_version"]}
    for resource, code in found:
        calls = _CALL.findall(_COMMENT.sub("", code))
        keys = (
            (first, second, None) if call == "source" else (None, second or first, v or None)
            for call, first, second, v in calls
        )
        resource["depends_on"] = {"nodes": [named[key]["unique_id"] for key in keys if key in named]}
    sections: dict[str, dict[str, Resource]] = {"nodes": {}, "sources": {}, "exposures": {}, "macros": {}}
    for resource, _ in found:
        if last and (node := last.nodes.get(resource["unique_id"])) and not node.ephemeral:
            resource |= {name: getattr(node, name) for name in ("database", "schema", "identifier", "relation_name")}
        sections.get(f"{resource['resource_type']}s", sections["nodes"])[resource["unique_id"]] = resource
    return replace(manifest_of({"metadata": {"project_name": listing.config.name}, **sections}), is_static=True)


def defined_nodes(listing: Listing, paths: Iterable[str]) -> Iterator[tuple[str, NodeKind, str, str]]:
    """Yield the path, kind, name and code of each node in these files."""
    for path in paths:
        role = listing.files[path].role
        code = listing.text(path).strip() if role in ("model", "code") else ""
        name, ending = posixpath.splitext(posixpath.basename(path))
        if role == "seed":
            yield path, "seed", name, code
        elif role == "model" or (ending == ".py" and "def model(" in code):
            yield path, "model", name, code
        elif role == "code":
            yield from ((path, "snapshot", *snapshot) for snapshot in snapshots_in(code).items())


def _resource(listing: Listing, kind: str, path: str, name: str, **fields: Any) -> Resource:
    package = listing.files[path].package
    own_path = path.removeprefix(listing.prefixes[package])
    version = fields.get("version")
    parts = (kind, package, fields.get("source_name"), name, version and f"v{version}")
    return {
        "unique_id": ".".join(filter(None, parts)),
        "resource_type": kind,
        "name": name,
        "package_name": package,
        "original_file_path": own_path,
        "fqn": [package, *own_path.split("/")[1:-1], name],
        **fields,
    }


def _from_files(listing: Listing, schemas: Schemas) -> list[tuple[Resource, str]]:
    versions = {}
    for (_, section, name, *_), entry in schemas.entries.items():
        listed = [version for _, version in items(entry.data, "versions")] if section == "models" else []
        for version in listed:
            latest = entry.data.get("latest_version", listed[-1].get("v"))
            fields = name, {"version": str(version.get("v")), "latest_version": str(latest)}
            versions[version.get("defined_in", f"{name}_v{version.get('v')}")] = fields
            versions |= {name: fields} if version.get("v") == latest else {}
    found = []
    for path, kind, stem, code in defined_nodes(listing, listing.files):
        name, version = versions.get(stem, (stem, {})) if kind == "model" else (stem, {})
        config = {"materialized": given[1]} if (given := _MATERIALIZED.search(code)) else {}
        found.append((_resource(listing, kind, path, name, config=config, **version), code))
    return found


def _from_yaml(listing: Listing, schemas: Schemas) -> list[tuple[Resource, str]]:
    found = []
    for (_, section, *names), entry in schemas.entries.items():
        if section == "sources":
            found.append((_resource(listing, "source", entry.file, names[1], source_name=names[0]), ""))
        elif section == "snapshots" and "relation" in entry.data:
            found.append((_resource(listing, "snapshot", entry.file, names[0]), str(entry.data["relation"])))
    for path, data in schemas.data.items():
        for _, exposure in items(mapping(data), "exposures"):
            calls = " ".join(as_list(exposure.get("depends_on")))
            found.append((_resource(listing, "exposure", path, str(exposure.get("name"))), calls))
    return found
