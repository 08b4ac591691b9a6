"""Read the generic tests of an entry, and find the columns that their arguments name."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from osmo.project.config import mapping
from osmo.references.mention import strings_at
from osmo.yaml_edit.edits import Location

# The arguments of other tests are understood by rendering the test.
_BUILT_IN = ("unique", "not_null", "accepted_values", "relationships")
_KNOWN_PACKAGES = ("dbt_utils", "dbt_expectations", "elementary")
_OF_OWN_NODE = frozenset(
    (
        *("column_name", "combination_of_columns", "column_list", "columns", "column_A", "column_B", "expression"),
        *("row_condition", "condition", "from_condition", "group_by", "group_by_columns", "partition_by"),
        *("lower_bound_column", "upper_bound_column", "timestamp_column", "date_col", "date_column_name", "field"),
        *("sort_column", "compare_columns", "exclude_columns", "where_expression", "dimensions", "min_value"),
        *("max_value", "event_timestamp_column", "update_timestamp_column", "exclusion_condition"),
    )
)
_OF_OTHER_NODE = frozenset(
    (
        *("field", "to_condition", "compare_columns", "exclude_columns", "compare_expression", "compare_group_by"),
        *("compare_row_condition", "group_by_columns"),
    )
)
_OTHER_NODE = ("to", "compare_model")
# Before dbt 1.10, a test's arguments stand beside these keys.
_NOT_ARGUMENTS = frozenset(
    (
        *("test_name", "name", "description", "config", "arguments", "where", "severity", "tags", "enabled", "limit"),
        *("warn_if", "error_if", "fail_calc", "store_failures", "store_failures_as", "meta", "database", "schema"),
        "alias",
    )
)
# dbt evaluates an argument of this form.
_CALL = re.compile(r"\s*(?:ref|source|var|env_var)\s*\(.+\)\s*", re.DOTALL)


class DataTest(NamedTuple):
    # With its package, if the YAML names one.
    name: str
    at: Location
    # The location and value of each argument.
    arguments: dict[str, tuple[Location, Any]]
    where: list[tuple[Location, str]]

    @property
    def short_name(self) -> str:
        return self.name.rpartition(".")[2]

    @property
    def is_known(self) -> bool:
        return self.name in _BUILT_IN or self.name.partition(".")[0] in _KNOWN_PACKAGES

    @property
    def other_node(self) -> str:
        """Return the `ref` or `source` call for the node that it compares with."""
        return next((str(self.arguments[key][1]) for key in _OTHER_NODE if key in self.arguments), "")


def tests_of(holder: dict[str, Any], at: Location) -> Iterator[DataTest]:
    """Yield the tests of an entry, a version or a column."""
    for key in ("tests", "data_tests"):
        for index, item in enumerate(holder[key]) if isinstance(holder.get(key), list) else ():
            if isinstance(item, str):
                yield DataTest(item, (*at, key, index), {}, [])
            elif "test_name" in mapping(item):
                yield _test(str(item["test_name"]), item, (*at, key, index))
            elif name := next(iter(mapping(item)), None):
                yield _test(str(name), mapping(item[name]), (*at, key, index, name))


def column_arguments(test: DataTest) -> Iterator[tuple[str, Location, str, bool]]:
    """Yield the key, location and text of each string that names columns, and whether they are the other node's."""
    yield from (("where", at, text, False) for at, text in test.where)
    for key, (start, value) in test.arguments.items():
        is_other = test.is_known and bool(test.other_node) and key in _OF_OTHER_NODE
        is_own = key == "column_name" or (test.is_known and key in _OF_OWN_NODE and not (is_other and key == "field"))
        for at, text in strings_at(value, start):
            if not _CALL.fullmatch(text):
                yield from ((key, at, text, side) for side, is_read in ((False, is_own), (True, is_other)) if is_read)


def as_jinja(test: DataTest, model: str, column: tuple[Location, str] | None) -> tuple[str, list[Location]]:
    """Return the call of a test's macro with each string on a line of its own, and the location of each line."""
    lines: list[tuple[str, Location]] = []

    def add(value: Any, at: Location) -> None:
        if isinstance(value, dict | list):
            lines.append(("{" if isinstance(value, dict) else "[", at))
            for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
                lines.extend([(f"{key!r}:", at)] if isinstance(value, dict) else [])
                add(inner, (*at, key))
                lines.append((",", at))
            lines.append(("}" if isinstance(value, dict) else "]", at))
        elif isinstance(value, str) and not _CALL.fullmatch(value):
            lines.extend([("render(", at), (json.dumps(value, ensure_ascii=False), at), (")", at)])
        else:
            lines.append((" ".join(str(value).split()), at))

    lines.append((f"{{{{ {test.name.removesuffix(test.short_name)}test_{test.short_name}(model={model}", test.at))
    for key, (at, value) in (({"column_name": column} if column else {}) | test.arguments).items():
        lines.append((f", {key}=", at))
        add(value, at)
    return "\n".join(line for line, _ in lines) + ") }}", [at for _, at in lines]


def _test(name: str, body: dict[str, Any], at: Location) -> DataTest:
    arguments = {key: ((*at, key), value) for key, value in body.items() if key not in _NOT_ARGUMENTS}
    arguments |= {key: ((*at, "arguments", key), value) for key, value in mapping(body.get("arguments")).items()}
    holders = ((at, body), ((*at, "config"), mapping(body.get("config"))))
    where = [found for start, holder in holders for found in strings_at(holder.get("where"), (*start, "where"))]
    return DataTest(name, at, arguments, where)
