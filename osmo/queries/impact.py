from collections.abc import Collection, Iterable, Sequence

from msgspec import Struct, field
from msgspec.structs import replace

from osmo.errors import OsmoError
from osmo.graph.selection import find_subject
from osmo.graph.traversal import reachable
from osmo.lineage.trace import Kind
from osmo.queries.consumers import AffectedConsumer, affected_consumers, affected_tests, macro_callers, mentions
from osmo.queries.lineage_graph import ColumnRef, LineageGraph, NoSuchColumnError
from osmo.queries.other_readers import OtherReaders


class AffectedNode(Struct, frozen=True, omit_defaults=True):
    id: str
    name: str
    project: str
    columns: list[str] = []
    # For a filter or join, the columns that it uses; for an untraceable model, the cause.
    because: str = ""


class ColumnUse(Struct, frozen=True):
    # The path is relative to the current folder.
    file: str
    line: int
    # The model, test or other thing that uses the column, and how: in "SQL", or under a key such as "check_cols".
    type: str
    name: str
    how: str
    # The column as that thing knows it: the subject, or a column that passes it on under its name.
    column: str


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
    # Each place that names a column that was asked about.
    uses: list[ColumnUse] = []


def impact_of(dag: LineageGraph, subjects: Sequence[str]) -> Impact:
    """A subject may be a column that no longer exists, as long as something still names it."""
    refs, names, uses = list[ColumnRef](), list[str](), list[ColumnUse]()
    for subject in subjects:
        ref, error = _find(dag, subject)
        holders, found = _uses(dag, ref) if ref.column else ([], [])
        if error and not found:
            raise error
        # A star no longer passes on a column that is gone, though its readers expect it to.
        refs += [ref, *(ColumnRef(node, ref.column) for node in holders if not dag.column(ColumnRef(node, ref.column)))]
        names.append(dag.name(ref))
        uses += found
    return replace(impact(dag, refs), subjects=sorted(set(names)), uses=list(dict.fromkeys(uses)))


def _find(dag: LineageGraph, subject: str) -> tuple[ColumnRef, OsmoError | None]:
    try:
        return dag.find_any(subject, ("macro", "exposure", "metric")), None
    except NoSuchColumnError as error:
        node, column = find_subject(dag.graph, subject)
        return ColumnRef(node.id, column), error


def _uses(dag: LineageGraph, ref: ColumnRef) -> tuple[list[str], list[ColumnUse]]:
    """Return the nodes that have the column under its name, and the places that name it."""
    from osmo.references.uses import ColumnUses

    if "." in ref.column:
        return [], []
    uses = ColumnUses(dag.references, ref.column)
    uses.follow([ref.node])
    return uses.nodes, [
        ColumnUse(*one.place, one.owner.type, one.owner.name, one.key, dag.name(ColumnRef(one.node, ref.column)))
        for one in uses.uses()
    ]


def impact(dag: LineageGraph, subjects: Collection[ColumnRef]) -> Impact:
    graph = dag.graph
    whole = {ref.node for ref in subjects if not ref.column and ref.node in graph.nodes}
    others = {ref.node for ref in subjects if ref.node not in graph.nodes}
    callers, calling = macro_callers(dag, others)
    downstream = graph.descendants(whole | callers) | callers
    columns = {ref for ref in subjects if ref.column}
    flowing = _with_downstream(dag, columns, values_only=True)
    touched = _with_downstream(dag, flowing, values_only=False)
    names = _by_node(touched)
    filters, untraced = _other_readers(dag, touched)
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
        tests=affected_tests(dag, whole | downstream, names, calling),
        consumers=affected_consumers(dag, all_rows | untraced.keys() | others, names, calling),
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


def _other_readers(dag: LineageGraph, columns: Iterable[ColumnRef]) -> tuple[dict[str, str], dict[str, str]]:
    """Return the children whose rows depend on these columns, and the untraceable children that may read them."""
    readers, used, untraced = OtherReaders(dag), dict[str, dict[str, None]](), dict[str, str]()
    for ref in sorted(columns):
        untraced |= readers.untraced(ref)
        for child, read in readers.filtering(ref):
            used.setdefault(child, {})[dag.name(read)] = None
    return {child: ", ".join(names) for child, names in used.items()}, untraced
