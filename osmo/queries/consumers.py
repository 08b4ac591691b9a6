"""Find the tests, metrics and other consumers that a change to some nodes, columns or macros affects."""

import re
from collections.abc import Collection, Iterable
from functools import lru_cache
from typing import Any

from msgspec import Struct

from osmo.project.manifest import Consumer
from osmo.project.spelling import name_key
from osmo.queries.lineage_graph import ColumnRef, LineageGraph

_WORD = re.compile(r"\w+")
_STAR = re.compile(r"(?:select|distinct|[,.])\s*\*|\bstar\s*\(", re.IGNORECASE)
Columns = dict[str, list[str]]


class AffectedConsumer(Struct, frozen=True):
    id: str
    type: str
    name: str
    # The model, column or macro that it depends on.
    on: str


def macro_callers(dag: LineageGraph, subjects: Collection[str]) -> tuple[set[str], dict[str, str]]:
    """Return the nodes that call any of these macros, and the consumers that do, each with the macro's name."""
    nodes, consumers = set[str](), {}
    for name in (one.rpartition(".")[2] for one in subjects if one.startswith("macro.")):
        for project, details in zip(dag.graph.projects[::-1], dag.details, strict=True):
            nodes |= project.macros.callers(project.manifest.nodes.values(), [name])
            nodes.update(
                one.id for one in project.manifest.nodes.values() if project.macros.calls(one.hook_calls, name)
            )
            for one in details.consumers.values():
                if project.macros.calls(f"{{{{ test_{one.test}() }}}}" if one.test else one.raw_code, name):
                    consumers[one.id] = name
    return nodes, consumers


def affected_tests(
    dag: LineageGraph, whole: set[str], names: Columns, calling: dict[str, str]
) -> list[AffectedConsumer]:
    """`whole` holds the nodes that change as a whole, and `names` the columns that change in others."""
    found = {}
    for node in sorted(whole | names.keys(), key=dag.graph.rank.__getitem__):
        for test in dag.consumers_by_parent.get(node, ()):
            if test.is_test and (node in whole or tested_columns(test, node, names[node])):
                found[test.id] = test, dag.name(ColumnRef(node))
    found |= {key: (dag.consumers[key], macro) for key, macro in calling.items() if dag.consumers[key].is_test}
    return [
        AffectedConsumer(
            test.id,
            test.kind,
            test.test or test.name,
            dag.name(ColumnRef(test.attached, test.column)) if test.attached else on,
        )
        for test, on in found.values()
    ]


def affected_consumers(
    dag: LineageGraph, whole: set[str], names: Columns, calling: dict[str, str]
) -> list[AffectedConsumer]:
    callers = (dag.consumers[key] for key in calling)
    found = {
        one.id: AffectedConsumer(one.id, one.kind, one.name, calling[one.id]) for one in callers if not one.is_test
    }
    semantic = dag.metrics_and_saved_queries
    # A metric depends on a semantic model, and an exposure or saved query may depend on either.
    waiting = sorted(whole | names.keys(), key=lambda one: (dag.graph.rank.get(one, -1), one))
    # The semantic models of which only some parts are affected.
    parts: dict[str, _Parts] = {}
    for parent in waiting:
        candidates = semantic if parent in parts else dag.consumers_by_parent.get(parent, [])
        if parent in found and parent not in parts:
            candidates = [*candidates, *(one for one in semantic if one.kind != "metric" and parent in one.parents)]
        for reader in (one for one in candidates if not one.is_test and one.id not in found):
            if reader.kind == "semantic_model" and parent not in whole and not _is_unparted(reader):
                parts[reader.id] = _Parts(reader, names[parent])
                is_affected = bool(parts[reader.id].names)
            elif parent in parts:
                is_affected = parts[parent].are_used_by(reader)
            else:
                is_affected = parent in whole or parent in found or _may_use(reader, names[parent])
            if is_affected:
                on = found[parent].name if parent in found else dag.name(ColumnRef(parent))
                found[reader.id] = AffectedConsumer(reader.id, reader.kind, reader.name, on)
                waiting.append(reader.id)
    return sorted(found.values(), key=lambda consumer: consumer.id)


class _Parts:
    """The entities, dimensions and measures of a semantic model that read some columns."""

    def __init__(self, model: Consumer, columns: list[str]) -> None:
        def reading(section: str) -> set[str]:
            return {
                _name(one)
                for one in model.facts.get(section, ())
                if mentions(str(one.get("expr") or _name(one)), columns)
            }

        self._model, self._entities = model, set(map(_name, model.facts.get("entities", ())))
        self._dimensions = reading("dimensions") | reading("entities")
        measures, default = model.facts.get("measures", ()), "".join(model.semantic_names[:1])
        by_time = {
            _name(one) for one in measures if str(one.get("agg_time_dimension") or default).lower() in self._dimensions
        }
        # Since dbt 1.12 a metric may aggregate a column itself, with no measure in between.
        self._measures = reading("measures") | by_time if measures else set(map(name_key, columns))
        self.names = self._dimensions | self._measures

    def are_used_by(self, reader: Consumer) -> bool:
        """A filter names a dimension by its entity, so it may reach that of another semantic model."""
        used = set(reader.semantic_names)
        is_filtered = bool(used & self._dimensions and used & self._entities)
        return is_filtered or (self._model.id in reader.parents and bool(used & self._measures))


def _name(part: dict[str, Any]) -> str:
    return str(part.get("name")).lower()


def _is_unparted(model: Consumer) -> bool:
    return model.facts.keys().isdisjoint(("entities", "dimensions", "measures"))


def tested_columns(test: Consumer, node: str, columns: list[str]) -> list[str]:
    """Return those of a node's columns that a test reads."""
    if test.kind == "unit_test":
        return columns
    text = test.raw_code
    if test.test:
        # A relationships test names one column of its own node and one of the other.
        own = test.attached == node
        keys = list(test.arguments)
        if "field" in keys and len(test.parents) > 1:
            keys = [key for key in keys if key not in ("to", "field")] if own else ["field"]
        text = " ".join([test.column if own else "", *(str(test.arguments[key]) for key in keys if key != "values")])
    return _mentioned(text, columns)


def mentions(text: str, columns: Iterable[str]) -> bool:
    return bool(_mentioned(text, columns))


def words_in(text: str) -> frozenset[str]:
    return frozenset(_WORD.findall(text.lower()))


def _mentioned(text: str, columns: Iterable[str]) -> list[str]:
    words = words_in(text)
    return [column for column in columns if column_words(column) <= words]


@lru_cache(maxsize=1 << 14)
def column_words(column: str) -> frozenset[str]:
    return words_in(name_key(column))


def _may_use(reader: Consumer, columns: list[str]) -> bool:
    """An exposure does not declare which columns it reads, so it may use any of them."""
    return reader.kind != "analysis" or mentions(reader.raw_code, columns) or bool(_STAR.search(reader.raw_code))
