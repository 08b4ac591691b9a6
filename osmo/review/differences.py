from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from osmo.checks.findings import Finding
from osmo.lineage.build import CurrentLineage
from osmo.lineage.changes import Changes
from osmo.lineage.trace import Column, Kind, without_start_time
from osmo.project.spelling import name_key
from osmo.queries.lineage_graph import ColumnRef, LineageGraph

# These are in the order in which a review lists them. A model is "edited" if its SQL changed in a way that no column
# shows, and "uncompared" if its columns are unknown at the base or on the branch.
What = Literal["removed", "renamed", "redefined", "edited", "uncompared", "materialized", "added"]


class Matching:
    def __init__(self, then: CurrentLineage, now: LineageGraph) -> None:
        self.then, self.now = LineageGraph(then), now
        changes = self.changes = Changes(then, now.lineage)
        # `former` maps a node's id on the branch to its id at the base, and `_nodes` is the reverse.
        self._nodes, self.former = changes.successors, changes.former
        # For each node on the branch, this maps old column names to new ones, both in lower case.
        self.renamed = {
            node: changes.renamed(node) for node in now.graph.order if node in self.former and self.is_comparable(node)
        }

    def is_comparable(self, node: str) -> bool:
        return self.now.lineage.traces[node].complete and self.then.lineage.traces[self.former[node]].complete

    def node(self, old: str) -> str:
        return self._nodes.get(old, old)

    def ref(self, node: str, column: str) -> ColumnRef:
        """Return the branch's lower-case name for a column of the base."""
        node, column = self.node(node), name_key(column)
        return ColumnRef(node, self.renamed.get(node, {}).get(column, column))

    def new_findings(self, then: Iterable[Finding], now: Iterable[Finding]) -> list[Finding]:
        """Return the findings that the base lacks. They match by rule and subject, so a move or rename adds none."""
        known = {
            (old.rule, subject, self.node(old.about))
            for old in then
            for subject in (self.ref(old.node, old.column), ColumnRef(self.node(old.node), name_key(old.column)))
        }
        return [one for one in now if (one.rule, ColumnRef(one.node, name_key(one.column)), one.about) not in known]


class Difference(NamedTuple):
    what: What
    # This refers to the branch's graph, unless the node was removed. A removed column has its old name.
    ref: ColumnRef
    # The former name or definition, and the new definition.
    was: str = ""
    now: str = ""


def differences(matching: Matching) -> Iterator[Difference]:
    """Yield the removed nodes, and then the other differences with parents first."""
    then, now = matching.then.graph, matching.now.graph
    yield from (Difference("removed", ColumnRef(node)) for node in then.order if matching.node(node) not in now.nodes)
    for node in now.order:
        if node not in matching.former:
            yield Difference("added", ColumnRef(node))
            continue
        former = matching.former[node]
        if former != node:
            yield Difference("renamed", ColumnRef(node), then.label(former))
        elif then.nodes[node].key != now.nodes[node].key and not now.nodes[node].ephemeral:
            yield Difference("renamed", ColumnRef(node), *(".".join(g.nodes[node].key[1:]) for g in (then, now)))
        # Without dbt, the config of a model that was renamed is not known at the base.
        if then.nodes[former].config and then.nodes[former].materialized != now.nodes[node].materialized:
            yield Difference(
                "materialized", ColumnRef(node), then.nodes[former].materialized, now.nodes[node].materialized
            )
        is_edited = _is_edited(matching, node)
        if not matching.is_comparable(node):
            if is_edited:
                yield Difference("uncompared", ColumnRef(node))
            continue
        found = list(_columns(matching, node, is_edited))
        yield from found
        is_explained = is_edited and (found or matching.changes.has_moved_sql(node))
        if matching.changes.has_other_rows(node) if is_explained else is_edited and _sql_differs(matching, node):
            yield Difference("edited", ColumnRef(node))


def _columns(matching: Matching, node: str, is_edited: bool) -> Iterator[Difference]:
    old, new = matching.then.columns(matching.former[node]), matching.now.columns(node)
    renamed = matching.renamed.get(node, {})
    former = {to: name for name, to in renamed.items()}
    for column in matching.then.lineage.traces[matching.former[node]].columns:
        name = name_key(column.name)
        if name not in new and name not in renamed and not _is_field(name, old):
            yield Difference("removed", ColumnRef(node, column.name))
    for column in matching.now.lineage.traces[node].columns:
        name, ref = name_key(column.name), ColumnRef(node, column.name)
        if name in former:
            yield Difference("renamed", ref, old[former[name]].name)
        elif name not in old:
            if not _is_field(name, new):
                yield Difference("added", ref)
        elif is_edited and not (column.problem or old[name].problem) and matching.changes.is_redefined(node, name):
            was, now = _definitions(matching, old[name], column)
            yield Difference("redefined", ref, was, now)


def _is_field(name: str, columns: dict[str, Column]) -> bool:
    """A struct's fields are known only where some YAML names them."""
    return "." in name and name.partition(".")[0] in columns


def _definitions(matching: Matching, old: Column, new: Column) -> tuple[str, str]:
    if old.expression.lower() != new.expression.lower():
        return old.expression or _inputs(matching.then, old), new.expression or _inputs(matching.now, new)
    return _inputs(matching.then, old), _inputs(matching.now, new)


def _inputs(dag: LineageGraph, column: Column) -> str:
    edges = sorted(column.edges, key=lambda edge: edge.kind == Kind.INDIRECT)
    return ", ".join(dict.fromkeys(dag.name(ColumnRef(edge.node, edge.column)) for edge in edges))


def _is_edited(matching: Matching, node: str) -> bool:
    """Return whether the node's own code changed, or a macro or var that it uses."""
    then, now, former = matching.then, matching.now, matching.former[node]
    old, new = then.graph.nodes[former], now.graph.nodes[node]
    if old.raw_code != new.raw_code and _tokens(matching, node, old.raw_code) != _tokens(matching, node, new.raw_code):
        return True
    settings = then.graph.project_of[former].fingerprint.settings != now.graph.project_of[node].fingerprint.settings
    return (settings or old.macros != new.macros) and _sql_differs(matching, node)


def _sql_differs(matching: Matching, node: str) -> bool:
    """Return whether the compiled SQL differs in more than the new names of its parents and their columns."""
    then, now, former = matching.then, matching.now, matching.former[node]
    old, new = then.lineage.sql.get(former, ""), now.lineage.sql.get(node, "")
    if old == new:
        return False
    names = {}
    for parent in then.graph.parents[former]:
        if successor := now.graph.nodes.get(matching.node(parent)):
            names[then.graph.nodes[parent].identifier.lower()] = successor.identifier.lower()
            names |= matching.renamed.get(successor.id, {})
    before, after = _tokens(matching, node, old), _tokens(matching, node, new)
    # `new_name as old_name` only preserves the column's name, so it is not a change.
    kept = {
        n + 1
        for n in range(len(after) - 2)
        if after[n + 1] == "as" and names.get(after[n + 2]) == after[n] != after[n + 2]
    }
    after = [token for n, token in enumerate(after) if n not in kept and n - 1 not in kept]
    return len(before) != len(after) or any(b not in (a, names.get(a)) for a, b in zip(before, after, strict=True))


def _tokens(matching: Matching, node: str, sql: str) -> list[str]:
    from osmo.lineage.sql.syntax import sql_words

    return sql_words(without_start_time(sql), matching.now.graph.project_of[node].manifest.adapter)
