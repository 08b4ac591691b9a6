from collections import Counter, defaultdict
from collections.abc import Collection, Iterator

from msgspec import Struct

from osmo.inheritance.resolver import Inheritance
from osmo.inheritance.values import ResolvedColumn
from osmo.lineage.trace import Column
from osmo.project.descriptions import written_description
from osmo.project.manifest import Node
from osmo.project.spelling import name_key
from osmo.project.yaml_columns import is_placeholder
from osmo.text import listing, shortened

_MOST_NAMES = 5
_LONGEST_TEXT = 200


class TodoItem(Struct, frozen=True):
    # This is empty in the row for a model's own description.
    column: str
    model: str
    description: str
    tags: str
    # The number of blank columns that the description would fill, including this one. Each counts in one row only.
    fills: int
    expression: str
    # The inputs, or a model's parents, each with its description.
    inputs: str = ""
    # The other names that the column takes downstream.
    becomes: str = ""
    # The description that `--upstream` would give it, so that nobody needs to write one.
    upstream_gives: str = ""


def blank_columns(inheritance: Inheritance, selected: Collection[str]) -> list[TodoItem]:
    """Give each blank column a unique fallback description, rerun inheritance, and count where each one ends up."""
    graph = inheritance.graph
    blanks = [
        column for columns in inheritance.columns.values() for column in columns.values() if not column.description
    ]
    placeholders = {
        (column.node, column.name): str(number)
        for number, column in enumerate(blanks)
        if column.traced and column.settings.inherit and not column.settings.ignores(column.name)
    }
    trial = inheritance.resolved_with(drafts=placeholders).columns
    fills: Counter[ResolvedColumn] = Counter()
    names: dict[ResolvedColumn, set[str]] = defaultdict(set)
    for column in blanks:
        text = trial[column.node][column.name].description
        is_wanted = column.node in selected and not column.settings.skip_inherit_descriptions
        if text and text.origin.rule == "draft" and is_wanted and inheritance.status.can_write(column):
            origin = inheritance.columns[text.origin.node][text.origin.column]
            fills[origin] += 1
            names[origin].add(name_key(column.name))
    labels, wording = Counter(node.label for node in graph.nodes.values()), inheritance.wording
    fuller = (
        inheritance.columns
        if inheritance.project.settings.upstream
        else inheritance.resolved_with(upstream=True).columns
    )

    def label(node: str) -> str:
        return graph.label(node) if labels[graph.label(node)] == 1 else node

    rows = [
        TodoItem(
            column.name,
            label(column.node),
            "",
            "",
            count,
            column.traced.expression[:200],
            _inputs(inheritance, column.traced),
            listing(sorted(names[column] - {name_key(column.name)}), _MOST_NAMES),
            wording.meaning(text.value, text.node) if (text := fuller[column.node][column.name].description) else "",
        )
        for column, count in fills.items()
        if column.traced
    ]
    rows += [
        TodoItem("", label(node.id), "", "", 0, "", _parents(inheritance, node))
        for node in _blank_models(inheritance, selected)
    ]
    return sorted(rows, key=lambda row: (-row.fills, row.model, row.column))


def _inputs(inheritance: Inheritance, column: Column) -> str:
    found = []
    for edge in column.inputs or column.edges:
        source = inheritance.columns[edge.node].find(edge.column)
        text = source.description if source else None
        meaning = f": {shortened(inheritance.wording.meaning(text.value, text.node), _LONGEST_TEXT)}" if text else ""
        found.append(f"{inheritance.graph.label(edge.node)}.{edge.column}{meaning}")
    return listing(found, _MOST_NAMES, " | ")


def _blank_models(inheritance: Inheritance, selected: Collection[str]) -> Iterator[Node]:
    graph = inheritance.graph
    for node in (graph.nodes[node] for node in selected):
        is_blank = (
            node.kind == "model"
            and node.latest
            and is_placeholder(written_description(graph.project_of[node.id], node))
        )
        if is_blank and node.id not in inheritance.dictionary.models and not inheritance.status.entry_obstacle(node):
            yield node


def _parents(inheritance: Inheritance, node: Node) -> str:
    graph, found = inheritance.graph, []
    for parent in (graph.nodes[parent] for parent in sorted(graph.parents[node.id])):
        text = inheritance.wording.meaning(written_description(graph.project_of[parent.id], parent), parent.id)
        found.append(f"{parent.label}: {shortened(text, _LONGEST_TEXT)}" if text else parent.label)
    return listing(found, _MOST_NAMES, " | ")
