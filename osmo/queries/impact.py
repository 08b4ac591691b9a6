import re
from collections.abc import Collection, Iterable

from msgspec import Struct, field

from osmo.graph.traversal import reachable
from osmo.lineage.trace import Kind
from osmo.project.manifest import Consumer
from osmo.project.spelling import name_key
from osmo.queries.lineage_graph import ColumnRef, LineageGraph, overlaps

_WORD = re.compile(r"\w+")
_STAR = re.compile(r"(?:select|distinct|[,.])\s*\*|\bstar\s*\(", re.IGNORECASE)
_SEMANTIC_PARTS = ("entities", "dimensions", "measures")


class AffectedNode(Struct, frozen=True, omit_defaults=True):
    id: str
    name: str
    project: str
    columns: list[str] = []
    # For a filter or join, the columns that it uses; for an untraceable model, the cause.
    because: str = ""


class AffectedConsumer(Struct, frozen=True):
    id: str
    type: str
    name: str
    # The model or column that it depends on.
    on: str


class Impact(Struct, frozen=True):
    subjects: list[str]
    # The models whose values come from the subjects. If a subject is a whole model, all models downstream of it.
    models: list[AffectedNode]
    # Columns that use the subjects only in a condition, a count or a window's ordering.
    conditions: list[AffectedNode] = field(name="steered")
    # The models that filter, join, group or sort on an affected column, and the models downstream of those.
    filters: list[AffectedNode]
    below_filters: list[AffectedNode] = field(name="past_filters")
    # Downstream models whose SQL could not be traced, so they may be affected.
    untraced: list[AffectedNode]
    tests: list[AffectedConsumer]
    # Exposures, metrics, semantic models and analyses.
    consumers: list[AffectedConsumer]
    freshness_checks: list[AffectedNode]
    incremental: list[AffectedNode]


def impact(dag: LineageGraph, subjects: Collection[ColumnRef]) -> Impact:
    """A subject may be a column that no longer exists, as long as downstream SQL still names it."""
    graph = dag.graph
    whole = {ref.node for ref in subjects if not ref.column}
    downstream = graph.descendants(whole)
    columns = {ref for ref in subjects if ref.column}
    flowing = _with_downstream(dag, columns, values_only=True)
    touched = _with_downstream(dag, flowing, values_only=False)
    names = _by_node(touched)
    filters, untraced = _other_readers(dag, names) if names else ({}, {})
    below_filters = graph.descendants(filters) - filters.keys()
    below_untraced = graph.descendants(untraced) - untraced.keys() - names.keys()
    untraced |= dict.fromkeys(below_untraced, "it lies past a model that could not be traced")
    all_rows = whole | downstream | filters.keys() | below_filters

    def reached(
        nodes: Iterable[str], listed: dict[str, list[str]] | None = None, why: dict[str, str] | None = None
    ) -> list[AffectedNode]:
        return [
            AffectedNode(
                node,
                graph.label(node),
                dag.graph.project_name(node),
                (listed or {}).get(node, []),
                (why or {}).get(node, ""),
            )
            for node in sorted(nodes, key=graph.rank.__getitem__)
        ]

    values, conditions = _by_node(flowing - columns), _by_node(touched - flowing)
    changed = all_rows | names.keys() | untraced.keys()
    fresh = (node for node in changed if graph.nodes[node].has_freshness)
    return Impact(
        subjects=sorted(dag.name(ref) for ref in subjects),
        models=reached(downstream | values.keys(), values),
        conditions=reached(conditions.keys() - downstream, conditions),
        filters=reached(filters.keys() - downstream, why=filters),
        below_filters=reached(below_filters - downstream),
        untraced=reached(untraced.keys() - downstream, why=untraced),
        tests=_tests(dag, whole | downstream, names),
        consumers=_consumers(dag, all_rows | untraced.keys(), names),
        freshness_checks=reached(
            n for n in fresh if n in all_rows or mentions(graph.nodes[n].loaded_at, names.get(n, ()))
        ),
        incremental=reached(node for node in changed if graph.nodes[node].materialized == "incremental"),
    )


def _with_downstream(dag: LineageGraph, start: set[ColumnRef], *, values_only: bool) -> set[ColumnRef]:
    left_out = str(Kind.INDIRECT) if values_only else None
    return start | reachable(start, lambda ref: (step.to for step in dag.downstream(ref) if step.kind != left_out))


def _by_node(refs: Iterable[ColumnRef]) -> dict[str, list[str]]:
    names: dict[str, list[str]] = {}
    for ref in sorted(refs):
        names.setdefault(ref.node, []).append(ref.column)
    return names


def _other_readers(dag: LineageGraph, names: dict[str, list[str]]) -> tuple[dict[str, str], dict[str, str]]:
    """Return the children whose rows depend on these columns, and the untraceable children that may read them."""
    filters, untraced = {}, {}
    for child in {child for node in names for child in dag.graph.children[node]}:
        trace = dag.lineage.traces[child]
        used = [
            dag.name(ColumnRef(edge.node, edge.column))
            for edge in trace.row_dependencies
            if any(overlaps(name_key(edge.column), name_key(name)) for name in names.get(edge.node, ()))
        ]
        if used:
            filters[child] = ", ".join(dict.fromkeys(used))
        inputs = [name for parent in dag.graph.parents[child] for name in names.get(parent, ())]
        doubtful = next((column.problem for column in trace.columns if column.problem), "")
        if trace.problem or (doubtful and mentions(dag.lineage.sql.get(child, ""), inputs)):
            untraced[child] = "dbt cannot parse its project" if dag.is_static(child) else trace.problem or doubtful
    return filters, untraced


def _tests(dag: LineageGraph, whole: set[str], names: dict[str, list[str]]) -> list[AffectedConsumer]:
    found = {}
    for node in sorted(whole | names.keys(), key=dag.graph.rank.__getitem__):
        for test in dag.consumers_by_parent.get(node, ()):
            if test.is_test and (node in whole or is_tested_by(test, node, names[node])):
                on = dag.name(ColumnRef(test.attached, test.column) if test.attached else ColumnRef(node))
                found[test.id] = AffectedConsumer(test.id, test.kind, test.test or test.name, on)
    return list(found.values())


def is_tested_by(test: Consumer, node: str, columns: list[str]) -> bool:
    if test.kind == "unit_test":
        return True
    if not test.test:
        return mentions(test.raw_code, columns)
    # A relationships test names one column of its own node and one of the other.
    own = test.attached == node
    keys = list(test.arguments)
    if "field" in keys and len(test.parents) > 1:
        keys = [key for key in keys if key not in ("to", "field")] if own else ["field"]
    texts = [test.column if own else "", *(str(test.arguments[key]) for key in keys if key != "values")]
    return mentions(" ".join(texts), columns)


def mentions(text: str, columns: Iterable[str]) -> bool:
    words = set(_WORD.findall(text.lower()))
    return any(set(_WORD.findall(name_key(column))) <= words for column in columns)


def _consumers(dag: LineageGraph, whole: set[str], names: dict[str, list[str]]) -> list[AffectedConsumer]:
    found: dict[str, AffectedConsumer] = {}
    # A metric depends on a semantic model, and an exposure may depend on either.
    waiting = sorted(whole | names.keys(), key=dag.graph.rank.__getitem__)
    for parent in waiting:
        for reader in dag.consumers_by_parent.get(parent, ()):
            if reader.is_test or reader.id in found:
                continue
            if parent in whole or parent in found or _may_use(reader, names[parent]):
                on = found[parent].name if parent in found else dag.graph.label(parent)
                found[reader.id] = AffectedConsumer(reader.id, reader.kind, reader.name, on)
                waiting.append(reader.id)
    return sorted(found.values(), key=lambda consumer: consumer.id)


def _may_use(reader: Consumer, columns: list[str]) -> bool:
    """An exposure does not declare which columns it reads, so it may use any of them."""
    if reader.kind == "analysis":
        return mentions(reader.raw_code, columns) or bool(_STAR.search(reader.raw_code))
    if reader.kind == "semantic_model" and reader.facts.keys() & _SEMANTIC_PARTS:
        parts = (part for key in _SEMANTIC_PARTS for part in reader.facts.get(key, ()))
        return mentions(" ".join(str(part.get("expr") or part.get("name")) for part in parts), columns)
    return True
