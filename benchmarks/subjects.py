"""The models to edit and the column to ask about, chosen from a manifest."""

import json
import random
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks.commands import BenchmarkError
from osmo.graph.traversal import reachable

_JINJA = re.compile(r"\{\{.*?\}\}|\{%.*?%\}", re.DOTALL)
_CALL = re.compile(r"(\w+)\s*\(")
_ROOTS_TRIED = 200
_BUILT_IN = {"ref", "source", "config", "var"}


@dataclass(frozen=True)
class Model:
    id: str
    parents: tuple[str, ...]
    name: str
    path: str
    described_columns: tuple[str, ...]
    has_plain_sql: bool
    calls_macro: bool


@dataclass(frozen=True)
class Choices:
    """Names that the user gave; the seed picks the rest."""

    seed: int = 0
    yaml_model: str | None = None
    sql_model: str | None = None
    macro_model: str | None = None
    column: str | None = None


class Subjects:
    def __init__(self, manifest_path: Path, choices: Choices) -> None:
        manifest = json.loads(manifest_path.read_bytes())
        self._choices, self._child_map = choices, manifest["child_map"]
        self._models = [
            _model(node)
            for _, node in sorted(manifest["nodes"].items())
            if (node["resource_type"], node.get("language")) == ("model", "sql")
            and node["package_name"] == manifest["metadata"]["project_name"]
            and node["config"]["materialized"] != "ephemeral"
            and node.get("version") is None
        ]

    def described(self) -> Model:
        return self._pick(self._choices.yaml_model, "has a described column", lambda it: bool(it.described_columns))

    def plain(self) -> Model:
        return self._pick(self._choices.sql_model, "calls only ref, source, config or var", lambda it: it.has_plain_sql)

    def with_macro(self) -> Model:
        return self._pick(self._choices.macro_model, "calls a macro", lambda it: it.calls_macro)

    def furthest_upstream(self) -> Model:
        """Of the first models that read no other, the one with the most nodes downstream."""
        roots = [model for model in self._models if not any(one.startswith("model.") for one in model.parents)]
        return max(roots[:_ROOTS_TRIED], key=lambda model: len(reachable([model.id], self._children)))

    def _children(self, node: str) -> list[str]:
        return [child for child in self._child_map.get(node, ()) if not child.startswith("test.")]

    def column(self) -> tuple[str, str]:
        """A model's name and a column's."""
        if self._choices.column:
            name, _, column = self._choices.column.rpartition(".")
            return name, column
        model = self.described()
        return model.name, model.described_columns[0]

    def _pick(self, name: str | None, need: str, fits: Callable[[Model], bool]) -> Model:
        found = [model for model in self._models if fits(model) and name in (None, model.name)]
        if not found:
            which = f"model named {name}" if name else "model"
            raise BenchmarkError(f"No {which} {need}. Name another, or leave the case out with --cases.")
        return random.Random(self._choices.seed).choice(found)


def _model(node: dict[str, Any]) -> Model:
    calls = {name for block in _JINJA.findall(node["raw_code"]) for name in _CALL.findall(block)}
    macros = {macro.rpartition(".")[2] for macro in node["depends_on"]["macros"]}
    return Model(
        id=node["unique_id"],
        parents=tuple(node["depends_on"]["nodes"]),
        name=node["name"],
        path=node["original_file_path"],
        described_columns=tuple(name for name, column in node["columns"].items() if column["description"]),
        has_plain_sql=calls <= _BUILT_IN,
        calls_macro=bool((calls & macros) - _BUILT_IN - {"is_incremental"}),
    )
