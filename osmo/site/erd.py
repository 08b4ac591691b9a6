"""Build the entity-relationship diagram from the keys and references in tests and constraints."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, Literal

from msgspec import Struct

from osmo.graph.graph import Graph
from osmo.project.manifest import Node, name_parts
from osmo.project.project import Project
from osmo.project.yaml_columns import as_list, unquoted
from osmo.site.project_renderer import ProjectRenderer

Names = tuple[str, ...]
_CALL = re.compile(r"\b(ref|source)\s*\((.*?)\)")
_REFERENCE = re.compile(r"(.*?)\s*(?:\(([^()]*)\))?\s*", re.DOTALL)


class Relation(Struct):
    child: str
    columns: Names
    parent: str
    fields: Names
    declared: Literal["test", "constraint"]
    # Whether a parent has at most one child, and whether each child has a parent.
    unique: bool
    required: bool
    # Whether the fields are only part of a key of the parent, so that a child may match many of its rows.
    partial: bool = False


class Keys(Struct):
    """The keys and not-null columns of a node, in lower case."""

    primary: Names
    unique: list[Names]
    required: list[str]


class Diagram(Struct):
    relations: list[Relation]
    keys: dict[str, Keys]


def diagram(graph: Graph, renderers: Mapping[Project, ProjectRenderer]) -> Diagram:
    keys: dict[str, Keys] = {}
    relations: dict[tuple[object, ...], Relation] = {}
    tables = {project: _tables_by_name(project) for project in renderers}
    for _, node in sorted(graph.nodes.items()):
        renderer = renderers[graph.project_of[node.id]]
        rules = [*_constraints(node, renderer), *_tests(node, renderer)]
        own = keys[node.id] = _keys(rules)
        for rule in (rule for rule in rules if rule["type"] == "foreign_key"):
            parent, fields = _referenced(rule, node, tables[renderer.project])
            columns = rule["columns"]
            if parent in graph.nodes:
                is_unique = any(set(key) <= set(columns) for key in own.unique)
                is_required = set(columns) <= set(own.required)
                found = Relation(node.id, columns, parent, fields, rule["declared"], is_unique, is_required)
                relations.setdefault((node.id, columns, parent), found)
    for relation in relations.values():
        named, whole = set(relation.fields), [set(key) for key in keys[relation.parent].unique]
        relation.partial = any(named and named < key for key in whole) and not any(key <= named for key in whole)
    related = sorted({end for relation in relations.values() for end in (relation.child, relation.parent)})
    return Diagram(list(relations.values()), {node: keys[node] for node in related})


def _constraints(node: Node, renderer: ProjectRenderer) -> Iterator[dict[str, Any]]:
    on_columns = [
        rule | {"columns": column.get("name")} for column in node.columns for rule in column.get("constraints", ())
    ]
    # Several columns that are each marked as the primary key are one key together.
    if len(primary := [rule["columns"] for rule in on_columns if rule.get("type") == "primary_key"]) > 1:
        on_columns = [rule | {"columns": primary} if rule.get("type") == "primary_key" else rule for rule in on_columns]
    for rule in (*renderer.details.constraints.get(node.id, ()), *on_columns):
        yield rule | {"type": rule.get("type"), "columns": _names(rule.get("columns")), "declared": "constraint"}


def _tests(node: Node, renderer: ProjectRenderer) -> Iterator[dict[str, Any]]:
    """Yield the node's tests as the equivalent constraints."""
    for test in renderer.tests_by_node.get(node.id, ()):
        columns = _names(test.tested_column or None)
        if test.is_filtered and not test.test.startswith("relationships"):
            # What holds for some of the rows makes no key.
            continue
        if test.test in ("unique", "not_null"):
            yield {"type": test.test, "columns": columns}
        elif test.test == "unique_combination_of_columns":
            yield {"type": "unique", "columns": _names(test.arguments.get("combination_of_columns"))}
        elif test.test in ("relationships", "relationships_where"):
            parent = next((parent for parent in test.parents if parent != node.id), node.id)
            fields = test.arguments.get("field")
            yield {
                "type": "foreign_key",
                "columns": columns,
                "parent": parent,
                "to_columns": fields,
                "declared": "test",
            }


def _keys(rules: list[dict[str, Any]]) -> Keys:
    def of(*types: str) -> list[Names]:
        return list(dict.fromkeys(rule["columns"] for rule in rules if rule["type"] in types and rule["columns"]))

    unique = of("primary_key", "unique")
    required = sorted({name for key in of("primary_key", "not_null") for name in key})
    primary = [*of("primary_key"), *(key for key in unique if set(key) <= set(required)), ()]
    return Keys(primary[0], unique, required)


def _tables_by_name(project: Project) -> dict[str, list[Node]]:
    """Index the nodes by their own name and by their table's name, in lower case."""
    tables: dict[str, list[Node]] = {}
    for node in project.manifest.nodes.values():
        for name in {node.name.lower(), node.identifier.lower()}:
            tables.setdefault(name, []).append(node)
    return tables


def _referenced(rule: dict[str, Any], node: Node, tables: Mapping[str, list[Node]]) -> tuple[str, Names]:
    """Return the node and the columns that a foreign key points to.

    A constraint names the table with `ref`, `source` or a literal name, or in older dbt as `table (columns)`.
    """
    fields = _names(rule.get("to_columns"))
    if "parent" in rule:
        return rule["parent"], fields
    target = str(rule.get("to") or "")
    if not target and (parts := _REFERENCE.fullmatch(str(rule.get("expression") or ""))):
        target, fields = parts[1], _names(parts[2].split(",") if parts[2] else None)
    call = _CALL.search(target)
    names = re.findall(r"""(?<!=)['"]([^'"]+)['"]""", call[2]) if call else name_parts(target)
    if not names:
        return "", fields
    name = names[-1].lower()
    holder = names[-2].lower() if len(names) > 1 else None

    def fit(other: Node) -> tuple[bool, ...]:
        holders = (other.source, other.package) if call else (other.schema,)
        is_held = holder in [one.lower() for one in holders]
        return is_held, other.id in node.parents, not other.source, other.latest

    named = [other for other in tables.get(name, ()) if (other.name if call else other.identifier).lower() == name]
    return max(named, key=fit).id if named else "", fields


def _names(value: object) -> Names:
    return tuple(unquoted(name.strip()).lower() for name in as_list(value))
