"""Find the tests that a branch removes."""

from collections import Counter
from collections.abc import Callable, Iterator

from osmo.project.schemas import items
from osmo.queries.lineage_graph import ColumnRef, LineageGraph
from osmo.review.differences import Matching


def removed_tests(matching: Matching) -> list[str]:
    """A test that moved with its model or column is not removed, and nor is one whose model is."""
    then, now = matching.then, matching.now
    # The entry of a renamed column may still have the old name.
    kept = Counter(key for key, _ in _tests(now, matching.ref))
    removed = []
    for key, label in _tests(then, matching.ref):
        kept[key] -= 1
        if kept[key] < 0 and (not key[1].node or key[1].node in now.graph.nodes):
            removed.append(label)
    return removed


def _tests(dag: LineageGraph, ref: Callable[[str, str], ColumnRef]) -> Iterator[tuple[tuple[str, ColumnRef], str]]:
    """Yield a key for each test of the projects' own files, and its name."""
    for node in dag.lineage.order:
        if dag.graph.project_of[node].owns(dag.graph.nodes[node]):
            for test, owner, _ in dag.references.entry(node).tests():
                yield (test.short_name, ref(node, owner.column)), owner.name
    for query in dag.references.unbuilt:
        if query.owner.type == "test" and query.node.package == query.project.name:
            yield (query.owner.name, ColumnRef("")), query.owner.name
    for project in dag.graph.projects:
        own = (
            data for file, data in project.schemas.data.items() if project.listing.files[file].package == project.name
        )
        names = (f"unit test {test.get('name')}" for data in own for _, test in items(data, "unit_tests"))
        yield from (((name, ColumnRef("")), name) for name in names)
