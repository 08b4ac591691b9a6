"""The rules about sensitive data."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache

from osmo.checks.rule import Flaw, Flaws, rule
from osmo.checks.survey import Survey, columns, exposed_nodes, nodes, public_models
from osmo.inheritance.values import ResolvedColumn
from osmo.lineage.trace import Kind
from osmo.project.manifest import Node
from osmo.project.spelling import name_key, words
from osmo.project.tool_keys import is_stated, sensitive_label
from osmo.queries.lineage_graph import ColumnRef
from osmo.text import listing

# The last words of a name. `email_opt_in` and `phone_type` say something about the data, but do not hold it.
_PERSONAL_NAME = re.compile(
    r"(?<!\bis )(?<!\bhas )\b(?:e ?mail(?: address)?|(?:tele|cell|mobile)?phone(?: number| no)?|ssn|dob|iban"
    r"|social security(?: number)?|date of birth|birth ?date|passport number|credit card number|ip address)$"
)


@lru_cache(maxsize=1 << 14)
def _is_personal(name: str) -> bool:
    return bool(_PERSONAL_NAME.search(" ".join(words(name))))


def _sensitive_columns(survey: Survey, node: Node) -> Iterator[tuple[ResolvedColumn, str]]:
    for column in survey.columns_of(node):
        if labels := column.sensitive_labels:
            yield column, ", ".join(labels)


@rule("lineage", "error", columns)
def untagged_sensitive_column(survey: Survey, column: ResolvedColumn) -> Flaws:
    """Tag-based masking and access policies miss a copy of the data that has no tag."""
    # A column that is set not to inherit still holds its inputs' data.
    sources = [column] if column.settings.inherit else [source for source, _ in column.sensitive_inputs]
    labels = {tag.value.lower(): (tag.value, tag, "tag") for one in sources[::-1] for tag in one.sensitive_tags[::-1]}
    labels |= {str(key): (key, held, "meta key") for one in sources[::-1] for key, held in one.sensitive_meta.items()}
    listed = column.listed
    settled = {tag.lower() for tag in (*(listed.tags if listed else ()), *column.settings.drop_tags)}
    for folded, (name, value, what) in labels.items():
        if folded not in settled and not (listed and is_stated(name, listed.meta)):
            label, origin = sensitive_label(name, value.value), survey.inheritance.origin_name(value)
            yield Flaw(f"holds {label} data from {origin}, but lacks the {what}", folded)


@rule("lineage", "warning", nodes)
def untraced_sensitive_data(survey: Survey, node: Node) -> Flaws:
    """Where osmo cannot trace sensitive data, a column may hold it and have no tag."""
    if untraced_data := survey.inheritance.columns[node.id].untraced_data:
        read = [survey.dag.name(ColumnRef(column.node, column.name)) for column in untraced_data.reads]
        labels = ", ".join(sorted({label for column in untraced_data.reads for label in column.sensitive_labels}))
        cause = untraced_data.reason
        yield f"may read {labels} data from {listing(read, 3)}, and osmo cannot tell where it goes: {cause}"


@rule("lineage", "warning", public_models)
def sensitive_in_public_model(survey: Survey, node: Node) -> Flaws:
    """Any other project may read a public model."""
    for column, tags in _sensitive_columns(survey, node):
        yield Flaw(f"holds {tags} data, and its model is public", column=column.name)


@rule("lineage", "warning", exposed_nodes)
def sensitive_in_exposure(survey: Survey, node: Node) -> Flaws:
    """Data that an exposure reads leaves the warehouse."""
    for column, tags in _sensitive_columns(survey, node):
        for exposure in survey.readers(node, "exposure"):
            yield Flaw(f"holds {tags} data, and the exposure {exposure.name} reads its model", exposure.id, column.name)


def _marked_below(survey: Survey) -> dict[tuple[str, str], dict[str, str]]:
    """Map each column to the labels that it lacks, though a column below with the same value has them, and to that."""
    by_node, marked = survey.inheritance.columns, defaultdict[tuple[str, str], dict[str, str]](dict)
    for start in (one for own in by_node.values() for one in own.values() if one.tags or one.meta):
        own = [tag.value for tag in start.sensitive_tags if not tag.parent]
        own += [sensitive_label(key, held.value) for key, held in start.sensitive_meta.items() if not held.parent]
        for label in own:
            waiting = [start]
            for column in waiting:
                edges = column.traced.edges if column.traced and column.settings.inherit else ()
                for edge in (edge for edge in edges if edge.kind == Kind.SAME):
                    source, labels = by_node[edge.node].find(edge.column), marked[edge.node, name_key(edge.column)]
                    if label not in labels and not (source and _is_settled(source, label)):
                        labels[label] = survey.dag.name(ColumnRef(start.node, start.name))
                        waiting += [source] if source else []
    return {place: labels for place, labels in marked.items() if labels}


def _is_settled(column: ResolvedColumn, label: str) -> bool:
    return label.lower() in map(str.lower, (*column.sensitive_labels, *column.settings.drop_tags))


@rule("lineage", "warning", columns)
def sensitive_in_sibling(survey: Survey, column: ResolvedColumn) -> Flaws:
    """Data that one model marks as sensitive is as sensitive in the other models that read it."""
    if not (marked := survey.once(_marked_below)) or not column.traced:
        return
    read = (marked.get((edge.node, name_key(edge.column)), {}) for edge in column.traced.inputs)
    # The models below this one get the label as soon as this one has it.
    for label, origin in {label: origin for labels in read for label, origin in labels.items()}.items():
        if label not in marked.get((column.node, name_key(column.name)), ()) and not _is_settled(column, label):
            yield Flaw(f"reads data that is marked as {label} in {origin}; `--upstream` marks it here too", label)


@rule("lineage", "advice", columns)
def sensitive_name(survey: Survey, column: ResolvedColumn) -> Flaws:
    """osmo can follow personal data only from a column that is marked as sensitive."""
    if not _is_personal(column.name) or column.sensitive_labels or column.settings.drop_tags:
        return
    edges = [edge for edge in column.traced.inputs if edge.kind <= Kind.PICKED] if column.traced else []
    is_origin = not any(
        _is_personal(edge.column) and survey.inheritance.columns[edge.node].find(edge.column) for edge in edges
    )
    if is_origin and not (column.traced and not column.traced.edges and "NULL" in column.traced.expression.upper()):
        yield "is named like personal data, and has no sensitive tag"
