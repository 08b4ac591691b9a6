"""The rules of docs/architecture.md, checked on every import, lazy ones included."""

import ast
from pathlib import Path

import pytest

SOURCE = Path(__file__).parent.parent / "osmo"
STAGES = ["schema", "settings", "project", "graph", "lineage", "knowledge", "plan"]
BENEATH_ALL = {"cache", "errors", "files", "parallel", "plugins", "progress"}
CONFINED = {
    "dbt": ("project/dbt/worker.py",),
    "sqlglot": ("lineage/",),
    "ruamel": ("schema/",),
    "_ruamel_yaml": ("schema/",),
    # The worker runs in dbt's process, with dbt's own click.
    "click": ("cli/", "project/dbt/worker.py"),
}


@pytest.fixture(scope="module")
def imports():
    """Each file's path, with the parts of each name that it imports."""
    found = []
    for file in SOURCE.rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                found += [(file.relative_to(SOURCE).as_posix(), (prefix + name.name).split(".")) for name in node.names]
    return found


@pytest.mark.parametrize("stage", STAGES)
def test_a_stage_imports_only_from_earlier_ones(imports, stage):
    allowed = BENEATH_ALL.union(STAGES[: STAGES.index(stage) + 1])
    own = [(path, name[1]) for path, name in imports if path.startswith(f"{stage}/") and name[0] == "osmo"]
    assert own
    assert [(path, folder) for path, folder in own if folder not in allowed] == []


@pytest.mark.parametrize("library", CONFINED)
def test_a_library_is_known_in_one_place(imports, library):
    assert [path for path, name in imports if name[0] == library and not path.startswith(CONFINED[library])] == []
