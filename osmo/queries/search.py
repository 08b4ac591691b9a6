import re
from collections.abc import Iterator
from functools import cache

from msgspec import Struct

from osmo.errors import OsmoError
from osmo.inheritance.resolver import Inheritance
from osmo.inheritance.values import ResolvedColumn
from osmo.project.descriptions import node_description
from osmo.project.redaction import Redactor
from osmo.queries.lineage_graph import ColumnRef, LineageGraph

_WORD = re.compile(r"[^\W_]+")


class SearchHit(Struct, frozen=True):
    id: str
    name: str
    project: str
    # "column", or the kind of resource.
    type: str
    description: str
    tags: list[str]


class SearchResult(Struct, frozen=True):
    total: int
    hits: list[SearchHit]


def search(inheritance: Inheritance, query: str, limit: int | None) -> SearchResult:
    """Return the nodes, columns, metrics and exposures that match every word, best match first.

    Exact names rank first, then words in names. Among equals, models come before columns and origins before copies.
    """
    words = _WORD.findall(query.casefold())
    if not words:
        raise OsmoError("Give at least one word to search for.")
    found = []
    for hit, own_name, distance in _candidates(inheritance):
        name, about = own_name.casefold(), f"{hit.description} {' '.join(hit.tags)}".casefold()
        full_name = hit.name.casefold()
        if not all(word in full_name or word in about for word in words):
            continue
        # A column is not a hit if only its model's name matches.
        if hit.type == "column" and not any(word in name or word in about for word in words):
            continue
        is_named = words in (_WORD.findall(name), _WORD.findall(full_name))
        in_name = sum(word in name for word in words)
        found.append(((not is_named, -in_name, hit.type == "column", distance, len(name), hit.id), hit))
    return SearchResult(len(found), [hit for _, hit in sorted(found, key=lambda pair: pair[0])[:limit]])


def text_of(inheritance: Inheritance, column: ResolvedColumn) -> str:
    inherited = column.description
    return inheritance.wording.rendered(inherited.value, inherited.node).strip() if inherited else ""


def _candidates(inheritance: Inheritance) -> Iterator[tuple[SearchHit, str, int]]:
    """Yield each node and column with its unqualified name and the distance to its description's origin."""
    dag, redactor = LineageGraph(inheritance.lineage), cache(Redactor)
    for project, details in zip(dag.graph.projects[::-1], dag.details, strict=True):
        for one in (one for one in details.consumers.values() if one.kind in ("metric", "exposure")):
            text = redactor(project).text(one.description or str(one.facts.get("label", ""))).strip()
            yield SearchHit(one.id, one.name, project.name, one.kind, text, list(one.tags)), one.name, 0
    for node_id, columns in inheritance.columns.items():
        node, home = dag.graph.nodes[node_id], dag.graph.project_name(node_id)
        description = node_description(redactor(dag.graph.project_of[node_id]), node)
        yield SearchHit(node_id, node.label, home, node.kind, description, list(node.tags)), node.name, 0
        for column in columns.values():
            ref, inherited = ColumnRef(node_id, column.name), column.description
            hit = SearchHit(ref.id, dag.name(ref), home, "column", text_of(inheritance, column), list(column.tags))
            yield hit, column.name, inherited.distance if inherited else len(dag.graph.nodes)
