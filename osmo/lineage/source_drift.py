"""Find source columns that differ from those of the model that builds the source's table (its producer)."""

from collections.abc import Iterable, Iterator

from msgspec import Struct

from osmo.lineage.lineage import Lineage
from osmo.project.data_types import is_same_type
from osmo.project.spelling import name_key


class SourceDrift(Struct, frozen=True):
    source: str
    producer: str
    column: str
    # The type that the source declares and the producer's type. Both are empty if the producer lacks the column.
    declared: str
    actual: str
    # The `source.column` label, and the rest of the sentence that reports the difference.
    name: str
    message: str


def source_drift(lineage: Lineage, nodes: Iterable[str]) -> Iterator[SourceDrift]:
    graph = lineage.graph
    for source in sorted(node for node in nodes if graph.nodes[node].source):
        adapter = graph.project_of[source].manifest.adapter
        for producer in (parent for parent in graph.parents[source] if parent in lineage.traces):
            types = {name_key(column.name): column.data_type for column in lineage.listed[producer]}
            for column in (column for column in lineage.listed[source] if "{" not in column.name):
                name, key, declared = str(column.data["name"]), name_key(column.name), column.data_type
                actual, builder = lineage.data_type(producer, column.name) or types.get(key, ""), graph.label(producer)
                if lineage.traces[producer].complete and key.partition(".")[0] not in lineage.columns(producer):
                    declared, actual, message = "", "", f"is declared, but {builder} has no such column"
                elif declared and actual and not is_same_type(declared, actual, adapter):
                    message = f"is declared as {declared}, but {builder} has it as {actual}"
                else:
                    continue
                yield SourceDrift(source, producer, name, declared, actual, f"{graph.label(source)}.{name}", message)
