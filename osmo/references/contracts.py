"""Compare an enforced contract with the columns that the model's SQL gives."""

from collections.abc import Iterator

from osmo.lineage.lineage import Lineage
from osmo.project.spelling import name_key
from osmo.references.breaks import Break, break_of
from osmo.references.owners import Owner, place_in


def contract_breaks(lineage: Lineage, node_id: str) -> Iterator[Break]:
    node, project, trace = lineage.graph.nodes[node_id], lineage.graph.project_of[node_id], lineage.traces[node_id]
    if not node.contracted or node.kind != "model" or trace.problem or not (entry := project.entry(node)):
        return
    listed = {name_key(column.written_name): column for column in lineage.listed[node_id]}
    if any("{" in name for name in listed):
        return
    # A contract may list a struct by its fields alone.
    structs = {name.partition(".")[0] for name in listed if "." in name}
    flaws = [
        (column.name, entry.at, "gives the column {}, which its contract lacks")
        for name, column in lineage.columns(node_id).items()
        if name not in listed and name not in structs and name not in map(name_key, lineage.fields.get(node_id, ()))
        # The warehouse's table may be older than the SQL.
        if not column.problem or column.edges or column.expression
    ]
    for name, one in listed.items():
        if trace.complete and lineage.columns(node_id).keys().isdisjoint((name, name.partition(".")[0])):
            flaws.append((one.written_name, one.at, "does not give the column {}, which its contract has"))
        elif not one.data_type and name not in structs:
            flaws.append((one.written_name, one.at, "has no data_type for {} in its contract"))
    for name, at, message in flaws:
        place = place_in(project, entry.file, project.document(entry.file).line(at))
        yield break_of(Owner.of(node), project, "unmet-contract", message.format(name), place, name, node_id)
