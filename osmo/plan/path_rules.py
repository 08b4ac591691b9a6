"""Find the schema file that a path rule assigns to a node. The rules are those of dbt-osmosis."""

import posixpath
from string import Formatter
from typing import Any

from osmo.errors import OsmoError
from osmo.project.config import mapping, project_vars
from osmo.project.manifest import Node
from osmo.project.project import Project, managed_sources
from osmo.settings.places import OSMOSIS_KEYS


class _Fields(dict[str, Any]):
    """A mapping that resolves both `{node.name}` and `{node.config[materialized]}`, and exposes only its own keys."""

    def __getattribute__(self, name: str) -> Any:
        return self[name]

    def __getitem__(self, key: str) -> Any:
        value = dict.__getitem__(self, key)
        return _Fields(value) if type(value) is dict else value


class _Template(Formatter):
    def get_field(self, field_name: str, args: Any, kwargs: Any) -> Any:
        value, key = super().get_field(field_name, args, kwargs)
        if "._" in field_name or type(value) not in (str, int, float, bool):
            raise KeyError(field_name)
        return value, key


class PathRules:
    def __init__(self, project: Project) -> None:
        self._project = project
        variables = project_vars(project.config, project.options)
        self._routes: dict[str, Any] = next(
            (variables[key] for key in OSMOSIS_KEYS if isinstance(variables.get(key), dict)), {}
        )
        self._default = variables.get("dbt_osmosis_default_path")
        self._sources = managed_sources(project.settings)
        self._models = (project.config.paths("model") or ["models"])[0]

    def target(self, node: Node) -> str | None:
        """Return a path relative to the project root, or None if no rule applies."""
        template = self._template(node)
        if not template:
            return None
        path = self._filled(template, node, posixpath.dirname(self._project.file(node)) or self._models)
        # A source's {parent} is the folder of its own schema file, so repeat until the target no longer moves.
        if node.source and "{parent" in template:
            for _ in range(2):
                path = self._filled(template, node, posixpath.dirname(path))
        return path

    def _filled(self, template: str, node: Node, folder: str) -> str:
        try:
            path = _Template().format(template, **_names(node, folder)).replace("\\", "/")
            if "\0" in path:
                raise ValueError("a file name cannot hold a null character")
        except (LookupError, AttributeError, ValueError, TypeError) as error:
            raise OsmoError(
                f"{node.label}: the path template '{template}' cannot be filled in ({error}). "
                "Use {model}, {parent}, {schema} or {node.FIELD}."
            ) from None
        start = self._models if node.source or path.startswith("/") else folder
        path = posixpath.normpath(posixpath.join(start, path.lstrip("/")))
        return path if path.endswith((".yml", ".yaml")) else f"{path}.yml"

    def _template(self, node: Node) -> str | None:
        project = self._project
        if node.source:
            return self._sources[node.source].path if node.source in self._sources else None
        # A snapshot defined in YAML never moves: its folder's config and its name in the DAG depend on that file.
        if node.path.endswith((".yml", ".yaml")):
            return None
        if (own := project.settings_of(node).path) != project.settings.path:
            return own
        routes = self._routes.get(f"{node.kind}s")
        if isinstance(routes, str):
            return routes
        folders = node.fqn[1 : -2 if node.version else -1]
        routed = (mapping(routes).get(".".join(folders[:depth])) for depth in range(len(folders), 0, -1))
        default = self._default if node.kind != "snapshot" else None
        return next((str(template) for template in (*routed, project.settings.path, default) if template), None)


def _names(node: Node, folder: str) -> dict[str, Any]:
    fields = {
        **{key: getattr(node, key) for key in ("name", "database", "schema", "identifier", "fqn", "tags", "meta")},
        **{key: getattr(node, key) for key in ("language", "access", "version", "relation_name")},
        "unique_id": node.id,
        "resource_type": node.kind,
        "alias": node.identifier,
        "package_name": node.package,
        "source_name": node.source,
        "original_file_path": node.path,
        "path": node.path.partition("/")[2],
        "group": node.config.get("group"),
        "config": {"tags": node.tags, **node.config},
    }
    return {"model": node.name, "parent": posixpath.basename(folder), "schema": node.schema, "node": _Fields(fields)}
