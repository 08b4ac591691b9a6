"""Projects that are read through `--manifest`, for warehouses that cannot run here and for runs by the dozen."""

import json
import re
from pathlib import PurePosixPath

import yaml
from harness import Project

_CALL = re.compile(r"\{\{ (?:ref\('(\w+)'\)|source\('(\w+)', '(\w+)'\)) \}\}")


def ref(name):
    """`raw.orders` is a source's table."""
    source, _, table = name.rpartition(".")
    return f"{{{{ source('{source}', '{table}') }}}}" if source else f"{{{{ ref('{name}') }}}}"


class Parsed(Project):
    """Its manifest holds the little that osmo reads of one, made from the files as they are at each run."""

    @classmethod
    def of(cls, root, files, *, adapter="duckdb", dbt="1.11.0", configs=None, catalog=None, **options):
        """`configs` are by model; `catalog` gives the types by column, by model or `source.table`."""
        facts = {"adapter": adapter, "dbt": dbt, "configs": configs or {}, "catalog": catalog}
        return cls.create(root, files | {"facts.json": json.dumps(facts)}, **options)

    def osmo(self, *arguments, **options):
        return super().osmo(*arguments, *self.artifact_flags(), **options)

    def artifact_flags(self):
        facts = json.loads(self.text("facts.json"))
        nodes = {node["unique_id"]: node for node in self._models(facts["configs"])}
        sources = {node["unique_id"]: node for node in self._sources()}
        metadata = {"dbt_version": facts["dbt"], "project_name": "shop", "adapter_type": facts["adapter"]}
        manifest = {"metadata": metadata, "nodes": nodes, "sources": sources, "macros": {}}
        self.write({"target/manifest.json": json.dumps(manifest)})
        if facts["catalog"] is None:
            return ["--manifest", "target/manifest.json"]
        relations = {
            _id(name): {
                "metadata": {},
                "columns": {
                    column: {"name": column, "type": data_type, "index": index}
                    for index, (column, data_type) in enumerate(types.items())
                },
            }
            for name, types in facts["catalog"].items()
        }
        self.write({"target/given.json": json.dumps({"nodes": relations})})
        return ["--manifest", "target/manifest.json", "--catalog-path", "target/given.json"]

    def _models(self, configs):
        for file in sorted(self.root.glob("models/**/*.sql")):
            path, code = PurePosixPath(file.relative_to(self.root).as_posix()), file.read_text().strip()
            parents = [model or f"{source}.{table}" for model, source, table in _CALL.findall(code)]
            yield _node("model", path.stem, "main", path) | {
                "unique_id": _id(path.stem),
                "fqn": ["shop", *path.parts[1:-1], path.stem],
                "raw_code": code,
                "compiled_code": _CALL.sub(lambda call: f"db.{call[2] or 'main'}.{call[1] or call[3]}", code),
                "depends_on": {"nodes": list(map(_id, parents))},
                "config": {"materialized": "view"} | configs.get(path.stem, {}),
            }

    def _sources(self):
        for path, body in self.schemas().items():
            for source in (yaml.safe_load(body) or {}).get("sources", []):
                for table in source.get("tables", []):
                    yield _node("source", table["name"], source["name"], path) | {
                        "unique_id": _id(f"{source['name']}.{table['name']}"),
                        "fqn": ["shop", source["name"], table["name"]],
                        "source_name": source["name"],
                    }


def _id(name):
    return f"{'source' if '.' in name else 'model'}.shop.{name}"


def _node(kind, name, schema, path):
    return {
        "resource_type": kind,
        "name": name,
        "package_name": "shop",
        "original_file_path": str(path),
        "database": "db",
        "schema": schema,
        "relation_name": f"db.{schema}.{name}",
    }
