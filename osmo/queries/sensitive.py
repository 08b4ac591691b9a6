"""List the columns that hold sensitive data, as an auditor asks for them."""

from collections.abc import Iterable, Iterator

from msgspec import Struct
from msgspec.structs import replace

from osmo.errors import OsmoError, suggestion
from osmo.inheritance.resolver import Inheritance
from osmo.inheritance.values import ResolvedColumn, Value
from osmo.project.tool_keys import is_stated, sensitive_label
from osmo.queries.lineage_graph import LineageGraph


class SensitiveRow(Struct, frozen=True):
    model: str
    # This is empty for a tag on the model, and for a model in which osmo cannot tell where the data goes.
    column: str
    # A tag, or a meta key.
    tag: str
    # "tagged", "not tagged" if the YAML lacks it, "waived" by `drop-tags`, or "unknown".
    status: str
    # The column where someone marked the data, and the columns from there to this one.
    origin: str = ""
    path: list[str] = []
    # The exposures that read the model or, if the status is "unknown", anything below it too.
    exposures: list[str] = []
    note: str = ""
    project: str = ""


def rows_by_node(inheritance: Inheritance) -> dict[str, list[SensitiveRow]]:
    dag, graph, rows = LineageGraph(inheritance.lineage), inheritance.graph, {}

    def exposures(nodes: Iterable[str]) -> list[str]:
        readers = (reader for node in nodes for reader in dag.consumers_by_parent.get(node, ()))
        return sorted({reader.name for reader in readers if reader.kind == "exposure"})

    for node in map(graph.nodes.__getitem__, inheritance.lineage.order):
        columns, settings = inheritance.columns[node.id], graph.project_of[node.id].settings
        own = [SensitiveRow(node.label, "", one, "tagged") for one in node.tags if settings.is_sensitive(one)]
        for column in (one for one in columns.values() if one.tags or one.meta or one.sensitive_inputs):
            if (found := list(_column_rows(inheritance, column))) and not inheritance.status.is_gone(column):
                own += found
        readers = exposures([node.id]) if own else []
        own = [replace(row, exposures=readers) for row in own]
        reason, reads = columns.untraced_data or ("", [])
        # The data may be in any column of this model, and so in anything below it.
        below = exposures({node.id, *graph.descendants([node.id])}) if reads else []
        for read in reads:
            source = f"{graph.label(read.node)}.{read.name}"
            own += [
                SensitiveRow(node.label, "", one, "unknown", source, exposures=below, note=reason)
                for one in read.sensitive_labels
            ]
        if own:
            rows[node.id] = [replace(row, project=graph.project_name(node.id)) for row in own]
    return rows


def sensitive_rows(inheritance: Inheritance, tag: str = "") -> list[SensitiveRow]:
    graph, rows = inheritance.graph, [row for own in rows_by_node(inheritance).values() for row in own]
    known = {
        name.lower() for one in graph.projects for name in (*one.settings.sensitive_tags, *one.settings.sensitive_meta)
    }
    if tag and tag.lower() not in known | {row.tag.lower() for row in rows}:
        raise OsmoError(f"'{tag}' is in neither sensitive-tags nor sensitive-meta.{suggestion(tag, known)}")
    return [row for row in rows if tag.lower() in ("", row.tag.lower())]


def _column_rows(inheritance: Inheritance, column: ResolvedColumn) -> Iterator[SensitiveRow]:
    label, listed = inheritance.graph.label, column.listed

    def row(tag: str, status: str, value: Value, *more: str) -> SensitiveRow:
        path = [*(f"{label(one.node)}.{one.column}" for one in reversed(list(value.chain()))), *more]
        note = "only another Jinja branch gives the column" * column.in_other_branch
        return SensitiveRow(
            label(column.node), column.name, tag, status, inheritance.origin_name(value), path, note=note
        )

    written = {tag.lower() for tag in listed.tags} if listed else set()
    for held in column.sensitive_tags:
        yield row(held.value, "tagged" if held.value.lower() in written else "not tagged", held)
    for key, held in column.sensitive_meta.items():
        status = "tagged" if listed and is_stated(key, listed.meta) else "not tagged"
        yield row(sensitive_label(key, held.value), status, held)
    # A column that is set not to inherit still holds its inputs' data.
    arriving = {one.value.lower(): one for source, _ in column.sensitive_inputs for one in source.sensitive_tags}
    dropped = {tag.lower() for tag in column.settings.drop_tags}
    for tag in sorted(arriving.keys() - {held.value.lower() for held in column.sensitive_tags}):
        status = "waived" if tag in dropped else "not tagged"
        yield row(arriving[tag].value, status, arriving[tag], f"{label(column.node)}.{column.name}")
