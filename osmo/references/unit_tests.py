"""Find the columns that the rows of unit tests name, in the YAML and in fixture files."""

from collections.abc import Iterator
from functools import lru_cache
from pathlib import PurePosixPath
from typing import Any

from osmo.project.config import mapping
from osmo.project.manifest import Node
from osmo.project.project import Project
from osmo.project.schemas import items
from osmo.references.mention import Form, Mention
from osmo.references.model_calls import Call, NodeFinder
from osmo.references.owners import Owner
from osmo.yaml_edit.edits import Location


def unit_test_mentions(project: Project, file: str, finder: NodeFinder) -> Iterator[Mention]:
    for index, test in items(project.schemas.data[file], "unit_tests"):
        at, model = ("unit_tests", index), finder.find(project, Call("", "", str(test.get("model")), "", 0))
        owner = Owner("unit test", str(test.get("name")), model.id if model else "")
        tables = [((*at, "given", place), one, one.get("input")) for place, one in items(test, "given")]
        for start, table, call in (*tables, ((*at, "expect"), mapping(test.get("expect")), "this")):
            if node := model if call == "this" else finder.first_in(project, call):
                yield from _rows(project, file, start, table, node, owner)


def is_fixture(path: str) -> bool:
    return "/fixtures/" in f"/{path}"


def _rows(
    project: Project, file: str, at: Location, table: dict[str, Any], node: Node, owner: Owner
) -> Iterator[Mention]:
    key, ending = at[2], str(table.get("format"))
    form: Form = "query" if ending == "sql" else "header"
    if isinstance(table.get("rows"), str):
        yield Mention(node.id, table["rows"], form, key, owner, project, file, (*at, "rows"))
    elif path := _fixtures(project).get((project.listing.files[file].package, f"{table.get('fixture')}.{ending}")):
        yield Mention(node.id, project.text(path), form, key, owner, project, path)
    for index, row in items(table, "rows"):
        yield from (
            Mention(node.id, str(one), "key", key, owner, project, file, (*at, "rows", index, one)) for one in row
        )


@lru_cache(maxsize=1)
def _fixtures(project: Project) -> dict[tuple[str, str], str]:
    files = project.listing.files.items()
    return {(file.package, PurePosixPath(path).name): path for path, file in files if is_fixture(path)}
