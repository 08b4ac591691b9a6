"""Keep environment values out of published output, and timestamps too, so that the same input gives the same bytes."""

import math
import re
from collections.abc import Callable
from functools import cached_property
from typing import Any

from osmo.project.credentials import MASK, texts_in
from osmo.project.manifest import Node, Use
from osmo.project.project import Project

_MOMENT = re.compile(r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d[.\d]*(?:\+00:00)?|[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}")
# A shorter value, such as `true` or `prod`, also appears in other text by chance.
_SHORTEST_VALUE = 6
_LOGIN = re.compile(r"(?<=://)[^/\s]*:[^/\s]+(?=@)")
# Matches the end of a text that lineage tracing has truncated, possibly in the middle of a value.
_TRUNCATED_END = re.compile(r", near .*|\S*(?=\.\.\. #)", re.DOTALL)


class Redactor:
    def __init__(self, project: Project) -> None:
        self.project = project
        self._is_withheld: dict[str, bool] = {}

    def reads_environment(self, jinja: str) -> bool:
        # Also look for the bare word, in case the Jinja around it is malformed.
        return "env_var" in jinja or not self._uses(jinja).isdisjoint(("environment", "profile"))

    def may_leak_environment(self, node: Node) -> bool:
        """Return whether a node's compiled code may contain an environment value, even another machine's."""
        if node.id not in self._is_withheld:
            self._is_withheld[node.id] = False
            nodes = self.project.manifest.nodes
            inlined = (nodes[parent] for parent in node.parents if parent in nodes and nodes[parent].ephemeral)
            self._is_withheld[node.id] = self.reads_environment(node.raw_code) or any(
                map(self.may_leak_environment, inlined)
            )
        return self._is_withheld[node.id]

    def reads_clock(self, node: Node) -> bool:
        return "clock" in self._uses(node.raw_code)

    def without_timestamps(self, sql: str, node: Node) -> str:
        """Replace the timestamps and invocation ids that compiling put into the SQL with a placeholder."""
        return _MOMENT.sub(lambda match: match[0] if match[0] in node.raw_code else "<at run time>", sql)

    def text(self, text: str) -> str:
        """Mask environment values, --vars values, the URLs of file sources and URL logins in rendered text."""
        for value in self._values:
            text = text.replace(value, MASK)
        return _LOGIN.sub(MASK, text) if "://" in text else text

    def masker(self, node: Node, sql: str) -> Callable[[str], str] | None:
        """Return a function that masks parts of a node's SQL in any letter case, or None if nothing needs hiding."""
        held = [value for value in self._values if value in sql and value not in node.raw_code]
        if not held:
            return None
        pattern = re.compile("|".join(map(re.escape, held)), re.IGNORECASE)
        return lambda text: pattern.sub(MASK, _TRUNCATED_END.sub("", text))

    def data(self, value: Any) -> Any:
        """Mask YAML data as `text` does, and convert it to values that JSON can hold."""
        if isinstance(value, dict):
            return {str(key): MASK if key == "external_location" else self.data(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [self.data(item) for item in value]
        if value is None or isinstance(value, int) or (isinstance(value, float) and math.isfinite(value)):
            return value
        return self.text(str(sorted(map(str, value)) if isinstance(value, set) else value))

    @cached_property
    def _variables(self) -> dict[str, str]:
        project = self.project
        variables: dict[str, str] = {}
        for scope in (*(folder.vars for folder in project.listing.packages.values()), project.options.vars):
            for holder in (scope, *(value for value in scope.values() if isinstance(value, dict))):
                for name, value in holder.items():
                    variables[str(name)] = f"{variables.get(str(name), '')} {value}"
        return variables

    def _uses(self, jinja: str) -> set[Use]:
        """Return what the Jinja uses directly, through macros, and through the values of the vars it reads."""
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
