"""Columns that the SQL has renamed while their YAML entries still have the old name."""

from msgspec.structs import replace

from osmo.graph.graph import Graph
from osmo.lineage.branches import Branches
from osmo.lineage.lineage import Lineage
from osmo.lineage.past import Past
from osmo.project.orphans import one_to_one
from osmo.project.yaml_columns import YamlColumn


def with_new_names(graph: Graph, lineage: Lineage, past: Past, branches: Branches, node_id: str) -> list[YamlColumn]:
    """A node's listed columns, each renamed one under its new name. Its `data` keeps the old."""
    node, project, listed = graph.nodes[node_id], graph.project_of[node_id], lineage.listed[node_id]
    # A version's columns are shared with versions that may still have the old name.
    if not listed or not lineage.traces[node_id].complete or node.has_fixed_columns or node.version or node.source:
        return listed
    present = {column.name.lower(): column.name for column in lineage.traces[node_id].columns}
    named = {column.name.lower() for column in listed}
    gone = [name for name in sorted(named - present.keys()) if "{" not in name and "." not in name]
    new, key = present.keys() - named, project.entry_key(node)
    if not gone or not new or not key:
        return listed
    # osmo may have renamed the entry once already, since the last commit.
    earlier = project.record.of(key[1:]).former_columns
    pairs = {(name, earlier[name]) for name in gone if earlier.get(name) in new}
    for name in gone if past.may_have_other_code(node_id) and project.history.steps else ():
        first = past.entries(project).since(key, name)
        for revision in (past.at(project, one) for one in dict.fromkeys((project.history.head, first or 0))):
            if former := revision.changes.former.get(node_id):
                revision.trace(former)
                renamed = revision.changes.renamed(node_id)
                if (successor := renamed.get(name) or renamed.get(earlier.get(name, ""))) in new:
                    pairs.add((name, str(successor)))
                    break
    renames = one_to_one([(old, name) for old, name in pairs if not branches.may_give(node_id, old)])

    def under_new_name(column: YamlColumn) -> YamlColumn:
        holder, dot, field = column.name.partition(".")
        name = renames.get(holder.lower())
        return replace(column, name=present[name] + dot + field) if name else column

    return list(map(under_new_name, listed))
