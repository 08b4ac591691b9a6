"""Compare descriptions by what they say, and carry them to where their Jinja would mean something else."""

from collections.abc import Sequence
from functools import cache
from itertools import combinations
from typing import Any

from osmo.graph.graph import Graph
from osmo.knowledge.agreement import agree, key_words
from osmo.knowledge.values import Value
from osmo.project.blocks import DOC_CALL, has_jinja, unescaped
from osmo.project.listed import escaped_data


class Wording:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._meanings: dict[object, str] = {}
        self._manifest_columns = cache(self._find_manifest_columns)

    def meaning(self, text: str, node: str) -> str:
        """What a reader of the docs would see, on one line."""
        key = (text, self._scope(node)) if "{" in text else text
        if key not in self._meanings:
            self._meanings[key] = " ".join(self.rendered(text, node).split())
        return self._meanings[key]

    def rendered(self, text: str, node: str) -> str:
        if "{" not in text:
            return text
        if node not in self._graph.nodes:
            return unescaped(text)
        return self._graph.homes[node].blocks.rendered(text, self._graph.nodes[node].package)

    def agreed(self, values: Sequence[Value]) -> list[Value] | None:
        """The same values, the one to copy first; None if any two disagree."""
        if len(values) == 1:
            return list(values)
        said: dict[str, list[Value]] = {}
        for value in values:
            said.setdefault(self.meaning(value.value, value.node), []).append(value)
        if not all(agree(*pair) for pair in combinations(said, 2)):
            return None
        # The text that says least is the one that is true of them all.
        ranked = sorted(said, key=lambda text: (len(key_words(text)), -len(said[text]), text))
        return [value for text in ranked for value in said[text]]

    def carried(self, held: Value, node: str, key: Any = None) -> Any:
        """A description, or the value of the meta `key`, as `node` must write it. None if it cannot."""
        value = held.value
        if isinstance(value, str) and "{" not in value:
            return value
        if held.node not in self._graph.nodes or self._scope(held.node) == self._scope(node):
            return value
        if isinstance(value, str) and key is None:
            project, writer = self._graph.homes[held.node], self._graph.nodes[held.node].package
            inlined = project.blocks.inlined(value, writer)
            if not has_jinja(DOC_CALL.sub("", value)) and not DOC_CALL.search(inlined):
                same_project = project is self._graph.homes[node]
                resolves = same_project and project.blocks.inlined(value, self._graph.nodes[node].package) == inlined
                return value if resolves else inlined or None
        elif not holds_jinja(value):
            return value
        return self._as_dbt_rendered(held.origin, key)

    def _as_dbt_rendered(self, origin: Value, key: Any) -> Any:
        column = self._manifest_columns(origin.node).get(origin.column.lower(), {})
        return escaped_data(column.get("description") if key is None else column.get("meta", {}).get(key))

    def _find_manifest_columns(self, node: str) -> dict[str, dict[str, Any]]:
        return {column["name"].lower(): column for column in reversed(self._graph.nodes[node].columns)}

    def _scope(self, node: str) -> object:
        return (self._graph.homes[node], self._graph.nodes[node].package) if node in self._graph.nodes else None


def holds_jinja(value: object) -> bool:
    if isinstance(value, dict | list):
        return any(map(holds_jinja, value.values() if isinstance(value, dict) else value))
    return isinstance(value, str) and has_jinja(value)
