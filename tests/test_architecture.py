"""The rules of docs/architecture.md, checked on every import, lazy ones and those for type checking included."""

import ast
import re
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
SOURCE = ROOT / "osmo"
# Each part of the package may import only from those before it.
ORDER = [
    *("errors", "text", "files", "cache", "parallel", "progress", "yaml_edit", "settings", "project", "compile"),
    *("knowledge", "plugins", "graph", "lineage", "references", "inheritance", "plan", "rename", "queries", "checks"),
    *("review", "report", "site", "export", "dbt", "workspace", "cli", "__main__", "__init__"),
]
CONFINED = {
    "dbt": ("dbt/worker.py",),
    "sqlglot": ("lineage/sql/",),
    "jinja2": ("compile/", "dbt/worker.py"),
    "ruamel": ("yaml_edit/",),
    # The worker runs in dbt's process, with dbt's own click.
    "click": ("cli/", "dbt/worker.py"),
    "subprocess": ("dbt/", "workspace/", "cli/action.py"),
}
FILES = {file.relative_to(SOURCE).as_posix(): file.read_text(encoding="utf-8") for file in SOURCE.rglob("*.py")}


def imported(code):
    for node in ast.walk(ast.parse(code)):
        if isinstance(node, ast.Import | ast.ImportFrom):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            yield from ((prefix + name.name).split(".") for name in node.names)


IMPORTS = [(path, name) for path, code in FILES.items() for name in imported(code)]


def part_of(path):
    return path.partition("/")[0].removesuffix(".py")


def test_every_part_has_its_place_in_the_order():
    assert {part_of(path) for path in FILES} == set(ORDER)


def test_every_folder_is_in_the_docs():
    page = (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8")
    assert [path for path in FILES if "/" in path and f"`{part_of(path)}/`" not in page] == []


@pytest.mark.parametrize("part", ORDER)
def test_a_part_imports_only_from_earlier_ones(part):
    allowed = ORDER[: ORDER.index(part) + 1]
    own = [(path, name[1]) for path, name in IMPORTS if part_of(path) == part and name[0] == "osmo"]
    assert [(path, other) for path, other in own if other not in allowed] == []


def test_no_module_imports_itself_by_way_of_others():
    modules = {path: set() for path in FILES}
    for path, name in (one for one in IMPORTS if one[1][0] == "osmo"):
        modules[path] |= {"/".join(name[1:end]) + ".py" for end in range(2, len(name) + 1)} & FILES.keys()
    assert len(list(TopologicalSorter(modules).static_order())) == len(FILES)


def test_the_command_line_reaches_projects_only_through_the_workspace():
    inner = ("compile", "dbt", "lineage", "inheritance", "export")
    assert [(path, name) for path, name in IMPORTS if part_of(path) == "cli" and name[1:2] and name[1] in inner] == []


@pytest.mark.parametrize("library", CONFINED)
def test_a_library_is_known_in_one_place(library):
    assert [path for path, name in IMPORTS if name[0] == library and not path.startswith(CONFINED[library])] == []


def test_column_names_are_compared_by_name_key_alone():
    assert [path for path, code in FILES.items() if re.search(r"\bcolumn(\.name)?\.(lower|casefold)\(", code)] == []
