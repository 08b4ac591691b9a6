"""The manifest that dbt would make of a small project, for warehouses that cannot run here and for quick runs."""

import json
import re

from harness import Project

from osmo.cache import Cache
from osmo.files import FileTree
from osmo.project.config import read_config
from osmo.project.listing import list_files
from osmo.project.macros import macros_in, snapshots_in
from osmo.project.schemas import items, read_schemas
from osmo.project.snapshot import file_digests
from osmo.project.static_manifest import static_manifest

_CONFIG_CALL = re.compile(r"\{\{\s*config\((.*?)\)\s*\}\}", re.DOTALL)


def ref(name):
    """`raw.orders` is a source's table."""
    source, _, table = name.rpartition(".")
    return f"{{{{ source('{source}', '{table}') }}}}" if source else f"{{{{ ref('{name}') }}}}"


def manifest_json(listing, schemas, *, adapter="duckdb", dbt="1.11.0", configs=None):
    """The little that osmo reads of a manifest. `configs` are added to the models' own, by name."""
    content = {"nodes": {}, "sources": {}, "macros": {}}
    for node in static_manifest(listing, schemas, None).nodes.values():
        resource = _resource(listing, schemas, node)
        resource["config"] |= (configs or {}).get(node.name, {})
        content["sources" if node.source else "nodes"][node.id] = resource
    for path in listing.having("code"):
        package = listing.files[path].package
        text = re.sub(
            r"\{% (end)?test ?", lambda tag: "{% endmacro " if tag[1] else "{% macro test_", listing.text(path)
        )
        for name, source in macros_in(text).items():
            content["macros"][f"macro.{package}.{name}"] = {
                "unique_id": f"macro.{package}.{name}",
                "name": name,
                "package_name": package,
                "original_file_path": path.removeprefix(listing.prefixes[package]),
                "macro_sql": source,
            }
    return {"metadata": {"dbt_version": dbt, "project_name": listing.config.name, "adapter_type": adapter}, **content}


def _resource(listing, schemas, node):
    path = listing.prefixes[node.package] + node.path
    entry = schemas.entries.get((node.package, *node.entry_names))
    data = entry.data if entry else {}
    code = listing.text(path).strip() if node.kind == "model" else ""
    if node.kind == "snapshot":
        code = snapshots_in(listing.text(path)).get(node.name) or f"select * from {{{{ {data['relation']} }}}}"
    config = {"materialized": "view"} if node.kind == "model" else {}
    for holder in (data, *(one for _, one in items(data, "versions") if str(one["v"]) == node.version)):
        config |= holder.get("config") or {}
    for arguments in _CONFIG_CALL.findall(code):
        config |= eval(f"dict({arguments})", {"true": True, "false": False})
    schema, table = node.source or "main", node.name + (node.version and f"_v{node.version}")
    return {
        "unique_id": node.id,
        "resource_type": node.kind,
        "name": node.name,
        "source_name": node.source,
        "package_name": node.package,
        "original_file_path": node.path,
        "fqn": (node.package, node.source, node.name) if node.source else node.fqn,
        "depends_on": {"nodes": node.parents},
        "database": "db",
        "schema": schema,
        "alias": table,
        "relation_name": f"db.{schema}.{table}",
        "version": node.version or None,
        "latest_version": node.version or None if node.latest else "another",
        "language": "python" if path.endswith(".py") else "sql",
        "raw_code": code,
        "config": config,
        "access": data.get("access"),
    }


class Parsed(Project):
    """A project on disk that the command reads through `--manifest`, which saves the wait for dbt."""

    @classmethod
    def of(cls, root, files, *, configs=None, **options):
        return cls.create(root, files | {"configs.json": json.dumps(configs)}, **options)

    def osmo(self, *arguments, **options):
        return super().osmo(*arguments, *self.artifact_flags(), **options)

    def artifact_flags(self):
        tree = FileTree(self.root, {".dbtignore": ""})
        listing = list_files(tree, read_config(tree))
        schemas = read_schemas(listing, file_digests(listing, Cache()), Cache())
        manifest = manifest_json(listing, schemas, configs=json.loads(self.text("configs.json")))
        self.write({"target/manifest.json": json.dumps(manifest)})
        return ["--manifest", "target/manifest.json"]
