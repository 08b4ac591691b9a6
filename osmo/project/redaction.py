"""Keep the environment out of what is published, and the clock too, so that the same input gives the same bytes."""

import math
import re
from collections.abc import Callable
from functools import cached_property
from typing import Any

from osmo.project.credentials import MASK, texts_in
from osmo.project.manifest import Node, Use
from osmo.project.project import Project

_MOMENT = re.compile(r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d[.\d]*(?:\+00:00)?|[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}")
# A shorter value, such as `true` or `prod`, stands in other text by chance.
_SHORTEST_VALUE = 6
_LOGIN = re.compile(r"(?<=://)[^/\s]*:[^/\s]+(?=@)")
# How the tracer ends a text that it has cut short, perhaps within a value.
_QUOTE = re.compile(r", near .*|\S*(?=\.\.\. #)", re.DOTALL)


class Redactor:
    def __init__(self, project: Project) -> None:
        self.project = project
        self._verdicts: dict[str, bool] = {}

    def reads_environment(self, jinja: str) -> bool:
        # The word alone counts too, in case the Jinja around it is not well formed.
        return "env_var" in jinja or not self._uses(jinja).isdisjoint(("environment", "profile"))

    def withholds(self, node: Node) -> bool:
        """Whether a node's compiled code may hold an environment value, which another machine may have put there."""
        if node.id not in self._verdicts:
            self._verdicts[node.id] = False
            nodes = self.project.manifest.nodes
            inlined = (nodes[parent] for parent in node.parents if parent in nodes and nodes[parent].ephemeral)
            self._verdicts[node.id] = self.reads_environment(node.raw_code) or any(map(self.withholds, inlined))
        return self._verdicts[node.id]

    def reads_clock(self, node: Node) -> bool:
        return "clock" in self._uses(node.raw_code)

    def timeless(self, sql: str, node: Node) -> str:
        """SQL that osmo compiled, without the moment at which it did."""
        return _MOMENT.sub(lambda moment: moment[0] if moment[0] in node.raw_code else "<at run time>", sql)

    def text(self, text: str) -> str:
        """Rendered text, without the values of the environment and of --vars, and without the addresses of files."""
        for value in self._values:
            text = text.replace(value, MASK)
        return _LOGIN.sub(MASK, text) if "://" in text else text

    def masker(self, node: Node, sql: str) -> Callable[[str], str] | None:
        """For pieces of a node's compiled SQL, in any letter case. None if the SQL holds nothing to hide."""
        held = [value for value in self._values if value in sql and value not in node.raw_code]
        if not held:
            return None
        pattern = re.compile("|".join(map(re.escape, held)), re.IGNORECASE)
        return lambda text: pattern.sub(MASK, _QUOTE.sub("", text))

    def data(self, value: Any) -> Any:
        """The same for YAML data, of which only what JSON can hold is left."""
        if isinstance(value, dict):
            return {str(key): MASK if key == "external_location" else self.data(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [self.data(item) for item in value]
        if value is None or isinstance(value, int) or (isinstance(value, float) and math.isfinite(value)):
            return value
        return self.text(str(sorted(map(str, value)) if isinstance(value, set) else value))

    @cached_property
    def _variables(self) -> dict[str, str]:
        """By name, all that any scope gives to a var, in one text."""
        project = self.project
        variables: dict[str, str] = {}
        for scope in (*(folder.vars for folder in project.listing.packages.values()), project.options.vars):
            for holder in (scope, *(value for value in scope.values() if isinstance(value, dict))):
                for name, value in holder.items():
                    variables[str(name)] = f"{variables.get(str(name), '')} {value}"
        return variables

    def _uses(self, jinja: str) -> set[Use]:
        """What the Jinja uses by itself, through macros, and through the values of the vars that it reads."""
        uses: set[Use] = set()
        texts, seen = [jinja], set[str]()
        for usage in map(self.project.macros.usage, texts):
            uses |= usage.uses
            texts += [self._variables.get(name, "") for name in usage.vars - seen]
            seen |= usage.vars
        return uses

    @cached_property
    def _values(self) -> list[str]:
        project = self.project
        environment = project.snapshot.variables
        values = {environment.get(name, "") for name in project.variables}
        values |= {value for _, value in texts_in(project.options.vars)}
        nodes = project.manifest.nodes.values()
        values |= {node.relation_name for node in nodes if node.source and not node.table_name}
        names = {part for node in nodes for part in (node.database, node.schema, node.identifier)}
        return sorted((value for value in values - names if len(value) >= _SHORTEST_VALUE), key=lambda v: (-len(v), v))
